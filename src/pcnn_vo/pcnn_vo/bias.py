"""Self-calibration of the one error that turns into scale: cameras that toe in add a constant to every disparity.

A hundredth of a degree is an eighth of a pixel on KITTI, and half a percent of the distance driven. The parallax of
driving tells depth independently of stereo, so the adjustment sees the constant.
"""

import numpy as np

from ccn_vo_common.camera import StereoCamera
from pcnn_vo.adjustment import Fit

_PRIOR_DEVIATION_PX = 0.03
_MEMORY_KEYFRAMES = 1000
_MAX_INNOVATION_PX = 0.5
_MAX_BIAS_PX = 2.0


class DisparityBias:
    def __init__(self, camera: StereoCamera) -> None:
        self.pixels = 0.0
        self._pixels_per_inverse_depth = camera.left.fx * camera.baseline_m
        self._information = _PRIOR_DEVIATION_PX**-2

    def learn(self, fit: Fit) -> float:
        """Take in what one adjustment made of the remaining bias. Returns the change, as an inverse depth."""
        scale = self._pixels_per_inverse_depth
        information = fit.bias_information / scale**2
        self._information += information - (self._information - _PRIOR_DEVIATION_PX**-2) / _MEMORY_KEYFRAMES
        innovation = min(max(fit.bias * scale, -_MAX_INNOVATION_PX), _MAX_INNOVATION_PX)
        before = self.pixels
        self.pixels = float(np.clip(before + information / self._information * innovation, -_MAX_BIAS_PX, _MAX_BIAS_PX))
        return (self.pixels - before) / scale
