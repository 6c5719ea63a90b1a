"""One camera's view of a set of surfaces."""

import numpy as np

from ccn_vo.render import raster
from ccn_vo.render.grain import grain_ripmap
from ccn_vo.render.surfaces import Surfaces
from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.camera import Camera


class View:
    """Finds what each pixel sees. The surfaces must enclose the camera."""

    def __init__(self, surfaces: Surfaces, camera: Camera, world_from_camera: Transform) -> None:
        pixel_from_world = camera.matrix @ world_from_camera[:3, :3].T
        corner = (surfaces.corner - world_from_camera[:3, 3]) @ pixel_from_world.T
        side_u, side_v = surfaces.side_u @ pixel_from_world.T, surfaces.side_v @ pixel_from_world.T
        x, y, depth = np.array([corner, corner + side_u, corner + side_v, corner + side_u + side_v]).transpose(2, 0, 1)
        outside = np.array([x < 0, x > camera.width * depth, y < 0, y > camera.height * depth]).all(axis=1).any(axis=0)
        facing = np.einsum("ij,ij->i", np.cross(side_u, side_v), corner) < -1e-3
        seen = facing & ~outside
        self._paints = surfaces.paint[seen]
        self._sizes = np.linalg.norm(np.stack([surfaces.side_u[seen], surfaces.side_v[seen]], axis=1), axis=2)
        axes = [side_u[seen] / self._sizes[:, :1], side_v[seen] / self._sizes[:, 1:], corner[seen]]
        self._planes = np.linalg.inv(np.stack(axes, axis=2))
        self._owner = np.zeros((camera.height, camera.width), np.int32)
        self._inverse_depth = np.zeros(self._owner.shape, np.float32)
        rows = _rows(y[:, seen], depth[:, seen], camera.height)
        raster.find_nearest(self._planes, self._sizes, rows, self._owner, self._inverse_depth)

    def depth_m(self) -> Array:
        return 1.0 / self._inverse_depth

    def radiance(self) -> Array:
        image = np.empty(self._owner.shape, np.float32)
        raster.shade(self._planes, self._paints, self._owner, grain_ripmap(), image)
        raster.smooth_edges(self._planes, self._sizes, self._owner, 1, 0, image)
        raster.smooth_edges(self._planes, self._sizes, self._owner, 0, 1, image)
        return image


def _rows(y: Array, depth: Array, height: int) -> Array:
    """The range of rows that each rectangle can touch: any, if it reaches behind the camera."""
    row, ahead = y / np.maximum(depth, 1e-6), (depth > 1e-6).all(axis=0)
    first, last = np.where(ahead, row.min(axis=0), 0), np.where(ahead, row.max(axis=0) + 1, height)
    return np.clip(np.c_[first, last], 0, height).astype(np.int64)
