"""The graph of nodes as child processes, for where there is no `ros2 launch`."""

import os
import signal
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

from ccn_vo.configuration import PRESETS
from ccn_vo.graph import NodeSpec

_PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"
_STOP_WITHIN_S = 60.0


def keep_to_this_machine() -> None:
    """Call before rclpy starts. Children inherit it."""
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    os.environ.setdefault("ROS_DOMAIN_ID", str(1 + os.getpid() % 100))


@contextmanager
def room_for_images() -> Iterator[None]:
    """For the first node of a process that publishes images. A profile of the user's own comes first."""
    is_ours = _PROFILE not in os.environ
    os.environ.setdefault(_PROFILE, str(PRESETS / "fastdds.xml"))
    yield
    if is_ours:
        del os.environ[_PROFILE]


class Processes(dict[str, subprocess.Popen]):
    """By node name. Leaving the `with` block stops them all, as Ctrl-C would."""

    def __init__(self, specs: Iterable[NodeSpec] = (), log: IO | int | None = None) -> None:
        self._log = log
        for spec in specs:
            self.start(spec)

    def start(self, spec: NodeSpec) -> None:
        self[spec.name] = subprocess.Popen(spec.command(), stdin=subprocess.DEVNULL, stdout=self._log, stderr=self._log)

    def ended(self) -> dict[str, int]:
        return {name: process.returncode for name, process in self.items() if process.poll() is not None}

    def stop(self) -> None:
        for process in self.values():
            process.send_signal(signal.SIGINT)
        for process in self.values():
            try:
                process.wait(_STOP_WITHIN_S)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def __enter__(self) -> "Processes":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
