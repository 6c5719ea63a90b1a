"""Where the vehicle usually heads, as the camera sees it. That point lies on the road's horizon."""

import numpy as np

from ccn_vo_common.arrays import Array

UNKNOWN_STDDEV = 0.06
WOBBLE_STDDEV = 0.008
"""How far one pair's direction of travel strays from the usual one, as the body pitches and bounces."""
ALIKE = 6
"""About this many pairs in a row see the same scene, and so share their error."""
MEMORY = 300


class Horizon:
    """A weighted median of recent epipoles, in normalised coordinates of the mount as it was given."""

    def __init__(self) -> None:
        self._epipoles = np.zeros((MEMORY, 2))
        self._weights = np.zeros((MEMORY, 2))
        self.count = 0
        self.direction: Array = np.zeros(2)
        self.stddev: Array = np.full(2, UNKNOWN_STDDEV)

    def add(self, epipole: Array, variance: Array) -> None:
        slot = self.count % MEMORY
        self._epipoles[slot], self._weights[slot] = epipole, 1.0 / (variance + WOBBLE_STDDEV**2)
        self.count += 1
        for axis in range(2):
            order = self._epipoles[:, axis].argsort(kind="stable")
            cumulative = self._weights[order, axis].cumsum()
            self.direction[axis] = self._epipoles[order[cumulative.searchsorted(cumulative[-1] / 2)], axis]
            self.stddev[axis] = (UNKNOWN_STDDEV**-2 + cumulative[-1] / ALIKE) ** -0.5


def facing(direction: Array) -> Array:
    """The rotation without roll whose z axis passes through the point (x, y, 1). Its columns are the new axes."""
    x, y = direction
    flat, length = np.hypot(x, 1.0), np.sqrt(x * x + y * y + 1.0)
    return np.array(
        [
            [1.0 / flat, -x * y / (flat * length), x / length],
            [0.0, flat / length, y / length],
            [-x / flat, -y / (flat * length), 1.0 / length],
        ]
    )
