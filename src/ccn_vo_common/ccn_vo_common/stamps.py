"""Tells one bad stamp from a clock that really moved."""

import enum

from ccn_vo_common.errors import InputError

_LEAP_NS = 10**9
_ZEROS_TOLERATED = 2


class Verdict(enum.Enum):
    ACCEPT = enum.auto()
    DROP = enum.auto()
    RESTART = enum.auto()
    """Reset all state, then take the frame."""


class StampGate:
    """Lets rising stamps through. A step back, or a leap ahead, counts only when a second stamp bears it out."""

    def __init__(self) -> None:
        self._last: int | None = None
        self._before_last = 0
        self._suspect: int | None = None
        self._zeros = 0

    def admit(self, stamp_ns: int, next_stamp_ns: int | None = None) -> Verdict:
        """A recording knows the next stamp too, and so loses no frame at a real gap or restart."""
        self._zeros = self._zeros + 1 if stamp_ns == 0 else 0
        if self._zeros > _ZEROS_TOLERATED:
            raise InputError("the images' stamps are all zero: the camera's driver must fill header.stamp")
        verdict = self._judge(stamp_ns, next_stamp_ns)
        if verdict is Verdict.DROP:
            self._suspect = stamp_ns
        else:
            self._before_last = stamp_ns if self._last is None else min(self._last, stamp_ns)
            self._last, self._suspect = stamp_ns, None
        return verdict

    def _judge(self, stamp: int, following: int | None) -> Verdict:
        last, suspect = self._last, self._suspect
        if last is None:
            return Verdict.ACCEPT
        if stamp > last:
            if following is not None:
                return Verdict.DROP if last < following < stamp else Verdict.ACCEPT
            usual = stamp - last <= max(_LEAP_NS, 2 * (last - self._before_last))
            return Verdict.ACCEPT if usual or (suspect is not None and last < suspect < stamp) else Verdict.DROP
        first, second = (suspect, stamp) if following is None else (stamp, following)
        if first is None or not first < second <= last:
            return Verdict.DROP
        # If only the last stamp was out of line, and by little, the clock soon catches up with it.
        catching_up = first > self._before_last and last - first < _LEAP_NS
        return Verdict.DROP if catching_up else Verdict.RESTART
