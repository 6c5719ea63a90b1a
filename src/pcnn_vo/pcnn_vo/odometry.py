"""Stereo odometry: one step per pair of images."""

import copy
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from ccn_vo_common.arrays import Array, Gray, Transform
from ccn_vo_common.camera import StereoCamera
from ccn_vo_common.errors import InputError
from ccn_vo_common.geometry import BASE_FROM_OPTICAL, adjoint
from ccn_vo_common.speed import Speed
from pcnn_vo.features import Features
from pcnn_vo.mapping import Mapper
from pcnn_vo.motion import Motion
from pcnn_vo.pattern import PATTERN_CAMERA, pattern_drive
from pcnn_vo.places.loops import PlaceMemory
from pcnn_vo.places.route_file import load_route
from pcnn_vo.reckoning import Reckoner, Step
from pcnn_vo.recovery import Recovery
from pcnn_vo.relocalisation import View
from pcnn_vo.result import LivePose, OdometryResult, State
from pcnn_vo.road import RoadGauge
from pcnn_vo.settings import OdometrySettings
from pcnn_vo.sight import Sight
from pcnn_vo.synchrony import LATE, late_camera

_FIRST_COVARIANCE = 1e-9 * np.eye(6)
_FARTHEST_LANDMARK_M = 100.0


class Odometry:
    """The left camera's pose from rectified pairs. `base_from_camera` is its mount; without one it faces ahead."""

    def __init__(
        self, camera: StereoCamera, settings: OdometrySettings | None = None, base_from_camera: Transform | None = None
    ) -> None:
        self._camera, self._settings = camera, settings or OdometrySettings()
        self._mount_is_known = base_from_camera is not None
        self._base_from_camera = BASE_FROM_OPTICAL if base_from_camera is None else base_from_camera
        self._road = RoadGauge(camera, self._base_from_camera)
        self.memory = PlaceMemory(self._camera.left, self._settings) if self._settings.close_loops else None
        self._route = load_route(Path(self._settings.route), self._settings) if self._settings.route else None
        # Once glibc has seen so large a block freed, it reuses image-sized ones instead of faulting in fresh pages.
        np.empty(30 << 20, np.uint8)
        self.reset()

    def reset(self, odom_from_camera: Transform | None = None) -> None:
        """Forget the drive so far, and go on from this pose."""
        self._pose = Motion(np.eye(4) if odom_from_camera is None else odom_from_camera, _FIRST_COVARIANCE)
        self._reckoner = Reckoner(self._camera, self._base_from_camera)
        self._recovery = Recovery(self._camera, self._settings)
        self._mapper = Mapper(self._camera.left, self._pose, self.memory, self._route)
        self._before = Sight(None, None, self._settings)
        self._stamp_s = self._tracked_s = np.nan
        self._has_moved = False

    def step(
        self,
        stamp_s: float,
        left: Gray | None,
        right: Gray | None,
        speed: Speed | None = None,
        on_pose: Callable[[LivePose], object] = lambda pose: None,
    ) -> OdometryResult:
        """Either image may be None. `speed` carries the pose while stereo fails. `on_pose` is called early."""
        self._check(stamp_s, left, right)
        is_first = np.isnan(self._stamp_s)
        interval_s = 0.0 if is_first else stamp_s - self._stamp_s

        sight = Sight(left, right, self._settings)  # SURF detects, the O-PCNN describes.
        late = late_camera(sight, self._before)
        pair = None if late else sight.pair
        step = self._reckoner.step(stamp_s, interval_s, sight, self._before, pair, speed)  # Match, and measure.
        self._pose = self._pose.then(step.motion)
        live = LivePose(stamp_s, self._pose.transform, self._pose.covariance, step.velocity, step.velocity_covariance)
        on_pose(live)

        step = step.with_keyframe()  # Find new landmarks.
        self._map(stamp_s, step, sight.left)  # Know the place.
        if pair and (step.tracked or step.keyframe):
            self._road.look(pair[0].image, pair[1])
            view = View(pair[0].image, pair[1], self._reckoner.disparity_bias_px)
            if true_pose := self._recovery.follow(step, view, self._pose.transform):  # Bridge an outage.
                self._mapper.bridge_gap(true_pose)

        if is_first or step.tracked:
            self._tracked_s = stamp_s
        self._stamp_s, self._before = stamp_s, sight
        self._has_moved |= step.tracked or speed is not None
        tracking = step.tracked or bool(is_first and step.keyframe)
        return self._result(live, step, tracking, (LATE.format(late),) if late else ())

    def path(self) -> tuple[Array, Array]:
        """Stamps and `map_from_camera` poses of the drive so far, with all corrections. Their number is bounded."""
        return self._mapper.path()

    def blind_copy(self) -> "Odometry":
        """A copy to step without images while no frames arrive, and to throw away if they were only held up."""
        twin = copy.copy(self)
        twin._reckoner, twin._recovery = self._reckoner.blind_copy(), Recovery(self._camera, self._settings)
        twin._mapper = self._mapper.blind_copy()
        return twin

    def warm_up(self) -> None:
        """Load or compile every kernel, on a drive of its own."""
        odometry = Odometry(PATTERN_CAMERA, replace(self._settings, route="", close_loops=True, place_memory_mb=1))
        for stamp_s, left, right in pattern_drive():
            odometry.step(stamp_s, left, right)

    def _check(self, stamp_s: float, *images: Gray | None) -> None:
        if not np.isfinite(stamp_s) or stamp_s <= self._stamp_s:
            raise InputError(f"stamps must rise, but {stamp_s} s follows {self._stamp_s} s: reset after a jump back")
        shape = (self._camera.left.height, self._camera.left.width)
        for image in images:
            if image is not None and (image.shape != shape or image.dtype != np.uint8):
                raise InputError(f"the camera needs uint8 images of shape {shape}, not {image.dtype} of {image.shape}")

    def _map(self, stamp_s: float, step: Step, left: Features | None) -> None:
        if not step.tracked and self._tracked_s == self._stamp_s and not self._recovery.is_pending:
            self._mapper.mark_gap()
        self._mapper.advance(stamp_s, self._pose.transform, step, left)

    def _result(self, live: LivePose, step: Step, tracking: bool, warnings: tuple[str, ...]) -> OdometryResult:
        lost = self._stamp_s - self._tracked_s > self._settings.lost_after_s
        state: State = "tracking" if tracking else "lost" if lost else "coasting"
        near = step.points[step.points[:, 2] > 1 / _FARTHEST_LANDMARK_M]
        return OdometryResult(
            **vars(live),
            state=state,
            map_from_odom=self._mapper.map_from_odom,
            map_covariance=self._mapper.covariance,
            speed_mps=self._forward_speed(step.velocity) if self._has_moved else None,
            tracks=step.tracks,
            landmarks=np.column_stack((near[:, :2], np.ones(len(near)))) / near[:, 2:],
            camera_height_m=self._road.height_m,
            scene=self._mapper.scene,
            warnings=warnings,
        )

    def _forward_speed(self, velocity: Array) -> float:
        forward, _, up = adjoint(self._base_from_camera)[:3] @ velocity
        # Without a mount the camera's pitch is unknown, and what looks like climbing is driving.
        return float(forward if self._mount_is_known else np.copysign(np.hypot(forward, up), forward))
