"""The speeds that the odometry may coast on."""

from collections import deque

from geometry_msgs.msg import TwistWithCovarianceStamped

from ccn_vo_common.decoding import stamp_ns
from ccn_vo_common.ros.node import PipelineNode
from ccn_vo_common.speed import Speed


class RecentSpeeds:
    def __init__(self, node: PipelineNode) -> None:
        self._speeds: deque[Speed] = deque(maxlen=32)
        node.follow([("speed/twist", TwistWithCovarianceStamped)], node.acknowledged("speed/twist", self._on_twist))

    def before(self, stamp_s: float) -> Speed | None:
        """A frame's own speed may or may not have come yet. Leaving it out keeps results independent of timing."""
        return next((speed for speed in reversed(self._speeds) if speed.stamp_s < stamp_s), None)

    def clear(self) -> None:
        self._speeds.clear()

    def _on_twist(self, message: TwistWithCovarianceStamped) -> None:
        speed = Speed(stamp_ns(message) * 1e-9, message.twist.twist.linear.x, float(message.twist.covariance[0]))
        while self._speeds and self._speeds[-1].stamp_s >= speed.stamp_s:
            self._speeds.pop()
        self._speeds.append(speed)
