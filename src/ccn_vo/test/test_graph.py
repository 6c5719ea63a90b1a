import re
import runpy
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest

from ccn_vo.graph import SPEED, Arguments, graph
from ccn_vo_common.errors import InputError

ROOT = Path(__file__).resolve().parents[3]


def test_live_cameras_are_remapped_and_need_no_player():
    specs = graph(Arguments(left_image="/cam/image_raw", camera_height=1.2, namespace="car/"), SPEED)
    assert [(spec.name, spec.namespace) for spec in specs] == [("speed_cnn", "/car"), ("ccn_filter", "/car")]
    assert specs[0].remappings == {"left/image": "/cam/image_raw"}
    assert [spec.parameters for spec in specs] == [
        {"camera_height": 1.2, "use_sim_time": False},
        {"use_sim_time": False},
    ]


def test_with_a_source_the_topics_are_the_bags_and_the_player_alone_splits_images(tmp_path):
    (config := tmp_path / "rig.yaml").write_text("/**:\n  ros__parameters:\n    side_by_side: true\n", encoding="utf-8")
    *nodes, player = graph(Arguments(source="drive.mcap", left_image="/both", config=str(config)))
    assert player.parameters["left_image"] == "/both"
    assert player.parameters["side_by_side"] is True
    assert [node.parameters for node in nodes] == 3 * [{"use_sim_time": True}]
    assert not any("left/image" in node.remappings for node in nodes)


def test_arguments_are_typed_by_their_declaration():
    given = {"source": "00", "rate": "0", "loop": "True", "use_sim_time": "False"}
    assert Arguments.from_text(given) == Arguments(source="00", rate=0.0, loop=True, use_sim_time="false")


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"camera_hieght": "1.5"}, "did you mean 'camera_height'"),
        ({"camera_height": "165"}, "'camera_height' must be from"),
        ({"rate": "fast"}, "'rate' must be of type float"),
        ({"namespace": "my car"}, "'namespace' must be a ROS name"),
        ({"config": "absent.yaml"}, "no config file absent.yaml"),
    ],
)
def test_a_bad_argument_is_refused_by_name_before_any_node_starts(given, complaint):
    with pytest.raises(InputError, match=complaint):
        graph(Arguments.from_text(given))


def test_each_node_is_an_executable_of_its_package(monkeypatch):
    for spec in graph(Arguments(source="demo")):
        declared = {}
        monkeypatch.setattr("setuptools.setup", declared.update)
        monkeypatch.chdir(ROOT / "src" / spec.package)
        runpy.run_path("setup.py")
        assert f"{spec.name} = {spec.module}:main" in declared["entry_points"]["console_scripts"]


@pytest.mark.parametrize("package", ["ccn_vo_common", "ccn_filter", "speed_cnn", "pcnn_vo", "ccn_vo"])
def test_each_package_declares_the_ros_packages_that_it_imports(package):
    folder = ROOT / "src" / package
    code = "".join(path.read_text(encoding="utf-8") for path in (folder / package).rglob("*.py"))
    ros = r"\w+_(?:msgs|srvs|interfaces)|rclpy|cv_bridge|launch\w*|ament_\w+|ccn_\w+|pcnn_vo|speed_cnn"
    imported = set(re.findall(rf"^\s*(?:from|import) ({ros})\b", code, re.MULTILINE))
    declared = {one.text for one in ElementTree.parse(folder / "package.xml").findall("exec_depend")}
    assert imported - {package} <= declared
