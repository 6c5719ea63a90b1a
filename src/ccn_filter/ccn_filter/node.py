"""The filter as a ROS 2 node."""

import time

import numpy as np
from ccn_vo_msgs.msg import Histogram
from geometry_msgs.msg import TwistWithCovarianceStamped
from visualization_msgs.msg import Marker

from ccn_filter.filter import FilteredSpeed, SpeedFilter
from ccn_filter.settings import FilterSettings
from ccn_vo_common.decoding import stamp_ns
from ccn_vo_common.errors import InputError
from ccn_vo_common.ros import messages
from ccn_vo_common.ros.health import ERROR, STALE
from ccn_vo_common.ros.histograms import HistogramOutput, histogram_from
from ccn_vo_common.ros.node import PipelineNode, prefixed, run
from ccn_vo_common.ros.silence import Silence
from ccn_vo_common.ros.topics import advertise
from ccn_vo_common.stamps import StampGate, Verdict

_UNMEASURED_VARIANCE = 1e6


class FilterNode(PipelineNode):
    def __init__(self) -> None:
        super().__init__("ccn_filter", FilterSettings)
        self._filter = SpeedFilter(self.settings(FilterSettings))
        self._filter.warm_up()
        self._gate, self._silence, self._stamp_ns, self._frame = StampGate(), Silence(self.get_clock()), 0, ""
        self._publish_twist = self.output(TwistWithCovarianceStamped, "speed/twist")
        self._histograms = HistogramOutput(self, "speed/filtered_histogram")
        self._markers = advertise(self, Marker, "speed/marker", 1)
        self.follow([("speed/histogram", Histogram)], self.acknowledged("speed/histogram", self._on_histogram))

    def tick(self) -> None:
        if (stamp := self._silence.due_stamp_ns()) is not None:
            self._publish(stamp, self._filter.coasted(stamp * 1e-9))

    def _on_histogram(self, message: Histogram) -> None:
        stamp, started_s = stamp_ns(message), time.perf_counter()
        try:
            # A leap ahead is believed at once: whoever made the histogram has already waited for a second stamp.
            verdict = self._gate.admit(stamp, stamp + 1 if stamp > self._stamp_ns else None)
            if verdict is Verdict.DROP:
                return
            if verdict is Verdict.RESTART:
                self._filter.reset()
            self._stamp_ns = stamp
            filtered = self._filter.step(stamp * 1e-9, histogram_from(message))
        except InputError as error:
            self.health.report("histogram", f"refused a histogram: {error}", ERROR)
            return
        self.health.report("histogram", None)
        self.health.count_frame(stamp * 1e-9, time.perf_counter() - started_s)
        self._silence.end(stamp)
        self._frame = message.header.frame_id.lstrip("/") or prefixed(self.get_namespace(), "base_link")
        self._publish(stamp, filtered)

    def _publish(self, stamp: int, filtered: FilteredSpeed | None) -> None:
        if filtered is None:
            return
        head, speed = messages.header(stamp, self._frame), filtered.speed
        twist = TwistWithCovarianceStamped(header=head)
        twist.twist.twist.linear.x = float(speed.speed_mps)
        twist.twist.covariance = np.diag([speed.variance] + 5 * [_UNMEASURED_VARIANCE]).ravel()
        self._publish_twist(twist)
        self._histograms.publish(head, filtered.histogram)
        self.health.report(
            "speed", "the speed is stale: no recent histogram backs it" if filtered.stale else None, STALE
        )
        self.health.set_state("stale" if filtered.stale else "fresh")
        if self._markers.get_subscription_count():
            text = f"{speed.speed_mps:.1f} m/s" + (" (stale)" if filtered.stale else "")
            self._markers.publish(messages.label(head, text, 3.0))


def main() -> None:
    run(FilterNode)


if __name__ == "__main__":
    main()
