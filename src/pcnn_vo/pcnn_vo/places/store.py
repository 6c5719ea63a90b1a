"""What is kept of each place, in arrays of a fixed size."""

from typing import NamedTuple

import numpy as np

from ccn_vo_common.arrays import Array
from pcnn_vo.places import signature

LANDMARKS = 448


class Landmarks(NamedTuple):
    points: Array
    """(n, 3) as x/z, y/z and 1/z."""
    descriptors: Array


class Places(NamedTuple):
    signatures: Array
    depths_m: Array
    """The median depth of each view, which says what counts as near: a room and a motorway differ."""
    counts: Array
    points: Array
    descriptors: Array

    @classmethod
    def blank(cls, count: int, descriptor_length: int) -> "Places":
        """Filled, not merely reserved, so that the process does not seem to grow."""
        return cls(
            np.full((count, signature.LENGTH), 0, np.float32),
            np.full(count, 0, np.float32),
            np.full(count, 0, np.int32),
            np.full((count, LANDMARKS, 3), 0, np.float32),
            np.full((count, LANDMARKS, descriptor_length), 0, np.uint8),
        )

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self)

    def put(self, index: int, look: Array, landmarks: Landmarks) -> None:
        count = min(len(landmarks.points), LANDMARKS)
        kept = np.arange(count) * len(landmarks.points) // count
        self.signatures[index], self.counts[index] = look, count
        self.depths_m[index] = 1 / max(np.sort(landmarks.points[kept, 2])[count // 2], 0.02)
        self.points[index, :count], self.descriptors[index, :count] = (column[kept] for column in landmarks)

    def landmarks(self, index: int) -> Landmarks:
        count = self.counts[index]
        return Landmarks(self.points[index, :count].astype(np.float64), self.descriptors[index, :count])

    def most_like(self, look: Array, among: Array) -> Array:
        """The indices `among`, in order of how much their signature is like `look`."""
        differences = self.signatures[among] - look
        return among[np.argsort(np.einsum("ij,ij->i", differences, differences), kind="stable")]
