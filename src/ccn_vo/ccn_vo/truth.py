"""Ground truth at the stamps of the frames. It is NaN wherever the truth does not reach."""

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from ccn_vo.recordings.recording import Truth
from ccn_vo_common.arrays import Array

REACH_S = 0.02
"""How far before its first and after its last sample the truth still holds."""


def poses_at(truth: Truth | None, stamps_ns: Array) -> Array:
    """(n, 4, 4) poses of the camera in the truth's own world frame."""
    poses = np.full((len(stamps_ns), 4, 4), np.nan)
    if truth is None or truth.world_from_camera is None or len(truth.stamps_ns) < 2:
        return poses
    samples, known_s, wanted_s = _on_one_clock(truth, stamps_ns)
    known, reached = truth.world_from_camera[samples], np.isfinite(wanted_s)
    if reached.any():
        poses[reached] = np.eye(4)
        poses[reached, :3, :3] = Slerp(known_s, Rotation.from_matrix(known[:, :3, :3]))(wanted_s[reached]).as_matrix()
        for axis in range(3):
            poses[:, axis, 3] = np.interp(wanted_s, known_s, known[:, axis, 3])
    return poses


def speeds_at(truth: Truth | None, stamps_ns: Array) -> Array:
    if truth is None or truth.speed_mps is None or len(truth.stamps_ns) < 2:
        return np.full(len(stamps_ns), np.nan)
    samples, known_s, wanted_s = _on_one_clock(truth, stamps_ns)
    return np.interp(wanted_s, known_s, truth.speed_mps[samples])


def _on_one_clock(truth: Truth, stamps_ns: Array) -> tuple[Array, Array, Array]:
    """The truth's samples in order, their times, and the times asked for, in seconds from the first sample."""
    known_ns, samples = np.unique(truth.stamps_ns, return_index=True)
    known_s, wanted_s = 1e-9 * (known_ns - known_ns[0]), 1e-9 * (np.asarray(stamps_ns) - known_ns[0])
    nearest_s = np.clip(wanted_s, 0.0, known_s[-1])
    return samples, known_s, np.where(np.abs(nearest_s - wanted_s) <= REACH_S, nearest_s, np.nan)
