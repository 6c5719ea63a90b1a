"""What real cameras and bags send, and when they stop."""

import numpy as np
import pytest
from sensor_msgs.msg import Image

from ccn_vo.graph import Arguments, graph
from ccn_vo_common.ros.health import ERROR
from ccn_vo_common.ros.topics import advertise, qos

PERIOD_NS = 10**8


@pytest.mark.parametrize(
    "options",
    [
        {"image_qos": qos(10, reliable=False), "info_qos": qos(10, reliable=False)},
        {"info_qos": qos(10), "compressed": True},
    ],
    ids=["best effort", "compressed only, with one camera_info"],
)
def test_any_publisher_on_any_topic_works_with_no_setting(stage, drive, position, options):
    stage.start("pcnn_vo", left_image="/rig/left/image_raw", right_image="/rig/right/image_raw")
    stamps = stage.cameras(drive, topic="/rig/{}/image_raw", **options).connect("pcnn_vo").play(range(6))
    assert position(stage.at("odom", stamps[-1])) == pytest.approx([4.0, 0.0, 0.0], abs=0.1)
    assert stage.stamps("odom") == stamps


def test_bad_stamps_and_missing_images_cost_only_their_own_frames(stage, drive, position):
    cameras = stage.cameras(drive)
    cameras.calibrate()  # Latched, before the node is there.
    stage.start("pcnn_vo")
    stage.knows("pcnn_vo", "calibration")
    cameras.nodes = ["pcnn_vo"]

    stamps = cameras.play(range(3), right_late_ns=4_000_000) + cameras.play(range(3, 6), right_late_ns=-4_000_000)
    cameras.send(6, sides=["left"])
    stamps += cameras.play([7, 8])
    cameras.send(9, sides=["right"])
    for index, wrong_by_s in ((10, -3.0), (12, 0.0), (14, 5.0)):
        stamps.append(cameras.send(index))
        cameras.send(index + 1, stamp=stamps[-1] + round(wrong_by_s * 1e9))
    stamps += cameras.play([16, 17, 19, 20])
    last = stage.at("odom", stamps[-1])
    assert stage.stamps("odom") == stamps
    assert position(last) == pytest.approx([16.0, 0.0, 0.0], abs=0.3)
    assert last.twist.twist.linear.x == pytest.approx(8.0, abs=0.3)
    stage.wait(lambda: {one.key: one.value for one in stage.statuses()[-1].values}["dropped"] == "6")

    stage.got["odom"].clear()  # The bag loops.
    stamps = cameras.play(range(5))
    assert position(stage.at("odom", stamps[-1])) == pytest.approx([2.4, 0.0, 0.0], abs=0.1)
    assert stage.stamps("odom") == stamps[1:]


def test_input_that_cannot_be_right_gives_an_error_and_no_odometry_until_it_is_mended(stage, drive):
    stage.start("pcnn_vo")
    cameras = stage.cameras(drive).connect("pcnn_vo")
    frames, cameras.frames = cameras.frames, [type(one)(one.stamp_ns, one.right, one.left) for one in cameras.frames]
    cameras.play(range(4))
    assert stage.diagnosed("cameras are swapped").level == ERROR
    for _ in range(4):
        cameras.send(4, stamp=0, wait=False)
    assert stage.diagnosed("stamps are all zero").level == ERROR
    assert not stage.got["odom"]

    cameras.frames = frames
    assert stage.at("odom_status", cameras.play(range(5, 9))[-1]).state == "tracking"
    assert "swapped" in stage.log


def test_odometry_goes_on_while_cameras_are_silent_and_recovers(stage, drive, position):
    stage.start("pcnn_vo", parameters={"lost_after_s": 1.5})
    cameras = stage.cameras(drive).connect("pcnn_vo")
    now = cameras.play(range(8))[-1]

    def run_clock_until(condition):
        nonlocal now
        while not condition():
            heard, now = stage.reports["pcnn_vo"], now + PERIOD_NS
            stage.set_clock(now)
            stage.wait(lambda heard=heard: stage.reports["pcnn_vo"] is not heard)

    run_clock_until(lambda: stage.got["odom_status"][-1:] and stage.got["odom_status"][-1].state == "lost")
    stage.diagnosed("the left camera has stopped")
    stage.diagnosed("the right camera has stopped")
    assert [one.state for one in stage.got["odom_status"][7:9]] == ["tracking", "coasting"]

    last = cameras.play(range(34, 40))[-1]
    assert stage.at("odom_status", last).state == "tracking"
    assert position(stage.at("odom", last))[0] == pytest.approx(31.2, abs=1.5)
    steps_m = np.linalg.norm(np.diff([position(one) for one in stage.got["odom"]], axis=0), axis=1)
    assert np.all(steps_m < 9.0e-9 * np.diff(stage.stamps("odom")))
    assert np.all(np.diff([one.pose.covariance[0] for one in stage.got["odom"][7:-6]]) > 0)


def test_a_paused_replay_is_no_outage_and_one_silent_camera_is_named(stage, drive, position):
    stage.start("pcnn_vo", use_sim_time="false")
    cameras = stage.cameras(drive).connect("pcnn_vo")
    cameras.play(range(5))
    stage.wait(lambda: max(stage.stamps("odom"), default=0) > cameras.frames[12].stamp_ns)
    stage.got["odom"].clear()
    assert position(stage.at("odom", cameras.send(5))) == pytest.approx([4.0, 0.0, 0.0], abs=0.1)

    stamps = cameras.play(range(6, 12), sides=["left"])
    assert stage.at("odom_status", stamps[-1]).state == "coasting"
    stage.diagnosed("the right camera has stopped: no image on /right/image")


def test_a_node_that_gets_nothing_says_what_it_awaits_and_what_there_is(stage):
    advertise(stage.probe, Image, "/usb_cam/image_raw")
    stage.processes.start(graph(Arguments(), ["pcnn_vo"])[0])
    warning = stage.diagnosed("nothing has come on /left/image, /left/camera_info, /right/image").message
    assert "image topics seen: /usb_cam/image_raw." in warning
    assert "source:=demo" in warning
    assert "source:=demo" in stage.log
