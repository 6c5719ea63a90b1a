"""Coasting while no images come."""

import math
from collections import deque

from ccn_vo_common.speed import Speed
from pcnn_vo.odometry import Odometry
from pcnn_vo.result import OdometryResult

_MOST_STEPS_IN_DOUBT = 600


class BlindRun:
    """Runs on a copy, because only the next image tells an outage from a replay that was merely paused."""

    def __init__(self, odometry: Odometry) -> None:
        self._odometry, self._copy = odometry, odometry.blind_copy()
        self._steps: deque[tuple[float, Speed | None]] = deque()
        self._settled_s = -math.inf

    def step(self, stamp_s: float, speed: Speed | None) -> OdometryResult:
        self._steps.append((stamp_s, speed))
        if len(self._steps) > _MOST_STEPS_IN_DOUBT:
            self._settle_oldest()
        return self._copy.step(stamp_s, None, None, speed)

    def end(self, stamp_s: float) -> bool:
        """Bring the odometry to where the copy was just before this stamp. False if it is past that already."""
        while self._steps and self._steps[0][0] < stamp_s:
            self._settle_oldest()
        return self._settled_s < stamp_s

    def _settle_oldest(self) -> None:
        self._settled_s, speed = self._steps.popleft()
        self._odometry.step(self._settled_s, None, None, speed)
