"""How a place might look on another day, so that one pass is enough to learn it."""

import cv2
import numpy as np

from ccn_vo_common.arrays import Array, Gray
from pcnn_vo.places.signature import SIDE

_AXIS = np.linspace(-1, 1, SIDE, dtype=np.float32)


def another_pass(small: Gray, random: np.random.Generator) -> Array:
    """A thumbnail as if from another lane and heading, with the sun elsewhere and a vehicle in the way."""
    x, y = np.meshgrid(_AXIS, _AXIS)
    lane = random.uniform(-0.45, 0.45)
    # A step sideways widens one side of the street and narrows the other, and shears the road.
    on_walls, on_road = np.abs(x) * random.uniform(0.5, 1.2), 1.2 * y
    x, y = x + lane * np.maximum(on_walls, on_road) + random.normal(0, 0.04), y + random.normal(0, 0.03)
    source = ((np.dstack([x, y]) + 1) * (SIDE - 1) / 2).astype(np.float32)
    image = cv2.remap(small, source[..., 0], source[..., 1], cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    sun = cv2.resize(random.normal(0, 0.2, (2, 5)), (SIDE, SIDE))
    image = np.clip(image * np.exp(sun + random.normal(0, 0.2)), 0, 255).astype(np.uint8)
    left, top, width, height = (SIDE * random.uniform((0, 0.35, 0, 0), (0.9, 0.6, 0.3, 0.4))).astype(int)
    image[top : top + height, left : left + width] = random.integers(256)
    return image
