"""A taught route, over DDS."""

from dataclasses import replace

import pytest
from ccn_vo_msgs.msg import Scene

from ccn_vo.bench.second_pass import teach
from ccn_vo.render import render_drive
from pcnn_vo import OdometrySettings
from pcnn_vo.places.route_file import save_route


def test_a_cold_start_names_the_scene_and_puts_the_pose_in_the_routes_map(stage, drive, street, position, tmp_path):
    save_route(teach(drive, {0: "gate", 20: "yard"}), OdometrySettings(), tmp_path / "route")
    stage.watch(Scene, "scene")
    stage.start("pcnn_vo", parameters={"route": str(tmp_path / "route")})
    again = render_drive(replace(street, start_m=12.0, duration_s=1.1, lane_m=1.0, light=1))
    first, *_, last = stage.cameras(again).connect("pcnn_vo").play(range(11))

    assert [stage.at("scene", stamp).name for stamp in (first, last)] == ["gate", "yard"]
    assert stage.at("scene", last).distance == pytest.approx(20.0, abs=0.3)
    assert position(stage.at("pose", last))[:2] == pytest.approx([20.0, 1.0], abs=0.3)
    assert position(stage.at("odom", last))[:2] == pytest.approx([8.0, 0.0], abs=0.3)
