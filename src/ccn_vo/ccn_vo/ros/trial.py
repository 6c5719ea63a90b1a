"""Plays a recording to the nodes, each in its own process, and notes what comes back and when."""

import importlib
import os
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import yaml
from ccn_vo_msgs.msg import OdometryStatus
from geometry_msgs.msg import TwistWithCovarianceStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image

from ccn_vo.configuration import PRESETS
from ccn_vo.graph import PIPELINE, Arguments, graph
from ccn_vo.recordings.recording import Recording
from ccn_vo.ros.player import Player
from ccn_vo.ros.probe import Probe, ros_context
from ccn_vo.ros.processes import Processes
from ccn_vo_common.decoding import stamp_ns
from ccn_vo_common.ros.topics import qos


def rviz_topics() -> dict[str, type]:
    """What the rviz layout subscribes to."""
    packages = {"Path": "nav_msgs", "Marker": "visualization_msgs", "PoseWithCovarianceStamped": "geometry_msgs"}
    layout = yaml.safe_load((PRESETS / "pipeline.rviz").read_text(encoding="utf-8"))
    topics = {}
    for display in layout["Visualization Manager"]["Displays"]:
        if "Topic" in display:
            name = display["Class"].partition("/")[2].replace("Covariance", "CovarianceStamped")
            topics[display["Topic"]["Value"]] = getattr(
                importlib.import_module(f"{packages.get(name, 'sensor_msgs')}.msg"), name
            )
    return topics


class Trial(Player):
    """The player itself, so that it knows when each frame left. Times are by stamp."""

    def __init__(self, recording: Recording, probe: Probe, processes: Processes) -> None:
        super().__init__(recording)
        self.probe, self.processes = probe, processes
        self.sent_s: dict[int, float] = {}
        self.received_s: dict[str, dict[int, float]] = defaultdict(dict)
        self.compute_s: list[float] = []
        self.states: Counter[str] = Counter()
        self.memory_samples_mb: dict[str, list[float]] = defaultdict(list)
        self.most_path_poses = 0
        probe.watch(Odometry, "odom", partial(self._note, "odom"))
        probe.watch(TwistWithCovarianceStamped, "speed/twist", partial(self._note, "speed/twist"))
        probe.watch(OdometryStatus, "odom_status", self._on_status)

    def watch_as_rviz(self) -> None:
        for topic, kind in rviz_topics().items():
            self.probe.watch(kind, topic, self._on_path if topic == "path" else lambda _: None, qos(5))

    def lost(self, topic: str) -> int:
        """Frames without a message on `topic`, from its first on. The first speed takes a few frames."""
        first_ns = min(self.received_s[topic], default=0) if topic == "speed/twist" else 0
        return sum(stamp >= first_ns and stamp not in self.received_s[topic] for stamp in self.sent_s)

    def latencies_ms(self) -> list[float]:
        received_s = self.received_s["odom"]
        return [1e3 * (received_s[stamp] - sent_s) for stamp, sent_s in self.sent_s.items() if stamp in received_s]

    def memory_mb(self, node: str, field: str = "VmRSS") -> float:
        status = Path(f"/proc/{self.processes[node].pid}/status").read_text(encoding="utf-8")
        return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) / 1024

    def cpu_s(self, node: str) -> float:
        fields = Path(f"/proc/{self.processes[node].pid}/stat").read_text(encoding="utf-8").rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def _publish(self, images: dict[str, Image]) -> None:
        if images:
            self.sent_s[stamp_ns(next(iter(images.values())))] = time.perf_counter()
        super()._publish(images)
        if len(self.sent_s) % 100 == 0:
            for node in self.processes:
                self.memory_samples_mb[node].append(self.memory_mb(node))

    def _note(self, topic: str, message: Any) -> None:
        self.received_s[topic][stamp_ns(message)] = time.perf_counter()

    def _on_status(self, status: OdometryStatus) -> None:
        self.compute_s.append(status.compute_time)
        self.states[status.state] += 1

    def _on_path(self, path: Any) -> None:
        self.most_path_poses = max(self.most_path_poses, len(path.poses))


@contextmanager
def trial(recording: Recording, rate: float, nodes: Sequence[str] = PIPELINE, wait: bool = True) -> Iterator[Trial]:
    """Starts the nodes. `work()` then plays."""
    player = {"rate": float(rate), "wait_for": ",".join(nodes) if wait else ""}
    with ros_context(player), Probe() as probe, Processes(log=DEVNULL) as processes:
        playing = Trial(recording, probe, processes)
        for spec in graph(Arguments(use_sim_time="true"), nodes):
            processes.start(spec)
        yield playing
        playing.destroy_node()
