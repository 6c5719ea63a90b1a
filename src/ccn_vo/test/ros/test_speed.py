"""The speed nodes, each without the odometry."""

import math

import numpy as np
import pytest
from ccn_vo_msgs.msg import CameraHeight, Histogram

from ccn_filter import SpeedFilter
from ccn_vo_common.ros import messages
from ccn_vo_common.ros.health import ERROR, STALE
from ccn_vo_common.ros.topics import advertise, qos
from ccn_vo_common.speed import bump

PERIOD_NS = 10**8


def test_the_filter_takes_any_histogram_refuses_bad_ones_and_marks_stale_speed(stage):
    publisher = advertise(stage.probe, Histogram, "speed/histogram", qos(10, reliable=False))
    stage.start("ccn_filter")
    stage.knows("ccn_filter")
    stage.wait(publisher.get_subscription_count)
    good, core = bump(np.geomspace(1.0, 30.0, 25), 7.0, 0.5), SpeedFilter()
    values, bad_at = good.values.tolist(), {3: [math.nan] * 24, 5: [-1.0] * 24, 7: [0.5] * 7}

    for index in range(1, 11):
        stamp = index * PERIOD_NS
        head = messages.header(stamp, "")
        publisher.publish(Histogram(header=head, bin_edges=good.bin_edges.tolist(), values=bad_at.get(index, values)))
        stage.wait(lambda stamp=stamp: stage.has_read("ccn_filter", "speed/histogram", stamp))
        if index not in bad_at:
            expected = core.step(stamp * 1e-9, good)

    fresh = stage.at("speed/twist", stamp)
    assert (fresh.twist.twist.linear.x, fresh.twist.covariance[0]) == (
        expected.speed.speed_mps,
        expected.speed.variance,
    )
    assert fresh.header.frame_id == "base_link"
    assert list(stage.at("speed/filtered_histogram", stamp).values) == expected.histogram.values.tolist()
    assert len(stage.got["speed/twist"]) == 7
    assert stage.diagnosed("refused a histogram").level == ERROR
    assert stage.log.count("refused a histogram") >= 2

    seconds = iter(range(11, 10**6))
    stage.wait(lambda: stage.set_clock(next(seconds) * PERIOD_NS) or len(stage.got["speed/twist"]) > 9)
    assert stage.diagnosed("the speed is stale").level == STALE
    assert np.all(np.diff([one.twist.covariance[0] for one in stage.got["speed/twist"][6:]]) > 0)


def test_one_camera_gives_speed_once_it_has_a_height(stage, drive):
    stage.start("speed_cnn", "ccn_filter")
    stage.knows("speed_cnn", "ccn_filter reads speed/histogram")
    cameras = stage.cameras(drive).connect("speed_cnn", sides=["left"])
    cameras.play(range(3), sides=["left"])
    assert stage.diagnosed("set camera_height").level == ERROR
    assert not stage.got["speed/histogram"]

    heights = advertise(stage.probe, CameraHeight, "camera_height", qos(1, latched=True))
    heights.publish(CameraHeight(header=messages.header(1, ""), height=1.65))
    stage.wait(lambda: stage.has_read("speed_cnn", "camera_height", 1))
    stamps = cameras.play([3, 4, 5, 7, 8, 10, 11, 12, 14, 15], sides=["left"])
    assert stage.at("speed/twist", stamps[-1]).twist.twist.linear.x == pytest.approx(8.0, abs=0.6)
    assert stage.stamps("speed/histogram") == stamps
