"""SURF's fast-Hessian blob response (Bay, Ess, Tuytelaars and Van Gool, 2008), from its 9×9 box filters.

Each filter is separable, and at this size summing its rows and then its columns is quicker than an integral image.
Larger scales are searched by shrinking the image.
"""

import numpy as np

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.jit import inner, kernel

MIN_RESPONSE = 1.0
_SIZE, _REACH = 9, 4


def hessian_response(image: Gray) -> Array:
    """The scale-normalised determinant; zero where it is negative or the filter does not fit."""
    response = np.zeros(image.shape, np.float32)
    _respond(response, np.require(image, requirements=["C", "W"]))
    return response


@kernel
def _respond(response: Array, image: Array) -> None:
    height, width = image.shape
    sums = np.empty((3, width), np.int16)
    for y in range(_REACH, height - _REACH):
        _sum_down(sums[0], sums[1], sums[2], image[y - _REACH :])
        _determinant(response[y, _REACH : width - _REACH], sums[0], sums[1], sums[2])


@inner
def _sum_down(xx: Array, yy: Array, xy: Array, rows: Array) -> None:
    """The vertical factor of each filter: a band of five; three lobes weighted 1, −2, 1; below less above."""
    a, b, c, d, e, f, g, h, i = rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6], rows[7], rows[8]
    for x in range(len(xx)):
        xx[x] = c[x] + d[x] + e[x] + f[x] + g[x]
    for x in range(len(yy)):
        yy[x] = a[x] + b[x] + c[x] - 2 * (d[x] + e[x] + f[x]) + g[x] + h[x] + i[x]
    for x in range(len(xy)):
        xy[x] = f[x] + g[x] + h[x] - b[x] - c[x] - d[x]


@inner
def _determinant(response: Array, xx: Array, yy: Array, xy: Array) -> None:
    """The horizontal factors, and det H ≈ Dxx·Dyy − (0.9·Dxy)² with each D divided by the filter's area."""
    for x in range(len(response)):
        dxx = np.float32(np.int16(_lobe(xx, x) - 2 * _lobe(xx, x + 3) + _lobe(xx, x + 6)))
        dyy = np.float32(np.int16(yy[x + 2] + _lobe(yy, x + 3) + yy[x + 6]))
        dxy = np.float32(np.int16(_lobe(xy, x + 5) - _lobe(xy, x + 1)))
        response[x] = max((dxx * dyy - np.float32(0.81) * dxy * dxy) * np.float32(1 / _SIZE**4), np.float32(0.0))


@inner
def _lobe(sums: Array, x: int) -> int:
    return sums[x] + sums[x + 1] + sums[x + 2]
