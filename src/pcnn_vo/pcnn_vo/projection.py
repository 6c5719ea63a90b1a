"""The measurement model.

A point is held as a camera sees it, (x/z, y/z, 1/z), so that one at infinity is as good as any other. Its weights are
the inverse standard deviations of those three; zero means not measured.
"""

import numpy as np

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.camera import Camera, StereoCamera
from ccn_vo_common.jit import inner, kernel

# The columns of a linearised measurement.
POSE, POINT, BIAS_AND_RESIDUAL, RESIDUAL = (0, 1, 2, 3, 4, 5), (6, 7, 8), (9, 10), (10,)
COLUMNS = 11

_DEVIATION_GAIN, _DEVIATION_FLOOR_PX = 2.0, 0.06
"""Neighbouring pixels' errors are not independent, and no surface is quite a plane."""


# NumPy is slow along an axis of two or three, so these fill one column at a time.


def rays(camera: Camera, pixels: Array) -> Array:
    return _columns((pixels[:, 0] - camera.cx) / camera.fx, (pixels[:, 1] - camera.cy) / camera.fy)


def pixels_of(camera: Camera, points: Array) -> Array:
    return _columns(points[:, 0] * camera.fx + camera.cx, points[:, 1] * camera.fy + camera.cy)


def disparities_of(camera: StereoCamera, points: Array) -> Array:
    return points[:, 2] * (camera.left.fx * camera.baseline_m)


def points_from(camera: StereoCamera, pixels: Array, disparities: Array | float) -> Array:
    return _columns(*rays(camera.left, pixels).T, disparities / (camera.left.fx * camera.baseline_m))


def weights_from(camera: StereoCamera, pixel_deviations: Array, disparity_deviations: Array | float) -> Array:
    across, deep = (
        1 / np.sqrt((_DEVIATION_GAIN * deviations) ** 2 + _DEVIATION_FLOOR_PX**2)
        for deviations in (pixel_deviations, disparity_deviations)
    )
    return _columns(camera.left.fx * across, camera.left.fy * across, camera.left.fx * camera.baseline_m * deep)


def homogeneous(points: Array) -> Array:
    return _columns(points[:, 0], points[:, 1], 1.0, points[:, 2])


def project(camera_from_world: Transform, landmarks: Array) -> tuple[Array, Array]:
    """Homogeneous landmarks as points of a camera, and their z before the division: not positive behind it."""
    x, y, z, w = camera_from_world @ landmarks.T
    scale = 1 / np.maximum(z, 1e-6)
    return _columns(x * scale, y * scale, w * scale), z


def _columns(first: Array, *rest: Array | float) -> Array:
    table = np.empty((len(first), 1 + len(rest)))
    for index, column in enumerate((first, *rest)):
        table[:, index] = column
    return table


@inner
def transfer(b_from_a: Array, x: float, y: float, inverse_depth: float) -> tuple[float, float, float, float]:
    """A point of camera a as camera b sees it, and how much larger it looks there."""
    m = b_from_a
    scale = 1.0 / (m[2, 0] * x + m[2, 1] * y + m[2, 2] + m[2, 3] * inverse_depth)
    return (
        scale * (m[0, 0] * x + m[0, 1] * y + m[0, 2] + m[0, 3] * inverse_depth),
        scale * (m[1, 0] * x + m[1, 1] * y + m[1, 2] + m[1, 3] * inverse_depth),
        scale * inverse_depth,
        scale,
    )


@inner
def linearise(
    rows: Array, b_from_a: Array, point: tuple[float, float, float], observed: Array, weights: Array
) -> float:
    """Fill the 3 weighted rows [∂/∂pose | ∂/∂point | ∂/∂bias | observed − predicted], and return the squared residual.

    The pose changes by a small motion on the left of `b_from_a`, and the bias adds to 1/z.
    """
    x, y, d, scale = transfer(b_from_a, point[0], point[1], point[2])
    by_pose = (
        (d, 0.0, -d * x, -x * y, 1.0 + x * x, -y),
        (0.0, d, -d * y, -1.0 - y * y, x * y, x),
        (0.0, 0.0, -d * d, -d * y, d * x, 0.0),
    )
    for k in range(6):
        rows[0, k], rows[1, k], rows[2, k] = by_pose[0][k], by_pose[1][k], by_pose[2][k]
    for k in range(3):
        column = k + k // 2
        rows[0, POINT[k]] = scale * (b_from_a[0, column] - x * b_from_a[2, column])
        rows[1, POINT[k]] = scale * (b_from_a[1, column] - y * b_from_a[2, column])
        rows[2, POINT[k]] = scale * (k // 2 - d * b_from_a[2, column])
    bias, residual = BIAS_AND_RESIDUAL
    rows[0, bias], rows[1, bias], rows[2, bias] = 0.0, 0.0, 1.0
    rows[0, residual], rows[1, residual], rows[2, residual] = observed[0] - x, observed[1] - y, observed[2] - d
    for axis in range(3):
        for k in range(COLUMNS):
            rows[axis, k] *= weights[axis]
    return rows[0, residual] ** 2 + rows[1, residual] ** 2 + rows[2, residual] ** 2


@inner
def add_product(
    total: Array,
    corner: tuple[int, int],
    left: Array,
    left_columns: tuple[int, ...],
    right: Array,
    right_columns: tuple[int, ...],
    weight: float,
) -> None:
    """Add weight·leftᵀ·right, of these adjacent columns of three rows, to the block of `total` at `corner`."""
    for a in range(len(left_columns)):
        i, row = np.uintp(left_columns[0] + a), np.uintp(corner[0] + a)
        p, q, r = weight * left[0, i], weight * left[1, i], weight * left[2, i]
        for b in range(len(right_columns)):
            j = np.uintp(right_columns[0] + b)
            total[row, np.uintp(corner[1] + b)] += p * right[0, j] + q * right[1, j] + r * right[2, j]


@kernel
def nudge(pose: Array, step: Array) -> None:
    """Apply a small motion on the left of `pose`. Cayley's formula turns v to v + (w×v + w×(w×v)/2)/(1 + w²/4)."""
    a, b, c = step[3], step[4], step[5]
    gain = 1.0 / (1.0 + (a * a + b * b + c * c) / 4)
    for column in range(4):
        x, y, z = pose[0, column], pose[1, column], pose[2, column]
        p, q, r = b * z - c * y, c * x - a * z, a * y - b * x
        pose[0, column] += gain * (p + (b * r - c * q) / 2) + pose[3, column] * step[0]
        pose[1, column] += gain * (q + (c * p - a * r) / 2) + pose[3, column] * step[1]
        pose[2, column] += gain * (r + (a * q - b * p) / 2) + pose[3, column] * step[2]
