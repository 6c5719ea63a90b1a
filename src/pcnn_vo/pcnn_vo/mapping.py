"""The map frame: the odometry's path, with every correction that recognising a place has made."""

from collections import deque

import numpy as np

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.camera import StereoCamera
from ccn_vo_common.geometry import invert
from pcnn_vo.keyframe import Keyframe
from pcnn_vo.motion import Motion, exp, log
from pcnn_vo.result import Scene
from pcnn_vo.settings import OdometrySettings

_PATH_POSES = 2000


class Mapper:
    def __init__(self, camera: StereoCamera, settings: OdometrySettings, start: Motion) -> None:
        self.map_from_odom = np.eye(4)
        self.covariance = start.covariance
        self.scene: Scene | None = None
        self._odom_from_camera = self._odom_from_last_fix = start.transform
        self._path: deque[tuple[float, Transform]] = deque(maxlen=_PATH_POSES)
        self._before_gap = (-np.inf, self.map_from_odom, self.covariance)

    def advance(self, stamp_s: float, odom_from_camera: Transform, step: Motion, keyframe: Keyframe | None) -> None:
        """Every frame: the odometry has moved by `step`, and may have made a keyframe."""
        self._odom_from_camera = odom_from_camera
        self.covariance = Motion(covariance=self.covariance).then(step).covariance
        self._path.append((stamp_s, self.map_from_odom @ odom_from_camera))

    def mark_gap(self) -> None:
        """The latest frame was the last one tracked."""
        self._before_gap = (self._path[-1][0] if self._path else -np.inf, self.map_from_odom, self.covariance)
        self._odom_from_last_fix = self._odom_from_camera

    def bridge_gap(self, true_pose: Motion) -> None:
        """The camera is truly at this pose, in the odom frame as it was at `mark_gap`."""
        start_s, map_from_old_odom, covariance = self._before_gap
        map_from_camera = map_from_old_odom @ true_pose.transform
        since = Motion(invert(self._odom_from_last_fix) @ true_pose.transform, true_pose.covariance)
        self.covariance = Motion(covariance=covariance).then(since).covariance
        self.map_from_odom = map_from_camera @ invert(self._odom_from_camera)
        end_s, coasted = self._path[-1]
        error = log(invert(coasted) @ map_from_camera)
        for index in range(len(self._path) - 1, -1, -1):
            stamp_s, pose = self._path[index]
            if stamp_s <= start_s:
                break
            self._path[index] = stamp_s, pose @ exp(error * (stamp_s - start_s) / (end_s - start_s))

    def path(self) -> tuple[Array, Array]:
        return np.array([stamp for stamp, _ in self._path]), np.array([pose for _, pose in self._path]).reshape(
            -1, 4, 4
        )
