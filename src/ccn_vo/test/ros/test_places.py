"""Large moving things, blackouts and loops, over DDS."""

from dataclasses import replace

import numpy as np
import pytest
from nav_msgs.msg import Path
from std_srvs.srv import Empty

from ccn_vo.render import render_drive
from ccn_vo.trouble import blackout, crossing
from ccn_vo_common.geometry import BASE_FROM_OPTICAL, invert
from ccn_vo_common.ros.messages import MAX_PATH_POSES


def test_a_crossing_wall_moves_nothing_and_sight_after_a_blackout_corrects_the_map(stage, drive, street, position):
    stage.start("pcnn_vo")
    cameras = stage.cameras(crossing(drive, 0, 24)).connect("pcnn_vo")
    stage.at("pose", cameras.play(range(24))[-1])
    assert np.abs([position(pose) for pose in stage.got["pose"]]).max() < 0.05

    stage.call("pcnn_vo/reset_odom", Empty)
    braking = render_drive(replace(street, speed_mps=((0.0, 6.0), (1.0, 6.0), (2.0, 3.0)), duration_s=2.6))
    cameras.frames = list(blackout(braking, range(10, 20)).frames())
    last = [cameras.send(index, stamp=frame.stamp_ns + 24 * 10**8) for index, frame in enumerate(cameras.frames)][-1]
    assert position(stage.at("pose", last))[0] == pytest.approx(12.0, abs=0.3)
    assert position(stage.at("odom", last))[0] > 13.0, "odom keeps what coasting got wrong"


def test_a_place_seen_again_corrects_pose_and_path_but_not_odom(stage, street, position):
    loop = render_drive(replace(street, route="loop", loop_m=250.0, length_m=285.0, speed_mps=None, rate_hz=8.0))
    stage.watch(Path, "path")
    stage.start("pcnn_vo")
    cameras = stage.cameras(loop).connect("pcnn_vo")
    last = cameras.play(range(loop.frame_count))[-1]

    first, *_, final = loop.truth.world_from_camera
    truth = (BASE_FROM_OPTICAL @ invert(first) @ final)[:3, 3]
    corrected, uncorrected = position(stage.at("pose", last)), position(stage.at("odom", last))
    assert np.linalg.norm(corrected - truth) < min(0.3, np.linalg.norm(uncorrected - truth))
    path = stage.at("path", last).poses
    assert len(path) <= MAX_PATH_POSES
    assert path[-1].pose.position.x == pytest.approx(corrected[0], abs=1e-6)
