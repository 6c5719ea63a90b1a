"""Pairs the left and right streams by their stamps."""

import heapq
from dataclasses import dataclass
from typing import Generic, TypeVar

Item = TypeVar("Item")

LEFT, RIGHT = 0, 1
_NEVER_PAIRED_AFTER = 5


@dataclass(frozen=True)
class Pair(Generic[Item]):
    """Both sides of one instant, stamped as the left. A side that is missing is None."""

    stamp_ns: int
    left: Item | None
    right: Item | None


class Pairer(Generic[Item]):
    """Every item comes out exactly once: with its partner, or alone once it is clear that none will come.

    That is clear when a later pair has formed, or when `depth` newer items of its side are waiting.
    """

    def __init__(self, within_ns: float, depth: int = 2) -> None:
        self._within_ns, self._depth = within_ns, depth
        self._waiting: tuple[list[Pair[Item]], list[Pair[Item]]] = ([], [])
        self._alone = [0, 0]
        self._ever_paired = False

    def push(self, side: int, stamp_ns: int, item: Item) -> list[Pair[Item]]:
        new = Pair(stamp_ns, item, None) if side == LEFT else Pair(stamp_ns, None, item)
        own, other = self._waiting[side], self._waiting[1 - side]
        gaps = [abs(waiting.stamp_ns - stamp_ns) for waiting in other]
        if gaps and min(gaps) <= self._within_ns:
            self._ever_paired = True
            earlier = self._release(side, len(own), gaps.index(min(gaps)))
            left, right = (new, other.pop(0)) if side == LEFT else (other.pop(0), new)
            return [*earlier, Pair(left.stamp_ns, left.left, right.right)]
        own.append(new)
        if len(own) > self._depth:
            return self._release(side, 1, sum(waiting.stamp_ns < own[0].stamp_ns for waiting in other))
        return []

    def flush(self) -> list[Pair[Item]]:
        """Stop waiting for partners."""
        return self._release(LEFT, len(self._waiting[LEFT]), len(self._waiting[RIGHT]))

    @property
    def problem(self) -> str | None:
        if self._ever_paired or min(self._alone) < _NEVER_PAIRED_AFTER:
            return None
        return (
            f"the left and right stamps are never within {self._within_ns / 1e6:g} ms of each other: "
            "synchronise the cameras, or raise pair_within_ms"
        )

    def _release(self, side: int, own_count: int, other_count: int) -> list[Pair[Item]]:
        released = []
        for index, count in ((side, own_count), (1 - side, other_count)):
            released.append(self._waiting[index][:count])
            del self._waiting[index][:count]
            self._alone[index] += count
        return list(heapq.merge(*released, key=lambda pair: pair.stamp_ns))
