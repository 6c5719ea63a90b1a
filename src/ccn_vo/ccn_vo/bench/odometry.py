"""Drift, time and honesty of the stereo odometry, beside the yardstick."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.stats import chi2

from ccn_vo import scores, trouble
from ccn_vo.bench import BenchContext, Table, in_turns
from ccn_vo.bench.clips import SEQUENCES, largest_offset_mm, poses_of, preloaded, stamps_ns, stereo_of, track
from ccn_vo.bench.process import python_cost
from ccn_vo.recordings.recording import Recording
from ccn_vo.render import DriveSpec, hard_kilometre, pinhole, render_drive
from ccn_vo.truth import poses_at, speeds_at
from ccn_vo_common.arrays import Array
from pcnn_vo import OdometrySettings
from pcnn_vo.result import OdometryResult

RENDERED = {
    "town A, 1 km": hard_kilometre(301),
    "town B, 1 km": hard_kilometre(302),
    "800×600, 12 cm baseline, 20 Hz, 300 m": replace(
        hard_kilometre(303),
        length_m=300.0,
        camera=pinhole(800, 600, 621.0),
        baseline_m=0.12,
        rate_hz=20.0,
        height_m=1.4,
    ),
}
CREEP = DriveSpec(seed=304, duration_s=10.0, speed_mps=0.03, noise=2.0)
_LONG_FRAMES = 500
"""A longer clip is timed once."""

_FIRST_POSE = """
import sys
from ccn_vo_common.threads import limit_threads; limit_threads()
from ccn_vo.recordings import open_recording
from pcnn_vo import Odometry, OdometrySettings
clip = open_recording(sys.argv[1]).rectified()
odometry = Odometry(clip.stereo, OdometrySettings())
for _, frame in zip(range(2), clip.frames()):
    odometry.step(frame.stamp_ns * 1e-9, frame.left, frame.right)
"""


def run(context: BenchContext) -> list[Table]:
    rows = [
        _measure(context, name, preloaded(context.sequence(name))) for name in SEQUENCES[: 1 if context.quick else None]
    ]
    for name, spec in RENDERED.items():
        spec = replace(spec, length_m=30.0) if context.quick else spec
        rows.append(_measure(context, f"{name}{', cut short' * context.quick}", preloaded(render_drive(spec))))
    drift, time, honesty = zip(*rows, strict=True)
    return [
        Table(
            "Drift (%)",
            ("Clip", "20–80 m", "Yardstick", "detector: pcnn", "100–800 m", "Yardstick"),
            drift,
            "The last three clips are rendered, with heavy noise, exposure change and traffic.",
        ),
        Table(
            "Median time per frame",
            (
                "Clip",
                "Wall ms",
                "Yardstick",
                "Ratio",
                "CPU ms",
                "Yardstick",
                "Ratio",
                "Slowest 1 % / median",
                "pcnn ms",
            ),
            time,
        ),
        Table(
            "Covariance and camera height",
            (
                "Clip",
                "Motions in the 95 % region (%)",
                "Position σ halfway (m)",
                "At the end",
                "Height (m)",
                "Error (%)",
            ),
            honesty,
            "On real clips the truth's own error counts against the covariance, and the height is KITTI's nominal one.",
        ),
        Table("Other measures", ("Measure", "Odometry", "Yardstick"), _others(context)),
    ]


def _measure(context: BenchContext, name: str, clip: Recording) -> tuple[list[object], ...]:
    """A row for each of the first three tables."""
    truth = poses_at(clip.truth, stamps_ns(clip))
    their_poses, theirs = context.yardstick.run(clip.frames(), stereo_of(clip))
    results, ours = track(clip)
    by_pulses, pulses_timing = track(clip, OdometrySettings(detector="pcnn"))
    poses = poses_of(results)
    if clip.frame_count < _LONG_FRAMES and not context.quick:
        theirs, ours = in_turns(
            lambda: context.yardstick.run(clip.frames(), stereo_of(clip))[1], lambda: track(clip)[1]
        )

    drifts = [scores.drift(each, truth) for each in (poses, their_poses, poses_of(by_pulses))]
    drifts += [scores.kitti_drift(each, truth) for each in (poses, their_poses)]
    wall = ours.wall_ms, theirs.wall_ms, ours.wall_ms / theirs.wall_ms
    cpu = ours.cpu_ms, theirs.cpu_ms, ours.cpu_ms / theirs.cpu_ms
    spreads_m = [float(np.trace(results[index].odom_covariance[:3, :3]) ** 0.5) for index in (len(results) // 2, -1)]
    height_m = results[-1].camera_height_m
    height_error = 100 * (height_m / clip.camera_height_m - 1) if height_m and clip.camera_height_m else None
    return (
        [name, *(drift and drift.percent for drift in drifts)],
        [name, *wall, *cpu, ours.slowest_in_100_ms / ours.wall_ms, pulses_timing.wall_ms],
        [name, 100 * coverage(results, truth), *spreads_m, height_m, height_error],
    )


def coverage(results: list[OdometryResult], truth: Array) -> float:
    """Share of the true frame-to-frame motions that lie in the 95 % region of the estimate's covariance."""
    poses = np.array([result.odom_from_camera for result in results])
    error = np.linalg.solve(np.linalg.solve(poses[:-1], poses[1:]), np.linalg.solve(truth[:-1], truth[1:]))
    velocity_error = np.c_[error[:, :3, 3], Rotation.from_matrix(error[:, :3, :3]).as_rotvec()]
    velocity_error /= np.diff([result.stamp_s for result in results])[:, None]
    information = np.linalg.inv([result.velocity_covariance for result in results[1:]])
    return float(np.mean(np.einsum("ni,nij,nj->n", velocity_error, information, velocity_error) <= chi2.ppf(0.95, 6)))


def _others(context: BenchContext) -> list[list[object]]:
    def both(clip: Recording) -> tuple[Array, Array]:
        return poses_of(track(clip)[0]), context.yardstick.run(clip.frames(), stereo_of(clip))[0]

    clip = preloaded(context.raw_drive("0001"))
    stamps_s, true_speed = 1e-9 * stamps_ns(clip), speeds_at(clip.truth, stamps_ns(clip))
    their_poses, _ = context.yardstick.run(clip.frames(), stereo_of(clip))
    speeds = (
        np.array([result.speed_mps for result in track(clip)[0]], float),
        np.r_[np.nan, np.diff(scores.distances(their_poses)) / np.diff(stamps_s)],
    )
    standing = both(preloaded(trouble.standstill(preloaded(context.sequence("00")), 50)))
    creep = preloaded(render_drive(CREEP))
    true_poses = poses_at(creep.truth, stamps_ns(creep))
    crept_m = np.linalg.solve(true_poses[0], true_poses[-1])[2, 3]
    return [
        ["Speed error on raw drive 0001 (m/s)", *(scores.speed_rmse(stamps_s, each, true_speed) for each in speeds)],
        ["Largest offset at a standstill (mm)", *map(largest_offset_mm, standing)],
        [
            "Error in distance, creeping at 0.03 m/s (%)",
            *(100 * (each[-1, 2, 3] / crept_m - 1) for each in both(creep)),
        ],
        ["From process start to the first motion (s)", python_cost(_FIRST_POSE, context.sequence("00")).seconds, None],
    ]
