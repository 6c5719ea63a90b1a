"""Bundle adjustment of a few stereo views, with the landmarks eliminated by the Schur complement."""

from dataclasses import dataclass

import numpy as np

from ccn_vo_common.arrays import Array
from ccn_vo_common.jit import inner, kernel
from pcnn_vo import cholesky
from pcnn_vo.projection import BIAS_AND_RESIDUAL, COLUMNS, POINT, POSE, RESIDUAL, add_product, linearise, nudge

_CAUCHY_SCALE_SQUARED = 4.0
_BOTH = (0, 1)
_POSE_DAMPING = 1e-2
"""Keeps the system solvable when a view shares no landmark with the others."""


@dataclass(frozen=True)
class Fit:
    errors: Array
    """Each measurement's squared weighted residual."""
    information: Array
    """Of small motions on the left of all poses but the first."""
    per_bias: Array
    """The small motions that a unit of bias would cause."""
    bias: float
    """What seems to be added to every measured 1/z ..."""
    bias_information: float
    """... and the inverse variance of that, with poses and landmarks free."""


def adjust(camera_from_world: Array, landmarks: Array, observed: Array, weights: Array) -> Fit:
    """One Gauss–Newton step for all poses but the first, and for the homogeneous landmarks, in place.

    `observed` and `weights` have a row per landmark and a column per view.
    """
    size = 6 * len(camera_from_world)
    system = np.zeros((size + 2, size + 2))
    _reduce(system, camera_from_world, _relative(camera_from_world), landmarks, observed, weights)
    information = np.where(np.tri(size - 6, dtype=bool), system[6:size, 6:size], system[6:size, 6:size].T)
    information += _POSE_DAMPING * np.eye(size - 6)
    bias_row, gradient = system[size:, 6:size]
    per_bias, steps = np.linalg.solve(information, system[size:, 6:size].T).T
    for pose, step in zip(camera_from_world[1:], steps.reshape(-1, 6).copy(), strict=True):
        nudge(pose, step)
    errors = np.zeros(weights.shape[:2])
    _triangulate(errors, camera_from_world, _relative(camera_from_world), landmarks, observed, weights)
    bias_information = max(system[size, size] - bias_row @ per_bias, 1e-9)
    return Fit(
        errors,
        information,
        per_bias,
        (system[size + 1, size] - gradient @ per_bias) / bias_information,
        bias_information,
    )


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
    own: Array,
    seen: Array,
    relative: Array,
    point: tuple[float, float, float],
    observed: Array,
    weights: Array,
) -> None:
    """Each view's rows and Cauchy weight, and the landmark's own block V, factored.

    The landmark is a point of the last view that saw it.
    """
    for a in range(3):
        for b in range(3):
            own[a, b] = 1e-3 * (a == b)
    for k in range(len(seen)):
        view = seen[k]
        error = linearise(rows[k], relative[view, seen[-1]], point, observed[view], weights[view])
        robust[k] = 1.0 / (1.0 + error / _CAUCHY_SCALE_SQUARED)
        add_product(own, (0, 0), rows[k], POINT, rows[k], POINT, robust[k])
    cholesky.factor(own)


@inner
def _as_point(camera_from_world: Array, landmark: Array) -> tuple[float, float, float]:
    x = y = z = 0.0
    for k in range(4):
        x += camera_from_world[0, k] * landmark[k]
        y += camera_from_world[1, k] * landmark[k]
        z += camera_from_world[2, k] * landmark[k]
    return x / z, y / z, landmark[3] / z


