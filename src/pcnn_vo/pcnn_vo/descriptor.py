"""The O-PCNN descriptor: (14) and the order of firing, pooled over a grid of cells."""

import numpy as np

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.jit import kernel
from pcnn_vo import opcnn
from pcnn_vo.opcnn import Network

NETWORK = Network()
SIDE = 16
"""Neurons along a side of the patch."""
OFFSETS = np.floor((np.arange(SIDE) - SIDE / 2) * 1.5 + 1).astype(np.int64)
"""Their pixels, from the keypoint."""
_CELLS = SIDE // 2
LENGTH = 2 * _CELLS**2

_LANES = 16
"""Patches that run side by side."""
_DOWN = (SIDE + 1) * _LANES
_FIRST = _DOWN + _LANES
_NEURONS = SIDE * _DOWN + 2 * _FIRST


def describe(image: Gray, pixels: Array, network: Network = NETWORK) -> Array:
    """(n, LENGTH) bytes for keypoints at whole pixels, compared by the sum of absolute differences."""
    descriptors = np.empty((len(pixels), LENGTH), np.uint8)
    offsets = (OFFSETS[:, None] * image.shape[1] + OFFSETS).ravel()
    _describe(descriptors, image.ravel(), pixels[:, 1] * image.shape[1] + pixels[:, 0], offsets, network)
    return descriptors


@kernel
def _describe(descriptors: Array, image: Array, centres: Array, offsets: Array, network: Network) -> None:
    state, stimulus = opcnn.new_state(_NEURONS), np.zeros(_NEURONS, np.float32)
    earliness, edges = np.empty(_NEURONS, np.float32), np.empty(_NEURONS, np.float32)
    for first in range(0, len(centres), _LANES):
        _stimulate(stimulus, image, centres[first : first + _LANES], offsets)
        opcnn.rest(state, network)
        earliness[:], edges[:] = 0.0, 0.0
        for iteration in range(network.iterations):
            opcnn.iterate(state, stimulus, _LANES, _DOWN, network)
            _accumulate(earliness, edges, state, np.float32(1 - iteration / network.iterations))
        _pool(descriptors[first : first + _LANES], earliness, edges)


@kernel
def _stimulate(stimulus: Array, image: Array, centres: Array, offsets: Array) -> None:
    """S = ½ + (I − mean) / 4σ, so that exposure does not count."""
    patch = np.empty(SIDE * SIDE, np.float32)
    for lane in range(len(centres)):
        for i in range(SIDE * SIDE):
            patch[i] = image[np.uintp(centres[lane] + offsets[i])]
        total = squares = np.float32(0.0)
        for i in range(SIDE * SIDE):
            total, squares = total + patch[i], squares + patch[i] * patch[i]
        mean = total / np.float32(SIDE * SIDE)
        gain = np.float32(0.25 / np.sqrt(max(squares / SIDE**2 - mean * mean, 1.0)))
        for i in range(SIDE * SIDE):
            patch[i] = max(np.float32(0.5) + (patch[i] - mean) * gain, np.float32(0.0))
        for row in range(SIDE):
            for column in range(SIDE):
                stimulus[np.uintp(_FIRST + row * _DOWN + column * _LANES + lane)] = patch[row * SIDE + column]


@kernel
def _accumulate(earliness: Array, edges: Array, state: Array, weight: float) -> None:
    """Sum the pulses, early ones weighing more, and (14): D = U·X·CF."""
    y, u, x, cf = state[opcnn.PULSE], state[opcnn.ACTIVITY], state[opcnn.OUTPUT], state[opcnn.CONTINUITY]
    for i in range(len(edges)):
        earliness[i] += weight * y[i]
        edges[i] += u[i] * x[i] * cf[i]


@kernel
def _pool(descriptors: Array, earliness: Array, edges: Array) -> None:
    """Sum each over cells of 2×2 neurons."""
    pooled = np.empty((2, _DOWN - _LANES), np.uint8)
    for row in range(_CELLS):
        first = _FIRST + 2 * row * _DOWN
        _pool_row(pooled[0], earliness[first:], np.float32(60.0))
        _pool_row(pooled[1], edges[first:], np.float32(30.0))
        for lane in range(len(descriptors)):
            for column in range(_CELLS):
                for channel in range(2):
                    value = pooled[channel, 2 * column * _LANES + lane]
                    descriptors[lane, (channel * _CELLS + row) * _CELLS + column] = value


@kernel
def _pool_row(pooled: Array, values: Array, scale: float) -> None:
    for i in range(len(pooled)):
        total = values[i] + values[i + _LANES] + values[i + _DOWN] + values[i + _DOWN + _LANES]
        pooled[i] = np.uint8(min(scale * total, np.float32(255.0)))
