"""The filters that ours is measured against. Each reads a histogram with the same sub-bin refinement as ours."""

import math
import statistics
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ccn_vo_common.arrays import Array
from ccn_vo_common.speed import Histogram, Peak, read_peak


@dataclass(frozen=True)
class Reading:
    """One frame: the time since the last, its histogram, and that histogram's highest bump."""

    dt_s: float
    histogram: Histogram
    peak: Peak | None

    def trusted(self, least_strength: float, widest_mps: float) -> Peak | None:
        peak = self.peak
        return peak if peak and peak.strength >= least_strength and peak.variance <= widest_mps**2 else None


def readings_of(stamps_s: Array, histograms: Sequence[Histogram]) -> list[Reading]:
    intervals_s = np.diff(stamps_s, prepend=stamps_s[0] - 0.1).tolist()
    return list(map(Reading, intervals_s, histograms, map(read_peak, histograms)))


def unfiltered(readings: Sequence[Reading]) -> Iterator[float]:
    """The latest speed that any histogram stated."""
    return causal_median(readings, 1, least_strength=0.0, widest_mps=math.inf)


def exponential(readings: Sequence[Reading], time_s: float, **trust: float) -> Iterator[float]:
    speed, waited_s = 0.0, math.inf
    for reading in readings:
        waited_s += reading.dt_s
        if peak := reading.trusted(**trust):
            speed, waited_s = peak.speed_mps + (speed - peak.speed_mps) * math.exp(-waited_s / time_s), 0.0
        yield speed


def one_euro(
    readings: Sequence[Reading], cutoff_hz: float, beta: float, slope_cutoff_hz: float, **trust: float
) -> Iterator[float]:
    """Casiez, Roussel and Vogel's low-pass filter, whose cutoff rises with the signal's slope."""
    speed, slope, waited_s = 0.0, 0.0, math.inf
    for reading in readings:
        waited_s += reading.dt_s
        if peak := reading.trusted(**trust):
            slope += ((peak.speed_mps - speed) / waited_s - slope) / (1 + 1 / (math.tau * slope_cutoff_hz * waited_s))
            speed += (peak.speed_mps - speed) / (1 + 1 / (math.tau * (cutoff_hz + beta * abs(slope)) * waited_s))
            waited_s = 0.0
        yield speed


def causal_median(readings: Sequence[Reading], window: float, **trust: float) -> Iterator[float]:
    recent: deque[float] = deque(maxlen=int(window))
    for reading in readings:
        if peak := reading.trusted(**trust):
            recent.append(peak.speed_mps)
        yield statistics.median(recent or [0.0])


def kalman(readings: Sequence[Reading], jerk: float, noise: float, gate: float, **trust: float) -> Iterator[float]:
    """Constant acceleration under white jerk. The noise is the bump's own variance, scaled; outliers are gated."""
    speed, acceleration, vv, va, aa = 0.0, 0.0, 1e4, 0.0, 1.0
    for reading in readings:
        dt = reading.dt_s
        speed += acceleration * dt
        vv, va, aa = vv + dt * (2 * va + dt * aa) + jerk * dt**3 / 3, va + dt * aa + jerk * dt**2 / 2, aa + jerk * dt
        if peak := reading.trusted(**trust):
            surprise, spread = peak.speed_mps - speed, vv + noise * peak.variance / peak.strength
            if surprise**2 <= gate**2 * spread:
                speed, acceleration = speed + vv / spread * surprise, acceleration + va / spread * surprise
                vv, va, aa = vv - vv * vv / spread, va - vv * va / spread, aa - va * va / spread
        yield speed


def histogram_bayes(readings: Sequence[Reading], leak: float, sharpness: float, outliers: float) -> Iterator[float]:
    """A random walk over the bins. The likelihood is the whole histogram, tempered, over a floor for outliers."""
    belief = np.ones_like(readings[0].histogram.values)
    for reading in readings:
        belief = np.convolve(belief, [leak**4, leak, 1.0, leak, leak**4], "same") + 1e-9
        belief *= (reading.histogram.values + outliers) ** sharpness
        belief /= belief.sum()
        peak = read_peak(Histogram(reading.histogram.bin_edges, belief))
        yield peak.speed_mps if peak else 0.0


Ladders = dict[str, Sequence[float]]


def _ladder(low: float, high: float, rungs: int = 17) -> list[float]:
    return np.geomspace(low, high, rungs).tolist()


_TRUST: Ladders = {
    "least_strength": (0.0, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9),
    "widest_mps": (0.4, 0.5, 0.6, 0.8, 1.0, 1.5, 2.0, 4.0, 50.0),
}
RIVALS: dict[str, tuple[Callable[..., Iterator[float]], Ladders]] = {
    "exponential": (exponential, {"time_s": _ladder(0.01, 2), **_TRUST}),
    "1€": (
        one_euro,
        {"cutoff_hz": _ladder(0.05, 20), "beta": _ladder(0.001, 10), "slope_cutoff_hz": _ladder(0.03, 10), **_TRUST},
    ),
    "causal median": (causal_median, {"window": range(1, 10), **_TRUST}),
    "Kalman": (kalman, {"jerk": _ladder(0.05, 200), "noise": _ladder(0.02, 20), "gate": _ladder(2, 50), **_TRUST}),
    "histogram Bayes": (
        histogram_bayes,
        {"leak": _ladder(0.005, 0.95, 13), "sharpness": _ladder(0.25, 4, 9), "outliers": _ladder(1e-6, 0.3, 9)},
    ),
}
"""Each filter, and the values of each parameter that tuning tries."""


def tuned(errors: Callable[[dict[str, float]], Array], ladders: Ladders) -> dict[str, float]:
    """The parameters with the least mean error: every rung of one ladder at a time is tried, until none helps."""
    means: dict[tuple[float, ...], float] = {}

    def remembered(parameters: dict[str, float]) -> float:
        if (key := tuple(parameters.values())) not in means:
            means[key] = float(errors(parameters).mean())
        return means[key]

    best, before = {name: rungs[len(rungs) // 2] for name, rungs in ladders.items()}, None
    while best != before:
        before = best
        for name, rungs in ladders.items():
            best = min([best, *({**best, name: rung} for rung in rungs)], key=remembered)
    return best
