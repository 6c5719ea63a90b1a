"""Sub-pixel refinement of a match: inverse-compositional alignment of one patch under an affine warp."""

import numpy as np

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.jit import inner, kernel
from pcnn_vo import cholesky
from pcnn_vo.sampling import sample

_WIDTH, _HEIGHT = 12, 8
_AREA = _WIDTH * _HEIGHT
_BORDERED_X = np.tile(np.arange(_WIDTH) - (_WIDTH - 1) / 2, _HEIGHT + 2).astype(np.float32)
_BORDERED_Y = np.repeat(np.arange(_HEIGHT + 2) - (_HEIGHT + 1) / 2, _WIDTH).astype(np.float32)
_X, _Y = _BORDERED_X[_WIDTH:-_WIDTH], _BORDERED_Y[_WIDTH:-_WIDTH]
_BASIS = np.stack((np.ones_like(_X), _X, _Y))
_ZERO = np.float32(0.0)
_HALF_INSIDE = np.where(abs(_X) < _X.max(), 0.5, 0.0).astype(np.float32)
"""Patches are flat, so the first and last columns have no neighbour to take a central difference with."""
_ITERATIONS = 6
_CONVERGED_PX = 0.08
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
    sources, pixels = sources.reshape(len(sources), -1), np.ascontiguousarray(pixels, np.float64)
    _align(found, deviations_px, sources, source, pixels, target.ravel(), target.shape[1], scales, stiffness)
    return found, deviations_px


@kernel
def _align(
    found: Array,
    deviations_px: Array,
    sources: Array,
    source: Array,
    pixels: Array,
    target: Array,
    width: int,
    scales: Array,
    stiffness: Array,
) -> None:
    bordered, scratch = np.empty(len(_BORDERED_X), np.float32), np.empty(len(_BORDERED_X), np.int32)
    template, patch = np.empty(_AREA, np.float32), np.empty(_AREA, np.float32)
    gradients, hessian = np.empty((2, _AREA), np.float32), np.empty((6, 6))
    warp, step, total = np.empty(6), np.empty(6), np.empty(6)
    for i in range(len(found)):
        _place(warp, pixels[i, 0], pixels[i, 1], 1.0)
        if not sample(bordered, scratch, sources[source[i]], width, warp, _BORDERED_X, _BORDERED_Y):
            continue
        contrast = _linearise(template, gradients, bordered)
        _gauss_newton_matrix(hessian, step, patch, gradients, stiffness)
        _place(warp, found[i, 0], found[i, 1], scales[i])
        for k in range(6):
            total[k] = 0.0
        for _ in range(_ITERATIONS):
            if not sample(patch, scratch, target, width, warp, _X, _Y):
                break
            error = _residual(patch, template, contrast)
            _project(step, gradients, patch)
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


@inner
def _place(warp: Array, u: float, v: float, scale: float) -> None:
    warp[0], warp[1], warp[2], warp[3], warp[4], warp[5] = u, scale, 0.0, v, 0.0, scale


@inner
def _linearise(template: Array, gradients: Array, bordered: Array) -> np.float32:
    """The template T less its mean, so that brightness does not count, and ∇T. Returns |T|."""
    _differences(gradients[0], bordered[_WIDTH + 1 :], bordered[_WIDTH - 1 :])
    _differences(gradients[1], bordered[2 * _WIDTH :], bordered)
    mean, length = _moments(bordered[_WIDTH:])
    for i in range(_AREA):
        template[i] = bordered[_WIDTH + i] - mean
    return length


@inner
def _differences(gradient: Array, after: Array, before: Array) -> None:
    for i in range(_AREA):
        gradient[i] = _HALF_INSIDE[i] * (after[i] - before[i])


@inner
def _moments(patch: Array) -> tuple[np.float32, np.float32]:
    """The patch's mean, and its length once that is subtracted."""
    total = squares = _ZERO
    for i in range(_AREA):
        value = patch[i] - patch[0]  # Keeps the sums small enough for single precision.
        total, squares = total + value, squares + value * value
    return patch[0] + total / np.float32(_AREA), np.sqrt(squares - total * total / np.float32(_AREA))


@inner
def _project(out: Array, gradients: Array, values: Array) -> None:
    """Jᵀ·values, where a row of J = ∇T·∂W/∂p is (Tx, Tx·x, Tx·y, Ty, Ty·x, Ty·y)."""
    u = ux = uy = v = vx = vy = _ZERO
    for i in range(_AREA):
        a, b = gradients[0, i] * values[i], gradients[1, i] * values[i]
        u, ux, uy, v, vx, vy = u + a, ux + a * _X[i], uy + a * _Y[i], v + b, vx + b * _X[i], vy + b * _Y[i]
    out[0], out[1], out[2], out[3], out[4], out[5] = u, ux, uy, v, vx, vy


@inner
def _gauss_newton_matrix(hessian: Array, sums: Array, column: Array, gradients: Array, stiffness: Array) -> None:
    """JᵀJ with each column of J less its mean, plus the stiffness, factored."""
    _project(sums, gradients, _BASIS[0])
    for k in range(6):
        gradient, basis = gradients[k // 3], _BASIS[k % 3]
        for i in range(_AREA):
            column[i] = gradient[i] * basis[i]
        _project(hessian[k], gradients, column)
        for m in range(k + 1):
            hessian[k, m] -= sums[k] * sums[m] / _AREA
        hessian[k, k] += stiffness[k]
    cholesky.factor(hessian)


@inner
def _residual(patch: Array, template: Array, contrast: np.float32) -> np.float32:
    """Turn I(W(x)) into e = gain·(I − mean) − T, with the gain that makes their contrast equal. Returns |e|²."""
    mean, length = _moments(patch)
    gain, squares = np.float32(contrast / length), _ZERO
    for i in range(_AREA):
        patch[i] = error = gain * (patch[i] - mean) - template[i]
        squares += error * error
    return squares


@inner
def _compose_inverse(warp: Array, step: Array, total: Array) -> None:
    """W ← W ∘ W(Δp)⁻¹, to first order in Δp."""
    for row in (0, 3):
        by_x, by_y = warp[row + 1], warp[row + 2]
        for k in range(3):
            warp[row + k] -= by_x * step[k] + by_y * step[3 + k]
            total[row + k] += step[row + k]
