"""Brings the images of a rig onto one pinhole without distortion."""

from collections.abc import Sequence

import cv2
import numpy as np

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.calibration import FISHEYE_MODELS
from ccn_vo_common.camera import Camera
from ccn_vo_common.decoding import MIN_SIDE_PX
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Calibration


class Rectifier:
    """Maps each camera onto the left one's P, cropped to what all of them see, since a blank border looks like a
    part of the scene that never moves. Images that need no change are passed through."""

    def __init__(self, cameras: Sequence[Calibration], already_rectified: bool) -> None:
        target, size = cameras[0].p[:, :3], (cameras[0].width, cameras[0].height)
        maps = [_source_pixels(camera, target, size, already_rectified) for camera in cameras]
        left, top, right, bottom = _seen_by_all([each for each in maps if each is not None], *size)
        (fx, _, cx), (_, fy, cy) = target[:2].tolist()
        self.camera = Camera(right - left, bottom - top, fx, fy, cx - left, cy - top)
        self.changes_images = any(each is not None for each in maps)
        self._crop = np.s_[top:bottom, left:right]
        self._maps = [
            None if each is None else cv2.convertMaps(each[0][self._crop], each[1][self._crop], cv2.CV_16SC2)
            for each in maps
        ]

    def apply(self, side: int, image: Gray) -> Gray:
        if (maps := self._maps[side]) is None:
            return np.ascontiguousarray(image[self._crop])
        return np.asarray(cv2.remap(image, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))


def _source_pixels(
    camera: Calibration, target: Array, size: tuple[int, int], already_rectified: bool
) -> tuple[Array, Array] | None:
    """For each pixel of the target, its x and y in the camera's image; None if that is the pixel itself."""
    k, d, r = (camera.p[:, :3], np.zeros(5), np.eye(3)) if already_rectified else (camera.k, camera.d, camera.r)
    if not already_rectified and camera.distortion_model in FISHEYE_MODELS:
        return cv2.fisheye.initUndistortRectifyMap(k, d, r, target, size, cv2.CV_32FC1)
    if not d.any() and np.allclose(k, target, rtol=0, atol=0.01) and np.allclose(r, np.eye(3), rtol=0, atol=1e-5):
        return None
    return cv2.initUndistortRectifyMap(k, d, r, target, size, cv2.CV_32FC1)


def _seen_by_all(maps: Sequence[tuple[Array, Array]], width: int, height: int) -> tuple[int, int, int, int]:
    """Left, top, right and bottom of a box with no blank edge, found by moving the blankest edge inwards."""
    box = [0, 0, width, height]
    blank = np.zeros((height, width), bool)
    for x, y in maps:
        blank |= ~((x >= -0.5) & (x <= width - 0.5) & (y >= -0.5) & (y <= height - 0.5))
    while True:
        inside = blank[box[1] : box[3], box[0] : box[2]]
        if min(inside.shape) < MIN_SIDE_PX:
            raise InputError("the calibration leaves no image after rectification: check K, D, R and P")
        shares = [edge.mean() for edge in (inside[:, 0], inside[0], inside[:, -1], inside[-1])]
        if max(shares) == 0:
            return box[0], box[1], box[2], box[3]
        worst = int(np.argmax(shares))
        box[worst] += 1 if worst < 2 else -1