@kernel
def _reduce(system: Array, poses: Array, relative: Array, landmarks: Array, observed: Array, weights: Array) -> None:
    """The lower triangle of JᵀJ − W·V⁻¹·Wᵀ, where J has six columns a pose, then the bias's, then the residual."""
    seen, robust = np.empty(len(poses) + 1, np.int64), np.empty(len(poses))
    rows, couplings = np.empty((len(poses), 3, COLUMNS)), np.empty((len(poses), 3, 6))
    own, shared = np.empty((3, 3)), np.empty((3, 2))
    last = len(system) - 2
    for i in range(len(landmarks)):
        count = _views_of(seen, weights, i, len(poses))
        if count < 2:
            continue
        point = _as_point(poses[seen[count - 1]], landmarks[i])
        _linearise_landmark(rows, robust, own, seen[:count], relative, point, observed[i], weights[i])
        shared.fill(0.0)
        for k in range(count):
            add_product(shared, (0, 0), rows[k], POINT, rows[k], BIAS_AND_RESIDUAL, robust[k])
            add_product(system, (last, last), rows[k], BIAS_AND_RESIDUAL, rows[k], BIAS_AND_RESIDUAL, robust[k])
        _whiten_columns(own, shared)
        add_product(system, (last, last), shared, _BOTH, shared, _BOTH, -1.0)
        first_free = 1 if seen[0] == 0 else 0
        for k in range(first_free, count):
            at, coupling = 6 * seen[k], couplings[k]
            coupling.fill(0.0)
            add_product(coupling, (0, 0), rows[k], POINT, rows[k], POSE, robust[k])
            _whiten_columns(own, coupling)
            add_product(system, (at, at), rows[k], POSE, rows[k], POSE, robust[k])
            add_product(system, (last, at), rows[k], BIAS_AND_RESIDUAL, rows[k], POSE, robust[k])
            add_product(system, (last, at), shared, _BOTH, coupling, POSE, -1.0)
            for m in range(first_free, k + 1):
                add_product(system, (at, 6 * seen[m]), coupling, POSE, couplings[m], POSE, -1.0)


@inner
def _whiten_columns(own: Array, block: Array) -> None:
    """W ← L⁻¹·W, where V = L·Lᵀ, so that W·V⁻¹·Wᵀ becomes a plain product."""
    for a in range(block.shape[1]):
        p = block[0, a] = block[0, a] * own[0, 0]
        q = block[1, a] = (block[1, a] - own[1, 0] * p) * own[1, 1]
        block[2, a] = (block[2, a] - own[2, 0] * p - own[2, 1] * q) * own[2, 2]


@kernel
def _triangulate(
    errors: Array, poses: Array, relative: Array, landmarks: Array, observed: Array, weights: Array
) -> None:
    """One Gauss–Newton step for each landmark, with the poses held, and the residuals that it leaves."""
    seen, robust = np.empty(len(poses) + 1, np.int64), np.empty(len(poses))
    rows, own, pull = np.empty((len(poses), 3, COLUMNS)), np.empty((3, 3)), np.empty((1, 3))
    for i in range(len(landmarks)):
        count = _views_of(seen, weights, i, len(poses))
        if count == 0:
            continue
        pose = poses[seen[count - 1]]
        point = _as_point(pose, landmarks[i])
        _linearise_landmark(rows, robust, own, seen[:count], relative, point, observed[i], weights[i])
        pull.fill(0.0)
        for k in range(count):
            add_product(pull, (0, 0), rows[k], RESIDUAL, rows[k], POINT, robust[k])
        step = pull[0]
        cholesky.solve(own, step)
        inverse_depth = point[2] + step[2]
        x, y = point[0] + step[0] - pose[0, 3] * inverse_depth, point[1] + step[1] - pose[1, 3] * inverse_depth
        for a in range(3):
            landmarks[i, a] = pose[0, a] * x + pose[1, a] * y + pose[2, a] * (1.0 - pose[2, 3] * inverse_depth)
        landmarks[i, 3] = inverse_depth
        for k in range(count):
            for axis in range(3):
                left = rows[k, axis, RESIDUAL[0]]
                for a in range(3):
                    left -= rows[k, axis, POINT[a]] * step[a]
                errors[i, seen[k]] += left * left
