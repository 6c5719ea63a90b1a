"""What a node says of itself, in its log and on /diagnostics."""

import re
import statistics
import time
from collections import deque

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from ccn_vo_common.ros.topics import advertise

OK, WARN, ERROR, STALE = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR, DiagnosticStatus.STALE

_PERIOD_S = 1.0
_REPEAT_IN_LOG_S = 30.0
_RECENT_FRAMES = 100


class Health:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = advertise(node, DiagnosticArray, "/diagnostics")
        self._state = "waiting"
        self._problems: dict[str, tuple[bytes, str]] = {}
        self._logged_at_s: dict[str, float] = {}
        self._published_at_s = 0.0
        self._frames = 0
        self._dropped = 0  # Judged by the gaps in the stamps, so frames that never came count too.
        self._stamp_s: float | None = None
        self._intervals_s: deque[float] = deque(maxlen=_RECENT_FRAMES)
        self._compute_s: deque[float] = deque(maxlen=_RECENT_FRAMES)

    def report(self, subject: str, problem: str | None, level: bytes = WARN) -> None:
        """Say what is wrong with `subject`, or with None that nothing is."""
        if not problem:
            self._problems.pop(subject, None)
            return
        self._problems[subject] = (level, problem)
        kind = re.sub(r"[\d.+-]+", "", problem)  # A problem whose figures change is still the same problem.
        if time.monotonic() > self._logged_at_s.get(kind, -_REPEAT_IN_LOG_S) + _REPEAT_IN_LOG_S:
            self._logged_at_s[kind] = time.monotonic()
            if level == ERROR:
                self._node.get_logger().error(problem)
            else:
                self._node.get_logger().warning(problem)
            self._publish()

    def set_state(self, state: str) -> None:
        if state != self._state:
            self._state = state
            self._publish()

    def count_frame(self, stamp_s: float, compute_s: float) -> None:
        self._frames += 1
        self._compute_s.append(compute_s)
        if self._stamp_s is not None and stamp_s > self._stamp_s:
            self._intervals_s.append(stamp_s - self._stamp_s)
            period_s = sorted(self._intervals_s)[len(self._intervals_s) // 4]
            self._dropped += max(round(self._intervals_s[-1] / period_s) - 1, 0)
        self._stamp_s = stamp_s

    def tick(self) -> None:
        if time.monotonic() > self._published_at_s + _PERIOD_S:
            self._publish()

    def _publish(self) -> None:
        self._published_at_s = time.monotonic()
        if not self._publisher.get_subscription_count():
            return
        values = {
            "state": self._state,
            "frames": str(self._frames),
            "dropped": str(self._dropped),
            "rate_hz": f"{1.0 / statistics.fmean(self._intervals_s):.2f}" if self._intervals_s else "",
            "compute_ms": f"{1e3 * statistics.median(self._compute_s):.3f}" if self._compute_s else "",
        }
        problems = sorted(self._problems.values(), reverse=True)
        status = DiagnosticStatus(
            level=problems[0][0] if problems else OK,
            name=self._node.get_fully_qualified_name(),
            message="; ".join([self._state, *(problem for _, problem in problems)]),
            hardware_id="ccn_vo",
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)
