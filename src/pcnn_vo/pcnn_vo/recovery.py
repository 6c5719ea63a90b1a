"""Bridging an outage: once sight returns, find the view again in the keyframes from before it."""

from collections import deque

import numpy as np

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.camera import StereoCamera
from ccn_vo_common.geometry import invert
from pcnn_vo.motion import Motion, exp
from pcnn_vo.reckoning import Gap, Step
from pcnn_vo.relocalisation import View, relocalise
from pcnn_vo.settings import OdometrySettings

_ATTEMPTS = (0, 0, 3, 9)
"""How many keyframes back each returning frame looks: whatever blocked the view may be in the last ones already."""
_HINDSIGHT_VARIANCE = 0.25
"""The share of coasting's variance that is left once the velocity is known at both ends."""


class Recovery:
    def __init__(self, camera: StereoCamera, settings: OdometrySettings) -> None:
        self._camera, self._settings = camera, settings
        self._recent: deque[tuple[View, Transform]] = deque(maxlen=max(_ATTEMPTS) + 1)
        self._attempts: deque[tuple[View, Transform]] = deque()
        self._across, self._likely_from_odom = Motion(), np.eye(4)
        self._restart: tuple[Gap, Transform, Array] | None = None

    @property
    def is_pending(self) -> bool:
        return bool(self._attempts)

    def follow(self, step: Step, view: View, odom_from_camera: Transform) -> Motion | None:
        """Take in a frame that stereo sees. If it bridges a gap: the true pose, in odom as that was before the gap."""
        if step.gap:
            self._begin(step.gap, odom_from_camera, step.velocity)
        if step.keyframe:
            self._recent.appendleft((view, odom_from_camera))
        if not (step.tracked and self._attempts):
            return None
        self._revise(step.velocity)
        before, odom_from_before = self._attempts.popleft()
        guess = Motion(invert(odom_from_before) @ self._likely_from_odom @ odom_from_camera, self._across.covariance)
        motion = relocalise(self._camera, self._settings, before, view, guess)
        if motion is None:
            return None
        self._attempts.clear()
        return Motion(odom_from_before).then(motion)

    def _begin(self, gap: Gap, odom_from_camera: Transform, coasted_velocity: Array) -> None:
        if not self._attempts:
            self._attempts.extend(self._recent[min(back, len(self._recent) - 1)] for back in _ATTEMPTS if self._recent)
            self._across, self._likely_from_odom = Motion(), np.eye(4)
        elif self._restart:  # The gap before this one is still open: bridge both.
            self._across = self._across.then(self._restart[0].motion)
        self._restart = gap, odom_from_camera, coasted_velocity
        self._recent.clear()

    def _revise(self, velocity: Array) -> None:
        """The first velocity after the gap shows what coasting missed. Take that error to have grown evenly."""
        if self._restart is None:
            return
        (gap, odom_from_restart, coasted_velocity), self._restart = self._restart, None
        missed = (velocity - coasted_velocity) * gap.duration_s / 2
        missed[[3, 5]] = 0.0  # Pitch and roll only swing.
        driven = -invert(gap.motion.transform)[:3, 3]
        missed[:3] += np.cross(missed[3:], driven) / 3
        self._likely_from_odom = self._likely_from_odom @ odom_from_restart @ exp(missed) @ invert(odom_from_restart)
        self._across = self._across.then(Motion(gap.motion.transform, _HINDSIGHT_VARIANCE * gap.motion.covariance))
