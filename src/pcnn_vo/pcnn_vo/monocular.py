"""What one camera says of the motion: the rotation and the direction of travel, from epipolar geometry."""

import cv2
import numpy as np

from ccn_vo_common.arrays import Array
from ccn_vo_common.camera import Camera
from ccn_vo_common.geometry import rigid
from pcnn_vo import projection
from pcnn_vo.alignment import ANY_WARP, align
from pcnn_vo.features import Features
from pcnn_vo.matching import match, search_radii
from pcnn_vo.motion import Motion

MIN_MATCHES = 40
_NEAREST_M = 5.0
_SCALES_PX = (8.0, 4.0, 2.0, 1.0, 0.5, 0.3, 0.3, 0.3)
"""The robust loss narrows step by step, so that a poor guess does not decide which matches count."""
_DIRECTION_DEVIATION_RAD = 0.05
_TURN_DEVIATION_RAD = 5e-4


def steer(camera: Camera, before: Features, now: Features, guess: Motion) -> tuple[Motion, Array] | None:
    """The guess with its rotation and direction measured and its length kept, and the tracks that show it."""
    tracks = _track(camera, before, now, guess)
    if len(tracks) < MIN_MATCHES:
        return None
    earlier, later = (np.c_[projection.rays(camera, tracks[:, i : i + 2]), np.ones(len(tracks))] for i in (0, 2))
    rotation, shift = guess.transform[:3, :3], guess.transform[:3, 3]
    length = np.linalg.norm(shift)
    direction = shift / length if length > 1e-3 else np.array([0.0, 0.0, 1.0])
    prior = np.diag(np.r_[np.full(3, _DIRECTION_DEVIATION_RAD**-2), 1 / guess.covariance.diagonal()[3:]])
    departure = np.zeros(6)
    for scale_px in _SCALES_PX:
        errors_px, jacobian = (camera.fx * part for part in _epipolar(earlier, later @ rotation.T, direction))
        weighted = jacobian.T / (scale_px**2 + errors_px**2)
        step = -np.linalg.solve(weighted @ jacobian + prior, weighted @ errors_px + prior @ departure)
        direction = (direction + step[:3]) / np.linalg.norm(direction + step[:3])
        rotation, departure = cv2.Rodrigues(step[3:])[0] @ rotation, departure + step
    agrees = abs(errors_px) < 1.0
    if agrees.sum() < max(MIN_MATCHES, len(tracks) / 2):
        return None
    covariance = guess.covariance.copy()
    covariance[3:], covariance[:, 3:] = 0.0, 0.0
    covariance[3:, 3:] = _TURN_DEVIATION_RAD**2 * np.eye(3)
    return Motion(rigid(rotation, length * direction), covariance), tracks[agrees]


def _track(camera: Camera, before: Features, now: Features, guess: Motion) -> Array:
    """Depth is unknown, so each window spans the keypoint's places from near to far."""
    points = np.c_[projection.rays(camera, before.pixels), np.full(len(before.pixels), 0.5 / _NEAREST_M)]
    now_from_before = guess.inverse().transform
    middle, depths = projection.project(now_from_before, projection.homogeneous(points))
    far = projection.project(now_from_before, projection.homogeneous(points * (1, 1, 0)))[0]
    radii_px = search_radii(camera, points, guess.covariance) + camera.fx * abs(middle - far)[:, :2].max(axis=1)
    expected = projection.pixels_of(camera, middle)
    old, new = match(before.descriptors, now.descriptors, now.pixels, expected, radii_px * (depths > 0))
    source, scales = np.zeros(len(old), np.int64), np.ones(len(old))
    pixels, deviations = align(
        before.image[None], source, before.pixels[old], now.image, now.pixels[new], scales, ANY_WARP
    )
    return np.hstack((before.pixels[old], pixels))[np.isfinite(deviations)]


def _epipolar(earlier: Array, turned: Array, direction: Array) -> tuple[Array, Array]:
    """Each turned ray's distance from its epipolar line t × x, and its derivative by t and by a further turn."""
    lines = np.cross(direction, earlier)
    norms = np.hypot(lines[:, 0], lines[:, 1])[:, None] + 1e-3
    errors = np.sum(lines * turned, axis=1, keepdims=True) / norms
    by_direction = np.cross(earlier, turned - errors * lines * (1, 1, 0) / norms)
    return errors[:, 0], np.hstack((by_direction, np.cross(turned, lines))) / norms
