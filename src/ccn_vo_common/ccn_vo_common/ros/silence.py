"""Time goes on while a node's input does not."""

from typing import cast

from rclpy.clock import Clock, ROSClock

_SILENT_AFTER_S = 0.4
_SLOW_AFTER_S = 10.0
_SLOW_PERIOD_S = 1.0


class Silence:
    """Stamps that carry on from the last input's, by the node's clock, which need not be the clock of the stamps."""

    def __init__(self, clock: Clock) -> None:
        self._clock = cast(ROSClock, clock)
        self._stamp_ns: int | None = None
        self._since_ns = 0
        self._given_s = 0.0

    def end(self, stamp_ns: int) -> None:
        self._stamp_ns, self._since_ns, self._given_s = stamp_ns, 0, 0.0

    def duration_s(self) -> float:
        """Counted from the first call since the input, so that a slow step is no silence. Call this on every tick."""
        if self._stamp_ns is None:
            return 0.0
        now_ns = self._clock.now().nanoseconds
        self._since_ns = self._since_ns or now_ns  # Simulated time is zero until the first /clock.
        if self._clock.ros_time_is_active:  # A simulated clock that only catches up with the input is no silence.
            self._since_ns = self._since_ns and max(self._since_ns, self._stamp_ns)
        return (now_ns - self._since_ns) * 1e-9

    def due_stamp_ns(self) -> int | None:
        """A stamp to publish at, if the input has stopped. It stays behind the stamps that are still to come."""
        silent_s = self.duration_s()
        period_s = _SLOW_PERIOD_S if silent_s > _SLOW_AFTER_S else 0.0
        if self._stamp_ns is None or silent_s <= max(_SILENT_AFTER_S, self._given_s + period_s):
            return None
        self._given_s = silent_s
        return self._stamp_ns + round(silent_s * 1e9)
