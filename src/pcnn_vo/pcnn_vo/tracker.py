"""Stereo tracking: match the window's landmarks in a new pair, and measure the motion."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ccn_vo_common.arrays import Array, Gray, Transform
from ccn_vo_common.camera import StereoCamera
from ccn_vo_common.geometry import invert
from pcnn_vo import projection
from pcnn_vo.adjustment import Fit
from pcnn_vo.alignment import ANY_WARP, align
from pcnn_vo.bias import DisparityBias
from pcnn_vo.consensus import find_consensus
from pcnn_vo.features import Features
from pcnn_vo.keyframe import Keyframe
from pcnn_vo.matching import match, search_radii
from pcnn_vo.motion import Motion, log
from pcnn_vo.stereo import SEARCH_DEVIATION_PX, refine_disparities, search_disparities
from pcnn_vo.window import OUTLIER, Window

MIN_MATCHES = 15
_MIN_LANDMARKS = 30
_TOLERANCE_PX = 1.5
_KEYFRAME_FLOW_PX = 2.0
_MAX_MAGNIFICATION = 1.3
_MAX_SHIFT_SURPRISE = 100.0
_COVARIANCE_GAIN, _DISTORTING_STEP_M = 0.72, 2.3
"""Fitted to the errors on rendered drives, from quiet to noisy and from town to motorway."""


@dataclass(frozen=True)
class Fix:
    motion: Motion
    """Since the last fix."""
    tracks: Array
    """(n, 4): each match's pixel when it was last seen, and now."""
    points: Array
    make_keyframe: Callable[[], Keyframe] | None
    """Where the view has changed enough. Call it before the next pair; the motion need not wait for it."""


@dataclass(frozen=True)
class _Matches:
    landmarks: Array
    keypoints: Array
    pixels: Array
    deviations_px: Array

    def __getitem__(self, chosen: Array) -> "_Matches":
        return _Matches(self.landmarks[chosen], self.keypoints[chosen], self.pixels[chosen], self.deviations_px[chosen])


