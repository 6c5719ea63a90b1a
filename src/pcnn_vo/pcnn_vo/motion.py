"""A rigid motion with its uncertainty."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.geometry import adjoint, invert, rigid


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
    half_turn = cv2.Rodrigues(twist[3:] / 2)[0]
    return rigid(half_turn @ half_turn, half_turn @ twist[:3])


def log(transform: Transform) -> Array:
    """The inverse of `exp`."""
    r = transform[:3, :3]
    sine_axis = np.array([r[2, 1] - r[1, 2], r[0, 2] - r[2, 0], r[1, 0] - r[0, 1]]) / 2
    # OpenCV rounds turns below 1e-5 rad to none; the sine is exact there.
    turn = sine_axis if np.trace(r) > 3 - 1e-8 else cv2.Rodrigues(r)[0].ravel()
    return np.concatenate((transform[:3, 3] @ cv2.Rodrigues(turn / 2)[0], turn))
