"""Bridging an outage: once sight returns, find the view again in the keyframes from before it."""

from collections import deque

from ccn_vo_common.arrays import Gray, Transform
from ccn_vo_common.camera import StereoCamera
from ccn_vo_common.geometry import invert
from pcnn_vo.keyframe import Keyframe
from pcnn_vo.motion import Motion
from pcnn_vo.relocalisation import relocalise
from pcnn_vo.settings import OdometrySettings

_ATTEMPTS = (0, 0, 2, 0, 5, 9)
"""How many keyframes back each returning frame looks: whatever blocked the view may be in the last ones already."""


class Recovery:
    def __init__(self, camera: StereoCamera, settings: OdometrySettings) -> None:
        self._camera, self._settings = camera, settings
        self._recent: deque[tuple[Keyframe, Transform]] = deque(maxlen=max(_ATTEMPTS) + 1)
        self._attempts: deque[tuple[Keyframe, Transform]] = deque()
        self._across_gap = Motion()

    @property
    def is_pending(self) -> bool:
        return bool(self._attempts)

    def remember(self, keyframe: Keyframe, odom_from_camera: Transform) -> None:
        self._recent.appendleft((keyframe, odom_from_camera))

    def begin(self, across_gap: Motion) -> None:
        """Tracking starts afresh here, `across_gap` after the last fix by coasting."""
        if self._attempts:  # The gap before this one is still open: bridge both.
            self._across_gap = self._across_gap.then(across_gap)
        elif self._recent:
            self._attempts.extend(self._recent[min(back, len(self._recent) - 1)] for back in _ATTEMPTS)
            self._across_gap = across_gap
        self._recent.clear()

    def attempt(self, left: Gray, right: Gray, odom_from_camera: Transform) -> Motion | None:
        """Where the camera truly is, in the odom frame as it was before the gap; the covariance is the bridge's own."""
        if not self._attempts:
            return None
        keyframe, odom_from_keyframe = self._attempts.popleft()
        guess = Motion(invert(odom_from_keyframe) @ odom_from_camera, self._across_gap.covariance)
        motion = relocalise(self._camera, self._settings, keyframe, left, right, guess)
        if motion is None:
            return None
        self._attempts.clear()
        return Motion(odom_from_keyframe).then(motion)
