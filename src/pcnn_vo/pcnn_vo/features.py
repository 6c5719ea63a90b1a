"""Keypoints and their descriptors, for one image."""

from dataclasses import dataclass

from ccn_vo_common.arrays import Array, Gray
from pcnn_vo import descriptor, pulse_detector, surf, surf_descriptor
from pcnn_vo.keypoints import spread_peaks
from pcnn_vo.settings import OdometrySettings
from pcnn_vo.smoothing import smooth


@dataclass(frozen=True)
class Features:
    image: Gray
    """Smoothed, as descriptors and alignment read it."""
    pixels: Array
    descriptors: Array


def extract(image: Gray, settings: OdometrySettings) -> Features:
    smoothed = smooth(image)
    if settings.detector == "surf":
        pixels = spread_peaks(surf.hessian_response(image), settings.keypoints, surf.MIN_RESPONSE)
    else:
        pixels = spread_peaks(pulse_detector.pulse_response(smoothed), settings.keypoints, pulse_detector.MIN_RESPONSE)
    describe = descriptor.describe if settings.descriptor == "pcnn" else surf_descriptor.describe
    return Features(smoothed, pixels, describe(smoothed, pixels))


def descriptor_length(settings: OdometrySettings) -> int:
    return descriptor.LENGTH if settings.descriptor == "pcnn" else surf_descriptor.LENGTH
