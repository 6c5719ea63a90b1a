"""The camera's height above the road, from the plane that stereo sees ahead."""

import statistics
from collections import deque

import numpy as np

from ccn_vo_common.arrays import Array, Gray, Transform
from ccn_vo_common.camera import StereoCamera
from pcnn_vo import projection
from pcnn_vo.stereo import find_disparities

_ROWS, _COLUMNS = 12, 12
_LANE_HALF_WIDTH_M, _FARTHEST_M = 2.0, 20.0
_MIN_POINTS = 16
_TOLERANCE_PX = 0.3
_MAX_TILT_RAD = np.radians(20)
_FIRST_SAMPLES, _SETTLED_SAMPLES, _KEPT_SAMPLES = 3, 20, 300
_SETTLED_EVERY = 6
_NOTABLE_CHANGE = 0.005


class RoadGauge:
    def __init__(self, camera: StereoCamera, base_from_camera: Transform) -> None:
        self.height_m: float | None = None
        self._camera, self._down = camera, -base_from_camera[2, :3]
        self._samples: deque[float] = deque(maxlen=_KEPT_SAMPLES)
        self._pairs_seen = 0
        self._pixels = _lane_grid(camera, self._down)
        self._triples = np.random.default_rng(0).random((40, 3))

    def look(self, left: Gray, right: Gray) -> None:
        self._pairs_seen += 1
        if len(self._samples) >= _SETTLED_SAMPLES and self._pairs_seen % _SETTLED_EVERY:
            return
        sample = self._measure(left, right)
        if sample is None:
            return
        self._samples.append(sample)
        median = statistics.median(self._samples)
        if len(self._samples) >= _FIRST_SAMPLES and abs(median - (self.height_m or 0.0)) > _NOTABLE_CHANGE * median:
            self.height_m = median

    def _measure(self, left: Gray, right: Gray) -> float | None:
        """A plane at height h with normal n has 1/z = (n/h)·(x/z, y/z, 1), which is linear in what stereo measures."""
        disparities, deviations_px = find_disparities(left, right, self._pixels)
        x, y, inverse_depth = projection.points_from(self._camera, self._pixels, disparities).T
        in_lane = np.isfinite(deviations_px) & (
            inverse_depth > np.maximum(abs(x) / _LANE_HALF_WIDTH_M, 1 / _FARTHEST_M)
        )
        rays, inverse_depth = np.column_stack((x, y, np.ones(len(x))))[in_lane], inverse_depth[in_lane]
        if len(rays) < _MIN_POINTS:
            return None
        triples = (self._triples * len(rays)).astype(int)
        planes = np.linalg.solve(rays[triples] + 1e-9 * np.eye(3), inverse_depth[triples, None])[..., 0]
        tolerance = _TOLERANCE_PX / (self._camera.left.fx * self._camera.baseline_m)
        on_plane = (abs(planes @ rays.T - inverse_depth) < tolerance) & self._is_level(planes)[:, None]
        on_road = on_plane[on_plane.sum(axis=1).argmax()]
        for _ in range(2):
            if on_road.sum() < max(_MIN_POINTS, len(rays) / 3):
                return None
            plane = np.linalg.lstsq(rays[on_road], inverse_depth[on_road], rcond=None)[0]
            on_road = abs(rays @ plane - inverse_depth) < tolerance
        return float(1 / np.linalg.norm(plane)) if self._is_level(plane) else None

    def _is_level(self, planes: Array) -> Array:
        return planes @ self._down > np.cos(_MAX_TILT_RAD) * np.linalg.norm(planes, axis=-1)


def _lane_grid(camera: StereoCamera, down: Array) -> Array:
    """Pixels in a wedge that widens from below the horizon to the edge of the image, as a lane does."""
    left = camera.left
    horizon = left.cy - left.fy * down[2] / max(abs(down[1]), 0.1) * np.sign(down[1])
    edge = left.height - 8 if down[1] > 0 else 8
    share = np.linspace(0.35, 1.0, _ROWS)[:, None]
    rows = np.clip(horizon, 0, left.height) * (1 - share) + edge * share
    columns = left.cx + np.linspace(-1, 1, _COLUMNS) * np.minimum(abs(rows - horizon), left.width / 3)
    return np.stack(np.broadcast_arrays(columns, rows), axis=-1).reshape(-1, 2).astype(np.int64)
