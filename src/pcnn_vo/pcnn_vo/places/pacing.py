"""Spreads searches over frames. It counts steps, not time, so results do not depend on the machine."""

from collections.abc import Callable

from pcnn_vo.places.verification import Search

_BUSY_SHARE = 0.25
_BURST = 24.0
_IDLE_FRAMES, _SATED_FRAMES = 1, 8


class Pacer:
    """One step a frame: in bursts where something may be found, and in a quarter of the frames in the long run."""

    def __init__(self) -> None:
        self._search: Search[bool] | None = None
        self._credit, self._rest = _BURST, 0

    def step(self, begin: Callable[[], Search[bool]] | None) -> None:
        """`begin` makes a search from this frame, if it is fit for one. A search returns whether it earned a rest."""
        self._credit, self._rest = min(self._credit + _BUSY_SHARE, _BURST), self._rest - 1
        is_new = self._search is None
        if is_new and begin and self._credit > 0 and self._rest < 0:
            self._search = begin()
        if self._search is None:
            return
        try:
            next(self._search)
            self._credit -= 1
        except StopIteration as end:
            self._credit -= not is_new  # A search that has nothing to try costs next to nothing.
            self._search, self._rest = None, _SATED_FRAMES if end.value else _IDLE_FRAMES * is_new
