"""The places of this run, and the search for one that is seen again."""

from typing import NamedTuple

import numpy as np

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.camera import Camera
from ccn_vo_common.geometry import invert
from pcnn_vo.features import Features, descriptor_length
from pcnn_vo.motion import Motion, log
from pcnn_vo.places.pose_chain import PoseChain
from pcnn_vo.places.signature import signature, thumbnail
from pcnn_vo.places.store import Landmarks, Places
from pcnn_vo.places.verification import FARTHEST, REACH, Search, find
from pcnn_vo.registration import MAX_SURPRISE
from pcnn_vo.settings import OdometrySettings

SURE_M = 1.5
"""A position known this well cannot be mistaken for the next house of a terrace."""
SAME_WAY = np.cos(np.radians(40))
_SPACING, _SPACING_RAD = 0.17, np.radians(12)
"""A new place is kept after this share of the last one's depth, or this turn."""
_SHORTEST_LOOP = 3.0
"""In depths: by then the view has been left behind."""
_RETRY = 0.08
"""In depths: the same view would only give the same answer."""
_FEWEST_LANDMARKS = 50
_FEWEST_RIVALS = 12
"""About two depths of street. Less cannot show whether its houses repeat."""
_DRIFT_PER_M = np.diag([0.03**2] * 3 + [3e-4**2] * 3)
"""A closed loop is stiff in the chain, yet its middle is less sure than its ends."""


class Closure(NamedTuple):
    anchor_s: float
    anchor_from_camera: Motion
    anchor_covariance: Array
    is_close: bool
    """A place seen from afar gives a rougher pose, so it is worth another look soon."""


class PlaceMemory:
    def __init__(self, camera: Camera, settings: OdometrySettings) -> None:
        self._camera = camera
        self.capacity = settings.place_memory_mb * 10**6 // Places.blank(1, descriptor_length(settings)).nbytes
        self.places = Places.blank(self.capacity, descriptor_length(settings))
        self._stamps_s, self._covariances = np.empty(self.capacity), np.empty((self.capacity, 6, 6))
        self.clear()

    def clear(self) -> None:
        self.count = 0
        """How many places were ever kept."""
        self.closures = 0
        self._last_from_odom, self._spacing_m, self._retry_at_m = np.eye(4), 0.0, 0.0

    @property
    def stamps_s(self) -> Array:
        return self._stamps_s[: self.count]

    def offer(
        self, stamp_s: float, odom_from_camera: Transform, covariance: Array, view: Features, landmarks: Landmarks
    ) -> None:
        """Keep this view if it is new enough, in place of the oldest if memory is full."""
        moved_m, turned = np.linalg.norm(log(self._last_from_odom @ odom_from_camera).reshape(2, 3), axis=1)
        if len(landmarks.points) >= _FEWEST_LANDMARKS and (moved_m >= self._spacing_m or turned >= _SPACING_RAD):
            slot = self.count % self.capacity
            self.places.put(slot, signature(thumbnail(view.image)), landmarks)
            self._stamps_s[slot], self._covariances[slot] = stamp_s, covariance
            self._last_from_odom, self.count = invert(odom_from_camera), self.count + 1
            self._spacing_m = _SPACING * self.places.depths_m[slot]

    def search(self, stamp_s: float, view: Features, chain: PoseChain) -> Search[Closure | None]:
        """Only places that the uncertainty of the pose allows are tried: the nearest, and the most alike."""
        here, stamps_s = chain.pose, self.stamps_s.copy()
        (poses, driven_m, variances), depths_m = chain.at(stamps_s), self.places.depths_m[: len(stamps_s)]
        deviations_m = np.sqrt(variances + _DRIFT_PER_M[0, 0] * driven_m)
        away_m = np.linalg.norm(poses[:, :3, 3] - here[:3, 3], axis=1)
        aligned = (poses[:, :3, 2] @ here[:3, 2] > SAME_WAY) | (deviations_m > depths_m)
        possible = (away_m < REACH * depths_m + 2 * deviations_m) & aligned & (driven_m > _SHORTEST_LOOP * depths_m)
        if not possible.any() or chain.travelled_m < self._retry_at_m:
            return None
        nearest = np.where(possible, away_m, np.inf).argmin()
        self._retry_at_m = chain.travelled_m + _RETRY * depths_m[nearest]
        ranked = self.places.most_like(signature(thumbnail(view.image)), np.arange(len(poses)))
        candidates = ranked[possible[ranked]][:1]
        if away_m[nearest] < FARTHEST * depths_m[nearest] and nearest != candidates[0]:
            candidates = np.append(nearest, candidates)
        rivals = ranked[:0]
        if deviations_m[candidates[0]] >= SURE_M:
            # The places just passed show this view too, and are "elsewhere" by the very drift that a loop takes out.
            rivals = ranked[(driven_m > FARTHEST * depths_m)[ranked]]
            if len(rivals) < _FEWEST_RIVALS:
                return None
        sighting = yield from find(self._camera, view, self.places, poses, candidates, rivals)
        if sighting is None or self._stamps_s[sighting.place] != stamps_s[sighting.place]:
            return None
        anchor_s, measured = stamps_s[sighting.place], sighting.place_from_camera.then(chain.since(stamp_s))
        expected = chain.since(anchor_s).then(Motion(covariance=_DRIFT_PER_M * driven_m[sighting.place]))
        if expected.surprise(measured) > MAX_SURPRISE:
            return None
        self.closures += 1
        is_close = np.linalg.norm(sighting.place_from_camera.transform[:3, 3]) < _SPACING * depths_m[sighting.place]
        return Closure(anchor_s, measured, self._covariances[sighting.place].copy(), bool(is_close))
