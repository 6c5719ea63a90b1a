"""Works out which reader a path needs."""

import os
from dataclasses import replace
from pathlib import Path

from ccn_vo.recordings import footage, kitti_odometry, kitti_raw, malaga
from ccn_vo.recordings.folders import listing
from ccn_vo.recordings.recording import Recording
from ccn_vo.recordings.settings import RecordingSettings
from ccn_vo_common.errors import InputError

_BAG_SUFFIXES = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd", ".bag", ".bag.active")


def open_path(path: Path, settings: RecordingSettings) -> Recording:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    path = Path(os.path.abspath(path))  # noqa: PTH100 - `resolve` would lose the folders around a link.
    return replace(_read(path.parent if path.name == "metadata.yaml" else path, settings), intake_settings=settings)


def _read(path: Path, settings: RecordingSettings) -> Recording:
    if files := _bag_files(path):
        from ccn_vo.recordings import bag  # Only bags wait for rosbags to load.

        return bag.read(path, files, settings)
    for reader in (kitti_odometry, kitti_raw, malaga):
        if reader.matches(path):
            return reader.read(path, settings)
    below = [*listing(path), *listing(path / "sequences")]
    if inside := [str(d.relative_to(path)) for d in below if kitti_odometry.matches(d) or kitti_raw.matches(d)]:
        raise InputError(f"{path} lies above the drives: name one of {', '.join(inside[:8])}")
    if footage.matches(path):
        return footage.read(path, settings)
    raise InputError(f"{path} is not a recording: expected a bag, a KITTI or Málaga folder, a video or numbered images")


def _bag_files(path: Path) -> list[Path]:
    files = [file for file in [path, *listing(path)] if file.name.lower().endswith(_BAG_SUFFIXES) and file.is_file()]
    # `ros2 bag play` leaves the decompressed file beside the compressed one.
    return [file for file in files if file.with_name(f"{file.name}.zstd") not in files]
