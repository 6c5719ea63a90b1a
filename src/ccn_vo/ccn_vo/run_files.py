"""frames.csv and the two pose files: written a row at a time, and read back for scoring."""

import csv
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from ccn_vo.results import FrameResult, Run
from ccn_vo_common.arrays import Array
from ccn_vo_common.errors import InputError
from ccn_vo_common.geometry import quaternion_from_rotation, rotation_from_quaternion

FRAMES, KITTI_POSES, TUM_POSES = "frames.csv", "poses_kitti.txt", "poses_tum.txt"
NUMBERS = ("speed_cnn", "speed_filtered", "speed_filtered_stddev", "speed_odometry", "position_stddev", "speed_stale")
COLUMNS = ("stamp", "state", *NUMBERS, "scene", "scene_confidence", "scene_distance")


@contextmanager
def row_writer(folder: Path) -> Iterator[Callable[[FrameResult], None]]:
    """Yield a function that adds one frame to each file. Pose files that stay empty are removed."""
    with ExitStack() as stack:
        frames, kitti, tum = (
            stack.enter_context((folder / name).open("w", encoding="utf-8", errors="replace", newline=""))
            for name in (FRAMES, KITTI_POSES, TUM_POSES)
        )
        table = csv.writer(frames, lineterminator="\n")
        table.writerow(COLUMNS)

        def write(result: FrameResult) -> None:
            stamp = "{}{}.{:09d}".format("-" * (result.stamp_ns < 0), *divmod(abs(result.stamp_ns), 10**9))
            row = [stamp, result.state, *(_number(getattr(result, name)) for name in NUMBERS)]
            if (scene := result.scene) and scene.name:
                row += [_inert(scene.name), _number(scene.confidence), _number(scene.distance_m)]
            table.writerow(row + [""] * (len(COLUMNS) - len(row)))
            if (pose := result.map_from_camera) is not None:
                position_and_rotation = *pose[:3, 3], *quaternion_from_rotation(pose[:3, :3])
                print(*(f"{value:.9e}" for value in pose[:3].flat), file=kitti)
                print(stamp, *(f"{value:.9f}" for value in position_and_rotation), file=tum)

        yield write
    for path in (folder / KITTI_POSES, folder / TUM_POSES):
        if not path.stat().st_size:
            path.unlink()


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.6g}"


def _inert(text: str) -> str:
    """Text that a spreadsheet will not take for a formula. Reading takes one leading quote off again."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@", "'")) else text


def read_run(path: Path) -> Run:
    """A folder that `ccn-vo run` wrote, or a pose file in KITTI's or TUM's format."""
    if not path.is_dir():
        return read_poses(path)
    try:
        with (path / FRAMES).open(encoding="utf-8-sig", newline="") as file:
            rows = [tuple(row) for row in csv.reader(file) if any(row)]
        texts = dict(zip(rows[0], np.array(rows[1:], object).T, strict=True))
        numeric = (name for name in COLUMNS if name not in ("state", "scene"))
        columns = {name: np.array([float(text or "nan") for text in texts[name]]) for name in numeric}
        columns.update(
            state=texts["state"], scene=np.array([name.removeprefix("'") for name in texts["scene"]], object)
        )
    except (ValueError, KeyError, IndexError, TypeError, csv.Error) as error:
        raise InputError(f"{path / FRAMES} is not as `ccn-vo run` wrote it") from error
    poses = read_poses(path / KITTI_POSES).poses if any(columns["state"]) else None
    if poses is not None and len(poses) != len(rows) - 1:
        raise InputError(f"{path / KITTI_POSES} has {len(poses)} poses for {len(rows) - 1} frames")
    return Run(_nanoseconds(columns["stamp"], path), poses, columns)


def read_poses(path: Path) -> Run:
    problem = f"{path} is no pose file: each line must hold KITTI's 12 numbers or TUM's 8"
    try:
        lines = [line for line in path.read_text(encoding="utf-8-sig").splitlines() if line.partition("#")[0].strip()]
        rows = np.loadtxt([line.replace(",", " ") for line in lines], ndmin=2) if lines else np.empty((0, 0))
        if rows.shape[1] not in (8, 12) or not np.isfinite(rows).all() or not rows[:, 4:].any(axis=1).all():
            raise InputError(problem)
        poses = np.tile(np.eye(4), (len(rows), 1, 1))
        if rows.shape[1] == 8:
            poses[:, :3, :3], poses[:, :3, 3] = [rotation_from_quaternion(xyzw) for xyzw in rows[:, 4:]], rows[:, 1:4]
        else:
            poses[:, :3] = rows.reshape(-1, 3, 4)
    except ValueError as error:
        raise InputError(problem) from error
    if not np.allclose(np.linalg.det(poses), 1.0, atol=0.01):
        raise InputError(f"{path} holds a pose whose 3×3 part is no rotation")
    return Run(_nanoseconds(rows[:, 0], path) if rows.shape[1] == 8 else None, poses)


def _nanoseconds(stamps_s: Array, path: Path) -> Array:
    if not np.all(np.abs(stamps_s) < 9e9):
        raise InputError(f"the stamps in {path} must be in seconds")
    return np.round(1e9 * stamps_s).astype(np.int64)