class Tracker:
    def __init__(self, camera: StereoCamera) -> None:
        self._camera = camera
        self.bias = DisparityBias(camera)
        self._window: Window | None = None
        self._world_from_fix = np.eye(4)

    def survey(self, left: Features, right: Gray) -> tuple[Keyframe, Array] | None:
        """This pair as a keyframe with its points' weights, if it shows enough depth to start from."""
        points, weights, descriptors = self._new_landmarks(left, right, np.arange(len(left.pixels)))
        if len(points) < max(_MIN_LANDMARKS, len(left.pixels) / 8):
            return None
        return Keyframe(points, descriptors, left.image), weights

    def start(self, keyframe: Keyframe, weights: Array) -> None:
        self._window = Window(keyframe.image, keyframe.points, weights, keyframe.descriptors)
        self._world_from_fix = np.eye(4)

    def track(self, left: Features, right: Gray, guess: Motion) -> Fix | None:
        """Measure the motion since the last fix, given a guess of it."""
        if self._window is None or len(left.pixels) < MIN_MATCHES:
            return None
        window = self._window
        consensus = self._find_still_world(window, left, guess)
        if consensus is None:
            return None
        camera_from_world, matches = consensus
        points, weights = self._measure(window, left, right, camera_from_world, matches)
        if np.count_nonzero(weights[:, 2]) < MIN_MATCHES / 2:
            return None
        camera_from_world, fit, errors = window.adjust(camera_from_world, matches.landmarks, points, weights)
        matches = matches[errors < OUTLIER]
        if len(matches.pixels) < MIN_MATCHES:
            return None

        world_from_camera = invert(camera_from_world)
        motion = _with_covariance(invert(self._world_from_fix) @ world_from_camera, fit, errors)
        self._world_from_fix = world_from_camera
        landmarks = window.landmarks[matches.landmarks]
        before = projection.pixels_of(self._camera.left, projection.project(window.camera_from_world[-1], landmarks)[0])
        points = projection.project(camera_from_world, landmarks)[0]
        moved = np.count_nonzero(np.hypot(*(matches.pixels - before).T) > _KEYFRAME_FLOW_PX) > len(before) / 4

        def make_keyframe() -> Keyframe:
            keyframe = self._add_keyframe(window, left, right, camera_from_world, matches, points)
            window.observed[..., 2] -= self.bias.learn(fit)
            return keyframe

        is_due = moved or len(points) < _MIN_LANDMARKS * 2
        return Fix(motion, np.hstack((before, matches.pixels)), points, make_keyframe if is_due else None)

    def _find_still_world(self, window: Window, left: Features, guess: Motion) -> tuple[Transform, _Matches] | None:
        camera, sought = self._camera.left, window.sought()
        fix_from_world = invert(self._world_from_fix)
        expected, depths = projection.project(invert(guess.transform) @ fix_from_world, window.landmarks[sought])
        radii_px = search_radii(camera, expected, guess.covariance) * (depths > 0)
        tolerances = np.array([_TOLERANCE_PX / camera.fx, _TOLERANCE_PX / camera.fy, np.inf])
        for widening in (1, 5):
            pixels = projection.pixels_of(camera, expected)
            found, keypoints = match(
                window.descriptors[sought], left.descriptors, left.pixels, pixels, widening * radii_px
            )
            matches = self._refine(window, left, sought[found], keypoints, depths[found])
            points = projection.project(fix_from_world, window.landmarks[matches.landmarks])[0]
            observed = projection.points_from(self._camera, matches.pixels, np.zeros(len(points)))
            # A landmark that several keyframes agreed on is more surely part of the still world.
            votes = np.count_nonzero(window.weights[matches.landmarks, : len(window), 0], axis=1).astype(np.float64)
            fix_from_camera, agrees = find_consensus(points, observed, tolerances, votes, guess)
            shift = log(invert(guess.transform) @ fix_from_camera)[:3]
            possible = shift @ np.linalg.solve(guess.covariance[:3, :3], shift) < _MAX_SHIFT_SURPRISE
            enough = max(MIN_MATCHES, 0.3 * len(points) if widening == 1 else 0)
            if possible and np.count_nonzero(agrees) >= enough:
                return invert(fix_from_camera) @ fix_from_world, matches[agrees]
        return None

    def _refine(self, window: Window, left: Features, landmarks: Array, keypoints: Array, depths: Array) -> _Matches:
        """Align each match with the landmark's oldest patch of about the same size, so that errors do not add up."""
        magnifications = window.landmarks[landmarks] @ window.camera_from_world[:, 2].T / depths[:, None]
        seen = window.weights[landmarks, : len(window), 0] > 0
        excess = np.maximum(np.maximum(magnifications, 1 / np.maximum(magnifications, 1e-6)), _MAX_MAGNIFICATION)
        keyframes = np.where(seen, excess, np.inf).argmin(axis=1)
        sources = projection.pixels_of(self._camera.left, window.observed[landmarks, keyframes])
        scales = magnifications[np.arange(len(landmarks)), keyframes]
        images, starts = window.image_of_keyframe[keyframes], left.pixels[keypoints]
        pixels, deviations_px = align(window.images, images, sources, left.image, starts, scales, ANY_WARP)
        return _Matches(landmarks, keypoints, pixels, deviations_px)[np.isfinite(deviations_px)]

    def _measure(
        self, window: Window, left: Features, right: Gray, camera_from_world: Transform, matches: _Matches
    ) -> tuple[Array, Array]:
        expected = projection.project(camera_from_world, window.landmarks[matches.landmarks])[0]
        guesses = projection.disparities_of(self._camera, expected) + self.bias.pixels
        disparities, deviations_px = refine_disparities(left.image, right, matches.pixels, guesses)
        points = projection.points_from(self._camera, matches.pixels, disparities - self.bias.pixels)
        return points, projection.weights_from(self._camera, matches.deviations_px, deviations_px)

    def _add_keyframe(
        self, window: Window, left: Features, right: Gray, camera_from_world: Transform, matches: _Matches, old: Array
    ) -> Keyframe:
        tracked = window.descriptors[matches.landmarks] = left.descriptors[matches.keypoints]
        unmatched = np.delete(np.arange(len(left.pixels)), matches.keypoints)
        points, weights, descriptors = self._new_landmarks(left, right, unmatched)
        window.add_keyframe(left.image, camera_from_world, points, weights, descriptors)
        return Keyframe(np.concatenate((old, points)), np.concatenate((tracked, descriptors)), left.image)

    def _new_landmarks(self, left: Features, right: Gray, keypoints: Array) -> tuple[Array, Array, Array]:
        """Most are never matched, so their disparities are not refined until they are."""
        disparities, _ = search_disparities(left.image, right, left.pixels.take(keypoints, axis=0))
        found = np.isfinite(disparities)
        keypoints = keypoints[found]
        points = projection.points_from(
            self._camera, left.pixels.take(keypoints, axis=0), disparities[found] - self.bias.pixels
        )
        weights = projection.weights_from(self._camera, np.full(len(points), 0.03), SEARCH_DEVIATION_PX)
        return points, weights, left.descriptors.take(keypoints, axis=0)


def _with_covariance(transform: Transform, fit: Fit, errors: Array) -> Motion:
    """The adjustment's own, scaled by its residuals. A long step distorts all patches alike, which they do not show."""
    residual = np.sqrt(max(np.sort(errors)[len(errors) // 2], 0.01))
    distortion = 1 + transform[:3, 3] @ transform[:3, 3] / _DISTORTING_STEP_M**2
    return Motion(transform, _COVARIANCE_GAIN * residual * distortion * np.linalg.inv(fit.information[-6:, -6:]))
