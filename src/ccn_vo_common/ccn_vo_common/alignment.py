"""Measures how the two views of a pair lie to each other, assuming nothing of the calibration."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from ccn_vo_common.arrays import Array, Gray

_SEARCH_WIDTH_PX = 640
_MIN_MATCHES = 25
_MAX_ROW_ERROR_PX = 2.5


@dataclass(frozen=True)
class Alignment:
    row_error_px: float
    """Median vertical distance between the two views of a point."""
    behind_share: float
    """Share of points whose disparity is clearly negative, which puts them behind the cameras."""
    ahead_share: float

    @property
    def rows_agree(self) -> bool:
        return self.row_error_px < _MAX_ROW_ERROR_PX

    @property
    def swapped(self) -> bool:
        return self.rows_agree and self.behind_share > 0.5 and self.ahead_share < 0.1

    @property
    def good(self) -> bool:
        return self.rows_agree and not self.swapped


def measure_alignment(left: Gray, right: Gray) -> Alignment | None:
    """None if the images share too little detail to tell, as when they are dark, blurred or blocked."""
    in_left, in_right = _refined(left, right, *_coarse_matches(left, right))
    if len(in_left) < _MIN_MATCHES:
        return None
    disparity, row_error = (in_left - in_right).T
    return Alignment(float(np.median(np.abs(row_error))), np.mean(disparity < -1.0), np.mean(disparity > 0.3))


def _coarse_matches(left: Gray, right: Gray) -> tuple[Array, Array]:
    scale = min(1.0, _SEARCH_WIDTH_PX / left.shape[1])
    orb: Any = cv2.ORB.create(nfeatures=600, nlevels=1, edgeThreshold=16, fastThreshold=8)
    (left_points, left_codes), (right_points, right_codes) = (
        orb.detectAndCompute(cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), None)
        for image in (left, right)
    )
    if min(len(left_points), len(right_points)) < _MIN_MATCHES:
        return np.empty((0, 2)), np.empty((0, 2))
    candidates = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(left_codes, right_codes, k=2)
    matches = [best for best, second in candidates if best.distance < 0.7 * second.distance]
    points = np.array([(left_points[m.queryIdx].pt, right_points[m.trainIdx].pt) for m in matches], np.float32)
    return tuple(points.reshape(-1, 2, 2).swapaxes(0, 1).copy() / np.float32(scale))


def _refined(left: Gray, right: Gray, in_left: Array, guess: Array) -> tuple[Array, Array]:
    """Align patches to a fraction of a pixel, and keep the matches that this bears out."""
    if len(in_left) < _MIN_MATCHES:
        return in_left, guess
    # The two cameras may differ in exposure.
    gain = left.std() / right.std()
    right = np.asarray(cv2.addWeighted(right, gain, right, 0.0, left.mean() - gain * right.mean()))
    in_right, found, _ = cv2.calcOpticalFlowPyrLK(
        left, right, in_left, guess.copy(), winSize=(15, 15), maxLevel=0, flags=cv2.OPTFLOW_USE_INITIAL_FLOW
    )
    reach_px = 2.0 * max(1.0, left.shape[1] / _SEARCH_WIDTH_PX)
    kept = (found.ravel() == 1) & (np.abs(in_right - guess).max(axis=1) < reach_px)
    return in_left[kept], in_right[kept]
