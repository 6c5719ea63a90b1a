"""From frames to speed histograms."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ccn_vo_common.arrays import Gray, Transform
from ccn_vo_common.camera import Camera
from ccn_vo_common.errors import InputError
from ccn_vo_common.height import NO_HEIGHT
from ccn_vo_common.speed import Histogram, bump
from speed_cnn.cues import Cues, RoadGeometry
from speed_cnn.reading import Reading, read_plainly
from speed_cnn.settings import SpeedSettings
from speed_cnn.view import View, detail, make_view

MAX_GAP_S = 0.65
"""Over a longer gap, the mean speed says too little about the present one."""
SPOILT_DETAIL = 0.55
"""A frame with less than this share of the last good frame's detail is blurred, blocked or dark."""
GOOD_CONFIDENCE = 0.5


@dataclass(frozen=True)
class SpeedEstimate:
    histogram: Histogram
    """All zero where the frame says nothing."""
    speed_mps: float | None
    """Mean forward speed since the last good frame; None where the evidence is weak."""


class SpeedEstimator:
    def __init__(self, settings: SpeedSettings | None = None, read: Callable[[Cues], Reading] | None = None) -> None:
        """`read` stands in for the network, to compare other ways of reading the same cues."""
        settings = settings or SpeedSettings()
        self._read = read or read_plainly
        self._bin_edges = settings.bin_edges
        self.reset()

    def reset(self) -> None:
        self._rig: tuple[Camera, bytes | None] | None = None
        self._geometry = RoadGeometry()
        self._recent: list[View] = []
        self._detail = 0.0

    def warm_up(self) -> None:
        noise = np.random.default_rng(0).integers(0, 256, (96, 192), np.uint8)
        view = make_view(0.0, noise, Camera(192, 96, 120.0, 120.0, 95.5, 47.5))
        self._read(RoadGeometry().measure(view, View(0.1, view.image, view.camera)))

    def step(
        self,
        stamp_s: float,
        image: Gray,
        camera: Camera,
        camera_height_m: float,
        base_from_camera: Transform | None = None,
    ) -> SpeedEstimate:
        """Take one rectified frame. Of the mount, only which way it faces and its roll need be right."""
        self._check(stamp_s, image, camera, camera_height_m)
        rig = camera, None if base_from_camera is None else base_from_camera[:3, :3].round(3).tobytes()
        if rig != self._rig:
            self._rig, self._geometry, self._recent = rig, RoadGeometry(base_from_camera), []

        view = make_view(stamp_s, image, camera)
        partners = [earlier for earlier in self._recent if stamp_s - earlier.stamp_s <= MAX_GAP_S]
        view_detail = detail(view)
        if partners and view_detail < SPOILT_DETAIL * self._detail:
            return self._estimate(Reading(0.0, 1.0, 0.0), 1.0)
        self._recent, self._detail = [view, *partners[:1]], view_detail

        best, mps_per_height = Reading(0.0, 1.0, 0.0), 1.0
        for earlier in partners:
            reading = self._read(self._geometry.measure(earlier, view))
            if reading.confidence > best.confidence:
                best, mps_per_height = reading, camera_height_m / (stamp_s - earlier.stamp_s)
            if best.confidence >= GOOD_CONFIDENCE:
                break
        return self._estimate(best, mps_per_height)

    def _estimate(self, reading: Reading, mps_per_height: float) -> SpeedEstimate:
        edges = self._bin_edges
        speed_mps = reading.shift * mps_per_height
        stddev_mps = max(reading.stddev * mps_per_height, 0.35 * (edges[1] - edges[0]))
        histogram = bump(edges, speed_mps, stddev_mps, reading.confidence)
        return SpeedEstimate(histogram, speed_mps if reading.confidence >= GOOD_CONFIDENCE else None)

    def _check(self, stamp_s: float, image: Gray, camera: Camera, camera_height_m: float) -> None:
        if not 0.0 < camera_height_m < np.inf:
            raise InputError(NO_HEIGHT)
        if image.dtype != np.uint8 or image.shape != (camera.height, camera.width):
            raise InputError(
                f"the image is {image.dtype} of shape {image.shape}, "
                f"but the camera gives 8-bit grey at {camera.width}×{camera.height}"
            )
        if not np.isfinite(stamp_s) or (self._recent and stamp_s <= self._recent[0].stamp_s):
            raise InputError(f"stamps must rise, but {stamp_s:.6f} s does not: call reset() when the clock restarts")
