"""Parts of the view that travel with the camera, such as a bonnet, a mast or dirt. They say that it stands still."""

from dataclasses import replace

import numpy as np

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.camera import StereoCamera
from ccn_vo_common.geometry import invert
from pcnn_vo import projection
from pcnn_vo.consensus import find_consensus
from pcnn_vo.features import Features
from pcnn_vo.matching import match
from pcnn_vo.motion import Motion
from pcnn_vo.stereo import search_disparities

_CELL_PX = 24
_HIDDEN, _SUREST = 2, 5
_SURVEY_EVERY_M = 3.0
_STANDING_M = 0.03
_MIN_STILL, _MIN_MOVING = 15, 40
_ALIKE = 0.4
_TOLERANCE_PX = 2.0
_PAINTED_ON_PX = 0.5
"""What has less disparity than this is on the picture rather than in the world."""


class Attachments:
    """Keeps a score for each cell of the image: how often its keypoints stayed put while the vehicle moved."""

    def __init__(self, camera: StereoCamera) -> None:
        self._camera = camera
        self._scores = np.zeros((camera.left.height // _CELL_PX + 1, camera.left.width // _CELL_PX + 1), np.int8)
        self._previous: Features | None = None
        self._surveyed: Features | None = None
        self._travelled_m = 0.0

    def hide(self, features: Features) -> Features:
        shown = self._scores[_cells(features.pixels)] < _HIDDEN
        if shown.all():
            return features
        return replace(features, pixels=features.pixels[shown], descriptors=features.descriptors[shown])

    def watch(self, left: Features, right: Gray, travelled_m: float, any_motion: Motion) -> Motion | None:
        """Learn from this pair. Returns the motion since the last one if the vehicle only seemed to stand."""
        previous, self._previous = self._previous, left
        self._travelled_m += travelled_m
        if self._surveyed is None or self._travelled_m > _SURVEY_EVERY_M:
            if self._surveyed is not None:
                self._vote(left, _stayed_put(self._surveyed, left)[1], 1)
            self._surveyed, self._travelled_m = left, 0.0
        if previous is None or travelled_m > _STANDING_M:
            return None
        still_before, still = _stayed_put(previous, left)
        if not _MIN_STILL <= len(still) < 0.7 * len(left.pixels):
            return None
        motion = self._motion_behind(previous, left, right, still_before, still, any_motion)
        if motion:
            self._vote(left, still, _SUREST)
        return motion

    def _vote(self, features: Features, still: Array, weight: int) -> None:
        votes = np.zeros_like(self._scores)
        votes[_cells(features.pixels)] = -1
        votes[_cells(features.pixels[still])] = weight
        self._scores = np.clip(self._scores + votes, 0, _SUREST)

    def _motion_behind(
        self, previous: Features, left: Features, right: Gray, still_before: Array, still: Array, any_motion: Motion
    ) -> Motion | None:
        """What moves is the world if it moves as driving makes it, across the view, and well behind what is still."""
        disparities, _ = search_disparities(left.image, right, left.pixels)
        found = np.isfinite(disparities)
        old, new = np.delete(np.arange(len(previous.pixels)), still_before), np.setdiff1d(np.flatnonzero(found), still)
        chosen, partners = match(left.descriptors[new], previous.descriptors[old], previous.pixels[old])
        new, old = new[chosen], old[partners]
        moved = np.hypot(*(left.pixels[new] - previous.pixels[old]).T) > _TOLERANCE_PX
        new, old = new[moved], old[moved]
        if len(new) < _MIN_MOVING:
            return None
        points = projection.points_from(self._camera, left.pixels[new], disparities[new])
        observed = projection.points_from(self._camera, previous.pixels[old], 0.0)
        tolerances = np.array([_TOLERANCE_PX / self._camera.left.fx, _TOLERANCE_PX / self._camera.left.fy, np.inf])
        backward, agrees = find_consensus(points, observed, tolerances, np.ones(len(new)), any_motion)
        if agrees.sum() < _MIN_MOVING:
            return None
        motion, world = Motion(invert(backward)), new[agrees]
        # What is too near for the search has no disparity at all.
        still_disparity = np.median(np.where(found[still], disparities[still], np.inf))
        behind = still_disparity < _PAINTED_ON_PX or still_disparity > 1.5 * np.median(disparities[world])
        across = np.ptp(np.quantile(left.pixels[world, 0], (0.1, 0.9))) > self._camera.left.width / 3
        shift = motion.transform[:3, 3]
        onward = abs(shift @ np.linalg.eigh(any_motion.covariance[:3, :3])[1][:, -1]) > 0.9 * np.linalg.norm(shift)
        return motion if behind and across and onward else None


def _cells(pixels: Array) -> tuple[Array, Array]:
    return pixels[:, 1] // _CELL_PX, pixels[:, 0] // _CELL_PX


def _stayed_put(before: Features, now: Features) -> tuple[Array, Array]:
    """Keypoints at the same pixel that are also far more alike than two picked by chance."""
    old, new = match(before.descriptors, now.descriptors, now.pixels, before.pixels, np.ones(len(before.pixels)))
    if len(old) == 0:
        return old, new
    earlier = before.descriptors[old].astype(np.int16)
    by_chance = np.abs(earlier - now.descriptors[(new + len(now.pixels) // 2) % len(now.pixels)]).sum() / len(old)
    alike = np.abs(earlier - now.descriptors[new]).sum(axis=1) < _ALIKE * by_chance
    return old[alike], new[alike]
