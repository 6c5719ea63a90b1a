"""Speed from one camera: by cross-validation on real drives, on other rigs, in trouble, and against the clock."""

from functools import partial

import numpy as np

from ccn_vo import trouble
from ccn_vo.bench import BenchContext, Table, Timing, in_turns, timed
from ccn_vo.bench.clips import SEQUENCES, preloaded, stereo_of
from ccn_vo.bench.held_out import SpeedRun, held_out_run, real_drives, step
from ccn_vo.bench.speed_cases import LENSES, RIGS, TROUBLE, rig_drive, through_lens, with_drops
from ccn_vo.recordings.recording import Recording
from ccn_vo.render import render_drive
from ccn_vo_common.camera import Camera
from speed_cnn import SpeedEstimator
from speed_cnn.reading import read_plainly

STANDING_MPS = 0.05


def run(context: BenchContext) -> list[Table]:
    drives = real_drives(context)
    return [_by_drive(drives), _rigs(context), _lenses(drives[-3:-1]), _trouble(drives[-1]), _time(context)]


def _filtered_error(recording: Recording) -> float:
    result = held_out_run(recording)
    return result.error(result.filtered_mps())


def _by_drive(drives: list[Recording]) -> Table:
    rows = []
    for drive in map(preloaded, drives):
        plain, ours = held_out_run(drive, read=read_plainly), held_out_run(drive)
        errors = [
            result.error(speeds) for result in (plain, ours) for speeds in (result.speed_mps, result.filtered_mps())
        ]
        troubled = map(_filtered_error, (trouble.disrupted(drive, 3), with_drops(drive, 0.3)))
        rows.append([*errors, *troubled, _bin_accuracy(ours)])
    columns = [
        "Drive",
        "Geometry alone",
        "filtered",
        "CNN",
        "filtered",
        "Disrupted 1 in 3",
        "30 % dropped",
        "Right bin, %",
    ]
    named = [[drive.name, *row] for drive, row in zip(drives, rows, strict=True)]
    note = "Each drive is scored by a network that never saw it. Bins are 1 m/s wide, as in the paper, which has 91 %."
    return Table("Speed error on real drives, m/s", columns, [*named, ["Mean", *np.mean(rows, axis=0).tolist()]], note)


def _bin_accuracy(result: SpeedRun) -> float:
    bins = np.floor(np.maximum([result.speed_mps[1:], result.truth_mps[1:]], 0.0))
    return 100 * float(np.mean(bins[0] == bins[1]))


def _rigs(context: BenchContext) -> Table:
    rows = []
    for rig, (camera, height_m, pitch_deg, rate_hz) in enumerate(RIGS[:2] if context.quick else RIGS):
        town, highway = (held_out_run(rig_drive(rig, fast, 2.0 if context.quick else 6.0)) for fast in (False, True))
        percent = 100 * highway.error(highway.filtered_mps()) / highway.truth_mps.mean()
        rows.append([_lens(camera), height_m, pitch_deg, rate_hz, town.error(town.filtered_mps()), percent])
    columns = ["Camera", "Height, m", "Pitch down, °", "Hz", "In town, m/s", "At 30–39 m/s, %"]
    return Table("Filtered speed error on rendered rigs", columns, rows)


def _lenses(drives: list[Recording]) -> Table:
    rows = [
        [_lens(camera), pitch_deg, *(_filtered_error(through_lens(drive, camera, pitch_deg)) for drive in drives)]
        for camera, pitch_deg in LENSES
    ]
    columns = ["Camera", "Pitch down, °", *(drive.name for drive in drives)]
    return Table("Filtered speed error on re-projected real frames, m/s", columns, rows)


def _lens(camera: Camera) -> str:
    return f"{camera.width}×{camera.height}, f {camera.fx:.0f}"


def _trouble(queue: Recording) -> Table:
    rows = []
    cases = {f"Standing in the queue of {queue.name}": queue} | {name: render_drive(s) for name, s in TROUBLE.items()}
    for name, recording in cases.items():
        result = held_out_run(recording)
        counted = result.truth_mps < STANDING_MPS if recording is queue else result.stamps_s >= result.stamps_s[0] + 1
        errors = np.abs(result.filtered_mps() - result.truth_mps)[counted]
        rows.append([name, float(np.sqrt(np.mean(errors**2))), float(errors.max())])
    return Table("Filtered speed error in trouble, m/s", ["Case", "RMSE", "Worst frame"], rows)


def _timing(clip: Recording) -> Timing:
    estimator = SpeedEstimator()
    estimator.warm_up()
    return timed(partial(step, estimator, clip), clip.frames())[1]


def _time(context: BenchContext) -> Table:
    def row(name: str) -> list[object]:
        clip = preloaded(context.sequence(name))
        ours, theirs = in_turns(
            partial(_timing, clip), lambda: context.yardstick.run(clip.frames(), stereo_of(clip))[1]
        )
        return [name, ours.wall_ms, ours.cpu_ms, theirs.wall_ms, ours.wall_ms / theirs.wall_ms]

    rows = [row(name) for name in (("03",) if context.quick else SEQUENCES)]
    return Table("Time per frame", ["Clip", "Wall, ms", "CPU, ms", "Yardstick, ms", "Ratio"], rows)
