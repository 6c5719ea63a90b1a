"""From a detector's response to keypoints that are spread over the image."""

import numpy as np

from ccn_vo_common.arrays import Array
from ccn_vo_common.jit import inner, kernel

MARGIN_PX = 12
"""Descriptors and alignment need this much image around a keypoint."""
_PER_CELL = 6
_MIN_CELL_PX = 16


def spread_peaks(response: Array, count: int, floor: float) -> Array:
    """(n, 2) whole pixels: the strongest local maxima of each cell of a grid, about `count` in all."""
    height, width = (side - 2 * MARGIN_PX for side in response.shape)
    if min(height, width) <= 0:
        return np.empty((0, 2), np.int64)
    cell = max((height * width * _PER_CELL / count) ** 0.5, _MIN_CELL_PX)
    rows, columns = max(round(height / cell), 1), max(round(width / cell), 1)
    strengths = np.full((rows * columns, _PER_CELL), floor, np.float32)
    pixels = np.zeros((rows * columns, _PER_CELL, 2), np.int64)
    cell_of_row = (np.arange(height) * rows // height) * columns
    column_edges = np.arange(columns + 1) * width // columns
    _collect(response, cell_of_row, column_edges, strengths, pixels)
    return pixels[strengths > np.float32(floor)]


@kernel
def _collect(response: Array, cell_of_row: Array, column_edges: Array, strengths: Array, pixels: Array) -> None:
    """Each column's bar is the weakest peak that its cell keeps, so peaks that clear it soon become rare."""
    width = column_edges[-1]
    bars, is_peak = np.empty(width, np.float32), np.zeros((width + 7) // 8 * 8, np.uint8)
    eight_at_once = is_peak.view(np.uint64)
    for row in range(response.shape[0] - 2 * MARGIN_PX):
        y, first = row + MARGIN_PX, MARGIN_PX - 1
        for column in range(len(column_edges) - 1):
            bars[column_edges[column] : column_edges[column + 1]] = strengths[cell_of_row[row] + column, -1]
        _mark_peaks(is_peak, response[y - 1, first:], response[y, first:], response[y + 1, first:], bars)
        column = 0
        for word in range(len(eight_at_once)):
            for x in range(8 * word, 8 * word + 8 * (eight_at_once[word] != 0)):
                if is_peak[x]:
                    while x >= column_edges[column + 1]:
                        column += 1
                    cell = cell_of_row[row] + column
                    _insert(strengths[cell], pixels[cell], response[y, x + MARGIN_PX], x + MARGIN_PX, y)


@inner
def _mark_peaks(is_peak: Array, above: Array, row: Array, below: Array, bars: Array) -> None:
    """Non-maximum suppression in 3×3. Of two equal neighbours the first wins."""
    for x in range(len(bars)):
        before = max(max(above[x], above[x + 1]), max(above[x + 2], row[x]))
        after = max(max(below[x], below[x + 1]), max(below[x + 2], row[x + 2]))
        is_peak[x] = (row[x + 1] > max(before, bars[x])) & (row[x + 1] >= after)


@inner
def _insert(strengths: Array, pixels: Array, strength: float, x: int, y: int) -> None:
    """Keep a cell's peaks sorted, strongest first."""
    rank = _PER_CELL - 1
    if strength > strengths[rank]:
        while rank > 0 and strengths[rank - 1] < strength:
            strengths[rank], pixels[rank, 0], pixels[rank, 1] = (
                strengths[rank - 1],
                pixels[rank - 1, 0],
                pixels[rank - 1, 1],
            )
            rank -= 1
        strengths[rank], pixels[rank, 0], pixels[rank, 1] = strength, x, y
