"""The filter's state between frames, and the checks on what it is given."""

import copy
import math
from dataclasses import dataclass

import numpy as np

from ccn_filter.design import design_gains
from ccn_filter.evidence import check_edges, evidence_in
from ccn_filter.motion import unknown_motion
from ccn_filter.settings import FilterSettings
from ccn_filter.step import STATE, step
from ccn_vo_common.arrays import Array
from ccn_vo_common.errors import InputError
from ccn_vo_common.speed import DEFAULT_BINS, DEFAULT_RANGE_MPS, Histogram, Speed, bump, rebinned

_FIRST_INTERVAL_S = 0.1


@dataclass(frozen=True)
class FilteredSpeed:
    histogram: Histogram
    speed: Speed
    """Lies in the histogram's winning bin."""
    stale: bool
    """No evidence has backed this speed for `stale_after_s`."""


class SpeedFilter:
    def __init__(self, settings: FilterSettings | None = None) -> None:
        self.settings = settings or FilterSettings()
        self.reset()

    def reset(self) -> None:
        self._stamp_s = -math.inf
        self._edges = self._v = self._g0 = np.empty(0)
        self._state = np.zeros(1, STATE)[0]
        for name in ("time_scale_s", "acceleration_stddev", "motion_model"):
            self._state[name] = getattr(self.settings, name)
        self._state["unbacked_s"], self._state["motion"] = math.inf, unknown_motion(self.settings.acceleration_stddev)

    def warm_up(self) -> None:
        """Load the kernels and design for the default bins, leaving the state alone."""
        SpeedFilter().step(0.0, bump(np.linspace(*DEFAULT_RANGE_MPS, DEFAULT_BINS + 1), 0.0, 1.0))

    def step(self, stamp_s: float, histogram: Histogram | None) -> FilteredSpeed | None:
        """Take in one frame's histogram; None or a flat one is no evidence. Returns None before the first evidence."""
        if not self._stamp_s < stamp_s < math.inf:
            raise InputError(f"histogram's stamp {stamp_s:.6f} s is not later than the one before")
        edges, h = (histogram and evidence_in(histogram)) or (self._edges, np.zeros(len(self._v)))
        if edges.tobytes() != self._edges.tobytes():
            self._adopt(edges, stamp_s)
        if not len(h):
            return None
        dt_s, self._stamp_s = float(stamp_s - self._stamp_s), stamp_s
        speed_mps, variance, unbacked_s = step(self._state, self._v, edges, self._g0, h, dt_s)
        filtered = Histogram(edges.copy(), self._v.copy())
        return FilteredSpeed(filtered, Speed(stamp_s, speed_mps, variance), unbacked_s > self.settings.stale_after_s)

    def coasted(self, stamp_s: float) -> FilteredSpeed | None:
        """What `step(stamp_s, None)` would return. The state stays, so a histogram that is merely late still counts."""
        twin = copy.copy(self)
        twin._state, twin._v = np.array([self._state])[0], self._v.copy()
        return twin.step(stamp_s, None)

    def _adopt(self, edges: Array, stamp_s: float) -> None:
        """Design for these bins, and carry the state over to them."""
        check_edges(edges)
        gains = design_gains(len(edges) - 1, self.settings)
        if len(self._v):
            self._v = rebinned(Histogram(self._edges, self._v), edges).values
        else:
            self._v, self._stamp_s = np.zeros(len(edges) - 1), stamp_s - _FIRST_INTERVAL_S
        self._edges, self._g0 = edges, gains.g0
        self._state["v_sum"], self._state["g1"], self._state["g2"] = self._v.sum(), gains.g1, gains.g2
