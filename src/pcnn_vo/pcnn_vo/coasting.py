"""The motion model: what the vehicle does while nothing is seen, and how unsure that becomes."""

import numpy as np

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.geometry import adjoint, rigid
from ccn_vo_common.speed import Speed
from pcnn_vo.motion import Motion, exp

# Along and then about the vehicle's axes (forward, left, up), in m/s and rad/s.
_UNKNOWN = np.array([15.0, 1.0, 1.0, 0.1, 0.1, 0.5])
"""The standard deviation of a velocity that was never measured."""
_JITTER = np.array([0.15, 0.15, 0.15, 0.03, 0.03, 0.03])
"""... of one that just was."""
_GROWTH_PER_S = np.array([1.0, 0.3, 0.05, 0.0, 0.0, 0.15])
_DECAY_PER_S = np.array([0.0, 0.3, 1.0, 7.0, 7.0, 0.3])
"""Turns end, and pitch and roll swing back at once."""


class MotionModel:
    def __init__(self, base_from_camera: Transform) -> None:
        self._camera_from_axes = adjoint(rigid(base_from_camera[:3, :3].T))
        self._own: Array = np.zeros(6)
        self._own_deviation = _UNKNOWN.copy()
        self._velocity: Array = self._own
        self._deviation = self._own_deviation
        self._spread: Array = np.zeros(6)

    @property
    def velocity(self) -> tuple[Array, Array]:
        """In the camera frame, with its covariance."""
        return self._camera_from_axes @ self._velocity, self._in_camera(self._deviation**2)

    def predict(self, stamp_s: float, interval_s: float, speed: Speed | None) -> Motion:
        """The motion over the interval that ends at `stamp_s`."""
        self._own = self._own * np.exp(-_DECAY_PER_S * interval_s)
        self._own_deviation = np.minimum(self._own_deviation + _GROWTH_PER_S * interval_s, _UNKNOWN)
        self._velocity, self._deviation = self._own.copy(), self._own_deviation.copy()
        if speed is not None and np.isfinite([speed.speed_mps, speed.variance, speed.stamp_s]).all():
            variance = max(speed.variance, _JITTER[0] ** 2) + (_GROWTH_PER_S[0] * (stamp_s - speed.stamp_s)) ** 2
            gain = self._deviation[0] ** 2 / (self._deviation[0] ** 2 + variance)
            self._velocity[0] += gain * (speed.speed_mps - self._velocity[0])
            self._deviation[0] *= np.sqrt(1 - gain)
        # A wrong velocity stays wrong, so standard deviations add up from frame to frame, not variances.
        before, self._spread = self._spread, self._spread + self._deviation * interval_s
        return Motion(exp(self.velocity[0] * interval_s), self._in_camera(self._spread**2 - before**2 + 1e-12))

    def any_motion(self, interval_s: float) -> Motion:
        """What the vehicle may do in this time, if nothing is known of it."""
        return Motion(covariance=self._in_camera((_UNKNOWN * interval_s) ** 2 + 1e-12))

    def measure(self, velocity: Array) -> None:
        """Stereo has measured this velocity of the camera."""
        self._own, self._own_deviation, self._spread = velocity @ self._camera_from_axes, _JITTER.copy(), np.zeros(6)
        self._velocity, self._deviation = self._own, self._own_deviation

    def measure_all_but_speed(self, velocity: Array) -> None:
        """One camera has measured this velocity, but for its scale."""
        self._velocity = velocity @ self._camera_from_axes
        self._own[1:], self._own_deviation[1:], self._spread[1:] = self._velocity[1:], _JITTER[1:], 0.0

    def _in_camera(self, variances: Array) -> Array:
        return self._camera_from_axes * variances @ self._camera_from_axes.T
