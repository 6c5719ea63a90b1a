"""Finding a view again after an outage, across a change of scale and heading."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.camera import StereoCamera
from ccn_vo_common.geometry import invert
from pcnn_vo import projection
from pcnn_vo.alignment import ANY_WARP, align
from pcnn_vo.features import Features, extract
from pcnn_vo.matching import match, search_radii
from pcnn_vo.motion import Motion
from pcnn_vo.registration import register
from pcnn_vo.settings import OdometrySettings
from pcnn_vo.stereo import find_disparities

_ZOOMS = 2.0 ** (np.arange(-1, 6) / 3)
"""How much larger a landmark may have come to look."""
_ZOOM_SLACK = 1.3
_KEYPOINTS = 6000
"""Only the middle of the earlier view is still in sight, and tracking keeps too few keypoints there."""
_MIN_LANDMARKS = 15
_VAGUE_M = 2.0
_FARTHEST_M = 40.0
"""Farther on, too little of the earlier view is in sight, and what looks like it is something else."""


@dataclass(frozen=True)
class View:
    """A smoothed pair, and the bias that its disparities have."""

    left: Gray
    right: Gray
    bias_px: float

    def points_at(self, camera: StereoCamera, pixels: Array) -> tuple[Array, Array]:
        """The points at those of the pixels that have a disparity, and which these are."""
        disparities, deviations_px = find_disparities(self.left, self.right, pixels)
        found = np.isfinite(deviations_px)
        return projection.points_from(camera, pixels[found], disparities[found] - self.bias_px), found


def relocalise(
    camera: StereoCamera, settings: OdometrySettings, before: View, now: View, guess: Motion
) -> Motion | None:
    """The motion from one view to the other: what they show of it, fused with the guess."""
    if np.linalg.norm(guess.transform[:3, 3]) > _FARTHEST_M:
        return None
    search = _Search(camera, replace(settings, keypoints=_KEYPOINTS), before, now)
    rough = search.run(guess, guess)
    if rough is None:
        return None
    # Far landmarks come first and fix the heading. That narrows the windows enough to find the near ones.
    narrowed = guess.fused(rough)
    exact = search.run(replace(narrowed, covariance=4 * narrowed.covariance), guess)
    if exact is None:
        return None
    if exact.covariance[2, 2] > _VAGUE_M**2:  # Far things look the same from anywhere, and so suggest too short a way.
        exact = replace(exact, covariance=exact.covariance + np.diag([0, 0, 1e4, 0, 0, 0]))
    return guess.fused(exact)


class _Search:
    def __init__(self, camera: StereoCamera, settings: OdometrySettings, before: View, now: View) -> None:
        self._camera, self._now = camera, now
        features = extract(before.left, settings)
        self._points, found = before.points_at(camera, features.pixels)
        self._before = Features(features.image, features.pixels[found], features.descriptors[found])
        height, width = now.left.shape
        sizes = {zoom: (round(width / zoom), round(height / zoom)) for zoom in _ZOOMS if min(height, width) > 48 * zoom}
        self._levels = {
            zoom: extract(np.asarray(cv2.resize(now.left, size, interpolation=cv2.INTER_AREA)), settings)
            for zoom, size in sizes.items()
        }

    def run(self, expected_motion: Motion, guess: Motion) -> Motion | None:
        """Match within the windows that `expected_motion` leaves, and verify the result against `guess`."""
        camera = self._camera.left
        expected, depths = projection.project(invert(expected_motion.transform), projection.homogeneous(self._points))
        radii_px = search_radii(camera, self._points / np.maximum(depths, 0.2)[:, None], expected_motion.covariance)
        # The distance may be off by metres, so each landmark is tried at every zoom that this allows.
        slack = 2 * np.sqrt(expected_motion.covariance[2, 2]) * abs(self._points[:, 2])
        landmarks, rays = [np.empty(0, np.int64)], [np.empty((0, 2))]
        for zoom, level in self._levels.items():
            allowed = (zoom * (depths - slack) < _ZOOM_SLACK) & (zoom * (depths + slack) > 1 / _ZOOM_SLACK)
            sought = np.flatnonzero(allowed & (depths > 0))
            level_camera = camera.resized(level.image.shape[1], level.image.shape[0])
            centres = projection.pixels_of(level_camera, expected[sought])
            found, pixels = self._find(sought, level, centres, radii_px[sought] / zoom)
            landmarks.append(found)
            rays.append(projection.rays(level_camera, pixels))
        found, first = np.unique(np.concatenate(landmarks), return_index=True)
        later, has_depth = self._now.points_at(self._camera, projection.pixels_of(camera, np.concatenate(rays)[first]))
        registered = register(self._camera, self._points[found[has_depth]], later, guess, deviation_px=0.5)
        return registered[0] if registered and registered[1].sum() >= _MIN_LANDMARKS else None

    def _find(self, sought: Array, level: Features, centres: Array, radii_px: Array) -> tuple[Array, Array]:
        before = self._before
        old, new = match(before.descriptors[sought], level.descriptors, level.pixels, centres, radii_px)
        old, source, scales = sought[old], np.zeros(len(old), np.int64), np.ones(len(old))
        pixels, deviations_px = align(
            before.image[None], source, before.pixels[old], level.image, level.pixels[new], scales, ANY_WARP
        )
        return old[deviations_px < np.inf], pixels[deviations_px < np.inf]
