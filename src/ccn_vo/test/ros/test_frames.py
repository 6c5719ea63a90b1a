"""TF, namespaces, and what an EKF needs."""

from dataclasses import replace

import numpy as np
import pytest
from tf2_msgs.msg import TFMessage

from ccn_vo.render import render_drive
from ccn_vo_common.geometry import BASE_FROM_OPTICAL, rigid
from ccn_vo_common.ros.topics import advertise, qos


def mount(stage, transform, parent="base_link"):
    advertise(stage.probe, TFMessage, "/tf_static", qos(1, latched=True)).publish(
        stage.tf(parent, "/left_optical", transform)
    )


def test_driving_forward_is_plus_x_for_a_camera_that_faces_back(stage, street, position):
    drive = render_drive(replace(street, facing_back=True, duration_s=1.2))
    mount(stage, drive.base_from_camera, "/base_link")
    stage.start("speed_cnn", "ccn_filter", "pcnn_vo", camera_height=1.65)
    stage.knows("speed_cnn", "ccn_filter reads speed/histogram")
    last = stage.cameras(drive).connect("speed_cnn", "pcnn_vo", facts=["tf"]).play(range(11))[-1]

    odom, twist = stage.at("odom", last), stage.at("speed/twist", last)
    assert position(odom) == pytest.approx([8.0, 0.0, 0.0], abs=0.2)
    assert (odom.header.frame_id, odom.child_frame_id, twist.header.frame_id) == ("odom", "base_link", "base_link")
    assert [odom.twist.twist.linear.x, twist.twist.twist.linear.x] == pytest.approx([8.0, 8.0], abs=0.6)
    for message in stage.got["odom"]:
        for covariance in (message.pose.covariance, message.twist.covariance, twist.twist.covariance):
            assert np.linalg.eigvalsh(covariance.reshape(6, 6)).min() > 0
    stage.wait(lambda: stage.edges() == {("map", "odom"), ("odom", "base_link")})


def test_no_frame_gets_two_parents_and_a_missing_optical_turn_is_named(stage, drive, position):
    mount(stage, rigid(np.eye(3), [1.0, 0.0, 1.5]))
    others = advertise(stage.probe, TFMessage, "/tf")
    stage.start("pcnn_vo")
    cameras = stage.cameras(drive).connect("pcnn_vo", facts=["tf"])
    stage.diagnosed("TF lacks the turn to optical axes")

    for index in range(14):
        others.publish(stage.tf("world", "base_link", np.eye(4), cameras.send(index)))
    stage.diagnosed("holding back odom -> base_link on /tf: 'base_link' has the parent 'world'")
    stage.wait(lambda: stage.edges() == {("world", "base_link"), ("map", "odom")})

    for index in range(14, 20):
        others.publish(stage.tf("map", "odom", rigid(np.eye(3), [5.0, 0.0, 0.0]), last := cameras.send(index)))
    stage.diagnosed("holding back map -> odom")
    assert position(stage.at("odom", last)) == pytest.approx([15.2, 0.0, 0.0], abs=0.3)


def test_two_pipelines_run_side_by_side_in_their_namespaces(stage, drive, position):
    stage.start("pcnn_vo", namespace="front")
    stage.start("pcnn_vo", namespace="rear", parameters={"odom_frame": "vo", "publish_tf": False})
    front = stage.cameras(drive, topic="front/{}/image").connect("front/pcnn_vo")
    rear = stage.cameras(drive, topic="rear/{}/image").connect("rear/pcnn_vo")
    for index in range(12):
        last = front.send(index)
        rear.send(20 - index, stamp=last)

    ahead, behind = stage.at("front/odom", last), stage.at("rear/odom", last)
    assert [position(ahead)[0], position(behind)[0]] == pytest.approx([8.8, -8.8], abs=0.2)
    assert (behind.header.frame_id, behind.child_frame_id) == ("rear/vo", "rear/base_link")
    stage.wait(lambda: stage.edges() == {("front/map", "front/odom"), ("front/odom", "front/base_link")})


def test_a_moving_transform_is_no_mount_and_a_late_mount_makes_no_jump(stage, drive, position):
    stage.start("pcnn_vo", namespace="car")
    cameras = stage.cameras(drive, topic="car/{}/image").connect("car/pcnn_vo")
    drivers_odometry = advertise(stage.probe, TFMessage, "/tf")
    for index in range(12):
        drivers_odometry.publish(stage.tf("car/odom", "left_optical", np.eye(4), cameras.send(index)))
    mount(stage, rigid(np.eye(3), [2.0, 0.5, 1.0]) @ BASE_FROM_OPTICAL)
    stage.knows("car/pcnn_vo", "tf")
    last = stage.at("car/odom", cameras.play(range(12, 17))[-1])
    assert last.child_frame_id == "base_link", "the robot's own frame takes no prefix"
    assert position(last) == pytest.approx([12.0, 0.0, 0.0], abs=0.2)
