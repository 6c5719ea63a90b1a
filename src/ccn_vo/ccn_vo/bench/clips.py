"""Stereo clips held in memory, and the odometry alone on them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ccn_vo.bench.timing import Timing, timed
from ccn_vo.recordings import open_recording
from ccn_vo.recordings.recording import Recording
from ccn_vo.results import FrameResult
from ccn_vo_common.arrays import Array
from ccn_vo_common.camera import StereoCamera
from ccn_vo_common.errors import InputError
from pcnn_vo import Odometry, OdometrySettings
from pcnn_vo.result import OdometryResult

SEQUENCES = ("00", "03", "raw0039")


def preloaded(source: Path | Recording) -> Recording:
    """Rectified and decoded once, so that neither counts towards any time."""
    recording = (open_recording(source) if isinstance(source, Path) else source).rectified()
    frames = list(recording.frames())
    return replace(recording, frames=lambda: iter(frames), frame_count=len(frames))


def stereo_of(clip: Recording) -> StereoCamera:
    if clip.stereo is None:
        raise InputError(f"{clip.name} is no stereo recording")
    return clip.stereo


def stamps_ns(clip: Recording) -> Array:
    return np.array([frame.stamp_ns for frame in clip.frames()])


def track(clip: Recording, settings: OdometrySettings | None = None) -> tuple[list[OdometryResult], Timing]:
    odometry = Odometry(stereo_of(clip), settings or OdometrySettings(), clip.base_from_camera)
    odometry.warm_up()
    return timed(lambda frame: odometry.step(frame.stamp_ns * 1e-9, frame.left, frame.right), clip.frames())


def poses_of(results: Sequence[OdometryResult | FrameResult]) -> Array:
    return np.array([result.map_from_camera for result in results])


def largest_offset_mm(poses: Array) -> float:
    return 1e3 * float(np.linalg.norm(poses[:, :3, 3], axis=1).max())
