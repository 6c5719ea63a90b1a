"""From light to grey levels: sun, lens, exposure, response curve and noise."""

from functools import cache

import cv2
import numpy as np

from ccn_vo.render.spec import DriveSpec
from ccn_vo.render.surfaces import Surfaces
from ccn_vo_common.arrays import Array, Gray

_LENS_BLUR_PX = 0.6
_FAR_M = 1e4


class Sensor:
    def __init__(self, spec: DriveSpec) -> None:
        self._spec = spec
        random = np.random.default_rng([spec.light, 10])
        azimuth = 0.8 + 2.4 * spec.light
        self._sun = np.array([np.cos(azimuth), np.sin(azimuth), 0.0])
        self._gain, self._gamma = (random.uniform(0.6, 1.2), random.uniform(0.75, 1.3)) if spec.light else (1.0, 1.0)
        self._rates, self._phases = np.random.default_rng([spec.seed, spec.light, 11]).uniform(0.3, 2.5, (2, 3))

    def lit(self, surfaces: Surfaces) -> Surfaces:
        """Walls that face the sun are brighter. The horizon has its own light."""
        normal = np.cross(surfaces.side_u, surfaces.side_v)
        towards_sun = normal @ self._sun / np.linalg.norm(normal, axis=1)
        paint = surfaces.paint.copy()
        paint[:, 0] *= np.where(np.linalg.norm(surfaces.side_u, axis=1) < _FAR_M, 0.9 + 0.3 * towards_sun, 1.0)
        return surfaces._replace(paint=paint)

    def expose(self, radiance: Array, frame: int, side: int) -> Gray:
        """The two cameras' gains differ a little, as they do on real rigs."""
        spec = self._spec
        random = np.random.default_rng([spec.seed, spec.light, frame])
        wander = np.sin(self._rates * frame / spec.rate_hz + 3 * self._phases).sum() / 2 + 0.2 * side
        gain = self._gain * np.exp(spec.exposure * wander + spec.flicker * random.standard_normal())
        image = cv2.GaussianBlur(radiance, (5, 5), _LENS_BLUR_PX)
        if self._gamma != 1.0:
            image = 255 * (np.maximum(image, 0) / 255) ** np.float32(self._gamma)
        rows = np.lib.stride_tricks.sliding_window_view(_white_noise(), image.shape[1])
        noise = rows[random.integers(len(rows), size=(2, len(image)))[side]]
        return np.asarray(cv2.addWeighted(image, gain, noise, spec.noise, 0, dtype=cv2.CV_8U), np.uint8)


@cache
def _white_noise() -> Array:
    """Rows cut from this at random cost a tenth of fresh numbers."""
    return np.random.default_rng(0).standard_normal(2**21, np.float32)
