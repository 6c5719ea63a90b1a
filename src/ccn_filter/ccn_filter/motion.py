"""The motion model: speed, and an acceleration that fades unless evidence keeps it up (Singer's model).

A camera's error in speed comes from the road's shape and the body's sway, so one frame's is much like the next's.
The model takes it as three parts: jitter, new in every frame; sway, which it tracks; and a bias, which it cannot see.
"""

import math
from dataclasses import dataclass

import numpy as np

from ccn_vo_common.arrays import Array
from ccn_vo_common.speed import Peak

_MANOEUVRE_S, _SWAY_S = 2.0, 0.3
"""How long an acceleration and a sway typically last."""
_JITTER_SHARE, _SWAY_SHARE, _BIAS_SHARE = 0.35, 0.7, 0.1
"""Of a bump's variance."""
_JITTER_FRAMES = 30.0
_LONGEST_INTERVAL_S = 0.5
_ORDINARY_SQUARES, _MOST_DISTRUST = 3.0, 30.0


@dataclass(frozen=True)
class Motion:
    mean: Array
    """Speed, acceleration, and the sway in its own standard deviations."""
    covariance: Array
    bump_variance: float
    jitter_share: float = _JITTER_SHARE
    """Rises where the bumps prove narrower than their errors."""
    surprise_mps: float = 0.0
    """How far the last peak lay from where it was expected."""

    @classmethod
    def starting_at(cls, peak: Peak, acceleration_stddev: float) -> "Motion":
        variance = peak.variance / peak.strength
        shared = -math.sqrt(_SWAY_SHARE * peak.variance)  # The speed is wrong by just the sway that was in it.
        covariance = np.array([[variance, 0.0, shared], [0.0, acceleration_stddev**2, 0.0], [shared, 0.0, 1.0]])
        return cls(np.array([peak.speed_mps, 0.0, 0.0]), covariance, peak.variance)

    @property
    def speed_mps(self) -> float:
        return self.mean.item(0)

    @property
    def variance(self) -> float:
        return self.covariance.item(0) + _BIAS_SHARE * self.bump_variance

    def predicted(self, dt_s: float, acceleration_stddev: float) -> "Motion":
        lost, sway_kept = -math.expm1(-dt_s / _MANOEUVRE_S), math.exp(-dt_s / _SWAY_S)
        lever_s, scale = _MANOEUVRE_S * lost, acceleration_stddev**2
        transition = np.array([[1.0, lever_s, 0.0], [0.0, 1.0 - lost, 0.0], [0.0, 0.0, sway_kept]])
        noise = [
            [scale * (2.0 * _MANOEUVRE_S * (dt_s - lever_s) - lever_s**2), scale * lever_s * lost, 0.0],
            [scale * lever_s * lost, scale * lost * (2.0 - lost), 0.0],
            [0.0, 0.0, 1.0 - sway_kept**2],
        ]
        mean = transition.dot(self.mean)
        if mean.item(0) * self.speed_mps < 0.0:  # Brakes stop a vehicle; they do not reverse it.
            mean[:2] = 0.0
        covariance = transition.dot(self.covariance).dot(transition.T) + noise
        return Motion(mean, covariance, self.bump_variance, self.jitter_share, self.surprise_mps)

    def corrected(self, peak: Peak, interval_s: float) -> "Motion":
        """After a peak that states the mean speed over the last `interval_s`."""
        back_s = 0.5 * min(interval_s, _LONGEST_INTERVAL_S)
        observation = np.array([1.0, -back_s, math.sqrt(_SWAY_SHARE * peak.variance)])
        shared = self.covariance.dot(observation)
        surprise, expected = peak.speed_mps - float(observation.dot(self.mean)), float(observation.dot(shared))
        jitter = self.jitter_share * peak.variance / peak.strength**3

        # A surprise that comes once is an outlier and counts for little. One that comes again is a manoeuvre.
        squares = min(surprise**2, (surprise - self.surprise_mps) ** 2) / (expected + jitter)
        gain = shared / (expected + jitter * min(1.0 + (squares / _ORDINARY_SQUARES) ** 2, _MOST_DISTRUST))

        return Motion(
            self.mean + gain * surprise,
            self.covariance - gain[:, None] * shared,
            self.bump_variance + min(abs(gain.item(0)), 1.0) * (peak.variance - self.bump_variance),
            max(self.jitter_share * (1.0 + (min(squares, 4.0) - 1.0) / _JITTER_FRAMES), _JITTER_SHARE),
            surprise,
        )
