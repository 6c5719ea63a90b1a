"""Time and memory of each way through the library and the command line, on rendered drives that tuned nothing."""

import os
import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from ccn_vo.bench import BenchContext, Table
from ccn_vo.bench.clips import preloaded
from ccn_vo.bench.process import command_cost
from ccn_vo.configuration import Config, load_config
from ccn_vo.outputs import write_outputs
from ccn_vo.pipeline import run_pipeline
from ccn_vo.recordings import open_recording
from ccn_vo.recordings.recording import Recording
from ccn_vo.render import Drive, DriveSpec, pinhole, render_drive

SPEC = DriveSpec(seed=701, duration_s=40.0, speed_mps=7.0)
BINS = (50, 500)
STAGES = ("odometry", "speed_cnn", "filter")


def run(context: BenchContext) -> list[Table]:
    spec = replace(SPEC, duration_s=10.0) if context.quick else SPEC
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        long = write_as_kitti(Drive(spec), folder / "long")
        short = write_as_kitti(Drive(replace(spec, duration_s=spec.duration_s / 10)), folder / "short")
        return [_targets(long, short, spec.duration_s), _verbs(long, short, spec.duration_s), _scaling()]


def write_as_kitti(drive: Drive, root: Path) -> Path:
    """Write the drive as PNG in KITTI's odometry layout."""
    folder, recording = root / "sequences" / "00", drive.recording()
    for subfolder in (folder / "image_0", folder / "image_1", root / "poses"):
        subfolder.mkdir(parents=True)
    for index, frame in enumerate(drive.frames()):
        for side, image in enumerate((frame.left, frame.right)):
            cv2.imwrite(str(folder / f"image_{side}" / f"{index:06d}.png"), np.asarray(image))
    cameras = [camera for camera in (recording.left, recording.right) if camera]
    (folder / "calib.txt").write_text("".join(f"P{i}: {' '.join(map(str, c.p.flat))}\n" for i, c in enumerate(cameras)))
    np.savetxt(folder / "times.txt", 1e-9 * (drive.truth.stamps_ns - drive.truth.stamps_ns[0]))
    poses = np.linalg.solve(drive.world_from_camera[0], drive.world_from_camera)
    np.savetxt(root / "poses" / "00.txt", poses[:, :3].reshape(-1, 12))
    return folder


def _targets(long: Path, short: Path, duration_s: float) -> Table:
    out = long.with_name("timed")
    recording = open_recording(long)
    results = run_pipeline(recording)
    next(results)
    start = time.perf_counter()
    write_outputs(results, recording, Config(), out)
    started_s = time.perf_counter() - start

    whole_s = command_cost("run", long, "--out", out, "--overwrite").seconds
    first = command_cost("run", short, "--out", out, "--overwrite", NUMBA_CACHE_DIR=str(out / "kernels"))
    rows: list[list[object]] = [
        ["`run` once started, as a multiple of real time", duration_s / started_s],
        ["`run`, whole process, as a share of the drive's duration", whole_s / duration_s],
        ["`--help` (s, median of 5)", np.median([command_cost("--help").seconds for _ in range(5)])],
        [f"First `run` ever, of a {duration_s / 10:g} s drive (s)", first.seconds],
        ["It says that it is compiling", "yes" if "Compiling" in first.messages else "no"],
        *(
            [f"`design`, {n} bins (s)", command_cost("design", "--bins", n, "--out", out / str(n)).seconds]
            for n in BINS
        ),
    ]
    return Table(f"The command line on a {duration_s:g} s stereo drive, 1242×375 PNG at 10 Hz", ("Path", "Value"), rows)


def _verbs(long: Path, short: Path, duration_s: float) -> Table:
    def costs(drive: Path) -> dict[str, tuple[float, float | None]]:
        run, bag, route = (drive.with_name(name) for name in ("run", "bag", "route.safetensors"))
        brief_training = "--steps", 50, "--pairs", 1, "--rendered", 0, "--camera-height", SPEC.height_m
        commands = {
            "`run`": ("run", drive, "--out", run),
            "`run --serial`": ("run", drive, "--out", run, "--overwrite", "--serial"),
            "`evaluate`": ("evaluate", run, drive),
            "`convert`": ("convert", drive, "--out", bag),
            "`run` on that bag": ("run", bag, "--out", run, "--overwrite"),
            "`teach`": ("teach", drive, "--out", route),
            "`run --route`": ("run", drive, "--out", run, "--overwrite", "--route", route),
            "`train`, 50 steps": ("train", drive, "--out", drive.with_name("weights"), *brief_training),
        }
        found = {name: command_cost(*arguments) for name, arguments in commands.items()}
        os.sync()
        start = time.perf_counter()
        shutil.copytree(drive, drive.with_name("copy"))
        copying_s = time.perf_counter() - start
        os.sync()
        synced_s = time.perf_counter() - start
        rows = {name: (cost.seconds, cost.peak_mb) for name, cost in found.items()}
        return {
            **rows,
            "Copying the files": (copying_s, None),
            "The same, synced to disk as a bag is": (synced_s, None),
        }

    small, large = costs(short), costs(long)
    columns = ("Command", f"{duration_s / 10:g} s drive: s", "Peak MB", f"{duration_s:g} s drive: s", "Peak MB")
    return Table("Whole processes", columns, [[name, *small[name], *large[name]] for name in small])


def _scaling() -> Table:
    def drive(width: int, height: int) -> Recording:
        return preloaded(render_drive(replace(SPEC, duration_s=4.0, camera=pinhole(width, height, 0.7 * width))))

    small = drive(608, 342)
    cases = {
        f"608×342, {BINS[0]} bins": _stage_ms(small, BINS[0]),
        "Ten times the pixels (1920×1080)": _stage_ms(drive(1920, 1080), BINS[0]),
        "Ten times the bins": _stage_ms(small, BINS[1]),
    }
    return Table("The library: median ms per frame", ("Input", *STAGES), [[name, *ms] for name, ms in cases.items()])


def _stage_ms(recording: Recording, bins: int) -> list[float]:
    results = list(run_pipeline(recording, load_config(None, [f"bins={bins}"]), serial=True))
    return [float(np.median([result.milliseconds[stage] for result in results])) for stage in STAGES]
