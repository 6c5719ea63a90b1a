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
    height, width = (max(side - 2 * MARGIN_PX, 1) for side in response.shape)
    cell = max((height * width * _PER_CELL / count) ** 0.5, _MIN_CELL_PX)
    rows, columns = max(round(height / cell), 1), max(round(width / cell), 1)
    strengths = np.full((rows * columns, _PER_CELL), floor, np.float32)
    pixels = np.zeros((rows * columns, _PER_CELL, 2), np.int64)
    cell_of_row = (np.arange(height) * rows // height) * columns
    cell_of_column = np.arange(width) * columns // width
    _collect(response, np.float32(floor), cell_of_row, cell_of_column, strengths, pixels)
    return pixels[strengths > np.float32(floor)]


@kernel
def _collect(
    response: Array, floor: float, cell_of_row: Array, cell_of_column: Array, strengths: Array, pixels: Array
) -> None:
    is_peak = np.empty(max(response.shape[1] - 2 * MARGIN_PX, 0), np.uint8)
    peaks = np.empty(len(is_peak) + 1, np.uint32)
    for y in range(MARGIN_PX, response.shape[0] - MARGIN_PX):
        first = MARGIN_PX - 1
        _mark_peaks(is_peak, response[y - 1, first:], response[y, first:], response[y + 1, first:], floor)
        found = np.uint32(0)
        for column in range(len(is_peak)):  # Without a branch, which would mispredict at every peak.
            peaks[found] = column
            found += is_peak[column]
        for index in range(found):
            x = peaks[index] + MARGIN_PX
            cell, strength = cell_of_row[y - MARGIN_PX] + cell_of_column[peaks[index]], response[y, x]
            rank = _PER_CELL - 1
            if strength <= strengths[cell, rank]:
                continue
            while rank > 0 and strengths[cell, rank - 1] < strength:
                strengths[cell, rank] = strengths[cell, rank - 1]
                pixels[cell, rank, 0], pixels[cell, rank, 1] = pixels[cell, rank - 1, 0], pixels[cell, rank - 1, 1]
                rank -= 1
            strengths[cell, rank], pixels[cell, rank, 0], pixels[cell, rank, 1] = strength, x, y


@inner
def _mark_peaks(is_peak: Array, above: Array, row: Array, below: Array, floor: float) -> None:
    """Non-maximum suppression in 3×3. Of two equal neighbours the first wins."""
    for x in range(len(is_peak)):
        before = max(max(above[x], above[x + 1]), max(above[x + 2], row[x]))
        after = max(max(below[x], below[x + 1]), max(below[x + 2], row[x + 2]))
        is_peak[x] = (row[x + 1] > max(before, floor)) & (row[x + 1] >= after)
