"""When a player prepares and sends each frame, at a rate above zero."""

import math
import time

from ccn_vo_common.ros.node import PipelineNode

_INTERVAL_AT_RESTART_S = 0.1
_LONGEST_REST_S = 0.02


class Pace:
    def __init__(self, node: PipelineNode, rate: float) -> None:
        self._node, self._rate = node, rate
        self._stamp_ns = math.inf
        self._due_s = self._rested_s = time.monotonic()
        self._rest_s = 0.0

    def wait_until_due(self, stamp_ns: int) -> None:
        """A player that has fallen behind does not hurry: a burst would overflow the nodes' queues."""
        recorded_s = (stamp_ns - self._stamp_ns) * 1e-9
        interval_s = (recorded_s if recorded_s > 0 else _INTERVAL_AT_RESTART_S) / self._rate
        preparing_s = time.monotonic() - self._rested_s
        self._rest_s = min(interval_s - 2 * preparing_s, _LONGEST_REST_S)
        self._stamp_ns, self._due_s = stamp_ns, max(self._due_s + interval_s, time.monotonic() + 1e-4)
        self._node.spin_until(lambda: False, self._due_s - time.monotonic())

    def rest(self) -> None:
        """Leave the cores to the nodes for as long as the next frame can wait to be decoded."""
        self._node.spin_until(lambda: False, self._rest_s)
        self._rested_s = time.monotonic()
