"""`make demo`: the three nodes and the player as processes, and a report on what they publish.

It takes the launch files' arguments, as NAME:=VALUE.
"""

import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ccn_vo.cli.options import dated_folder
from ccn_vo.cli.terminal import print_summary, progress
from ccn_vo.graph import Arguments, graph
from ccn_vo.outputs import REPORT, write_outputs
from ccn_vo.recordings import RecordingSettings, open_recording
from ccn_vo.ros.collector import NAME, Collector
from ccn_vo.ros.processes import Processes, keep_to_this_machine
from ccn_vo_common.errors import InputError
from ccn_vo_common.height import NO_HEIGHT
from ccn_vo_common.ros.node import PipelineNode, run
from speed_cnn.settings import SpeedSettings


class Demo(PipelineNode):
    def __init__(self) -> None:
        given = dict(word.partition(":=")[::2] for word in sys.argv[1:])
        self._arguments = Arguments.from_text({"source": "demo", "rate": "0"} | given)
        if self._arguments.namespace or self._arguments.rviz:
            raise InputError("namespace:= and rviz:= need `ros2 launch ccn_vo pipeline.launch.py`")
        super().__init__(NAME)
        self._config = self._arguments.load_config()
        self._recording = recording = open_recording(self._arguments.source, self._config.get(RecordingSettings))
        if not (recording.right or recording.camera_height_m or self._config.get(SpeedSettings).camera_height):
            raise InputError(f"{NO_HEIGHT} (ARGS=camera_height:=METRES)")
        self._collector = Collector(self, recording.base_from_camera)

    def work(self) -> None:
        with (
            Processes(graph(self._arguments, observers=[NAME])) as processes,
            closing(progress(self._frames(processes), self._recording.frame_count, self._recording.name)) as frames,
        ):
            for _ in frames:
                pass
            if failed := [name for name, status in processes.ended().items() if status or name != "player"]:
                raise InputError(f"{' and '.join(failed)} stopped early")
        out = dated_folder(Path("out"))
        print_summary(write_outputs(self._collector.results(), self._recording, self._config, out), out / REPORT)

    def _frames(self, processes: Processes) -> Iterator[None]:
        """Yields as each frame's first result comes, until a process ends."""
        seen = 0
        while not processes.ended():
            self.spin_until(lambda: False, 0.1)
            yield from [None] * (len(self._collector.frames) - seen)
            seen = len(self._collector.frames)


if __name__ == "__main__":
    keep_to_this_machine()
    run(Demo, ros_arguments=[])
