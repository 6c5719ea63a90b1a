"""A rigid motion with its uncertainty."""

import math
from dataclasses import dataclass, field

import numpy as np

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.geometry import adjoint, invert
from ccn_vo_common.jit import inner, kernel


@dataclass(frozen=True)
class Motion:
    """`start_from_end`, and the covariance of a small error (translation, rotation) in the end frame."""

    transform: Transform = field(default_factory=lambda: np.eye(4))
    covariance: Array = field(default_factory=lambda: np.zeros((6, 6)))

    def then(self, later: "Motion") -> "Motion":
        carry = adjoint(invert(later.transform))
        return Motion(self.transform @ later.transform, carry @ self.covariance @ carry.T + later.covariance)

    def inverse(self) -> "Motion":
        carry = adjoint(self.transform)
        return Motion(invert(self.transform), carry @ self.covariance @ carry.T)

    def surprise(self, other: "Motion") -> float:
        """The squared Mahalanobis distance between two independent estimates of one motion."""
        error = log(invert(self.transform) @ other.transform)
        return float(error @ np.linalg.solve(self.covariance + other.covariance, error))

    def fused(self, other: "Motion") -> "Motion":
        """Two independent estimates of one motion, each weighted by its covariance."""
        gain = other.covariance @ np.linalg.inv(self.covariance + other.covariance)
        transform = other.transform @ exp(gain @ log(invert(other.transform) @ self.transform))
        return Motion(transform, other.covariance - gain @ other.covariance)


def exp(twist: Array) -> Transform:
    """The motion that a twist makes in unit time. The chord stands in for the arc."""
    return _exp(np.array(twist, np.float64))


def log(transform: Transform) -> Array:
    """The inverse of `exp`."""
    return _log(np.array(transform, np.float64, order="C"))


@kernel
def _exp(twist: Array) -> Array:
    transform, turn = np.zeros((4, 4)), (twist[3], twist[4], twist[5])
    transform[0, 0] = transform[1, 1] = transform[2, 2] = transform[3, 3] = 1.0
    for axis in range(3):
        transform[axis, 3] = twist[axis]
        _rotate(transform[:, axis], turn, 1.0)
    _rotate(transform[:, 3], turn, 0.5)
    return transform


@kernel
def _log(m: Array) -> Array:
    """R − Rᵀ holds 2·sin θ times the axis, and the trace is 1 + 2·cos θ."""
    x, y, z = m[2, 1] - m[1, 2], m[0, 2] - m[2, 0], m[1, 0] - m[0, 1]
    length = math.sqrt(x * x + y * y + z * z)
    angle = math.atan2(length, m[0, 0] + m[1, 1] + m[2, 2] - 1.0)
    gain = angle / max(length, 1e-300)
    # An exact half turn hides its axis. Any will do, since such a motion is only ever refused.
    turn = (gain * x, gain * y, gain * z) if length > 0.0 else (0.0, angle, 0.0)
    twist = np.empty(6)
    for axis in range(3):
        twist[axis], twist[3 + axis] = m[axis, 3], turn[axis]
    _rotate(twist, turn, -0.5)
    return twist


@inner
def _rotate(v: Array, turn: tuple[float, float, float], share: float) -> None:
    """Rodrigues' formula, in place: v ← v + sin θ·k×v + (1 − cos θ)·k×(k×v), for this share of the turn."""
    angle = max(math.sqrt(turn[0] * turn[0] + turn[1] * turn[1] + turn[2] * turn[2]), 1e-100)
    a, b, c = turn[0] / angle, turn[1] / angle, turn[2] / angle
    p, q, r = b * v[2] - c * v[1], c * v[0] - a * v[2], a * v[1] - b * v[0]
    sine, versine = math.sin(share * angle), 1.0 - math.cos(share * angle)
    v[0] += sine * p + versine * (b * r - c * q)
    v[1] += sine * q + versine * (c * p - a * r)
    v[2] += sine * r + versine * (a * q - b * p)
