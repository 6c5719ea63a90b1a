"""Sub-pixel refinement of a match: inverse-compositional alignment of one patch under an affine warp."""

import numpy as np

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.jit import kernel
from pcnn_vo import cholesky

_WIDTH, _HEIGHT = 12, 8
_AREA = _WIDTH * _HEIGHT
_X = np.tile(np.arange(_WIDTH) - (_WIDTH - 1) / 2, _HEIGHT).astype(np.float32)
_Y = np.repeat(np.arange(_HEIGHT) - (_HEIGHT - 1) / 2, _WIDTH).astype(np.float32)
_ITERATIONS = 8
_CONVERGED_PX = 0.03
_MAX_SHIFT_PX = 3.0
_MIN_CORRELATION = 0.85

# A warp is (u, ∂u/∂x, ∂u/∂y, v, ∂v/∂x, ∂v/∂y). Each entry has a stiffness that holds it to its first value.
ANY_WARP = np.array([0.0, 1e3, 1e3, 0.0, 1e3, 1e3])
ALONG_ROW = np.array([0.0, 1e3, 1e3, 1e9, 1e9, 1e9])


def align(
    sources: Array, source: Array, pixels: Array, target: Gray, starts: Array, scales: Array, stiffness: Array
) -> tuple[Array, Array]:
    """Where the patch at `pixels[i]` of `sources[source[i]]` lies in `target`, and the standard deviation of that.

    Each search begins at `starts[i]`, magnified by `scales[i]`. One that fails has an infinite deviation.
    """
    found, deviations_px = np.array(starts, np.float64, order="C"), np.full(len(starts), np.inf)
    _align(found, deviations_px, sources, source, np.ascontiguousarray(pixels, np.float64), target, scales, stiffness)
    return found, deviations_px


@kernel
def _align(
    found: Array,
    deviations_px: Array,
    sources: Array,
    source: Array,
    pixels: Array,
    target: Array,
    scales: Array,
    stiffness: Array,
) -> None:
    bordered = np.empty((_HEIGHT + 2, _WIDTH + 2), np.float32)
    template, patch = np.empty(_AREA, np.float32), np.empty(_AREA, np.float32)
    descent, hessian = np.empty((6, _AREA), np.float32), np.empty((6, 6))
    warp, step, total = np.empty(6), np.empty(6), np.empty(6)
    for i in range(len(found)):
        if not _cut(bordered, sources[source[i]], pixels[i, 0], pixels[i, 1]):
            continue
        contrast = _linearise(template, descent, bordered)
        _gauss_newton_matrix(hessian, descent, stiffness)
        warp[0], warp[1], warp[2], warp[3], warp[4], warp[5] = found[i, 0], scales[i], 0, found[i, 1], 0, scales[i]
        for k in range(6):
            total[k] = 0.0
        for _ in range(_ITERATIONS):
            if not _sample(patch, target, warp):
                break
            error = _residual(step, patch, template, descent, contrast)
            for k in range(6):
                step[k] -= stiffness[k] * total[k]
            cholesky.solve(hessian, step)
            _compose_inverse(warp, step, total)
            if not total[0] ** 2 + total[3] ** 2 < _MAX_SHIFT_PX**2:
                break
            if step[0] ** 2 + step[3] ** 2 < _CONVERGED_PX**2:
                if error < 2 * (1 - _MIN_CORRELATION) * contrast**2:
                    found[i, 0], found[i, 1] = warp[0], warp[3]
                    deviations_px[i] = np.sqrt(error / _AREA * (hessian[0, 0] ** 2 + hessian[3, 3] ** 2))
                break


@kernel
def _cut(bordered: Array, image: Array, u: float, v: float) -> bool:
    """The upright patch around (u, v), by bilinear interpolation, if it fits."""
    left, top = u - (_WIDTH + 1) / 2, v - (_HEIGHT + 1) / 2
    if not (0 <= left < image.shape[1] - _WIDTH - 2 and 0 <= top < image.shape[0] - _HEIGHT - 2):
        return False
    column, row = np.uintp(left), np.uintp(top)
    a, b = np.float32(left - column), np.float32(top - row)
    for y in range(np.uintp(_HEIGHT + 2)):
        for x in range(np.uintp(_WIDTH + 2)):
            bordered[y, x] = _interpolate(image, row + y, column + x, a, b)
    return True


