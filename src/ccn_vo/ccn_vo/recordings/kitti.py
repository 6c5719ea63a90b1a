"""What KITTI's two layouts share."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ccn_vo.recordings.cameras import choose_cameras
from ccn_vo.recordings.settings import RecordingSettings
from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.geometry import rigid

PAIR_WITHIN_MS = 30.0
"""KITTI's cameras are triggered together at 10 Hz, whatever their stamps say."""

_HEIGHT_M = 1.65
# fx, cx and cy of the five recording days.
_INTRINSICS = (
    (721.5377, 609.5593, 172.8540),
    (707.0493, 604.0814, 180.5066),
    (718.3351, 600.3891, 181.5122),
    (707.0912, 601.8873, 183.1104),
    (718.8560, 607.1928, 185.2157),
)


def camera_height_m(p: Array) -> float | None:
    """1.65 m if this is a calibration of KITTI's car, at any scale. People put their own drives in its layouts."""
    for fx, cx, cy in _INTRINSICS:
        scale = p[0, 0] / fx
        # Scaling moves the centre by up to half a pixel, depending on the convention.
        slack = 0.01 + abs(scale - 1) / 2
        if abs(p[0, 2] - cx * scale) < slack and abs(p[1, 2] - cy * scale) < slack:
            return _HEIGHT_M
    return None


def reference_from_camera(p: Array) -> Transform:
    """Where a rectified camera lies in the frame of camera 0."""
    return rigid(np.eye(3), [-p[0, 3] / p[0, 0], 0.0, 0.0])


def chosen_cameras(path: Path, drive: Path, folders: Sequence[Path], settings: RecordingSettings) -> list[Path]:
    """The camera folders to read. A path that leads into one of them means that camera alone."""
    if path != drive:
        settings = replace(settings, left_image=path.relative_to(drive).parts[0], right_image="none")
    return [drive / name for name in choose_cameras([folder.name for folder in folders], settings)]
