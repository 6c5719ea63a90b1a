"""The player's view of the nodes that it plays to."""

from collections.abc import Collection

from ccn_vo_msgs.msg import Progress

from ccn_vo_common.ros import progress
from ccn_vo_common.ros.node import PipelineNode
from ccn_vo_common.ros.topics import qos, subscribe

_REMIND_S = 10.0
_PATIENCE_S = 10.0


class Audience:
    """Waits until every named node has dealt with the last message on each topic that it reads."""

    def __init__(self, player: PipelineNode, names: Collection[str]) -> None:
        self._player, self._names = player, names
        self._reports: dict[str, Progress] = {}
        self._given_up: dict[str, list[int]] = {}
        self.listen()

    def listen(self) -> None:
        self._subscription = subscribe(self._player, Progress, progress.TOPIC, self._on_report, qos(100))

    def stop_listening(self) -> None:
        """The nodes then stop reporting."""
        self._player.destroy_subscription(self._subscription)

    def wait_until_ready(self) -> None:
        while not self._player.spin_until(lambda: not self._unready(), _REMIND_S):
            self._player.get_logger().info(f"waiting for {', '.join(sorted(self._unready()))}")

    def wait_until_done(self) -> None:
        if not self._player.spin_until(lambda: not self._behind(), _PATIENCE_S):
            for name in self._behind():
                self._player.get_logger().warning(f"{name} does not answer: going on without it until it does")
                self._given_up[name] = list(self._reports[name].input_stamps)

    def _on_report(self, report: Progress) -> None:
        if report.node in self._names:
            self._reports[report.node] = report
            if self._given_up.get(report.node) != list(report.input_stamps):
                self._given_up.pop(report.node, None)

    def _writers(self) -> list[Progress]:
        return [self._player.progress.message(), *self._reports.values()]

    def _unready(self) -> set[str]:
        """A message is lost if it is written before the writer has discovered its reader."""
        names = set(self._names) - self._reports.keys()
        for name, reader in self._reports.items():
            if "left/image" in reader.inputs and not {"calibration", "tf"} <= set(reader.known):
                names.add(name)
            for writer in self._writers():
                if any(f"{name} reads {topic}" not in writer.known for topic in {*reader.inputs} & {*writer.outputs}):
                    names.add(name)
        return names

    def _behind(self) -> set[str]:
        written = {
            topic: stamp
            for writer in self._writers()
            for topic, stamp in zip(writer.outputs, writer.output_stamps, strict=True)
            if stamp != progress.NOTHING_YET and writer.node not in self._given_up
        }
        return {
            name
            for name, reader in self._reports.items()
            for topic, stamp in zip(reader.inputs, reader.input_stamps, strict=True)
            if written.get(topic, stamp) != stamp and name not in self._given_up
        }
