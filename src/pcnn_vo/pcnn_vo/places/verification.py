"""Geometry decides whether a view shows a place, and from where.

Each search is a generator that yields after about a millisecond of work, so its caller can spread it over frames.
"""

from collections.abc import Generator
from typing import NamedTuple, TypeVar

import numpy as np

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.camera import Camera
from ccn_vo_common.geometry import invert
from pcnn_vo import projection
from pcnn_vo.consensus import find_consensus
from pcnn_vo.features import Features
from pcnn_vo.matching import match
from pcnn_vo.motion import Motion
from pcnn_vo.places.store import Places

Result = TypeVar("Result")
Search = Generator[None, None, Result]

REACH, FARTHEST = 0.5, 0.75
"""From what share of its depth away a place is usually known, and at best."""
_WIDE_RAD, _NARROW_RAD, _TOLERANCE_PX = 0.4, 0.02, 2.5
_MIN_FIRST_MATCHES, _MIN_MATCHES = 8, 28
_BY_CHANCE = 0.2
"""This share of the matches agrees with some pose in any street of rows of windows, and is not counted."""
_MAX_DEVIATION = 0.02
"""As a share of the place's depth. A skyline alone looks the same from everywhere."""
_COVARIANCE_GAIN = 9.0
"""The place's own depths are not exact either."""
_RIVALS, _RIVAL_SUPPORT = 3, 0.6
"""Among repeating houses the likeliest rival may stand at another point of the pattern, and so fit badly."""


class Sighting(NamedTuple):
    place: int
    place_from_camera: Motion
    support: int
    """How many landmarks agree."""


def find(
    camera: Camera, view: Features, places: Places, poses: Array, candidates: Array, rivals: Array
) -> Search[Sighting | None]:
    """The first candidate that geometry confirms, unless one of the first `rivals` elsewhere fits as well."""
    for place in candidates:
        if sighting := (yield from verify(camera, view, places, int(place))):
            break
    else:
        return None
    position, reach_m = (poses[place] @ sighting.place_from_camera.transform)[:3, 3], REACH * places.depths_m[place]
    for other in rivals[np.linalg.norm(poses[rivals, :3, 3] - position, axis=1) > reach_m][:_RIVALS]:
        rival = yield from verify(camera, view, places, int(other))
        if rival and rival.support > _RIVAL_SUPPORT * sighting.support:
            elsewhere = (poses[other] @ rival.place_from_camera.transform)[:3, 3]
            if np.linalg.norm(elsewhere - position) > reach_m / 2:
                return None
    return sighting


def verify(
    camera: Camera, view: Features, places: Places, place: int, guess: Transform | None = None
) -> Search[Sighting | None]:
    """Match widely for a rough pose, unless there is a guess, then around where that pose puts each landmark."""
    (points, descriptors), depth_m = places.landmarks(place), float(places.depths_m[place])
    anywhere_near = np.diag(np.square([0.2 * depth_m, 0.03 * depth_m, 0.3 * depth_m, 0.05, 0.3, 0.05]))
    pose = Motion(np.eye(4) if guess is None else guess, anywhere_near)
    stages = [(_WIDE_RAD * camera.fx, _MIN_FIRST_MATCHES), (_NARROW_RAD * camera.fx, _MIN_MATCHES)]
    tolerances = np.array([_TOLERANCE_PX / camera.fx, _TOLERANCE_PX / camera.fy, np.inf])
    for radius_px, fewest in stages if guess is None else stages[1:]:
        expected, ahead = projection.project(invert(pose.transform), projection.homogeneous(points))
        pixels = projection.pixels_of(camera, expected)
        old, new = match(descriptors, view.descriptors, view.pixels, pixels, radius_px * (ahead > 0), ratio=0.85)
        observed = np.column_stack((projection.rays(camera, view.pixels[new]), np.zeros(len(new))))
        transform, agrees = find_consensus(points[old], observed, tolerances, np.ones(len(old)), pose, 150)
        yield
        if agrees.sum() - _BY_CHANCE * len(agrees) < fewest:
            return None
        pose = Motion(transform, anywhere_near)
    seen = projection.project(invert(transform), projection.homogeneous(points[old[agrees]]))[0]
    covariance = _COVARIANCE_GAIN * np.linalg.inv(_information(seen) * camera.fx**2 + np.linalg.inv(anywhere_near))
    sharp = np.trace(covariance[:3, :3]) < (_MAX_DEVIATION * depth_m) ** 2
    near = np.linalg.norm(transform[:3, 3]) < FARTHEST * depth_m
    return Sighting(place, Motion(transform, covariance), len(seen)) if sharp and near else None


def finish(search: Search[Result]) -> Result:
    """Run a search to its end at once."""
    try:
        while True:
            next(search)
    except StopIteration as end:
        return end.value


def _information(points: Array) -> Array:
    """JᵀJ of the points' image positions by a small motion of the camera."""
    (x, y, d), zero = points.T, np.zeros(len(points))
    rows = np.hstack(([d, zero, -d * x, -x * y, 1 + x * x, -y], [zero, d, -d * y, -1 - y * y, x * y, x]))
    return np.einsum("an,bn->ab", rows, rows)
