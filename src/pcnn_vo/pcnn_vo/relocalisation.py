"""The motion between two views of one place that are far apart in time."""

import cv2
import numpy as np

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.camera import StereoCamera
from ccn_vo_common.geometry import invert
from pcnn_vo import projection
from pcnn_vo.adjustment import adjust
from pcnn_vo.alignment import ANY_WARP, align
from pcnn_vo.consensus import find_consensus
from pcnn_vo.features import Features, extract
from pcnn_vo.keyframe import Keyframe
from pcnn_vo.matching import match, search_radii
from pcnn_vo.motion import Motion
from pcnn_vo.settings import OdometrySettings
from pcnn_vo.stereo import find_disparities

_ZOOMS = 2.0 ** (np.arange(-2, 6) / 3)
"""How much larger a landmark may have come to look."""
_ZOOM_SLACK = 1.35
_MIN_MATCHES = 12
MAX_SURPRISE = 22.5
"""χ² with six degrees of freedom exceeds this once in a thousand."""


def register(
    camera: StereoCamera,
    earlier: Array,
    later: Array,
    guess: Motion,
    deviation_px: float,
    max_hypotheses: int = 2000,
) -> tuple[Motion, Array] | None:
    """The motion between two stereo views of matched points, and which matches agree with it.

    `deviation_px` is how exactly the matches are placed. None unless geometry and the guess both bear the motion out.
    """
    if len(earlier) < _MIN_MATCHES:
        return None
    tolerances = projection.points_from(camera, np.array([[camera.left.cx, camera.left.cy]]) + 1.0, np.ones(1))[0]
    tolerances *= max(3 * deviation_px, 1.5)
    # Depth is surer in the nearer view, so its points are the ones to carry over.
    if np.median(later[:, 2] - earlier[:, 2]) > 0:
        backward, agrees = find_consensus(
            later, earlier, tolerances, np.ones(len(later)), guess.inverse(), max_hypotheses
        )
        transform = invert(backward)
    else:
        transform, agrees = find_consensus(earlier, later, tolerances, np.ones(len(later)), guess, max_hypotheses)
    if agrees.sum() < _MIN_MATCHES:
        return None

    observed = np.stack((earlier[agrees], later[agrees]), axis=1).astype(np.float32)
    weight = projection.weights_from(camera, np.full(1, deviation_px / 2), np.full(1, 0.1))
    weights = np.tile(weight.astype(np.float32), (len(observed), 2, 1))
    poses, landmarks = np.array([np.eye(4), invert(transform)]), projection.homogeneous(later[agrees]) @ transform.T
    for _ in range(4):
        fit = adjust(poses, landmarks, observed, weights)
    motion = Motion(invert(poses[1]), 4 * np.linalg.inv(fit.information))
    return (motion, agrees) if guess.surprise(motion) < MAX_SURPRISE else None


def relocalise(
    camera: StereoCamera, settings: OdometrySettings, keyframe: Keyframe, left: Gray, right: Gray, guess: Motion
) -> Motion | None:
    """The motion from a keyframe to this smoothed pair, across a change of scale and heading."""
    expected, depths = projection.project(invert(guess.transform), projection.homogeneous(keyframe.points))
    radii_px = search_radii(camera.left, expected, guess.covariance)
    # The guess may be off by metres, so each landmark is tried at every zoom that it allows.
    slack = 2 * np.sqrt(guess.covariance[2, 2]) * abs(keyframe.points[:, 2])
    found, pixels = [np.empty(0, np.int64)], [np.empty((0, 2))]
    for zoom in _ZOOMS:
        allowed = (zoom * (depths - slack) < _ZOOM_SLACK) & (zoom * (depths + slack) > 1 / _ZOOM_SLACK)
        sought = np.flatnonzero(allowed & (depths > 0))
        if len(sought) >= _MIN_MATCHES and min(left.shape) / zoom > 48:
            size = (round(left.shape[1] / zoom), round(left.shape[0] / zoom))
            level = extract(
                cv2.resize(left, size, interpolation=cv2.INTER_AREA if zoom > 1 else cv2.INTER_LINEAR), settings
            )
            level_camera = camera.left.resized(*size)
            centres = projection.pixels_of(level_camera, expected[sought])
            old, new = match(
                keyframe.descriptors[sought], level.descriptors, level.pixels, centres, radii_px[sought] / zoom
            )
            aligned, good = _align(camera, keyframe, sought[old], level, new)
            found.append(sought[old][good])
            pixels.append(projection.pixels_of(camera.left, projection.rays(level_camera, aligned[good])))
    landmarks, places = np.concatenate(found), np.concatenate(pixels)

    disparities, deviations_px = find_disparities(left, right, places)
    good = np.isfinite(deviations_px)
    earlier, later = keyframe.points[landmarks[good]], projection.points_from(camera, places[good], disparities[good])
    registered = register(camera, earlier, later, guess, deviation_px=0.5)
    if registered is None or len(set(landmarks[good][registered[1]])) < _MIN_MATCHES:
        return None
    return registered[0]


def _align(
    camera: StereoCamera, keyframe: Keyframe, landmarks: Array, level: Features, keypoints: Array
) -> tuple[Array, Array]:
    sources = projection.pixels_of(camera.left, keyframe.points[landmarks])
    source, scales = np.zeros(len(landmarks), np.int64), np.ones(len(landmarks))
    pixels, deviations = align(
        keyframe.image[None], source, sources, level.image, level.pixels[keypoints], scales, ANY_WARP
    )
    return pixels, np.isfinite(deviations)
