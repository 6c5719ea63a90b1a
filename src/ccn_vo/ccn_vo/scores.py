"""How close an estimate is to the truth. Poses are (n, 4, 4) arrays, the estimate's and the truth's row by row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.geometry import rigid, transform_points

SETTLING_S = 1.0
"""The start of a drive that speed errors leave out."""


@dataclass(frozen=True)
class Drift:
    percent: float
    degrees_per_100m: float


def distances(poses: Array) -> Array:
    """Metres travelled up to each pose."""
    return np.r_[0.0, np.cumsum(np.linalg.norm(np.diff(poses[:, :3, 3], axis=0), axis=1))]


def relative_errors(poses: Array, truth: Array, first: Array, last: Array) -> tuple[Array, Array]:
    """Error in metres and in degrees of the motion from each index in `first` to its index in `last`."""
    error = np.linalg.solve(np.linalg.solve(truth[first], truth[last]), np.linalg.solve(poses[first], poses[last]))
    rotation = error[:, :3, :3]
    sine = np.linalg.norm(rotation - rotation.swapaxes(1, 2), axis=(1, 2)) / np.sqrt(8)
    cosine = (np.trace(rotation, axis1=1, axis2=2) - 1) / 2
    return np.linalg.norm(error[:, :3, 3], axis=1), np.degrees(np.arctan2(sine, cosine))


def drift(poses: Array, truth: Array, lengths_m: Sequence[float] = (20, 40, 80), stride: int = 1) -> Drift | None:
    """Mean error over segments of each length that start at every `stride`-th frame. None if no segment fits."""
    travelled = distances(truth)
    first, length = (grid.ravel() for grid in np.meshgrid(np.arange(0, len(truth), stride), lengths_m))
    last = np.searchsorted(travelled, travelled[first] + length, side="right")
    fits = last < len(truth)
    if not fits.any():
        return None
    metres, degrees = relative_errors(poses, truth, first[fits], last[fits])
    return Drift(100 * float(np.mean(metres / length[fits])), 100 * float(np.mean(degrees / length[fits])))


def kitti_drift(poses: Array, truth: Array) -> Drift | None:
    """The KITTI benchmark's own measure: segments of 100 to 800 m from every tenth frame."""
    return drift(poses, truth, range(100, 801, 100), stride=10)


def alignment(points: Array, true_points: Array) -> Transform:
    """The rigid transform that takes `points` nearest to `true_points` (Kabsch)."""
    centre, true_centre = points.mean(axis=0), true_points.mean(axis=0)
    u, _, vt = np.linalg.svd((true_points - true_centre).T @ (points - centre))
    rotation = u @ np.diag([1.0, 1.0, np.linalg.det(u @ vt)]) @ vt
    return rigid(rotation, true_centre - rotation @ centre)


def position_rmse(poses: Array, truth: Array) -> float:
    """Absolute trajectory error in metres, after rigid alignment. It needs no true orientations."""
    points, true_points = poses[:, :3, 3], truth[:, :3, 3]
    error = transform_points(alignment(points, true_points), points) - true_points
    return float(np.sqrt(np.mean(np.sum(error**2, axis=1))))


def speed_rmse(stamps_s: Array, speed_mps: Array, true_speed_mps: Array) -> float | None:
    """Error in m/s after the first second, over the frames where neither speed is NaN."""
    error = (speed_mps - true_speed_mps)[stamps_s - stamps_s[0] >= SETTLING_S]
    error = error[np.isfinite(error)]
    return float(np.sqrt(np.mean(error**2))) if len(error) else None


def end_gap(poses: Array, clean_poses: Array) -> float:
    """Metres between the last positions of a troubled run and of the same method's clean run."""
    return float(np.linalg.norm(poses[-1, :3, 3] - clean_poses[-1, :3, 3]))
