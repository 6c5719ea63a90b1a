"""Everything that geometry can say about two views, in the form that the network reads."""

from typing import NamedTuple

import cv2
import numpy as np

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.geometry import BASE_FROM_OPTICAL
from speed_cnn.ego_motion import CLEAR_PARALLAX, INLIER_DISTANCE, EgoMotion, fit_ego_motion
from speed_cnn.horizon import WOBBLE_STDDEV, Horizon, facing
from speed_cnn.top_view import correlate_road
from speed_cnn.tracks import track
from speed_cnn.view import View

CORNERS, CORNERS_AT_FIRST = 112, 340
FIRST_PAIRS = 20
"""Until this many pairs have shown the horizon, it is worth more time."""
STILL_PX = 0.15
STILL_WEIGHT = 0.1
"""While the vehicle moves, a point that does not may be fixed to it, so it counts only when little else does."""
NEAREST_IN_VIEW = 4.0
PARALLAX_EDGES = np.array([-0.1, -0.02, -0.005, 0.005, 0.02, 0.06, 0.15, 0.4])
TRACK_KINDS = len(PARALLAX_EDGES) + 4
SCENE_CUES = 2 * TRACK_KINDS + 7
YAW_ACCELERATION = 0.8
"""Standard deviation of the vehicle's, in rad/s²."""


class Cues(NamedTuple):
    correlations: Array
    looks: Array
    scene: Array
    """What the whole image says: how its corners moved, and how well the turn and the horizon are known."""
    stretch: float
    """Camera heights to one unit of shift: above 1 for a camera that sees no road nearby."""


class RoadGeometry:
    """Measures pairs of views from one camera, and learns its horizon as it goes."""

    def __init__(self, base_from_camera: Transform | None = None, horizon: Horizon | None = None) -> None:
        mount = BASE_FROM_OPTICAL if base_from_camera is None else base_from_camera
        self._faces_back = mount[0, 2] < 0
        about_turn = np.diag([-1.0, -1.0, 1.0]) if self._faces_back else np.eye(3)
        self._camera_from_mount = mount[:3, :3].T @ about_turn @ BASE_FROM_OPTICAL[:3, :3]
        self.horizon = horizon or Horizon()
        self.stretch = 1.0
        self._yaw_rate = self._side_slip = 0.0
        self._turn_stamp_s = -np.inf
        self._standing = True

    def measure(self, earlier: View, later: View) -> Cues:
        """Cues in which a positive shift means that the vehicle went forward."""
        near, far = (earlier, later) if self._faces_back else (later, earlier)
        interval_s = later.stamp_s - earlier.stamp_s
        mount_from_level = facing(self.horizon.direction)
        camera_from_level = self._camera_from_mount @ mount_from_level
        pixel_from_level = near.camera.matrix @ camera_from_level

        turn, epipole, stddev = self._expected(interval_s, later.stamp_s)
        known_to_stand = self._standing and self._turn_stamp_s >= earlier.stamp_s
        corners = CORNERS if self.horizon.count >= FIRST_PAIRS or known_to_stand else CORNERS_AT_FIRST
        start, end, found = track(near, far, camera_from_level @ turn.T @ camera_from_level.T, corners)
        level_from_pixel = np.linalg.inv(pixel_from_level)
        points = _projected(level_from_pixel, start)
        still = np.abs(end - start)[found].max(axis=1) < STILL_PX
        weights = np.where(still & (not self._standing), STILL_WEIGHT, 1.0)
        motion = fit_ego_motion(points[found], _projected(level_from_pixel, end[found]), weights, turn, epipole, stddev)

        _, down, ahead = level_from_pixel @ (near.camera.cx, near.camera.height, 1.0)
        self.stretch = stretch = float(min(max(ahead / max(down, 1e-6) / NEAREST_IN_VIEW, 1.0), 4.0))
        level_from_road = facing(motion.epipole) * (1.0, 1.0, stretch)
        far_from_road = pixel_from_level @ motion.near_from_far.T @ level_from_road
        correlations, looks = correlate_road(near.image, far.image, pixel_from_level @ level_from_road, far_from_road)
        scene = _scene(points, found, still, motion, self.horizon.stddev[1], stretch, corners)
        self._learn(motion, still, mount_from_level, interval_s, later.stamp_s)
        return Cues(correlations, looks, scene, stretch)

    def _expected(self, interval_s: float, stamp_s: float) -> tuple[Array, Array, Array]:
        """The vehicle keeps turning as it did, and in a turn the camera slips sideways."""
        age_s = min(stamp_s - self._turn_stamp_s, 1.0)
        yaw_rate, side_slip = (self._yaw_rate, 0.8 * self._side_slip) if age_s < 1.0 else (0.0, 0.0)
        yaw_stddev = 0.002 + YAW_ACCELERATION * age_s * interval_s
        wobble = np.hypot(self.horizon.stddev, (0.015 + 0.15 * abs(yaw_rate), WOBBLE_STDDEV))
        turn = cv2.Rodrigues(np.array([0.0, yaw_rate * interval_s, 0.0]))[0]
        return turn, np.array([side_slip, 0.0]), np.array([0.012, yaw_stddev, 0.015, *wobble])

    def _learn(
        self, motion: EgoMotion, still: Array, mount_from_level: Array, interval_s: float, stamp_s: float
    ) -> None:
        fits = np.abs(motion.across) < INLIER_DISTANCE
        if fits.sum() < 12:
            return
        self._yaw_rate, self._turn_stamp_s = motion.near_from_far[0, 2] / interval_s, stamp_s
        self._side_slip = motion.epipole[0] if abs(self._yaw_rate) > 0.03 else 0.0
        # Only the vehicle's own motion shows the horizon: then the scene streams one way, and little stands still.
        streaming = abs(np.sign(motion.along[fits & ~still & (np.abs(motion.along) > CLEAR_PARALLAX)]).sum())
        self._standing |= bool(still.mean() > 0.6)
        if streaming > max(12, 0.3 * len(fits)):
            self._standing = False
            x, y, z = mount_from_level @ (*motion.epipole, 1.0)
            slip = np.array([0.5, 0.03]) * self._yaw_rate
            self.horizon.add(np.array([x / z, y / z]), 4 * motion.epipole_variance + slip**2)


def _projected(homography: Array, pixels: Array) -> Array:
    rays = pixels @ homography[:, :2].T + homography[:, 2]
    return rays[:, :2] / np.maximum(rays[:, 2:], 0.05)


def _scene(
    points: Array, found: Array, still: Array, motion: EgoMotion, horizon_stddev: float, stretch: float, corners: int
) -> Array:
    """Above and below the horizon, the share of corners that were lost, still, astray, or of each parallax."""
    kinds = np.zeros(len(points), np.int64)
    astray = np.abs(motion.across) > INLIER_DISTANCE
    kinds[found] = np.where(still, 1, np.where(astray, 2, 3 + PARALLAX_EDGES.searchsorted(motion.along)))
    counts = np.bincount(kinds + TRACK_KINDS * (points[:, 1] > 0.02), minlength=2 * TRACK_KINDS)
    geometry = (
        np.tanh(25 * motion.epipole[1]),
        np.tanh(8 * abs(motion.epipole[0])),
        np.tanh(20 * abs(motion.near_from_far[0, 2])),
        np.tanh(60 * motion.near_from_far[1, 2]),
        np.tanh(100 * np.sqrt(motion.epipole_variance[1])),
        np.tanh(50 * horizon_stddev),
        np.log(stretch),
    )
    return np.concatenate([geometry, 2 * np.sqrt(counts / corners)], dtype=np.float32)
