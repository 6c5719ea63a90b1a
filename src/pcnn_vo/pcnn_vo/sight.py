"""What the two cameras show in one frame."""

from functools import cached_property

from ccn_vo_common.arrays import Gray
from pcnn_vo.features import Features, extract
from pcnn_vo.settings import OdometrySettings
from pcnn_vo.smoothing import smooth

Pair = tuple[Features, Gray]
"""The left image's features and the smoothed right image: stereo needs no keypoints on the right."""


class Sight:
    def __init__(self, left: Gray | None, right: Gray | None, settings: OdometrySettings) -> None:
        self._settings = settings
        self.left = None if left is None else extract(left, settings)
        self.right_image = None if right is None else smooth(right)

    @property
    def pair(self) -> Pair | None:
        return None if self.left is None or self.right_image is None else (self.left, self.right_image)

    @cached_property
    def right(self) -> Features | None:
        """Only needed while the left camera shows nothing."""
        return None if self.right_image is None else extract(self.right_image, self._settings)
