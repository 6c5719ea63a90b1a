"""Bundle adjustment of a few stereo views, with the landmarks eliminated by the Schur complement."""

import numpy as np

from ccn_vo_common.arrays import Array
from ccn_vo_common.jit import inner, kernel
from pcnn_vo import cholesky
from pcnn_vo.projection import COLUMNS, POINT, RESIDUAL, linearise, nudge, product

_CAUCHY_SCALE_SQUARED = 4.0
_POSE_DAMPING = 1e2
"""Keeps the system solvable when a view shares no landmark with the others."""


def adjust(
    camera_from_world: Array, landmarks: Array, observed: Array, weights: Array, iterations: int
) -> tuple[Array, Array]:
    """Refine all poses but the first, and the homogeneous landmarks, in place.

    `observed` and `weights` have a row per landmark and a column per view. Returns each measurement's squared
    weighted residual, and the information matrix of small motions on the left of the refined poses.
    """
    views = len(camera_from_world)
    errors = np.zeros(weights.shape[:2])
    for _ in range(iterations):
        hessian, gradient = np.zeros((views, views, 6, 6)), np.zeros((views, 6))
        _reduce(hessian, gradient, camera_from_world, _relative(camera_from_world), landmarks, observed, weights)
        lower = np.tril(hessian.transpose(0, 2, 1, 3).reshape(6 * views, -1)[6:, 6:], -1)
        information = lower + lower.T + np.diag(np.einsum("iijj->ij", hessian)[1:].ravel() + _POSE_DAMPING)
        steps = np.linalg.solve(information, gradient[1:].ravel()).reshape(-1, 6)
        for pose, step in zip(camera_from_world[1:], steps, strict=True):
            nudge(pose, step)
        _triangulate(errors, camera_from_world, _relative(camera_from_world), landmarks, observed, weights)
    return errors, information


def _relative(camera_from_world: Array) -> Array:
    """[a, b] is `a_from_b`."""
    return camera_from_world[:, None] @ np.linalg.inv(camera_from_world)


@inner
def _views_of(seen: Array, weights: Array, landmark: int, views: int) -> int:
    count = 0
    for view in range(views):
        seen[count] = view
        count += weights[landmark, view, 0] > 0
    return count


@inner
def _linearise_landmark(
    rows: Array,
    robust: Array,
    hessian: Array,
    gradient: Array,
    seen: Array,
    relative: Array,
    point: tuple[float, float, float],
    observed: Array,
    weights: Array,
) -> None:
    """Each view's rows and Cauchy weight, and the landmark's own normal equations V·δ = g, with V factored.

    The landmark is a point of the last view that saw it.
    """
    for a in range(3):
        gradient[a] = 0.0
        for b in range(3):
            hessian[a, b] = 1e-3 * (a == b)
    for k in range(len(seen)):
        view = seen[k]
        error = linearise(rows[k], relative[view, seen[-1]], point, observed[view], weights[view])
        robust[k] = 1.0 / (1.0 + error / _CAUCHY_SCALE_SQUARED)
        for a in range(3):
            gradient[a] += robust[k] * product(rows[k], POINT + a, RESIDUAL)
            for b in range(a + 1):
                hessian[a, b] += robust[k] * product(rows[k], POINT + a, POINT + b)
    cholesky.factor(hessian)


@inner
def _as_point(camera_from_world: Array, landmark: Array) -> tuple[float, float, float]:
    x = y = z = 0.0
    for k in range(4):
        x += camera_from_world[0, k] * landmark[k]
        y += camera_from_world[1, k] * landmark[k]
        z += camera_from_world[2, k] * landmark[k]
    return x / z, y / z, landmark[3] / z


@kernel
def _reduce(
    hessian: Array, gradient: Array, poses: Array, relative: Array, landmarks: Array, observed: Array, weights: Array
) -> None:
    """The poses' normal equations, U − W·V⁻¹·Wᵀ and g − W·V⁻¹·g_landmark, on and below the diagonal of blocks."""
    seen, robust = np.empty(len(poses) + 1, np.int64), np.empty(len(poses))
    rows, couplings = np.empty((len(poses), 3, COLUMNS)), np.empty((len(poses), 3, 6))
    own, pull = np.empty((3, 3)), np.empty(3)
    for i in range(len(landmarks)):
        count = _views_of(seen, weights, i, len(poses))
        if count < 2:
            continue
        point = _as_point(poses[seen[count - 1]], landmarks[i])
        _linearise_landmark(rows, robust, own, pull, seen[:count], relative, point, observed[i], weights[i])
        cholesky.whiten(own, pull)
        for k in range(count):
            view = seen[k]
            for a in range(6):  # The couplings are L⁻¹·Wᵀ, where V = L·Lᵀ.
                p = robust[k] * product(rows[k], a, POINT) * own[0, 0]
                q = (robust[k] * product(rows[k], a, POINT + 1) - own[1, 0] * p) * own[1, 1]
                r = (robust[k] * product(rows[k], a, POINT + 2) - own[2, 0] * p - own[2, 1] * q) * own[2, 2]
                couplings[k, 0, a], couplings[k, 1, a], couplings[k, 2, a] = p, q, r
                gradient[view, a] += robust[k] * product(rows[k], a, RESIDUAL) - p * pull[0] - q * pull[1] - r * pull[2]
            if view == 0:
                continue
            _add_product(hessian[view, view], rows[k], rows[k], robust[k])
            for m in range(k + 1):
                if seen[m] > 0:
                    _add_product(hessian[view, seen[m]], couplings[k], couplings[m], -1.0)


@inner
def _add_product(block: Array, left: Array, right: Array, weight: float) -> None:
    """block += weight·leftᵀ·right, over the six columns of a pose."""
    for b in range(6):
        p, q, r = weight * right[0, b], weight * right[1, b], weight * right[2, b]
        for a in range(6):
            block[a, b] += left[0, a] * p + left[1, a] * q + left[2, a] * r


@kernel
def _triangulate(
    errors: Array, poses: Array, relative: Array, landmarks: Array, observed: Array, weights: Array
) -> None:
    """One Gauss–Newton step for each landmark, with the poses held, and the residuals that it leaves."""
    seen, robust = np.empty(len(poses) + 1, np.int64), np.empty(len(poses))
    rows, own, step = np.empty((len(poses), 3, COLUMNS)), np.empty((3, 3)), np.empty(3)
    for i in range(len(landmarks)):
        count = _views_of(seen, weights, i, len(poses))
        if count == 0:
            continue
        pose = poses[seen[count - 1]]
        point = _as_point(pose, landmarks[i])
        _linearise_landmark(rows, robust, own, step, seen[:count], relative, point, observed[i], weights[i])
        cholesky.solve(own, step)
        inverse_depth = point[2] + step[2]
        x, y = point[0] + step[0] - pose[0, 3] * inverse_depth, point[1] + step[1] - pose[1, 3] * inverse_depth
        for a in range(3):
            landmarks[i, a] = pose[0, a] * x + pose[1, a] * y + pose[2, a] * (1.0 - pose[2, 3] * inverse_depth)
        landmarks[i, 3] = inverse_depth
        for k in range(count):
            errors[i, seen[k]] = 0.0
            for axis in range(3):
                change = rows[k, axis, POINT] * step[0] + rows[k, axis, POINT + 1] * step[1]
                errors[i, seen[k]] += (rows[k, axis, RESIDUAL] - change - rows[k, axis, POINT + 2] * step[2]) ** 2
