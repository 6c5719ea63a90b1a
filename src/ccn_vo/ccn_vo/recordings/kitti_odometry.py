"""KITTI's odometry layout: `sequences/00/{image_0..3, calib.txt, times.txt}` and `poses/00.txt`."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ccn_vo.recordings import kitti
from ccn_vo.recordings.folders import child, listing, numbered, stamped, stream_of
from ccn_vo.recordings.recording import Recording, Truth
from ccn_vo.recordings.settings import RecordingSettings
from ccn_vo.recordings.text import Entries, numbers, parse_by_line, parse_lines, seconds_as_ns
from ccn_vo_common.arrays import Transform
from ccn_vo_common.calibration import completed, fitted
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Calibration

_CAMERA = re.compile(r"image_[0-3]")


def matches(path: Path) -> bool:
    return any(_CAMERA.fullmatch(each.name) for each in [path, *listing(path)])


def read(path: Path, settings: RecordingSettings) -> Recording:
    sequence = path.parent if _CAMERA.fullmatch(path.name) else path
    present = [folder for folder in listing(sequence) if _CAMERA.fullmatch(folder.name) and numbered(folder)]
    if not present:
        raise InputError(f"{sequence} has no images in its image_0 to image_3 folders")
    folders = kitti.chosen_cameras(path, sequence, present, settings)
    entries = Entries(child(sequence, "calib.txt"))
    projections = [entries.array(f"P{folder.name[-1]}", 3, 4) for folder in folders]
    cameras = [completed(Calibration(0, 0, p[:, :3], p)) for p in projections]
    times = parse_by_line(child(sequence, "times.txt"), seconds_as_ns, "a time in seconds")

    skipped: list[str] = []
    sides = [stamped(numbered(folder), times, skipped) for folder in folders]
    stream = stream_of(sides, settings.pair_within_ms, skipped)
    size = stream.image_size()
    return replace(
        stream.recording(sequence.name, [fitted(camera, *size) for camera in cameras]),
        camera_height_m=kitti.camera_height_m(projections[0]),
        truth=_truth(sequence, max(sides, key=len), kitti.reference_from_camera(projections[0]), skipped),
    )


def _truth(
    sequence: Path, files: list[tuple[int, Path]], reference_from_camera: Transform, skipped: list[str]
) -> Truth | None:
    name = f"{sequence.name}.txt"
    places = (child(sequence.parent.parent / "poses", name), child(sequence, "poses.txt"), child(sequence, name))
    if (path := next(filter(Path.is_file, places), None)) is None:
        return None
    try:
        poses = np.array(parse_lines(path, _pose, "a pose of 12 numbers"))
    except InputError as error:
        skipped.append(f"the ground truth: {error}")
        return None
    # Pose n belongs to file n, unless the poses were cut down to the files that are there.
    rows = range(len(files)) if len(poses) == len(files) else [int(file.stem) for _, file in files]
    row_at = {stamp_ns: row for (stamp_ns, _), row in zip(files, rows, strict=True) if row < len(poses)}
    if not (stamps_ns := sorted(row_at)):
        return None
    return Truth.from_poses(np.array(stamps_ns), poses[[row_at[stamp] for stamp in stamps_ns]] @ reference_from_camera)


def _pose(line: str) -> Transform:
    return np.r_[numbers(line, 12), 0.0, 0.0, 0.0, 1.0].reshape(4, 4)
