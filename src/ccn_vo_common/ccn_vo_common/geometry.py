"""Rigid transforms as 4×4 arrays."""

import numpy as np
from numpy.typing import ArrayLike

from ccn_vo_common.arrays import Array, Transform


def rigid(rotation: ArrayLike, translation: ArrayLike = (0.0, 0.0, 0.0)) -> Transform:
    transform = np.zeros((4, 4))
    transform[:3, :3], transform[:3, 3], transform[3, 3] = rotation, translation, 1.0
    return transform


BASE_FROM_OPTICAL = rigid([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
"""The mount of a level camera that faces forward (REP 103)."""


def invert(a_from_b: Transform) -> Transform:
    """In plain floats, which at this size is quicker than NumPy."""
    (a, b, c, x), (d, e, f, y), (g, h, i, z), _ = a_from_b.tolist()
    rows = a, d, g, -a * x - d * y - g * z, b, e, h, -b * x - e * y - h * z, c, f, i, -c * x - f * y - i * z
    return np.array((*rows, 0.0, 0.0, 0.0, 1.0)).reshape(4, 4)


def transform_points(a_from_b: Transform, points_in_b: Array) -> Array:
    return points_in_b @ a_from_b[:3, :3].T + a_from_b[:3, 3]


def adjoint(a_from_b: Transform) -> Array:
    """The 6×6 matrix that takes a small motion (translation, then rotation) from frame b to frame a."""
    rotation, (x, y, z) = a_from_b[:3, :3], a_from_b[:3, 3]
    matrix = np.zeros((6, 6))
    matrix[:3, :3] = matrix[3:, 3:] = rotation
    matrix[:3, 3:] = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]]) @ rotation
    return matrix


def rotation_from_quaternion(xyzw: ArrayLike) -> Array:
    """Written out because importing scipy's `Rotation` would delay the start of every node."""
    x, y, z, w = np.asarray(xyzw, float) / np.linalg.norm(np.asarray(xyzw, float))
    cross = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def quaternion_from_rotation(rotation: Array) -> Array:
    """The unit quaternion (x, y, z, w) with w ≥ 0, from the largest row of the matrix 4qqᵀ."""
    trace, skew = np.trace(rotation), rotation - rotation.T
    outer = np.empty((4, 4))
    outer[:3, :3] = rotation + rotation.T + (1 - trace) * np.eye(3)
    outer[3] = outer[:, 3] = skew[2, 1], skew[0, 2], skew[1, 0], 1 + trace
    row = outer[np.argmax(outer.diagonal())]
    return row / np.copysign(np.linalg.norm(row), row[3])


def rotation_from_angles(roll: float, pitch: float, yaw: float) -> Array:
    """Turns about the fixed x, y and z axes, in that order (REP 103)."""
    halves = 0.5 * np.array([roll, pitch, yaw])
    about_x, about_y, about_z = map(rotation_from_quaternion, np.c_[np.diag(np.sin(halves)), np.cos(halves)])
    return about_z @ about_y @ about_x
