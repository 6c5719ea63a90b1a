"""A taught route, and where on it a view or a pose lies."""

import math
from dataclasses import dataclass

import numpy as np

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.camera import Camera
from ccn_vo_common.geometry import invert
from pcnn_vo.features import Features
from pcnn_vo.motion import Motion
from pcnn_vo.places.classifier import Classifier
from pcnn_vo.places.loops import SAME_WAY
from pcnn_vo.places.signature import signature, thumbnail
from pcnn_vo.places.store import Places
from pcnn_vo.places.verification import REACH, Search, Sighting, find, verify
from pcnn_vo.result import Scene

UNKNOWN = Scene("", 0.0, 0.0)
_LIKELY_SCENES, _CANDIDATES = 3, 3


@dataclass(frozen=True)
class Route:
    names: tuple[str, ...]
    bounds_m: Array
    """Where along the route each scene begins, and where the last one ends."""
    classifier: Classifier
    places: Places
    poses: Array
    """`map_from_place`, in the order driven. The map frame is the first optical frame of the recording."""
    distances_m: Array
    directions: Array
    """Unit vectors along the route at each place."""

    def recognise(self, camera: Camera, view: Features) -> Search[Motion | None]:
        """The pose from one image alone: the MLP names likely scenes, and their most similar places are verified."""
        look = signature(thumbnail(view.image))
        scenes = np.argsort(-self.classifier.probabilities(look), kind="stable")[:_LIKELY_SCENES]
        firsts, lasts = np.searchsorted(self.distances_m, [self.bounds_m[scenes], self.bounds_m[scenes + 1]])
        # One place further each way: a short scene may have none of its own.
        spans = [np.arange(max(a - 1, 0), min(b + 1, len(self.poses))) for a, b in zip(firsts, lasts, strict=True)]
        ranked = self.places.most_like(look, np.unique(np.concatenate(spans)))
        return self._pose((yield from find(camera, view, self.places, self.poses, ranked[:_CANDIDATES], ranked)))

    def confirm(self, camera: Camera, view: Features, place: int, guess: Transform | None) -> Search[Motion | None]:
        """The pose at a place that is expected, from a guess of `map_from_camera` if that is close."""
        place_from_camera = None if guess is None else invert(self.poses[place]) @ guess
        return self._pose((yield from verify(camera, view, self.places, place, place_from_camera)))

    def nearest_place(self, map_from_camera: Transform, among: slice = slice(None)) -> int | None:
        """The nearest that is within reach and faces the same way."""
        poses = self.poses[among]
        away_m = np.linalg.norm(poses[:, :3, 3] - map_from_camera[:3, 3], axis=1)
        usable = (away_m < REACH * self.places.depths_m[among]) & (poses[:, :3, 2] @ map_from_camera[:3, 2] > SAME_WAY)
        return (among.start or 0) + int(np.where(usable, away_m, np.inf).argmin()) if usable.any() else None

    def scene_at(self, place: int, map_from_camera: Motion) -> Scene:
        """The confidence is the chance, given the pose's covariance, of lying within the scene's bounds."""
        pose, direction = map_from_camera.transform, self.directions[place]
        distance_m = float(self.distances_m[place] + direction @ (pose[:3, 3] - self.poses[place, :3, 3]))
        along = direction @ pose[:3, :3]
        spread_m = math.sqrt(2 * max(along @ map_from_camera.covariance[:3, :3] @ along, 1e-6))
        index = int(np.searchsorted(self.bounds_m[1:-1], distance_m, "right"))
        after_start = math.erf((distance_m - self.bounds_m[index]) / spread_m) if index else 1.0
        before_end = (
            math.erf((self.bounds_m[index + 1] - distance_m) / spread_m) if index + 1 < len(self.names) else 1.0
        )
        return Scene(
            self.names[index], (after_start + before_end) / 2, min(max(distance_m, 0.0), float(self.bounds_m[-1]))
        )

    def _pose(self, sighting: Sighting | None) -> Motion | None:
        return Motion(self.poses[sighting.place]).then(sighting.place_from_camera) if sighting else None