@kernel
def _interpolate(image: Array, row: int, column: int, a: float, b: float) -> float:
    below, beside = row + np.uintp(1), column + np.uintp(1)
    nw, ne = np.float32(image[row, column]), np.float32(image[row, beside])
    sw, se = np.float32(image[below, column]), np.float32(image[below, beside])
    north, south = nw + a * (ne - nw), sw + a * (se - sw)
    return north + b * (south - north)


@kernel
def _sample(patch: Array, image: Array, warp: Array) -> bool:
    """I(W(x)), if the warped patch fits."""
    reach_u = (abs(warp[1]) * _WIDTH + abs(warp[2]) * _HEIGHT) / 2 + 0.01
    reach_v = (abs(warp[4]) * _WIDTH + abs(warp[5]) * _HEIGHT) / 2 + 0.01
    if not (reach_u < warp[0] < image.shape[1] - 1 - reach_u and reach_v < warp[3] < image.shape[0] - 1 - reach_v):
        return False
    u0, ux, uy = np.float32(warp[0]), np.float32(warp[1]), np.float32(warp[2])
    v0, vx, vy = np.float32(warp[3]), np.float32(warp[4]), np.float32(warp[5])
    for i in range(_AREA):
        u, v = u0 + ux * _X[i] + uy * _Y[i], v0 + vx * _X[i] + vy * _Y[i]
        column, row = np.uint32(u), np.uint32(v)
        patch[i] = _interpolate(image, np.uintp(row), np.uintp(column), u - np.float32(column), v - np.float32(row))
    return True


@kernel
def _linearise(template: Array, descent: Array, bordered: Array) -> float:
    """The template T and ∇T·∂W/∂p, each less its mean so that brightness does not count. Returns |T|."""
    for y in range(_HEIGHT):
        for x in range(_WIDTH):
            template[y * _WIDTH + x] = bordered[y + 1, x + 1]
            descent[0, y * _WIDTH + x] = np.float32(0.5) * (bordered[y + 1, x + 2] - bordered[y + 1, x])
            descent[3, y * _WIDTH + x] = np.float32(0.5) * (bordered[y + 2, x + 1] - bordered[y, x + 1])
    for k in (0, 3):
        for i in range(_AREA):
            descent[k + 1, i], descent[k + 2, i] = descent[k, i] * _X[i], descent[k, i] * _Y[i]
    for k in range(6):
        _centre(descent[k])
    return _centre(template)


@kernel
def _centre(values: Array) -> float:
    """Subtract the mean, and return the length of what is left."""
    total = np.float32(0.0)
    for i in range(_AREA):
        total += values[i]
    for i in range(_AREA):
        values[i] -= total / np.float32(_AREA)
    return np.sqrt(_dot(values, values))


@kernel
def _dot(a: Array, b: Array) -> float:
    total = np.float32(0.0)
    for i in range(_AREA):
        total += a[i] * b[i]
    return total


@kernel
def _gauss_newton_matrix(hessian: Array, descent: Array, stiffness: Array) -> None:
    for k in range(6):
        for m in range(k + 1):
            hessian[k, m] = _dot(descent[k], descent[m])
        hessian[k, k] += stiffness[k]
    cholesky.factor(hessian)


@kernel
def _residual(gradient: Array, patch: Array, template: Array, descent: Array, contrast: float) -> float:
    """e = gain·I(W(x)) − T, with the gain that makes their contrast equal. Gives Jᵀe and returns |e|²."""
    gain = np.float32(contrast / _centre(patch))
    for i in range(_AREA):
        patch[i] = gain * patch[i] - template[i]
    for k in range(6):
        gradient[k] = _dot(descent[k], patch)
    return _dot(patch, patch)


@kernel
def _compose_inverse(warp: Array, step: Array, total: Array) -> None:
    """W ← W ∘ W(Δp)⁻¹, to first order in Δp."""
    for row in (0, 3):
        by_x, by_y = warp[row + 1], warp[row + 2]
        for k in range(3):
            warp[row + k] -= by_x * step[k] + by_y * step[3 + k]
            total[row + k] += step[row + k]
