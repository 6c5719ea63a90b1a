"""The filter: the network decides which speed to believe, and the motion model keeps it up with the vehicle."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ccn_filter.design import design_gains
from ccn_filter.evidence import check_edges, evidence_in
from ccn_filter.motion import Motion
from ccn_filter.network import Bins, Network
from ccn_filter.settings import FilterSettings
from ccn_vo_common.errors import InputError
from ccn_vo_common.speed import DEFAULT_BINS, DEFAULT_RANGE_MPS, Histogram, Peak, Speed, bump, read_peak

_FIRST_INTERVAL_S = 0.1
_REACH_STDDEVS = 4.0
_FRESH_STRENGTH = 0.1


@dataclass(frozen=True)
class FilteredSpeed:
    histogram: Histogram
    speed: Speed
    """Lies in the histogram's winning bin."""
    stale: bool
    """No evidence has backed this speed for `stale_after_s`."""


@dataclass(frozen=True)
class _State:
    stamp_s: float
    backed_s: float
    """When evidence last agreed with the speed."""
    network: Network
    motion: Motion


class SpeedFilter:
    def __init__(self, settings: FilterSettings | None = None) -> None:
        self.settings = settings or FilterSettings()
        self._state: _State | None = None

    def reset(self) -> None:
        self._state = None

    def warm_up(self) -> None:
        """Load the kernels and design for the default bins, leaving the state alone."""
        SpeedFilter().step(0.0, bump(np.linspace(*DEFAULT_RANGE_MPS, DEFAULT_BINS + 1), 0.0, 1.0))

    def step(self, stamp_s: float, histogram: Histogram | None) -> FilteredSpeed | None:
        """Take in one frame's histogram; None or a flat one is no evidence. Returns None before the first evidence."""
        self._state = self._next(stamp_s, evidence_in(histogram) if histogram else None)
        return self._result(self._state)

    def coasted(self, stamp_s: float) -> FilteredSpeed | None:
        """What `step(stamp_s, None)` would return. The state stays, so a histogram that is merely late still counts."""
        return self._result(self._next(stamp_s, None))

    def _next(self, stamp_s: float, evidence: Histogram | None) -> _State | None:
        if (state := self._ready_for(stamp_s, evidence)) is None:
            return None
        settings, network, backed_s, dt_s = self.settings, state.network, state.backed_s, stamp_s - state.stamp_s

        # The motion model carries the network's state to where the speed should be by now.
        motion = state.motion.predicted(dt_s, settings.acceleration_stddev)
        if settings.motion_model:
            network = network.carried(state.motion.speed_mps, motion.speed_mps)

        # (10): the strongest lasting evidence takes all, and persists.
        network = network.advanced(evidence, dt_s / settings.time_scale_s)

        # Only the bump under the winner is believed. It corrects the model, or restarts it if the winner has jumped.
        reach_mps = _REACH_STDDEVS * math.sqrt(motion.variance)
        if evidence and (peak := read_peak(evidence, network.around_winner(reach_mps))):
            if settings.motion_model and abs(network.within_winner(motion.speed_mps) - motion.speed_mps) < reach_mps:
                motion = motion.corrected(peak, dt_s)
            else:
                motion = Motion.starting_at(peak, settings.acceleration_stddev)
            if peak.strength > _FRESH_STRENGTH and abs(peak.speed_mps - motion.speed_mps) < reach_mps:
                backed_s = stamp_s

        # The state follows the correction, so that its winning bin holds the speed.
        if settings.motion_model:
            network = network.centred(motion.speed_mps)
        return _State(stamp_s, backed_s, network, motion)

    def _ready_for(self, stamp_s: float, evidence: Histogram | None) -> _State | None:
        """The state on the evidence's bins, started if this is the first."""
        state = self._state
        if not math.isfinite(stamp_s) or (state and stamp_s <= state.stamp_s):
            raise InputError(f"histogram's stamp {stamp_s:.6f} s is not later than the one before")
        if evidence is None or (state and evidence.bin_edges.tobytes() == state.network.bins.edges.tobytes()):
            return state
        check_edges(evidence.bin_edges)
        bins = Bins(evidence.bin_edges.copy(), design_gains(len(evidence.values), self.settings))
        if state:
            return replace(state, network=state.network.rebinned(bins))
        low, high = bins.span(int(evidence.values.argmax()))
        vague = Motion.starting_at(Peak((low + high) / 2, (high - low) ** 2, 1e-4), self.settings.acceleration_stddev)
        return _State(stamp_s - _FIRST_INTERVAL_S, -math.inf, Network.silent(bins), vague)

    def _result(self, state: _State | None) -> FilteredSpeed | None:
        if state is None:
            return None
        network, motion = state.network, state.motion
        speed_mps = network.within_winner(motion.speed_mps) if self.settings.motion_model else sum(network.winner()) / 2
        return FilteredSpeed(
            Histogram(network.bins.edges, network.v),
            Speed(state.stamp_s, speed_mps, motion.variance + (speed_mps - motion.speed_mps) ** 2),
            state.stamp_s - state.backed_s > self.settings.stale_after_s,
        )
