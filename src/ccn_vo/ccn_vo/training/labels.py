"""Frames with their true speed: from ground truth, a speed or odometry topic, or else our stereo odometry."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ccn_vo.configuration import Config
from ccn_vo.recordings.recording import Recording
from ccn_vo.truth import speeds_at
from ccn_vo_common.arrays import Gray
from ccn_vo_common.errors import InputError
from ccn_vo_common.height import NO_HEIGHT
from speed_cnn.estimator import MAX_GAP_S
from speed_cnn.settings import SpeedSettings


class Labelled(NamedTuple):
    stamp_s: float
    image: Gray
    speed_mps: float
    """The mean since the frame before; NaN where that is unknown, which breaks the drive there."""


@dataclass(frozen=True)
class LabelledDrive:
    recording: Recording
    camera_height_m: float
    source: str
    speeds_mps: list[float]

    def frames(self) -> Iterator[Labelled]:
        frames = (frame for frame in self.recording.frames() if frame.left is not None)
        for frame, speed_mps in zip(frames, self.speeds_mps, strict=False):
            assert frame.left is not None
            yield Labelled(frame.stamp_ns * 1e-9, frame.left, speed_mps)


def label(recording: Recording, config: Config) -> LabelledDrive:
    recording = recording.rectified()
    height_m = config.get(SpeedSettings).camera_height or recording.camera_height_m
    has_truth = recording.truth is not None and recording.truth.speed_mps is not None
    if not has_truth and recording.stereo is None:
        raise InputError(f"{recording.name} has no speeds to learn from: it needs ground truth (--truth) or stereo")

    if recording.stereo and not (has_truth and height_m):
        stamps_ns, speeds_mps, measured_m = _by_odometry(recording, config)
        height_m = height_m or measured_m
    else:
        stamps_ns = [frame.stamp_ns for frame in recording.frames() if frame.left is not None]
    if not height_m:
        raise InputError(f"{recording.name}: {NO_HEIGHT} (--camera-height)")
    if has_truth:
        at_stamps = speeds_at(recording.truth, np.array(stamps_ns))
        speeds_mps = [np.nan, *(at_stamps[1:] + at_stamps[:-1]) / 2]

    intervals_s = np.diff(stamps_ns, prepend=stamps_ns[:1]) * 1e-9
    known = np.where((intervals_s > 0) & (intervals_s <= MAX_GAP_S), speeds_mps, np.nan)
    if not np.isfinite(known).any():
        raise InputError(f"{recording.name} has no two frames in a row whose speed is known")
    return LabelledDrive(recording, height_m, "ground truth" if has_truth else "stereo odometry", known.tolist())


def _by_odometry(recording: Recording, config: Config) -> tuple[list[int], list[float], float | None]:
    """Stamps, speeds and the camera's height. Only a step between two tracked frames is a label."""
    from pcnn_vo import Odometry, OdometrySettings

    assert recording.stereo
    odometry = Odometry(recording.stereo, config.get(OdometrySettings), recording.base_from_camera)
    stamps_ns, speeds_mps, height_m, was_tracking = [], [], None, False
    for frame in recording.frames():
        if frame.restart:
            odometry.reset()
        result = odometry.step(frame.stamp_ns * 1e-9, frame.left, frame.right)
        tracking = result.state == "tracking"
        if frame.left is not None:
            stamps_ns.append(frame.stamp_ns)
            speeds_mps.append(
                result.speed_mps if tracking and was_tracking and result.speed_mps is not None else np.nan
            )
        height_m, was_tracking = result.camera_height_m or height_m, tracking
    return stamps_ns, speeds_mps, height_m
