"""The network's state over a set of speed bins."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ccn_filter.design import Gains
from ccn_filter.dynamics import advance, shifted
from ccn_vo_common.arrays import Array
from ccn_vo_common.speed import Histogram, inside, read_peak, rebinned


@dataclass(frozen=True)
class Bins:
    """Speed bins of any spacing, and the gains designed for them."""

    edges: Array
    gains: Gains

    @cached_property
    def _edges(self) -> list[float]:
        return self.edges.tolist()

    @cached_property
    def places(self) -> Array:
        """The edges counted in bins."""
        return np.arange(float(len(self.edges)))

    def index(self, speed_mps: float) -> int:
        """The bin that holds this speed, or the nearest."""
        return bisect_right(self._edges, speed_mps, 1, len(self._edges) - 1) - 1

    def span(self, index: int) -> tuple[float, float]:
        return self._edges[index], self._edges[index + 1]

    def place(self, speed_mps: float) -> float:
        """A speed counted in bins, no farther out than the outermost centres."""
        index = self.index(speed_mps)
        low, high = self.span(index)
        return min(max(index + (speed_mps - low) / (high - low), 0.5), len(self._edges) - 1.5)


@dataclass(frozen=True)
class Network:
    bins: Bins
    v: Array
    v_sum: float

    @classmethod
    def silent(cls, bins: Bins) -> "Network":
        return cls(bins, np.zeros(len(bins.edges) - 1), 0.0)

    def winner(self) -> tuple[float, float]:
        """The edges of the winning bin."""
        return self.bins.span(int(self.v.argmax()))

    def within_winner(self, speed_mps: float) -> float:
        return inside(speed_mps, *self.winner())

    def around_winner(self, reach_mps: float) -> range:
        low, high = self.winner()
        return range(self.bins.index(low - reach_mps), self.bins.index(high + reach_mps) + 1)

    def advanced(self, evidence: Histogram | None, duration: float) -> "Network":
        gains = self.bins.gains
        h = evidence.values if evidence else np.zeros(len(self.v))
        return Network(self.bins, *advance(self.v, self.v_sum, h, duration, gains.g0, gains.g1, gains.g2))

    def carried(self, from_mps: float, to_mps: float) -> "Network":
        return Network(self.bins, shifted(self.v, self.bins.place(to_mps) - self.bins.place(from_mps)), self.v_sum)

    def centred(self, speed_mps: float) -> "Network":
        """Moved so that the winning bump lies on this speed."""
        peak = read_peak(Histogram(self.bins.places, self.v))
        by_bins = self.bins.place(speed_mps) - peak.speed_mps if peak else 0.0
        return Network(self.bins, shifted(self.v, by_bins), self.v_sum)

    def rebinned(self, bins: Bins) -> "Network":
        v = rebinned(Histogram(self.bins.edges, self.v), bins.edges).values
        return Network(bins, v, float(v.sum()))
