"""Finding the pose on a taught route, and keeping it there."""

from typing import NamedTuple

import numpy as np

from ccn_vo_common.camera import Camera
from pcnn_vo.features import Features
from pcnn_vo.motion import Motion
from pcnn_vo.places.loops import SURE_M
from pcnn_vo.places.pose_chain import PoseChain
from pcnn_vo.places.route import UNKNOWN, Route
from pcnn_vo.places.verification import Search
from pcnn_vo.registration import MAX_SURPRISE
from pcnn_vo.result import Scene

_TRUSTED_FOR = 3.0
"""In depths of the view: how far odometry alone is believed about being on the route."""
_MAX_MISSES = 4
_NEIGHBOURS = 8


class RouteFix(NamedTuple):
    map_from_camera: Motion
    is_expected: bool
    """False at a cold start, and whenever the vehicle turns up where odometry cannot explain it."""


class RouteFollower:
    def __init__(self, camera: Camera, route: Route) -> None:
        self._camera, self._route = camera, route
        self._place: int | None = None
        self._trusted_until_m, self._misses = -np.inf, 0
        self._has_fix = False

    def scene(self, chain: PoseChain, map_from_camera: Motion) -> Scene:
        """Every frame. Only the places beside the last one are looked at, so the route's length does not matter."""
        if self._place is not None:
            neighbours = slice(max(self._place - _NEIGHBOURS, 0), self._place + _NEIGHBOURS)
            self._place = self._route.nearest_place(map_from_camera.transform, neighbours)
        if self._place is None or chain.travelled_m > self._trusted_until_m:
            return UNKNOWN
        vague = np.trace(map_from_camera.covariance[:3, :3]) > self._route.places.depths_m[self._place] ** 2
        return UNKNOWN if vague else self._route.scene_at(self._place, map_from_camera)

    def search(self, stamp_s: float, view: Features, chain: PoseChain) -> Search[RouteFix | None]:
        route, believed = self._route, chain.since(None)
        sure = self._has_fix and self._misses < _MAX_MISSES and np.trace(believed.covariance[:3, :3]) < SURE_M**2
        place = self._place if self._place is not None or not sure else route.nearest_place(believed.transform)
        if sure and place is not None:
            seen = yield from route.confirm(self._camera, view, place, None if self._misses else believed.transform)
        else:
            sure, seen = False, (yield from route.recognise(self._camera, view))
        self._misses += 1
        if seen is None:
            return None
        measured = seen.then(chain.since(stamp_s))
        is_expected = self._has_fix and chain.since(None).surprise(measured) < MAX_SURPRISE
        if sure and not is_expected:
            return None
        self._has_fix, self._misses = True, 0
        self._place = place if sure else route.nearest_place(measured.transform)
        self._trusted_until_m = chain.travelled_m + _TRUSTED_FOR * route.places.depths_m[self._place or 0]
        return RouteFix(measured, is_expected)
