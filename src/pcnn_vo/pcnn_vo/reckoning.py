"""Each frame's motion, from the best evidence there is: stereo, else one camera, else the motion model."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.camera import StereoCamera
from ccn_vo_common.geometry import invert, rigid
from ccn_vo_common.speed import Speed
from pcnn_vo.attachments import Attachments
from pcnn_vo.coasting import MotionModel
from pcnn_vo.keyframe import Keyframe
from pcnn_vo.monocular import MIN_MATCHES, steer
from pcnn_vo.motion import Motion, log
from pcnn_vo.sight import Pair, Sight
from pcnn_vo.tracker import Tracker

_SHORT_GAP_S = 0.35
"""Tracks outlive a gap this long. After a longer one, what coasting got wrong corrects the map instead of odom."""
_DRIFT_PER_METRE = np.diag([0.03, 0.03, 0.05, 6e-4, 6e-4, 6e-4]) ** 2
"""What a real lens's calibration errors add to the pose, as seen on KITTI. They leave no trace in the residuals."""


@dataclass(frozen=True)
class Gap:
    """What was coasted since stereo last tracked."""

    motion: Motion = field(default_factory=Motion)
    duration_s: float = 0.0
    frames: int = 0

    def then(self, motion: Motion, interval_s: float) -> "Gap":
        return Gap(self.motion.then(motion), self.duration_s + interval_s, self.frames + 1)


@dataclass(frozen=True)
class Step:
    motion: Motion
    """Since the previous frame."""
    velocity: Array
    velocity_covariance: Array
    tracked: bool = False
    gap: Gap | None = None
    """Only where stereo starts afresh."""
    keyframe: Keyframe | None = None
    tracks: Array = field(default_factory=lambda: np.empty((0, 4)))
    points: Array = field(default_factory=lambda: np.empty((0, 3)))
    make_keyframe: Callable[[], Keyframe] | None = None

    def with_keyframe(self) -> "Step":
        """Add the frame's new landmarks to the tracker, if it is due to give any."""
        return replace(self, keyframe=self.make_keyframe(), make_keyframe=None) if self.make_keyframe else self


class Reckoner:
    def __init__(self, camera: StereoCamera, base_from_camera: Transform) -> None:
        self._camera = camera
        self._tracker, self._model = Tracker(camera), MotionModel(base_from_camera)
        self._attachments, self._gap = Attachments(camera), Gap()
        self._window_is_proven = False

    @property
    def disparity_bias_px(self) -> float:
        return self._tracker.bias.pixels

    def step(
        self, stamp_s: float, interval_s: float, now: Sight, before: Sight, pair: Pair | None, speed: Speed | None
    ) -> Step:
        pair = self._hide_attachments(now, pair, interval_s)
        guess = self._model.predict(stamp_s, interval_s, speed)
        gap = self._gap.then(guess, interval_s)
        if pair and (self._gap.frames <= 1 or gap.duration_s <= _SHORT_GAP_S) and (step := self._track(pair, gap)):
            return step
        survey = self._tracker.survey(*pair) if pair else None
        if survey and not (self._window_is_proven and gap.duration_s <= _SHORT_GAP_S):
            self._tracker.start(*survey)
            self._gap, self._window_is_proven = Gap(), False
            return Step(guess, *self._model.velocity, gap=gap, keyframe=survey[0], points=survey[0].points)
        # Where stereo sees depth and still disagrees, something large is moving, and would mislead one camera too.
        motion, tracks = (None if survey else self._steer(now, before, guess, interval_s)) or (guess, np.empty((0, 4)))
        self._gap = self._gap.then(motion, interval_s)
        return Step(motion, *self._model.velocity, tracks=tracks)

    def blind_copy(self) -> "Reckoner":
        twin = copy.copy(self)
        twin._tracker, twin._model = Tracker(self._camera), copy.deepcopy(self._model)
        return twin

    def _hide_attachments(self, now: Sight, pair: Pair | None, interval_s: float) -> Pair | None:
        if pair:
            travelled_m = float(np.linalg.norm(self._model.velocity[0][:3])) * interval_s
            if motion := self._attachments.watch(*pair, travelled_m, self._model.any_motion(interval_s)):
                self._model.measure(log(motion.transform) / interval_s)
        now.left = now.left and self._attachments.hide(now.left)
        return pair and now.pair

    def _track(self, pair: Pair, gap: Gap) -> Step | None:
        fix = self._tracker.track(*pair, gap.motion)
        if fix is None:
            return None
        velocity = log(fix.motion.transform) / gap.duration_s
        self._model.measure(velocity)
        # Between keyframes each pose is measured afresh against the same landmarks, so errors do not add up.
        added = fix.motion.covariance * (fix.make_keyframe is not None)
        added += _DRIFT_PER_METRE * np.linalg.norm(fix.motion.transform[:3, 3])
        motion = Motion(invert(self._gap.motion.transform) @ fix.motion.transform, added)
        self._gap, self._window_is_proven = Gap(), True
        covariance = fix.motion.covariance / gap.duration_s**2
        return Step(motion, velocity, covariance, True, None, None, fix.tracks, fix.points, fix.make_keyframe)

    def _steer(self, now: Sight, before: Sight, guess: Motion, interval_s: float) -> tuple[Motion, Array] | None:
        for side, offset_m in (("left", 0.0), ("right", self._camera.baseline_m)):
            later = getattr(now, side)
            if later is None or len(later.pixels) < MIN_MATCHES or (earlier := getattr(before, side)) is None:
                continue
            to_eye = Motion(rigid(np.eye(3), (offset_m, 0.0, 0.0)))
            if steered := steer(self._camera.left, earlier, later, to_eye.inverse().then(guess).then(to_eye)):
                motion = to_eye.then(steered[0]).then(to_eye.inverse())
                self._model.measure_all_but_speed(log(motion.transform) / interval_s)
                return motion, steered[1] if side == "left" else np.empty((0, 4))
        return None
