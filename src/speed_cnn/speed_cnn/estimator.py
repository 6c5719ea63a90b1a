"""From frames to speed histograms."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ccn_vo_common.arrays import Gray, Transform
from ccn_vo_common.camera import Camera
from ccn_vo_common.errors import InputError
from ccn_vo_common.height import NO_HEIGHT
from ccn_vo_common.speed import Histogram, bump, read_peak, rebinned
from speed_cnn.cues import Cues, RoadGeometry
from speed_cnn.paper import PaperNetwork, shrunk
from speed_cnn.reading import Reading, read_with
from speed_cnn.settings import SpeedSettings
from speed_cnn.view import View, make_view
from speed_cnn.weights_file import load_weights, torch_device

MAX_GAP_S = 0.65
"""Over a longer gap, the mean speed says too little about the present one."""
CLEAR_SHIFT, MAX_SPAN_S, MAX_SPAN_FRAMES = 0.3, 0.22, 8
"""Where the road shifts by less than this between frames, it blends with what stays put, so pairs span more of them."""
SPOILT_DETAIL = 0.55
"""A frame with less than this share of the last good frames' detail is blurred, blocked or dark."""
NARROWEST_BUMP_BINS = 0.35
GOOD_CONFIDENCE = 0.6
"""Below this, the network is mostly guessing, and its guesses would add up in a filter."""


@dataclass(frozen=True)
class SpeedEstimate:
    histogram: Histogram
    """All zero where the frame says nothing."""
    speed_mps: float | None
    """Mean forward speed since the good frame that it was paired with; None where the evidence is weak."""


class SpeedEstimator:
    def __init__(self, settings: SpeedSettings | None = None, read: Callable[[Cues], Reading] | None = None) -> None:
        """`read` stands in for the network, to compare other ways of reading the same cues."""
        settings = settings or SpeedSettings()
        network = load_weights(settings.weights).network.to(torch_device(settings.device))
        self._read = network if isinstance(network, PaperNetwork) else read or partial(read_with, network)
        self._bin_edges = settings.bin_edges
        self.reset()

    def reset(self) -> None:
        self._rig: tuple[Camera, bytes | None] | None = None
        self._geometry = RoadGeometry()
        self._recent: list[View] = []
        self._span_s = 0.0

    def warm_up(self) -> None:
        noise = np.random.default_rng(0).integers(0, 256, (128, 512), np.uint8)
        camera = Camera(512, 128, 300.0, 300.0, 255.5, 63.5)
        self._compare(RoadGeometry(), View(0.0, noise, camera), View(0.1, noise, camera), 1.0)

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

        if isinstance(self._read, PaperNetwork):  # As printed: the whole image, paired with the frame before.
            view = View(stamp_s, shrunk(image), camera)
            partners, self._recent = self._recent, [view]
        else:
            view = make_view(stamp_s, image, camera)
            partners = self._admit(view)
        for earlier in partners:
            if estimate := self._compare(self._geometry, earlier, view, camera_height_m):
                clear_m = CLEAR_SHIFT * self._geometry.stretch * camera_height_m
                self._span_s = clear_m / max(abs(estimate.speed_mps or 0.0), clear_m / MAX_SPAN_S)
                return estimate
        return SpeedEstimate(Histogram(self._bin_edges, np.zeros(len(self._bin_edges) - 1)), None)

    def _admit(self, view: View) -> list[View]:
        """Two good views to pair this one with, the better first; none if it is spoilt, and then it is not kept."""
        recent = [earlier for earlier in self._recent if view.stamp_s - earlier.stamp_s <= MAX_GAP_S]
        if view.detail <= SPOILT_DETAIL * min((earlier.detail for earlier in recent[:2]), default=0.0):
            return []
        reach = min(max(sum(view.stamp_s - earlier.stamp_s <= self._span_s for earlier in recent), 1), MAX_SPAN_FRAMES)
        self._recent = [view, *recent[:reach]]
        return recent[:2] if reach == 1 else [recent[reach - 1], recent[0]]

    def _compare(self, geometry: RoadGeometry, earlier: View, later: View, height_m: float) -> SpeedEstimate | None:
        edges = self._bin_edges
        if isinstance(self._read, PaperNetwork):
            histogram = rebinned(self._read.histogram(earlier.image, later.image), edges)
            peak = read_peak(histogram)
            return SpeedEstimate(histogram, peak.speed_mps) if peak else None

        reading = self._read(geometry.measure(earlier, later))
        if not reading.confidence >= GOOD_CONFIDENCE:
            return None
        mps_per_height = height_m / (later.stamp_s - earlier.stamp_s)
        speed_mps = reading.shift * mps_per_height
        stddev_mps = max(reading.stddev * mps_per_height, NARROWEST_BUMP_BINS * (edges[1] - edges[0]))
        return SpeedEstimate(bump(edges, speed_mps, stddev_mps, reading.confidence), speed_mps)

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
