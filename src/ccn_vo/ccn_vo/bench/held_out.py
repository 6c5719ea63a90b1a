"""Speed on whole drives, each by a network that never saw it.

`folds/` holds three networks, each made without some of the drives by `ccn-vo train --hold-out`. Every weights file
names the drives it was trained on, and that list alone decides which is used.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ccn_filter import FilterSettings, SpeedFilter
from ccn_vo.bench.context import BenchContext
from ccn_vo.recordings import RecordingSettings, open_recording
from ccn_vo.recordings.recording import Recording
from ccn_vo.scores import speed_rmse
from ccn_vo.truth import speeds_at
from ccn_vo_common.arrays import Array
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Frame
from ccn_vo_common.speed import Histogram
from speed_cnn import SpeedEstimate, SpeedEstimator, SpeedSettings
from speed_cnn.cues import Cues
from speed_cnn.reading import Reading
from speed_cnn.weights_file import SHIPPED, load_weights

FOLDS = Path(__file__).parent / "folds"


@dataclass(frozen=True)
class SpeedRun:
    stamps_s: Array
    histograms: list[Histogram]
    speed_mps: Array
    """Unfiltered; NaN where the evidence was weak."""
    truth_mps: Array

    def filtered_mps(self) -> Array:
        speed_filter = SpeedFilter(FilterSettings())
        results = map(speed_filter.step, self.stamps_s.tolist(), self.histograms)
        return np.array([result.speed.speed_mps if result else np.nan for result in results])

    def error(self, speed_mps: Array) -> float:
        error = speed_rmse(self.stamps_s, speed_mps, self.truth_mps)
        return np.nan if error is None else error


def real_drives(context: BenchContext) -> list[Recording]:
    """The left camera of each drive that has true speeds. The short full-size 03 is part of the half-size one."""
    half = context.data / "kitti_odometry_half" / "sequences"
    paths = [context.sequence("00"), half / "03", half / "09", context.sequence("raw0039")]
    paths += map(context.raw_drive, ("0001", "0005", "0052"))
    settings = RecordingSettings(right_image="none")
    return [open_recording(path, settings).rectified() for path in (paths[-3:] if context.quick else paths)]


def held_out_weights(name: str) -> Path:
    for path in (SHIPPED, *sorted(FOLDS.glob("*.safetensors"))):
        if name not in load_weights(path).drives:
            return path
    raise InputError(f"every network in {FOLDS} was trained on {name}: make one with `ccn-vo train --hold-out`")


def held_out_run(
    recording: Recording, settings: SpeedSettings | None = None, read: Callable[[Cues], Reading] | None = None
) -> SpeedRun:
    """Run over a rectified recording. Weights that `settings` names are used as they are."""
    settings = settings or SpeedSettings()
    estimator = SpeedEstimator(
        replace(settings, weights=settings.weights or str(held_out_weights(recording.name))), read
    )
    frames = (frame for frame in recording.frames() if frame.left is not None)
    estimates = {frame.stamp_ns: step(estimator, recording, frame) for frame in frames}
    stamps_ns = np.array(list(estimates))
    return SpeedRun(
        stamps_ns * 1e-9,
        [estimate.histogram for estimate in estimates.values()],
        np.array([estimate.speed_mps for estimate in estimates.values()], float),
        speeds_at(recording.truth, stamps_ns),
    )


def step(estimator: SpeedEstimator, recording: Recording, frame: Frame) -> SpeedEstimate:
    rig = recording.camera, recording.camera_height_m or 0.0, recording.base_from_camera
    return estimator.step(frame.stamp_ns * 1e-9, np.asarray(frame.left), *rig)
