"""A frame brought to about the same angular resolution and field of view, whatever the camera."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ccn_vo_common.arrays import Gray
from ccn_vo_common.camera import Camera

MAX_FOCAL_PX = 480.0
KEPT_WHOLE_PX = 640 * 480
"""Halving a small, narrow image would leave too few corners to find the horizon by."""
HALF_FIELD = (0.9, 0.6)
"""Tangents of the widest angles kept, across and up."""
MIN_SIDE_PX = 32


@dataclass(frozen=True)
class View:
    stamp_s: float
    image: Gray
    camera: Camera

    @cached_property
    def detail(self) -> float:
        """Mean difference between neighbouring rows in the middle. Blur, cover and darkness all lower it."""
        height, width = self.image.shape
        middle = self.image[height // 4 :, width // 5 : -(width // 5)]
        return float(cv2.norm(middle[1:], middle[:-1], cv2.NORM_L1) / middle.size)


def make_view(stamp_s: float, image: Gray, camera: Camera) -> View:
    """Crop and halve only: both are exact and far cheaper than a general resize."""
    image, camera = _cropped(image, camera)
    while camera.fy > MAX_FOCAL_PX and image.size > KEPT_WHOLE_PX and min(image.shape) >= 2 * MIN_SIDE_PX:
        image, camera = _cropped(halved(image), camera.resized(camera.width // 2, camera.height // 2))
    return View(stamp_s, image.copy(), camera)


def halved(image: Gray) -> Gray:
    """Means of 2×2 pixels. An odd last row or column is dropped."""
    height, width = image.shape[0] // 2, image.shape[1] // 2
    half = cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
    return np.asarray(half, np.uint8)


def _cropped(image: Gray, camera: Camera) -> tuple[Gray, Camera]:
    left, width = _span(camera.cx, HALF_FIELD[0] * camera.fx, camera.width)
    top, height = _span(camera.cy, HALF_FIELD[1] * camera.fy, camera.height)
    cropped = Camera(width, height, camera.fx, camera.fy, camera.cx - left, camera.cy - top)
    return image[top : top + height, left : left + width], cropped


def _span(centre: float, reach: float, size: int) -> tuple[int, int]:
    """Start and even length of the pixels within `reach` of `centre`, moved to lie inside the image."""
    length = min(max(round(2 * reach), 2 * MIN_SIDE_PX), size) // 2 * 2
    return min(max(round(centre - length / 2), 0), size - length), length
