"""Reading an image between its pixels."""

import numpy as np

from ccn_vo_common.arrays import Array
from ccn_vo_common.jit import inner


@inner
def sample(patch: Array, scratch: Array, image: Array, width: int, warp: Array, xs: Array, ys: Array) -> bool:
    """I(W(x)) by bilinear interpolation of a flattened image, if the patch fits.

    The warp is (u, ∂u/∂x, ∂u/∂y, v, ∂v/∂x, ∂v/∂y), and the first (x, y) is a corner of the patch.
    """
    reach_u = abs(warp[1] * xs[0]) + abs(warp[2] * ys[0]) + 0.01
    reach_v = abs(warp[4] * xs[0]) + abs(warp[5] * ys[0]) + 0.01
    if not (reach_u < warp[0] < width - 1 - reach_u and reach_v < warp[3] < len(image) // width - 1 - reach_v):
        return False
    u0, ux, uy = np.float32(warp[0]), np.float32(warp[1]), np.float32(warp[2])
    v0, vx, vy = np.float32(warp[3]), np.float32(warp[4]), np.float32(warp[5])
    # Three loops, so that only the reads are scalar.
    for i in range(len(xs)):
        u, v = u0 + ux * xs[i] + uy * ys[i], v0 + vx * xs[i] + vy * ys[i]
        scratch[i] = np.int32(v) * width + np.int32(u)
    for i in range(len(xs)):
        scratch[i] = _square_at(image, np.uintp(scratch[i]), np.uintp(width))
    for i in range(len(xs)):
        u, v, square = u0 + ux * xs[i] + uy * ys[i], v0 + vx * xs[i] + vy * ys[i], scratch[i]
        nw, ne, sw, se = _byte(square, 0), _byte(square, 1), _byte(square, 2), _byte(square, 3)
        north, south = nw + (u - np.floor(u)) * (ne - nw), sw + (u - np.floor(u)) * (se - sw)
        patch[i] = north + (v - np.floor(v)) * (south - north)
    return True


@inner
def _square_at(image: Array, north: np.uintp, width: np.uintp) -> int:
    """The 2×2 pixels from this index on, as the four bytes of one word."""
    south, one = north + width, np.uintp(1)
    return (image[north] | image[north + one] << 8) | (image[south] | image[south + one] << 8) << 16


@inner
def _byte(word: int, place: int) -> np.float32:
    return np.float32(np.int32(word >> 8 * place & 255))
