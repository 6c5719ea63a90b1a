"""The motion model: speed, and an acceleration that fades unless evidence keeps it up (Singer's model).

A camera's error in speed comes from the road's shape and the body's sway, so one frame's is much like the next's.
The model takes it as three parts: jitter, new in every frame; sway, which it tracks; and a bias, which it cannot see.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from ccn_vo_common.jit import inner

MOTION = np.dtype(
    [
        ("mean", float, 3),  # Speed, acceleration, and the sway in its own standard deviations.
        ("covariance", float, (3, 3)),
        ("bump_variance", float),
        ("jitter_share", float),  # Rises where the bumps prove narrower than their errors.
        ("surprise_mps", float),  # How far the last bump lay from where it was expected.
    ]
)
Motion: TypeAlias = Any
"""One record of `MOTION`. The functions here change it in place."""

_MANOEUVRE_S, _SWAY_S = 2.0, 0.2
"""How long an acceleration and a sway typically last."""
_JITTER_SHARE, _SWAY_SHARE, _BIAS_SHARE = 0.25, 0.5, 0.15
"""Of a bump's variance."""
_JITTER_FRAMES = 30.0
_UNKNOWN_VARIANCE = 1e4
_LONGEST_INTERVAL_S = 0.5
_ORDINARY_SQUARES, _MOST_DISTRUST = 3.0, 50.0


def unknown_motion(acceleration_stddev: float) -> Motion:
    covariance = np.diag([_UNKNOWN_VARIANCE, acceleration_stddev**2, 1.0])
    return np.array([(np.zeros(3), covariance, 0.0, _JITTER_SHARE, 0.0)], MOTION)[0]


@inner
def speed_of(motion: Motion) -> float:
    return motion["mean"][0]


@inner
def variance_of(motion: Motion) -> float:
    return motion["covariance"][0, 0] + _BIAS_SHARE * motion["bump_variance"]


@inner
def restart(motion: Motion, speed_mps: float, variance: float, strength: float, acceleration_stddev: float) -> None:
    x, p = motion["mean"], motion["covariance"]
    x[0], x[1], x[2] = speed_mps, 0.0, 0.0
    p[0, 0], p[1, 1], p[2, 2] = variance / strength, acceleration_stddev * acceleration_stddev, 1.0
    p[0, 1] = p[1, 0] = p[1, 2] = p[2, 1] = 0.0
    p[0, 2] = p[2, 0] = -math.sqrt(_SWAY_SHARE * variance)  # The speed is wrong by just the sway that was in it.
    motion["bump_variance"], motion["jitter_share"], motion["surprise_mps"] = variance, _JITTER_SHARE, 0.0


@inner
def predict(motion: Motion, dt_s: float, acceleration_stddev: float) -> None:
    """x ← F x and P ← F P Fᵀ + Q, exact for any `dt_s`."""
    x, p = motion["mean"], motion["covariance"]
    lost, sway_kept = -math.expm1(-dt_s / _MANOEUVRE_S), math.exp(-dt_s / _SWAY_S)
    kept, lever_s, noise = 1.0 - lost, _MANOEUVRE_S * lost, acceleration_stddev * acceleration_stddev

    before_mps = x[0]
    x[0], x[1], x[2] = x[0] + lever_s * x[1], kept * x[1], sway_kept * x[2]
    if x[0] * before_mps < 0.0:  # Brakes stop a vehicle; they do not reverse it.
        x[0] = x[1] = 0.0

    for i in range(3):
        p[0, i], p[1, i], p[2, i] = p[0, i] + lever_s * p[1, i], kept * p[1, i], sway_kept * p[2, i]
    for i in range(3):
        p[i, 0], p[i, 1], p[i, 2] = p[i, 0] + lever_s * p[i, 1], kept * p[i, 1], sway_kept * p[i, 2]
    p[0, 0] += noise * (2.0 * _MANOEUVRE_S * (dt_s - lever_s) - lever_s * lever_s)
    p[0, 1] = p[1, 0] = p[0, 1] + noise * lever_s * lost
    p[1, 1] += noise * (1.0 - kept * kept)
    p[2, 2] += 1.0 - sway_kept * sway_kept


@inner
def correct(motion: Motion, speed_mps: float, variance: float, strength: float, interval_s: float) -> None:
    """Kalman's update for a bump that states the mean speed over the last `interval_s`, plus sway and jitter."""
    x, p = motion["mean"], motion["covariance"]
    back_s, sway_mps = 0.5 * min(interval_s, _LONGEST_INTERVAL_S), math.sqrt(_SWAY_SHARE * variance)

    def observed(of: Any) -> float:
        return of[0] - back_s * of[1] + sway_mps * of[2]

    shared = observed(p[0]), observed(p[1]), observed(p[2])
    surprise, expected = speed_mps - observed(x), observed(shared)
    jitter = motion["jitter_share"] * variance / (strength * strength * strength)

    # A surprise that comes once is an outlier and counts for little. One that comes again is a manoeuvre.
    news = min(abs(surprise), abs(surprise - motion["surprise_mps"]))
    squares = news * news / (expected + jitter)
    spread = expected + jitter * min(1.0 + (squares / _ORDINARY_SQUARES) ** 2.0, _MOST_DISTRUST)

    for i in range(3):
        x[i] += shared[i] / spread * surprise
        for j in range(3):
            p[i, j] -= shared[i] * shared[j] / spread
    motion["bump_variance"] += min(abs(shared[0]) / spread, 1.0) * (variance - motion["bump_variance"])
    growth = 1.0 + (min(squares, 4.0) - 1.0) / _JITTER_FRAMES
    motion["jitter_share"], motion["surprise_mps"] = max(growth * motion["jitter_share"], _JITTER_SHARE), surprise
