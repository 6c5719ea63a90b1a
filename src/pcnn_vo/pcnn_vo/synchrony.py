"""Whether the two images of a pair were taken at the same instant, whatever their stamps say."""

import numpy as np

from ccn_vo_common.arrays import Gray
from pcnn_vo.features import Features
from pcnn_vo.sight import Sight
from pcnn_vo.stereo import search_disparities

_GLANCE, _CONFIRMATION = 40, 400
"""Keypoints tried in every frame, and before a camera is blamed."""
_CLEARLY_BETTER = 0.5
_IN_STEP, _MATCHING = 0.03, 0.15

LATE = "the {} camera's images are a frame late: check the cameras' synchronisation"


def late_camera(now: Sight, before: Sight) -> str | None:
    """A late camera's image matches the other's previous image better than its current one."""
    return _late_camera(now, before, _GLANCE) and _late_camera(now, before, _CONFIRMATION)


def _late_camera(now: Sight, before: Sight, samples: int) -> str | None:
    mismatch = _mismatch(now.left, now.right_image, samples)
    if not _IN_STEP < mismatch < np.inf:
        return None
    for side, left, right in (("right", before.left, now.right_image), ("left", now.left, before.right_image)):
        if _mismatch(left, right, samples) < min(_CLEARLY_BETTER * mismatch, _MATCHING):
            return side
    return None


def _mismatch(left: Features | None, right: Gray | None, samples: int) -> float:
    """One less the median correlation of the keypoints with their best places in the right image."""
    if left is None or right is None or len(left.pixels) < _GLANCE:
        return np.inf
    _, correlations = search_disparities(left.image, right, left.pixels[:: max(len(left.pixels) // samples, 1)])
    return float(1 - np.sort(correlations)[len(correlations) // 2])
