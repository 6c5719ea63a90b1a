"""The rectified cameras that the cores work with."""

from dataclasses import dataclass

import numpy as np

from ccn_vo_common.arrays import Array


@dataclass(frozen=True)
class Camera:
    """A pinhole without distortion, in pixels. Optical axes: x right, y down, z forward."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    @property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0.0, self.cx], [0.0, self.fy, self.cy], [0.0, 0.0, 1.0]])

    def resized(self, width: int, height: int) -> "Camera":
        """The camera of the same view after `cv2.resize`, which keeps pixel edges, not centres, in place."""
        x, y = width / self.width, height / self.height
        return Camera(width, height, self.fx * x, self.fy * y, (self.cx + 0.5) * x - 0.5, (self.cy + 0.5) * y - 0.5)


@dataclass(frozen=True)
class StereoCamera:
    """A rectified pair: the right camera equals the left, moved `baseline_m` along its x axis."""

    left: Camera
    baseline_m: float
