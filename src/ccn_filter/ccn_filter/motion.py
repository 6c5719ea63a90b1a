"""The motion model: speed, and an acceleration that fades unless evidence keeps it up (Singer's model)."""

import math
from dataclasses import dataclass

from ccn_vo_common.speed import Peak

_MANOEUVRE_S = 2.0
_JITTER_SHARE = 0.5
_TAILS = 4.0


@dataclass(frozen=True)
class Motion:
    speed_mps: float
    acceleration: float
    speed_variance: float
    covariance: float
    acceleration_variance: float
    bias_variance: float
    """The part of the evidence's error that lasts from frame to frame, which no averaging removes."""

    @classmethod
    def starting_at(cls, peak: Peak, acceleration_stddev: float) -> "Motion":
        variance = peak.variance / peak.strength
        return cls(peak.speed_mps, 0.0, variance, 0.0, acceleration_stddev**2, (1.0 - _JITTER_SHARE) * peak.variance)

    @property
    def variance(self) -> float:
        return self.speed_variance + self.bias_variance

    def predicted(self, dt_s: float, acceleration_stddev: float) -> "Motion":
        lost = -math.expm1(-dt_s / _MANOEUVRE_S)
        kept, lever_s, noise = 1.0 - lost, _MANOEUVRE_S * lost, acceleration_stddev**2
        covariance = self.covariance + lever_s * self.acceleration_variance
        speed, acceleration = self.speed_mps + lever_s * self.acceleration, kept * self.acceleration
        if speed * self.speed_mps < 0.0:  # Brakes stop a vehicle; they do not reverse it.
            speed = acceleration = 0.0
        return Motion(
            speed,
            acceleration,
            self.speed_variance
            + lever_s * (self.covariance + covariance)
            + noise * (2.0 * _MANOEUVRE_S * (dt_s - lever_s) - lever_s**2),
            kept * covariance + noise * lever_s * lost,
            kept**2 * self.acceleration_variance + noise * (1.0 - kept**2),
            self.bias_variance,
        )

    def corrected(self, peak: Peak, interval_s: float) -> "Motion":
        """After a peak that states the mean speed over the last `interval_s`."""
        back_s = 0.5 * interval_s
        with_speed = self.speed_variance - back_s * self.covariance
        with_acceleration = self.covariance - back_s * self.acceleration_variance
        surprise = peak.speed_mps - (self.speed_mps - back_s * self.acceleration)
        expected, jitter = with_speed - back_s * with_acceleration, _JITTER_SHARE * peak.variance / peak.strength
        jitter *= max(1.0, (_TAILS + surprise**2 / (expected + jitter)) / (_TAILS + 1.0))
        speed_gain, acceleration_gain = with_speed / (expected + jitter), with_acceleration / (expected + jitter)
        return Motion(
            self.speed_mps + speed_gain * surprise,
            self.acceleration + acceleration_gain * surprise,
            self.speed_variance - speed_gain * with_speed,
            self.covariance - speed_gain * with_acceleration,
            self.acceleration_variance - acceleration_gain * with_acceleration,
            self.bias_variance + min(speed_gain, 1.0) * ((1.0 - _JITTER_SHARE) * peak.variance - self.bias_variance),
        )
