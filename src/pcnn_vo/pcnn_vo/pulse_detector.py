"""Keypoints from the O-PCNN's own pulses: corners in the order in which its neurons fire."""

import cv2
import numpy as np

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.jit import kernel
from pcnn_vo import opcnn

NETWORK = opcnn.Network(linking=0.03, decay=0.75, refractory_threshold=20.0, first_threshold=0.8, iterations=5)
MIN_RESPONSE = 0.005
_SURROUND_PX = 15
_CONTRAST, _CONTRAST_FLOOR = 0.35, 20.0
"""The floor is in grey levels. A low one lets noise on faint surfaces outshine corners that align well."""
_STRIP_ROWS = 32


def pulse_response(image: Gray) -> Array:
    """Where the front of pulses turns a corner: the smaller eigenvalue of the firing order's structure tensor."""
    centred = cv2.subtract(image, cv2.blur(image, (_SURROUND_PX,) * 2), dtype=cv2.CV_32F)
    spread = cv2.blur(np.abs(centred), (_SURROUND_PX,) * 2) + _CONTRAST_FLOOR
    stimulus = np.maximum(0.5 + _CONTRAST * centred / spread, 0.0)
    stimulus[:, 0] = 0.0  # Parts each row's end from the next one's start.
    earliness = np.zeros(image.shape, np.float32)
    _firing_order(earliness.ravel(), stimulus.ravel(), image.shape[1], NETWORK)
    return cv2.cornerMinEigenVal(cv2.GaussianBlur(earliness, (3, 3), 0), 3)


@kernel
def _firing_order(earliness: Array, stimulus: Array, width: int, network: opcnn.Network) -> None:
    """Σ (iterations − n)·Y[n]. A pulse spreads one row an iteration, so strips that overlap by as many are exact."""
    overlap, strip = (network.iterations + 1) * width, _STRIP_ROWS * width
    for first in range(0, len(stimulus), strip):
        start, end = max(first - overlap, 0), min(first + strip + overlap, len(stimulus))
        state = opcnn.new_state(end - start)
        opcnn.rest(state, network)
        total, pulse = earliness[first : first + strip], state[opcnn.PULSE, first - start :]
        for iteration in range(network.iterations):
            opcnn.iterate(state, stimulus[start:end], 1, width, network)
            for i in range(len(total)):
                total[i] += np.float32(network.iterations - iteration) * pulse[i]
