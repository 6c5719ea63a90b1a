"""What is remembered of a place."""

from dataclasses import dataclass

from ccn_vo_common.arrays import Array, Gray


@dataclass(frozen=True)
class Keyframe:
    points: Array
    """(n, 3) as x/z, y/z and 1/z in the left camera. Those that were tracked from earlier keyframes come first."""
    descriptors: Array
    image: Gray
    """The left image, smoothed."""
