"""Services, parameters and diagnostics."""

import math
import subprocess
from dataclasses import replace

import pytest
from ccn_vo_msgs.srv import ResetPose
from rcl_interfaces.srv import DescribeParameters, GetParameters
from std_srvs.srv import Empty

from ccn_vo.configuration import declarations
from ccn_vo.graph import Arguments, graph


def test_services_parameters_and_diagnostics_of_the_odometry(stage, drive, position):
    stage.start("pcnn_vo", parameters={"lost_after_s": 2})
    cameras = stage.cameras(drive).connect("pcnn_vo")
    cameras.play(range(4))

    stage.call("pcnn_vo/reset_odom", Empty)
    assert position(stage.at("odom", cameras.play(range(4, 7))[-1])) == pytest.approx([1.6, 0.0, 0.0], abs=0.05)
    stage.call("pcnn_vo/reset_odom_to_pose", ResetPose, x=10.0, y=20.0, yaw=math.pi / 2)
    stage.call("pcnn_vo/reset_odom_to_pose", ResetPose, x=math.nan)
    turned = stage.at("odom", cameras.play(range(7, 10))[-1])
    assert position(turned) == pytest.approx([10.0, 21.6, 0.0], abs=0.05)
    assert turned.twist.twist.linear.x == pytest.approx(8.0, abs=0.3), "the twist is in the child frame"

    stage.call("pcnn_vo/pause_odom", Empty)
    paused = cameras.play(range(10, 12))
    stage.diagnosed("paused")
    stage.call("pcnn_vo/resume_odom", Empty)
    assert stage.at("odom_status", cameras.play(range(12, 15))[-1]).state == "tracking"
    assert not set(paused) & set(stage.stamps("odom"))

    def values():
        return {one.key: one.value for one in stage.statuses()[-1].values}

    stage.wait(lambda: values()["frames"] == "13")
    assert (values()["state"], values()["dropped"], values()["rate_hz"]) == ("tracking", "2", "8.57")
    assert float(values()["compute_ms"]) > 0

    declared = declarations("pcnn_vo")
    descriptors = stage.call("pcnn_vo/describe_parameters", DescribeParameters, names=list(declared)).descriptors
    for descriptor, declaration in zip(descriptors, declared.values(), strict=True):
        ranges = [
            (one.from_value, one.to_value) for one in (*descriptor.integer_range, *descriptor.floating_point_range)
        ]
        assert descriptor.description.startswith(declaration.description)
        assert ranges == ([declaration.bounds] if declaration.bounds else [])
    assert stage.call("pcnn_vo/get_parameters", GetParameters, names=["lost_after_s"]).values[0].double_value == 2.0


@pytest.mark.parametrize(
    ("index", "parameters", "complaint"),
    [
        (0, {"lost_after": 1.0}, "unknown setting 'lost_after': did you mean 'lost_after_s'?"),
        (0, {"keypoints": 3}, "setting 'keypoints' must be from"),
        (1, {"source": "no such bag"}, "no such bag"),
    ],
)
def test_a_bad_setting_is_refused_by_name(stage, index, parameters, complaint):
    spec = replace(graph(Arguments(source="demo"), ["pcnn_vo"])[index], parameters=parameters)
    done = subprocess.run(spec.command(), capture_output=True, text=True, timeout=120)
    assert done.returncode == 2
    assert complaint in done.stderr
    assert len(done.stderr.splitlines()) == 1
