"""Speed from one camera over a whole drive, beside the truth."""

import numpy as np

from ccn_vo.scores import speed_rmse
from ccn_vo.training.labels import LabelledDrive
from speed_cnn import SpeedEstimator, SpeedSettings


def speed_error(drive: LabelledDrive, settings: SpeedSettings) -> float | None:
    """RMSE in m/s of the network alone, unfiltered."""
    estimator, rows, last_s = SpeedEstimator(settings), [], -np.inf
    rig = drive.recording.camera, drive.camera_height_m, drive.recording.base_from_camera
    for frame in drive.frames():
        if frame.stamp_s <= last_s:
            estimator.reset()
        last_s = frame.stamp_s
        rows.append((frame.stamp_s, estimator.step(frame.stamp_s, frame.image, *rig).speed_mps, frame.speed_mps))
    return speed_rmse(*np.array(rows, float).T)
