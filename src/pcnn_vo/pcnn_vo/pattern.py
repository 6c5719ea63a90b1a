"""A tiny drive past a flat pattern, which reaches every kernel."""

from collections.abc import Iterator

import cv2
import numpy as np

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.camera import Camera, StereoCamera

PATTERN_CAMERA = StereoCamera(Camera(160, 96, 100.0, 100.0, 79.5, 47.5), 0.2)
_DISPARITY_PX, _FLOW_PX = 4, 3


def pattern_drive() -> Iterator[tuple[float, Gray | None, Gray | None]]:
    """Stamps and pairs: tracking, then an outage of the right camera, then recovery."""
    width, height = PATTERN_CAMERA.left.width, PATTERN_CAMERA.left.height
    cells = np.random.default_rng(0).integers(256, size=(height // 4, width // 2), dtype=np.uint8)
    wall: Array = cv2.resize(cells, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC)
    for index in range(7):
        left, right = (wall[:, _FLOW_PX * index + shift :][:, :width].copy() for shift in (0, _DISPARITY_PX))
        yield 0.5 * index, left, None if index in (3, 4) else right
