"""Bilinear interpolation is only true to an image without detail at the size of one pixel."""

import numpy as np

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.jit import inner, kernel


def smooth(image: Gray) -> Array:
    """OpenCV's 3×3 Gaussian blur, in a third of its time."""
    smoothed = np.empty(image.shape, np.uint8)
    _smooth(smoothed, np.require(image, requirements=["C", "W"]))
    return smoothed


@kernel
def _smooth(smoothed: Array, image: Array) -> None:
    last, sums = len(image) - 1, np.empty(image.shape[1] + 2, np.uint16)
    for y in range(len(image)):
        _smooth_row(smoothed[y], sums, image[min(abs(y - 1), last)], image[y], image[max(last - abs(last - y - 1), 0)])


@inner
def _smooth_row(smoothed: Array, sums: Array, above: Array, row: Array, below: Array) -> None:
    """(1 2 1)ᵀ·(1 2 1) / 16, mirrored at the borders."""
    for x in range(len(row)):
        sums[x + 1] = above[x] + 2 * row[x] + below[x]
    sums[0], sums[-1] = sums[2], sums[-3]
    for x in range(len(row)):
        smoothed[x] = np.uint16(sums[x] + 2 * sums[x + 1] + sums[x + 2] + 8) >> 4
