"""The O-PCNN descriptor: (14), and the directions in which the pulses' U·X rises, pooled over a grid of cells."""

import numpy as np

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.jit import inner, kernel
from pcnn_vo import opcnn
from pcnn_vo.opcnn import Network

NETWORK = Network(linking=0.03, decay=0.45, refractory_threshold=20.0, first_threshold=0.55, iterations=3)
OFFSETS = np.array([-12, -9, -7, -5, -3, -1, 0, 1, 3, 5, 7, 9, 12])
"""The neurons' pixels along each side. They crowd near the keypoint, where a change of scale moves least."""
SIDE = len(OFFSETS)
CONTRAST = 0.18
"""The stimulus's standard deviation."""
LENGTH = 128
"""Five channels in 5×5 cells, padded to whole vector registers."""

_CELLS, _CHANNELS = 5, 5
_CORNERS = np.linspace(-1.0, 1.0, 2 * SIDE - 1)[1::2, None]
_TENTS = np.maximum(1.0 - np.abs(_CORNERS * _CELLS / 2 - np.arange(_CELLS) + _CELLS // 2), 0.0)
POOLING = (_TENTS * np.exp(-0.5 * _CORNERS**2)).astype(np.float32)
"""Along one side, each cell's share of each corner between neurons: overlapping tents that fade outwards."""

_LANES = 32
"""Patches that run side by side."""
_DOWN = (SIDE + 1) * _LANES
_FIRST = _DOWN + _LANES
_NEURONS = SIDE * _DOWN + 2 * _FIRST
_SPAN = (SIDE - 1) * _LANES
_DIRECTION_LEVEL, _EDGE_LEVEL = 60.0, 48.0
"""The byte that a cell of average strength gets."""
_ZERO = np.float32(0.0)


def describe(image: Gray, pixels: Array, network: Network = NETWORK) -> Array:
    """(n, LENGTH) bytes for keypoints at whole pixels, compared by the sum of absolute differences."""
    descriptors = np.empty((len(pixels), LENGTH), np.uint8)
    offsets = (OFFSETS[:, None] * image.shape[1] + OFFSETS).ravel()
    _describe(descriptors, image.ravel(), pixels[:, 1] * image.shape[1] + pixels[:, 0], offsets, network)
    return descriptors


@kernel
def _describe(descriptors: Array, image: Array, centres: Array, offsets: Array, network: Network) -> None:
    state, patch = opcnn.new_state(_NEURONS), np.zeros(SIDE * SIDE, np.float32)
    maps = np.zeros((3, _NEURONS), np.float32)
    stimulus, pulses, edges = maps[0], maps[1], maps[2]
    corners = np.zeros((_CHANNELS, _SPAN), np.float32)
    bands = np.zeros((_CHANNELS * _CELLS, _SPAN), np.float32)
    cells, totals = np.zeros((LENGTH, _LANES), np.float32), np.zeros(_LANES, np.float32)
    for first in range(0, len(centres), _LANES):
        _stimulate(stimulus, patch, image, centres[first : first + _LANES], offsets)
        opcnn.rest(state, network)
        pulses[:], edges[:], bands[:], cells[:] = 0.0, 0.0, 0.0, 0.0
        for _ in range(network.iterations):
            opcnn.iterate(state, stimulus, _LANES, _DOWN, network)
            _accumulate(pulses, edges, state)
        for row in range(SIDE - 1):
            _split_by_direction(corners, pulses[_FIRST + row * _DOWN :], edges[_FIRST + row * _DOWN :])
            _pool(bands, corners, 0, row)
        for column in range(SIDE - 1):
            _pool(cells, bands, column * _LANES, column)
        _balance(cells[: 4 * _CELLS**2], totals, _DIRECTION_LEVEL)
        _balance(cells[4 * _CELLS**2 : 5 * _CELLS**2], totals, _EDGE_LEVEL)
        for lane in range(min(_LANES, len(centres) - first)):
            for i in range(LENGTH):
                descriptors[first + lane, i] = np.uint8(cells[i, lane])


@inner
def _stimulate(stimulus: Array, patch: Array, image: Array, centres: Array, offsets: Array) -> None:
    """S = ½ + CONTRAST·(I − mean) / σ, so that exposure does not count."""
    for lane in range(len(centres)):
        for i in range(SIDE * SIDE):
            patch[i] = image[np.uintp(centres[lane] + offsets[i])]
        total = squares = _ZERO
        for i in range(SIDE * SIDE):
            total, squares = total + patch[i], squares + patch[i] * patch[i]
        mean = total / np.float32(SIDE * SIDE)
        gain = np.float32(CONTRAST / np.sqrt(max(float(squares / SIDE**2 - mean * mean), 1.0)))
        for i in range(SIDE * SIDE):
            patch[i] = max(np.float32(0.5) + (patch[i] - mean) * gain, _ZERO)
        for row in range(SIDE):
            for column in range(SIDE):
                stimulus[np.uintp(_FIRST + row * _DOWN + column * _LANES + lane)] = patch[row * SIDE + column]


@inner
def _accumulate(pulses: Array, edges: Array, state: Array) -> None:
    """Sum U·X·Y, and (14): D = U·X·CF."""
    y, u, x, cf = state[opcnn.PULSE], state[opcnn.ACTIVITY], state[opcnn.OUTPUT], state[opcnn.CONTINUITY]
    for i in range(len(edges)):
        pulses[i] += u[i] * x[i] * y[i]
        edges[i] += u[i] * x[i] * cf[i]


@inner
def _split_by_direction(corners: Array, pulses: Array, edges: Array) -> None:
    """At the corners under one row of neurons: the pulses' rise to the right, left, bottom and top, then (14)."""
    for i in range(_SPAN):
        falling, rising = pulses[i + _DOWN + _LANES] - pulses[i], pulses[i + _LANES] - pulses[i + _DOWN]
        corners[0, i], corners[1, i] = max(falling + rising, _ZERO), max(-falling - rising, _ZERO)
        corners[2, i], corners[3, i] = max(falling - rising, _ZERO), max(rising - falling, _ZERO)
    for i in range(_SPAN):
        corners[4, i] = edges[i] + edges[i + _LANES] + edges[i + _DOWN] + edges[i + _DOWN + _LANES]


@inner
def _pool(pooled: Array, values: Array, start: int, corner: int) -> None:
    """Add each row of `values`, from `start` on, to the cells that share this corner."""
    for cell in range(_CELLS):
        share = POOLING[corner, cell]
        if share > 0.0:
            for row in range(len(values)):
                target, source = pooled[row * _CELLS + cell], values[row, start:]
                for i in range(len(target)):
                    target[i] += share * source[i]


@inner
def _balance(cells: Array, totals: Array, level: float) -> None:
    """Take the root of each cell's ratio to their mean, so that no one edge outweighs the rest."""
    totals[:] = 1e-3
    for cell in range(len(cells)):
        for lane in range(len(totals)):
            totals[lane] += cells[cell, lane]
    gain = np.float32(level * level * len(cells))
    for cell in range(len(cells)):
        for lane in range(len(totals)):
            cells[cell, lane] = min(np.sqrt(gain * cells[cell, lane] / totals[lane]), np.float32(255.0))
