"""The last few keyframes and the landmarks that they saw."""

import numpy as np

from ccn_vo_common.arrays import Array, Gray, Transform
from ccn_vo_common.geometry import invert
from pcnn_vo.adjustment import Fit, adjust
from pcnn_vo.projection import homogeneous

KEYFRAMES = 4
_SOUGHT_KEYFRAMES = 2
"""A landmark is looked for until this many keyframes have missed it."""
OUTLIER = 16.0


class Window:
    """`observed` and `weights` have a row per landmark, a column per keyframe, and then one for the current frame.

    The world frame is the first keyframe's, from when the window was opened.
    """

    def __init__(self, image: Gray, points: Array, weights: Array, descriptors: Array) -> None:
        self.camera_from_world = np.empty((0, 4, 4))
        self.images = np.empty((KEYFRAMES, *image.shape), np.uint8)
        self.image_of_keyframe = np.empty(0, np.int64)
        self.landmarks = np.empty((0, 4))
        self.descriptors = descriptors[:0]
        self.observed, self.weights = np.empty((2, 0, KEYFRAMES + 1, 3), np.float32)
        self.add_keyframe(image, np.eye(4), points, weights, descriptors)

    def __len__(self) -> int:
        return len(self.camera_from_world)

    def sought(self) -> Array:
        """The landmarks worth looking for."""
        return np.flatnonzero(self._seen_since(len(self) - _SOUGHT_KEYFRAMES, len(self)))

    def adjust(
        self, camera_from_world: Transform, matched: Array, points: Array, weights: Array
    ) -> tuple[Transform, Fit, Array]:
        """Adjust the window together with the current frame, which saw the landmarks `matched` as `points`.

        Returns its pose, the fit, and the squared weighted residual of each of its measurements.
        """
        current = len(self)
        self.weights[:, current] = 0
        self.observed[matched, current], self.weights[matched, current] = points, weights
        poses = np.concatenate((self.camera_from_world, [camera_from_world]))
        fit = adjust(poses, self.landmarks, self.observed, self.weights)
        self.camera_from_world, errors = poses[:-1], fit.errors[matched, current]
        self.weights[matched[errors >= OUTLIER], current] = 0
        return poses[-1], fit, errors

    def add_keyframe(
        self, image: Gray, camera_from_world: Transform, points: Array, weights: Array, descriptors: Array
    ) -> None:
        """Keep the current frame, with new landmarks, and forget the oldest keyframe if the window is full."""
        dropped = int(len(self) == KEYFRAMES)
        newest = len(self) - dropped
        slot = self.image_of_keyframe[0] if dropped else newest
        self.images[slot] = image
        self.image_of_keyframe = np.append(self.image_of_keyframe[dropped:], slot)

        ties_views = self._seen_since(dropped, len(self) + 1) > 1
        kept = np.flatnonzero(ties_views | (self._seen_since(len(self) + 1 - _SOUGHT_KEYFRAMES, len(self) + 1) > 0))
        self.camera_from_world = np.concatenate((self.camera_from_world[dropped:], [camera_from_world]))
        born = homogeneous(points) @ invert(camera_from_world).T
        self.landmarks = np.concatenate((self.landmarks.take(kept, axis=0), born))
        self.descriptors = np.concatenate((self.descriptors.take(kept, axis=0), descriptors))
        self.observed = _next_table(self.observed, kept, dropped, newest, points)
        self.weights = _next_table(self.weights, kept, dropped, newest, weights)

    def _seen_since(self, first: int, end: int) -> Array:
        """How many of these columns saw each landmark."""
        count = np.zeros(len(self.weights), np.int8)
        for column in range(max(first, 0), end):
            count += self.weights[:, column, 0] > 0
        return count


def _next_table(table: Array, kept: Array, dropped: int, newest: int, born: Array) -> Array:
    result = np.zeros((len(kept) + len(born), KEYFRAMES + 1, 3), np.float32)
    result[: len(kept), : newest + 1] = table.take(kept, axis=0)[:, dropped : dropped + newest + 1]
    result[len(kept) :, newest] = born
    return result
