"""How far a match is from being right, by the true motion of the camera and, where it is known, the true depth."""

from dataclasses import dataclass

import cv2
import numpy as np

from ccn_vo_common.arrays import Array, Gray, Transform
from ccn_vo_common.camera import Camera
from ccn_vo_common.geometry import invert

_NEAREST_M = 2.0
_FOOTPRINT = np.mgrid[-4:5:2, -4:5:2].reshape(2, -1).T
"""The detector's 9×9 filter. Its peak for an object's corner often lies just beside the object."""


@dataclass(frozen=True)
class TrueView:
    image: Gray
    camera: Camera
    world_from_camera: Transform
    depth_m: Array | None = None

    def resized(self, width: int, height: int) -> "TrueView":
        image = np.asarray(cv2.resize(self.image, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
        return TrueView(image, self.camera.resized(width, height), self.world_from_camera, self.depth_m)

    def inverse_depths(self, pixels: Array) -> Array:
        """(2, n): the least and the greatest that each pixel may have. Near an outline it has those of both sides."""
        if self.depth_m is None:
            return np.tile([[0.0], [1.0 / _NEAREST_M]], len(pixels))
        size = np.array(self.depth_m.shape[::-1])
        around = pixels + 0.5 + _FOOTPRINT[:, None]
        columns, rows = (around * size / (self.camera.width, self.camera.height)).clip(0, size - 1).astype(int).T
        inverse = 1.0 / self.depth_m[rows, columns]
        return np.array([inverse.min(axis=1), inverse.max(axis=1)])


def misses_px(first: TrueView, pixels: Array, later: TrueView, later_pixels: Array) -> Array:
    """How far each later pixel is from the stretch of epipolar line that the first pixel's depths allow."""
    later_from_first, matrix = invert(later.world_from_camera) @ first.world_from_camera, first.camera.matrix
    at_infinity = np.c_[pixels, np.ones(len(pixels))] @ (matrix @ later_from_first[:3, :3] @ np.linalg.inv(matrix)).T
    parallax = matrix @ later_from_first[:3, 3]
    inverse_depths = first.inverse_depths(pixels)
    if parallax[2] < 0.0:  # The line ends before its points pass behind the later camera.
        inverse_depths = np.minimum(inverse_depths, 0.99 * at_infinity[:, 2] / -parallax[2])
    ends = at_infinity + inverse_depths[:, :, None] * parallax
    far, near = ends[:, :, :2] / ends[:, :, 2:]
    offset, line = later_pixels - far, near - far
    along = (np.sum(offset * line, axis=1) / np.maximum(np.sum(line**2, axis=1), 1e-12)).clip(0.0, 1.0)
    return np.linalg.norm(offset - along[:, None] * line, axis=1)
