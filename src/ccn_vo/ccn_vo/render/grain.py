"""The one texture that every surface takes a piece of, filtered ahead for every way of seeing it."""

from functools import cache

import cv2
import numpy as np

from ccn_vo_common.arrays import Array

GRAIN_TEXELS = 2048
GRAIN_LEVELS = 10


@cache
def grain_ripmap() -> Array:
    """The grain halved 0…9 times in width and, independently, in height, so a road stays sharp at a grazing angle.

    Along each axis, level l starts at `2 * (n - (n >> l)) + l` and is followed by a copy of its first texel.
    """
    columns = np.hstack([np.c_[level, level[:, :1]] for level in _halvings(_grain(), 0.5, 1.0)])
    return np.vstack([np.r_[level, level[:1]] for level in _halvings(columns, 1.0, 0.5)])


def _halvings(image: Array, fx: float, fy: float) -> list[Array]:
    """Each level is filtered by (1, 3, 3, 1) / 8, which aliases less than a mean of two and shifts nothing."""
    levels, taps, axis = [image], np.array([1, 3, 3, 1]) / 8, int(fx < fy)
    for _ in range(GRAIN_LEVELS - 1):
        wrapped = np.pad(levels[-1], [(0, 0), (1, 1)] if axis else [(1, 1), (0, 0)], "wrap")
        smooth = cv2.filter2D(wrapped, -1, taps[None] if axis else taps[:, None], anchor=(0, 0))
        levels.append(smooth[:, :-2:2] if axis else smooth[:-2:2])
    return levels


def _grain() -> Array:
    """Overlapping patches and noise, equally strong at every scale as in photographs. It tiles."""
    random = np.random.default_rng(0)
    image: Array = np.zeros((8, 8), np.float32)
    while (size := 2 * len(image)) <= GRAIN_TEXELS:
        wrapped = np.pad(image, 2, "wrap")
        image = cv2.resize(wrapped, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)[4:-4, 4:-4]
        image = image + (4.0 + size**0.25) * random.standard_normal((size, size), np.float32)
    patches = np.full(image.shape, 128, np.uint8)
    for radius in (64, 32, 16, 8, 4):
        count = GRAIN_TEXELS**2 // (radius**2 * 30)
        centres = random.uniform(radius, GRAIN_TEXELS - radius, (count, 1, 2))
        corners = centres + radius * random.uniform(0.1, 1.0, (count, 4, 2)) * [(-1, -1), (1, -1), (1, 1), (-1, 1)]
        for polygon, tone in zip(corners.astype(np.int32), random.normal(128, 32, count), strict=True):
            cv2.fillConvexPoly(patches, polygon, tone)
    return np.clip(image + patches, 0, 255).astype(np.uint8)
