"""The base of every node, and the process around it."""

import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions

from ccn_vo_common.decoding import stamp_ns
from ccn_vo_common.errors import InputError
from ccn_vo_common.ros.health import Health
from ccn_vo_common.ros.parameters import declare
from ccn_vo_common.ros.progress import NOTHING_YET, ProgressReport
from ccn_vo_common.ros.topics import Follower, advertise
from ccn_vo_common.settings import AnySettings, Settings
from ccn_vo_common.startup import loading
from ccn_vo_common.threads import ThreadSettings, limit_threads

BAD_INPUT_STATUS = 2

_TICK_S = 0.2
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def prefixed(namespace: str, frame: str) -> str:
    """A frame's name in a namespace. As with topics, a leading slash keeps it out."""
    prefix = namespace.strip("/") + "/"
    return (frame if frame.startswith(("/", prefix)) else prefix + frame).lstrip("/")


class PipelineNode(Node):
    """Declares settings, reports its health, and acknowledges what it reads."""

    def __init__(self, name: str, *groups: type[Settings]) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        self._settings = declare(self, (*groups, ThreadSettings))
        limit_threads(self.settings(ThreadSettings).threads)
        self._stopping = False
        self._spinner = SingleThreadedExecutor()
        self._spinner.add_node(self)
        self.health = Health(self)
        self.progress = ProgressReport(self)
        self._followers: list[Follower] = []
        self.create_timer(_TICK_S, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def settings(self, group: type[AnySettings]) -> AnySettings:
        return cast(AnySettings, self._settings[group])

    def follow(
        self, sources: list[tuple[str, type]], receive: Callable[[Any], None], depth: int = 10, latch: bool = False
    ) -> Follower:
        self._followers.append(Follower(self, sources, receive, depth, latch))
        return self._followers[-1]

    def acknowledged(self, topic: str, receive: Callable[[Any], None]) -> Callable[[Any], None]:
        """`receive`, followed by a report to the player that the message has been dealt with."""
        self.progress.inputs[topic] = NOTHING_YET

        def receive_and_report(message: Any) -> None:
            receive(message)
            self.progress.inputs[topic] = stamp_ns(message)
            self.progress.publish()

        return receive_and_report

    def output(self, kind: type, topic: str, profile: QoSProfile | int = 10) -> Callable[[Any], None]:
        """Advertise a topic whose readers the player can wait for, and return the function that publishes on it."""
        publisher = advertise(self, kind, topic, profile)
        self.progress.outputs[topic] = NOTHING_YET

        def publish(message: Any) -> None:
            publisher.publish(message)
            self.progress.outputs[topic] = stamp_ns(message)

        return publish

    def serve(self, kind: type, name: str, handle: Callable[[Any], object]) -> None:
        """A service whose response is empty."""
        self.create_service(kind, name, lambda request, response: handle(request) or response)

    def work(self) -> None:
        self.spin_until(lambda: False)

    def stop(self) -> None:
        self._stopping = True

    def spin_until(self, condition: Callable[[], object], timeout_s: float | None = None) -> bool:
        """Run callbacks until `condition` holds; False if the time ran out first."""
        started_s = time.monotonic()
        while not self._stopping:
            left_s = None if timeout_s is None else started_s + timeout_s - time.monotonic()
            if condition():
                return True
            if left_s is not None and left_s <= 0.0:
                return False
            self._spinner.spin_once(left_s)
        raise KeyboardInterrupt

    def tick(self) -> None:
        """What must be done even when nothing arrives."""

    def _tick(self) -> None:
        for follower in self._followers:
            follower.refresh()
        self.tick()
        self.health.tick()
        self.progress.tick()


def run(make_node: Callable[[], PipelineNode], ros_arguments: list[str] | None = None) -> None:
    """Let a node work until it is done or told to stop. Bad input ends the process with one line."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # While starting there is nothing to finish.
    # rclpy's own handlers would shut down in the middle of a callback.
    rclpy.init(args=ros_arguments, signal_handler_options=SignalHandlerOptions.NO)
    try:
        with loading():
            node = make_node()
        for number in _STOP_SIGNALS:
            signal.signal(number, lambda *_: node.stop())
        with suppress(KeyboardInterrupt):
            node.work()
        node.destroy_node()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT_STATUS)
    finally:
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)  # Ctrl-C comes twice: from the terminal, and from launch.
        rclpy.shutdown()
