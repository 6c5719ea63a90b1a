"""Closing a loop, closing none where there is none, and the time that places add to the odometry."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ccn_vo import trouble
from ccn_vo.bench.clips import preloaded, stereo_of
from ccn_vo.bench.context import BenchContext, Table
from ccn_vo.bench.second_pass import odometry_on, teach
from ccn_vo.bench.timing import Timing, in_turns, timed
from ccn_vo.recordings import open_recording
from ccn_vo.recordings.recording import Recording
from ccn_vo.render import DriveSpec, hard_kilometre, render_drive
from ccn_vo_common.geometry import invert
from pcnn_vo import Odometry, OdometrySettings


def tables(context: BenchContext) -> list[Table]:
    loop_m = 250.0 if context.quick else 1000.0
    loop = DriveSpec(seed=31, route="loop", loop_m=loop_m, length_m=loop_m)
    terrace = render_drive(DriveSpec(seed=33, route="straight", repeating=True, length_m=loop_m / 2.5, speed_mps=10.0))
    drives = {"loop": render_drive(loop), "repeating façades": terrace}
    if not context.quick:
        hard = render_drive(replace(hard_kilometre(32), route="loop"))
        drives |= {
            "loop, with noise and traffic": hard,
            "the same, black for 3 s": trouble.blackout(hard, range(500, 530)),
            "repeating façades, black for 8 s": trouble.blackout(terrace, range(150, 230)),
            **{name: open_recording(context.sequence(name)).rectified() for name in ("00", "03", "raw0039")},
        }
    columns = ["Drive", "Closures", "End error, odom (m)", "End error, map (m)", "Worst, odom (m)", "Worst, path (m)"]
    return [
        Table("Loops", columns, [[name, *closing(drive)] for name, drive in drives.items()]),
        Table("Odometry time with places", ["On 00", "Median ms", "Slowest in 100 ms"], _times(context)),
    ]


def closing(recording: Recording) -> tuple[int, float, float, float, float]:
    """How many loops were closed; the last pose's error in odom and in map; the largest in odom and in the path."""
    assert recording.stereo and recording.truth and recording.truth.world_from_camera is not None
    odometry, truth = Odometry(recording.stereo, None, recording.base_from_camera), recording.truth.world_from_camera
    steps = (odometry.step(frame.stamp_ns * 1e-9, frame.left, frame.right) for frame in recording.frames())
    stamps_s, in_odom = zip(*((result.stamp_s, result.odom_from_camera[:3, 3]) for result in steps), strict=True)
    positions, (path_stamps_s, path) = (invert(truth[0]) @ truth)[:, :3, 3], odometry.path()
    odom_errors = np.linalg.norm(in_odom - positions, axis=1)
    path_errors = np.linalg.norm(path[:, :3, 3] - positions[np.searchsorted(stamps_s, path_stamps_s)], axis=1)
    assert odometry.memory
    return odometry.memory.closures, odom_errors[-1], path_errors[-1], odom_errors.max(), path_errors.max()


def _times(context: BenchContext) -> list[list[object]]:
    clip, other = (preloaded(context.sequence(name)) for name in ("00", "03"))
    odometries = {
        "no places": partial(Odometry, stereo_of(clip), OdometrySettings(close_loops=False)),
        "default": partial(Odometry, stereo_of(clip)),
        "on its route": partial(odometry_on, clip, teach(clip)),
        "searching another route": partial(odometry_on, clip, teach(other)),
    }

    def timing(make: Callable[[], Odometry]) -> Timing:
        odometry = make()
        return timed(lambda frame: odometry.step(frame.stamp_ns * 1e-9, frame.left, frame.right), clip.frames())[1]

    timings = in_turns(*(partial(timing, make) for make in odometries.values()))
    return [[name, each.wall_ms, each.slowest_in_100_ms] for name, each in zip(odometries, timings, strict=True)]
