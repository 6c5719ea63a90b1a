"""The whole-image O-PCNN signature (9), pooled over a grid of cells."""

import cv2
import numpy as np

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.jit import kernel
from pcnn_vo import opcnn
from pcnn_vo.opcnn import Network

SIDE = 128
"""The paper's image size."""
NETWORK = Network(linking=0.05, decay=0.7, refractory_threshold=20.0, first_threshold=0.9, iterations=5)
CELLS = (16, 8)
"""Rows and columns. (1, 1) is the paper's plain signature."""
LENGTH = CELLS[0] * CELLS[1] * NETWORK.iterations


def thumbnail(image: Gray) -> Array:
    """Two steps, since OpenCV averages areas quickly only at whole ratios."""
    return cv2.resize(cv2.resize(image, (4 * SIDE, 2 * SIDE)), (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def signature(small: Gray, cells: tuple[int, int] = CELLS) -> Array:
    """The root of G[n] in each cell of a thumbnail."""
    stimulus = np.zeros((SIDE + 2, SIDE + 2), np.float32)
    stimulus[1:-1, 1:-1] = _local_contrast(small)
    columns = np.zeros((NETWORK.iterations, cells[0], SIDE), np.float32)
    _sum_down_cells(columns, stimulus.ravel(), NETWORK)
    pooled = columns.reshape(NETWORK.iterations, *cells, -1).sum(axis=3)
    return np.sqrt(pooled.ravel() * (cells[0] * cells[1] / max(float(stimulus.sum()), 1.0)))


def _local_contrast(small: Gray) -> Array:
    """S is each pixel's brightness against its surroundings, which sun and exposure hardly change."""
    image = small.astype(np.float32)
    surroundings = cv2.blur(image, (7, 7))
    return np.clip(0.5 + 1.6 * (image - surroundings) / (surroundings + 10), 0, 1)


@kernel
def _sum_down_cells(columns: Array, stimulus: Array, network: Network) -> None:
    """(9): the numerator Σ Y·X·CF at each iteration, for each column of each row of cells."""
    state, down = opcnn.new_state(len(stimulus)), SIDE + 2
    opcnn.rest(state, network)
    for iteration in range(network.iterations):
        opcnn.iterate(state, stimulus, 1, down, network)
        for row in range(SIDE):
            total, first = columns[iteration, row * columns.shape[1] // SIDE], (row + 1) * down + 1
            weighted_pulse, continuity = state[opcnn.WEIGHTED_PULSE, first:], state[opcnn.CONTINUITY, first:]
            for x in range(SIDE):
                total[x] += weighted_pulse[x] * continuity[x]
