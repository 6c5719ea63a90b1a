"""Reading and moving the network's state on speed bins of any spacing."""

import math

import numpy as np

from ccn_vo_common import speed
from ccn_vo_common.arrays import Array
from ccn_vo_common.jit import inner, kernel

measure_bump, inside = inner(speed.measure_bump), inner(speed.inside)


@inner
def winning_bin(v: Array, edges: Array) -> tuple[float, float]:
    winner = _highest(v, 0, len(v) - 1)
    return edges[winner], edges[winner + 1]


@inner
def bump_between(h: Array, edges: Array, low_mps: float, high_mps: float) -> tuple[float, float, float]:
    """Speed, variance and strength of the input's highest bump that reaches into this range. No strength if none."""
    return measure_bump(edges, h, _highest(h, int(_place(edges, low_mps)), int(_place(edges, high_mps))))[1:]


@kernel
def carry(v: Array, edges: Array, from_mps: float, to_mps: float) -> None:
    """Move the state along the bins. What would leave the range stays in its last bin, so the sum is kept."""
    by_bins = _place(edges, to_mps) - _place(edges, from_mps)
    whole = math.floor(by_bins)
    part, last, before = by_bins - whole, len(v) - 1, np.empty(len(v))
    for i in range(len(v)):
        before[i], v[i] = v[i], 0.0
    for i in range(len(v)):
        v[min(max(i + whole, 0), last)] += (1.0 - part) * before[i]
        v[min(max(i + whole + 1, 0), last)] += part * before[i]


@inner
def winning_speed(v: Array, edges: Array) -> float:
    """The centroid of the winning bump, within the winning bin."""
    top, centroid, _, _ = measure_bump(edges, v, _highest(v, 0, len(v) - 1))
    return inside(centroid, edges[top], edges[top + 1])


@inner
def _highest(values: Array, first: int, last: int) -> int:
    best = first
    for i in range(first + 1, last + 1):
        if values[i] > values[best]:
            best = i
    return best


@inner
def _place(edges: Array, speed_mps: float) -> float:
    """A speed counted in bins, no farther out than the outermost centres."""
    i, last = 0, len(edges) - 2
    while i < last and edges[i + 1] <= speed_mps:
        i += 1
    return min(max(i + (speed_mps - edges[i]) / (edges[i + 1] - edges[i]), 0.5), last + 0.5)
