"""Any publisher's histogram, made into the network's input."""

import math

import numpy as np

from ccn_filter.constraints import MAX_INPUT
from ccn_vo_common.arrays import Array
from ccn_vo_common.errors import InputError
from ccn_vo_common.jit import kernel
from ccn_vo_common.speed import Histogram

_FASTEST_MPS = 1e6
_NARROWEST_BIN_MPS = 1e-6
_FAINTEST = 1e-9


def evidence_in(histogram: Histogram) -> tuple[Array, Array] | None:
    """Edges, and values within the bounds (7); None if flat. Raises `InputError` for values that make no sense."""
    edges, values = np.array(histogram.bin_edges, float), np.array(histogram.values, float)
    if values.ndim != 1 or edges.shape != (len(values) + 1,) or len(values) < 2:
        raise InputError(
            f"histogram has the wrong size: {values.size} values and {edges.size} bin edges, "
            "where n ≥ 2 values need n + 1 edges"
        )
    lowest, highest = _extremes(values)
    if not math.isfinite(highest):
        raise InputError("histogram has NaN or infinite values")
    if lowest < 0.0:
        raise InputError(f"histogram has negative values, down to {lowest:g}")
    if highest - lowest <= 0.01 * lowest + _FAINTEST:
        return None
    return edges, values if highest <= MAX_INPUT else values / highest * MAX_INPUT


def check_edges(edges: Array) -> None:
    if not (np.abs(edges).max() < _FASTEST_MPS and np.diff(edges).min() >= _NARROWEST_BIN_MPS):
        raise InputError("histogram's bin edges must be finite speeds in rising order")


@kernel
def _extremes(values: Array) -> tuple[float, float]:
    lowest = highest = values[0]
    for value in values:
        if not math.isfinite(value):
            return value, value
        lowest, highest = min(lowest, value), max(highest, value)
    return lowest, highest
