"""A run's scores against ground truth, by name."""

from dataclasses import dataclass

import numpy as np

from ccn_vo import scores
from ccn_vo.recordings.recording import Truth
from ccn_vo.results import SPEEDS, Run
from ccn_vo.truth import poses_at, speeds_at
from ccn_vo_common.arrays import Array
from ccn_vo_common.errors import InputError

LABELS = {
    "distance_m": ("Distance travelled", "m"),
    "drift_percent": ("Drift over 20–80 m", "%"),
    "drift_degrees_per_100m": ("Rotation drift over 20–80 m", "°/100 m"),
    "kitti_drift_percent": ("Drift over 100–800 m (KITTI)", "%"),
    "kitti_drift_degrees_per_100m": ("Rotation drift over 100–800 m (KITTI)", "°/100 m"),
    "position_rmse_m": ("Position error after alignment (RMSE)", "m"),
    "end_error_m": ("Position error at the end", "m"),
    "speed_cnn_rmse_mps": ("Speed error of the network (RMSE)", "m/s"),
    "speed_filtered_rmse_mps": ("Speed error after the filter (RMSE)", "m/s"),
    "speed_odometry_rmse_mps": ("Speed error of the odometry (RMSE)", "m/s"),
}


@dataclass(frozen=True)
class MatchedTruth:
    """The truth for each row of a run, NaN where there is none."""

    poses: Array
    speed_mps: Array
    has_orientation: bool

    @property
    def has_pose(self) -> Array:
        return np.isfinite(self.poses[:, 0, 3])


def match_truth(run: Run, truth: Truth | Run | None) -> MatchedTruth:
    """Match by stamp where both sides have stamps, and else row by row."""
    if isinstance(truth, Run):
        if truth.stamps_ns is None:
            return _by_row(run, truth.poses, has_orientation=True)
        truth = Truth(truth.stamps_ns, truth.poses, None)
    has_orientation = truth is not None and truth.has_orientation
    if run.stamps_ns is None:
        return _by_row(run, truth.world_from_camera if truth else None, has_orientation)
    return MatchedTruth(poses_at(truth, run.stamps_ns), speeds_at(truth, run.stamps_ns), has_orientation)


def _by_row(run: Run, true_poses: Array | None, has_orientation: bool) -> MatchedTruth:
    ours, theirs = (0 if poses is None else len(poses) for poses in (run.poses, true_poses))
    if true_poses is None or ours != theirs:
        raise InputError(f"poses without stamps are matched by row, but the run has {ours} and the truth {theirs}")
    return MatchedTruth(true_poses, np.full(ours, np.nan), has_orientation)


def evaluate(run: Run, truth: MatchedTruth) -> dict[str, float]:
    """Those of `LABELS` that the run's length and the truth's content allow."""
    found: dict[str, float] = {}
    if run.poses is not None and truth.has_pose.sum() > 1:
        found |= _pose_scores(run.poses[truth.has_pose], truth.poses[truth.has_pose], truth.has_orientation)
    for name in SPEEDS if run.columns else ():
        if (error := scores.speed_rmse(run.columns["stamp"], run.columns[name], truth.speed_mps)) is not None:
            found[f"{name}_rmse_mps"] = error
    return found


def _pose_scores(poses: Array, truth: Array, has_orientation: bool) -> dict[str, float]:
    found = {"distance_m": float(scores.distances(truth)[-1]), "position_rmse_m": scores.position_rmse(poses, truth)}
    if has_orientation:
        found["end_error_m"] = float(scores.relative_errors(poses, truth, np.array([0]), np.array([-1]))[0][0])
        for name, drift in (("drift", scores.drift(poses, truth)), ("kitti_drift", scores.kitti_drift(poses, truth))):
            if drift:
                found |= {f"{name}_percent": drift.percent, f"{name}_degrees_per_100m": drift.degrees_per_100m}
    return found


def score_rows(found: dict[str, float]) -> list[tuple[str, str]]:
    return [(label, f"{found[name]:.2f} {unit}") for name, (label, unit) in LABELS.items() if name in found]
