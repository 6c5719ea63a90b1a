"""Learning a route from one drive along it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ccn_vo_common.arrays import Array, Gray, Transform
from ccn_vo_common.camera import StereoCamera
from ccn_vo_common.errors import InputError
from pcnn_vo.odometry import Odometry
from pcnn_vo.places import classifier
from pcnn_vo.places.augmentation import another_pass
from pcnn_vo.places.route import Route
from pcnn_vo.places.signature import CELLS, signature, thumbnail
from pcnn_vo.places.store import Places
from pcnn_vo.settings import OdometrySettings
from pcnn_vo.smoothing import smooth

SCENE_LENGTH_M = 20.0
MAX_SCENES = 2000
_PASSES, _BLENDS = 12, 6
_VIEWS_PER_PLACE = 4
_PLACES_SHARE = 0.9
"""Of a route file; the rest is left for the classifier."""


class Teacher:
    """Give it every frame of the drive, then ask for the route."""

    def __init__(
        self, camera: StereoCamera, settings: OdometrySettings, base_from_camera: Transform | None = None
    ) -> None:
        megabytes = max(int(_PLACES_SHARE * settings.route_memory_mb), 1)
        settings = replace(settings, route="", close_loops=True, place_memory_mb=megabytes)
        self._odometry = Odometry(camera, settings, base_from_camera)
        assert self._odometry.memory
        self._memory = self._odometry.memory
        self._stamps_s: list[float] = []
        self._views: list[tuple[float, Gray]] = []
        self._since_place: list[tuple[float, Gray]] = []
        self.lost_frames = 0

    def step(self, stamp_s: float, left: Gray | None, right: Gray | None) -> None:
        known, result = self._memory.count, self._odometry.step(stamp_s, left, right)
        self._stamps_s.append(stamp_s)
        self.lost_frames += result.state == "lost"
        if self._memory.count > self._memory.capacity:
            raise InputError(f"the route outgrows the setting 'route_memory_mb' at frame {len(self._stamps_s)}")
        if left is not None and result.state == "tracking":
            self._since_place = _spread([*self._since_place, (stamp_s, thumbnail(smooth(left)))], 8 * _VIEWS_PER_PLACE)
        if self._memory.count > known:
            self._views += _spread(self._since_place, _VIEWS_PER_PLACE)
            self._since_place = []

    def route(self, scene_length_m: float = SCENE_LENGTH_M, named: Mapping[int, str] | None = None) -> Route:
        """`named` gives the frame at which each scene begins. Without it, scenes are of about equal length."""
        memory, (stamps_s, poses) = self._memory, self._odometry.path()
        if memory.count < 2:
            raise InputError("there is no route to learn: the camera hardly moves, or sees too little")
        along_m = np.r_[0.0, np.cumsum(np.linalg.norm(np.diff(poses[:, :3, 3], axis=0), axis=1))]
        starts_m, names = self._scenes(np.interp(self._stamps_s, stamps_s, along_m), scene_length_m, named)
        view_stamps_s, views = zip(*self._views, *_spread(self._since_place, _VIEWS_PER_PLACE), strict=True)
        nodes = np.searchsorted(stamps_s, memory.stamps_s)
        directions = np.gradient(poses[nodes, :3, 3], axis=0)
        return Route(
            names=tuple(names),
            bounds_m=np.r_[starts_m, along_m[-1]],
            classifier=learn_scenes(list(views), np.interp(view_stamps_s, stamps_s, along_m), starts_m),
            places=Places(*(column[: memory.count] for column in memory.places)),
            poses=poses[nodes],
            distances_m=along_m[nodes],
            directions=directions / np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-9),
        )

    @staticmethod
    def _scenes(frames_m: Array, length_m: float, named: Mapping[int, str] | None) -> tuple[Array, list[str]]:
        count = len(named) if named else max(round(frames_m[-1] / length_m), 1)
        if count > MAX_SCENES:
            raise InputError(f"a route has at most {MAX_SCENES} scenes, not {count}: make them longer")
        if not named:
            return np.arange(count) * frames_m[-1] / count, [f"scene {number + 1}" for number in range(count)]
        frames, names = zip(*sorted({0: "start", **named}.items()), strict=True)
        if frames[0] < 0 or frames[-1] >= len(frames_m) or not all(names):
            raise InputError(f"each scene needs a name, and a frame from 0 to {len(frames_m) - 1}")
        # Halfway from the frame before, so that the frame which was named lies inside its scene.
        return np.array([(frames_m[max(frame - 1, 0)] + frames_m[frame]) / 2 for frame in frames]), list(names)


def learn_scenes(
    thumbnails: list[Gray], distances_m: Array, starts_m: Array, cells: tuple[int, int] = CELLS
) -> classifier.Classifier:
    """Train on each view as it was, as it might be on other passes, and blended with the next.

    The blends tell where between two views one scene gives way to another.
    """
    random = np.random.default_rng(0)
    views = (another_pass(view, random) if imagined else view for imagined in range(_PASSES) for view in thumbnails)
    looks = np.array([signature(view, cells) for view in views])
    seen, shares = looks[: len(thumbnails)], np.linspace(0.2, 0.8, _BLENDS, dtype=np.float32)
    looks = np.vstack([looks, *(seen[:-1] + share * np.diff(seen, axis=0) for share in shares)])
    where_m = np.hstack([*[distances_m] * _PASSES, *(distances_m[:-1] + x * np.diff(distances_m) for x in shares)])
    return classifier.train(looks, np.searchsorted(starts_m[1:], where_m, "right"), len(starts_m))


def _spread(views: list[tuple[float, Gray]], most: int) -> list[tuple[float, Gray]]:
    """So that waiting at a light neither fills the memory nor outweighs the rest of a scene."""
    return views[::-1][:: -(-len(views) // most) or 1][::-1]
