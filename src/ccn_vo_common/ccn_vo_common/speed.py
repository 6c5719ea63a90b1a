"""What the three cores tell each other about speed.

A histogram states a speed as a bump. The bump's centroid is the speed, its width the standard deviation of the error,
and its sum above the histogram's floor the chance that it is right at all. A flat histogram says nothing.
"""

import math
from dataclasses import dataclass

import numpy as np

from ccn_vo_common.arrays import Array

MAX_BINS = 512
DEFAULT_BINS = 90
DEFAULT_RANGE_MPS = (-5.0, 40.0)

_SKIRT = 0.01  # A bump ends where it has fallen to this share of its height.


@dataclass(frozen=True)
class Histogram:
    """Evidence for each range of forward speed: n + 1 rising edges in m/s, and n values of at least zero."""

    bin_edges: Array
    values: Array


@dataclass(frozen=True)
class Speed:
    """The vehicle's forward speed at one instant."""

    stamp_s: float
    speed_mps: float
    variance: float


@dataclass(frozen=True)
class Peak:
    """What one bump of a histogram says."""

    speed_mps: float
    """The centroid, kept within the bump's highest bin."""
    variance: float
    strength: float
    """From 0 to 1."""


def bump(bin_edges: Array, speed_mps: float, stddev_mps: float, strength: float = 1.0) -> Histogram:
    """The histogram that states one speed. Below a third of a bin's width, `stddev_mps` blurs the place in the bin."""
    below = [0.5 * math.erf(edge) for edge in ((bin_edges - speed_mps) / (stddev_mps * math.sqrt(2.0))).tolist()]
    return Histogram(bin_edges, strength * np.diff(below))


def read_peak(histogram: Histogram) -> Peak | None:
    """Read the highest bump. None if the histogram is flat."""
    edges, values = histogram.bin_edges.tolist(), histogram.values.tolist()
    top, centroid, variance, strength = measure_bump(edges, values, values.index(max(values)))
    return Peak(inside(centroid, edges[top], edges[top + 1]), variance, strength) if strength else None


def measure_bump(edges: Array, values: Array, start: int) -> tuple[int, float, float, float]:
    """The highest bin, centroid, variance and strength of the bump that bin `start` is part of; no strength if none.

    Plain loops, so that the filter can compile this into its step.
    """
    floor, top = min(values), start
    if values[start] <= floor * (1.0 + _SKIRT):
        return start, 0.0, 0.0, 0.0
    while top > 0 and values[top - 1] > values[top]:
        top -= 1
    while top + 1 < len(values) and values[top + 1] > values[top]:
        top += 1

    skirt = floor + _SKIRT * (values[top] - floor)
    first = last = top
    while first > 0 and skirt < values[first - 1] <= values[first]:
        first -= 1
    while last + 1 < len(values) and skirt < values[last + 1] <= values[last]:
        last += 1

    total = moment = square = 0.0
    for index in range(first, last + 1):
        weight, offset = values[index] - floor, 0.5 * (edges[index] + edges[index + 1]) - edges[top]
        total, moment, square = total + weight, moment + weight * offset, square + weight * offset * offset
    mean, width = moment / total, edges[top + 1] - edges[top]
    return top, edges[top] + mean, max(square / total - mean * mean, width * width / 12.0), min(total, 1.0)


def inside(speed_mps: float, low_mps: float, high_mps: float) -> float:
    """The nearest speed in a bin, far enough from its edges to stay there in single precision."""
    margin = 1e-4 * (high_mps - low_mps)
    return min(max(speed_mps, low_mps + margin), high_mps - margin)


def rebinned(histogram: Histogram, bin_edges: Array) -> Histogram:
    """The same evidence on other bins. What lies outside them is dropped."""
    below = np.interp(bin_edges, histogram.bin_edges, np.r_[0.0, np.cumsum(histogram.values)])
    return Histogram(bin_edges, np.diff(below).clip(min=0.0))
