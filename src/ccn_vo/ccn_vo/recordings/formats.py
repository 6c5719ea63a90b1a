"""Works out which reader a path needs."""

from dataclasses import replace
from pathlib import Path

from ccn_vo.recordings import kitti_odometry, kitti_raw
from ccn_vo.recordings.recording import Recording
from ccn_vo.recordings.settings import RecordingSettings
from ccn_vo_common.errors import InputError

_FORMATS = (kitti_odometry, kitti_raw)


def open_path(path: Path, settings: RecordingSettings) -> Recording:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    path = path.absolute()
    for reader in _FORMATS:
        if reader.matches(path):
            return replace(reader.read(path, settings), intake_settings=settings)
    raise InputError(f"{path} is not a recording")
