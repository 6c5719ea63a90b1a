"""Watches topics from a thread of its own, for the benchmarks and the tests."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import rclpy
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions

from ccn_vo.graph import ros_arguments
from ccn_vo.ros.processes import keep_to_this_machine, room_for_images
from ccn_vo_common.ros.node import PipelineNode
from ccn_vo_common.ros.topics import qos, subscribe

NAME = "probe"


@contextmanager
def ros_context(player: Mapping[str, Any] | None = None) -> Iterator[None]:
    """For nodes in this process, with the parameters of a player among them."""
    keep_to_this_machine()
    parameters = {f"player:{name}": value for name, value in (player or {}).items()}
    rclpy.init(args=ros_arguments(parameters, {}), signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield
    finally:
        rclpy.shutdown()


class Probe(PipelineNode):
    def __init__(self) -> None:
        with room_for_images():
            super().__init__(NAME)
        self._thread = threading.Thread(target=self._spin)

    def watch(self, kind: type, topic: str, receive: Callable[[Any], None], profile: QoSProfile | None = None) -> None:
        subscribe(self, kind, topic, receive, profile or qos(1000))

    def wait(self, condition: Callable[[], object], timeout_s: float = 120.0) -> None:
        deadline_s = time.monotonic() + timeout_s
        while not condition():
            if time.monotonic() > deadline_s:
                raise TimeoutError(f"nothing came of waiting for {timeout_s:g} s")
            time.sleep(0.005)

    def __enter__(self) -> "Probe":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._thread.join()
        self.destroy_node()

    def _spin(self) -> None:
        with suppress(KeyboardInterrupt):
            self.work()
