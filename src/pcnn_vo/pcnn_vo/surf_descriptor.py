"""The upright SURF descriptor (Bay, Ess, Tuytelaars and Van Gool, 2008): the baseline for the O-PCNN's."""

import numpy as np

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.jit import inner, kernel

SIDE = 24
"""The window of 20 scales, at the detector's scale of 1.2 px."""
_REGIONS = 4
_REGION_SIDE = SIDE // _REGIONS
LENGTH = 4 * _REGIONS**2

_FALL_OFF = np.exp(-0.5 * ((np.arange(SIDE) - (SIDE - 1) / 2) / 8.0) ** 2)
WEIGHTS = np.outer(_FALL_OFF, _FALL_OFF).astype(np.float32)
"""A Gaussian of 8 px, which matches better than the published 4 px."""
_BYTES_PER_UNIT = 300.0
_ZERO_BYTES = np.tile(np.array([128.5, 128.5, 0.5, 0.5], np.float32), _REGIONS**2)


def describe(image: Gray, pixels: Array) -> Array:
    """(n, LENGTH) bytes for keypoints at whole pixels: Σdx, Σdy, Σ|dx| and Σ|dy| of 4×4 regions, at unit length."""
    sums = _region_sums(image, pixels)
    sums *= _BYTES_PER_UNIT / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1.0)
    return (sums + _ZERO_BYTES).clip(0, 255).astype(np.uint8)


@kernel
def _region_sums(image: Array, pixels: Array) -> Array:
    sums = np.zeros((len(pixels), LENGTH), np.float32)
    columns = np.empty((4, SIDE), np.float32)
    for point in range(len(pixels)):
        left, top = pixels[point, 0] - SIDE // 2, pixels[point, 1] - SIDE // 2
        for band in range(_REGIONS):
            columns[:] = 0.0
            for row in range(band * _REGION_SIDE, (band + 1) * _REGION_SIDE):
                _add_haar_responses(columns, image[top + row, left:], image[top + row + 1, left:], WEIGHTS[row])
            for column in range(SIDE):
                for kind in range(4):
                    sums[point, 4 * (band * _REGIONS + column // _REGION_SIDE) + kind] += columns[kind, column]
    return sums


@inner
def _add_haar_responses(columns: Array, upper: Array, lower: Array, weights: Array) -> None:
    """dx and dy from wavelets of 2×2 pixels, and their magnitudes."""
    for x in range(SIDE):
        falling, rising = (
            np.float32(lower[x + 1]) - np.float32(upper[x]),
            np.float32(upper[x + 1]) - np.float32(lower[x]),
        )
        dx, dy = weights[x] * (falling + rising), weights[x] * (falling - rising)
        columns[0, x] += dx
        columns[1, x] += dy
        columns[2, x] += abs(dx)
        columns[3, x] += abs(dy)
