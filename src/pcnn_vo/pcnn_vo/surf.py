"""SURF's fast-Hessian blob response (Bay, Ess, Tuytelaars and Van Gool, 2008), from box filters."""

import cv2
import numpy as np

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.jit import inner, kernel

FILTER_SIZES = (9,)
MIN_RESPONSE = 1.0


def hessian_response(image: Gray, filter_sizes: tuple[int, ...] = FILTER_SIZES) -> Array:
    """The largest scale-normalised determinant over the filter sizes; zero where it is negative or does not fit."""
    integral = cv2.integral(image, sdepth=cv2.CV_32S)
    response = np.zeros(image.shape, np.float32)
    for size in filter_sizes:
        _raise_to_layer(response, integral, size // 3)
    return response


@kernel
def _raise_to_layer(response: Array, integral: Array, lobe: int) -> None:
    """Each box filter is separable: combine the integral image's rows first, then its columns."""
    reach = 3 * lobe // 2
    xx, yy, xy = np.empty_like(integral[0]), np.empty_like(integral[0]), np.empty_like(integral[0])
    for y in range(reach, response.shape[0] - reach):
        _band(xx, integral[y - lobe + 1], integral[y + lobe])
        top = y - reach
        _lobes(yy, integral[top], integral[top + lobe], integral[top + 2 * lobe], integral[top + 3 * lobe])
        _quadrants(xy, integral[y - lobe], integral[y], integral[y + 1], integral[y + lobe + 1])
        _determinant(response[y, reach : response.shape[1] - reach], xx, yy, xy, lobe)


@inner
def _band(out: Array, top: Array, bottom: Array) -> None:
    for x in range(len(out)):
        out[x] = bottom[x] - top[x]


@inner
def _lobes(out: Array, a: Array, b: Array, c: Array, d: Array) -> None:
    """Three stacked bands, weighted 1, −2, 1."""
    for x in range(len(out)):
        out[x] = d[x] - a[x] - 3 * (c[x] - b[x])


@inner
def _quadrants(out: Array, a: Array, b: Array, c: Array, d: Array) -> None:
    """The band below the centre row less the band above it."""
    for x in range(len(out)):
        out[x] = d[x] - c[x] - b[x] + a[x]


@inner
def _determinant(response: Array, xx: Array, yy: Array, xy: Array, lobe: int) -> None:
    """det H ≈ Dxx·Dyy − (0.9·Dxy)², each D divided by the filter's area."""
    centre = 3 * lobe // 2
    xx1, xx2, xx3 = xx[lobe:], xx[2 * lobe :], xx[3 * lobe :]
    yy0, yy1 = yy[centre - lobe + 1 :], yy[centre + lobe :]
    xy0, xy1, xy2, xy3 = xy[centre - lobe :], xy[centre:], xy[centre + 1 :], xy[centre + lobe + 1 :]
    per_area_squared = np.float32(1.0 / (3 * lobe) ** 4)
    for x in range(len(response)):
        dxx = np.float32(np.int32(xx3[x] - xx[x] - 3 * (xx2[x] - xx1[x])))
        dyy = np.float32(np.int32(yy1[x] - yy0[x]))
        dxy = np.float32(np.int32(xy3[x] - xy2[x] - xy1[x] + xy0[x]))
        response[x] = max(response[x], (dxx * dyy - np.float32(0.81) * dxy * dxy) * per_area_squared)
