"""Spreads searches over frames. It counts steps, not time, so results do not depend on the machine."""

from collections.abc import Callable

from pcnn_vo.places.verification import Search

_BUSY_SHARE = 0.25
_BURST = 24.0
_REST_FRAMES = 4


class Pacer:
    """One step a frame: in bursts where something may be found, and in a quarter of the frames in the long run."""

    def __init__(self) -> None:
        self._search: Search[None] | None = None
        self._credit, self._rest = _BURST, 0

    def step(self, begin: Callable[[], Search[None]] | None) -> None:
        """`begin` makes a new search from this frame, if the frame is fit for one."""
        self._credit, self._rest = min(self._credit + _BUSY_SHARE, _BURST), self._rest - 1
        if self._search is None and begin and self._credit > 0 and self._rest < 0:
            self._search = begin()
        if self._search is None:
            return
        self._credit -= 1
        try:
            next(self._search)
        except StopIteration:
            self._search, self._rest = None, _REST_FRAMES
