import pytest

from ccn_vo.configuration import PRESETS, Config, load_config
from ccn_vo.recordings import RecordingSettings
from ccn_vo_common.errors import InputError
from pcnn_vo.settings import OdometrySettings
from speed_cnn.settings import SpeedSettings

TEXT = """\
/**/speed_cnn:
  ros__parameters:
    camera_height: 1.5  # metres
    use_sim_time: true
/**/pcnn_vo:
  ros__parameters:
    detector: pcnn
"""


def load(folder, text, *assignments):
    (folder / "my é.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_config(folder / "my é.yaml", assignments)


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n\r\n"),
        TEXT.replace("1.5", "15e-1"),
        TEXT.replace("/**/", ""),
        TEXT.replace("/**/", "/front/"),
        "front:\n" + "".join(f"  {line}\n" for line in TEXT.replace("/**/", "").splitlines()),
        "/**:\n  ros__parameters: {camera_height: 1.5, detector: pcnn}",
    ],
)
def test_files_as_people_save_them_give_the_same_settings(tmp_path, text):
    config = load(tmp_path, text)
    assert config.get(SpeedSettings) == SpeedSettings(camera_height=1.5)
    assert config.get(OdometrySettings) == OdometrySettings(detector="pcnn")


def test_assignments_are_typed_by_their_declaration_and_beat_the_file(tmp_path):
    config = load(tmp_path, TEXT, "camera_height=2", "pcnn_vo.route=007", "side_by_side:=True")
    assert config.get(SpeedSettings).camera_height == 2.0
    assert config.get(OdometrySettings).route == "007"
    assert config.get(RecordingSettings).side_by_side is True


def test_a_nodes_input_settings_reach_the_recording_unless_nodes_disagree():
    assert load_config(None, ["pcnn_vo.rectify=never"]).get(RecordingSettings).rectify == "never"
    with pytest.raises(InputError, match="'rectify' differs"):
        load_config(None, ["pcnn_vo.rectify=never", "speed_cnn.rectify=always"]).get(RecordingSettings)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TEXT.replace("camera_height", "camera_heigth"), "did you mean 'camera_height'"),
        (TEXT.replace("1.5", "165"), "'camera_height' must be from"),
        (TEXT.replace("1.5", "1,5"), "'camera_height' must be of type float"),
        (TEXT.replace("1.5", ".nan"), "'camera_height'"),
        (TEXT.replace("pcnn_vo", "pcnn"), "unknown node 'pcnn'"),
        (TEXT.replace("ros__", "ros_"), "ros__parameters"),
        (TEXT.replace("    ", "\t"), "line 3"),
        ("camera_height: 1.5", "ros__parameters"),
        ("a: &a {b: *a}", "ros__parameters"),
        (b"\xff\xd8\xff", "utf-8"),
    ],
)
def test_a_bad_file_is_refused_in_one_line_that_names_it(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"my é.yaml.*{cause}") as refusal:
        load(tmp_path, text)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(("assignment", "cause"), [("bins", "NAME=VALUE"), ("bins=1.5", "int"), ("bins=513", "512")])
def test_a_bad_assignment_is_refused(assignment, cause):
    with pytest.raises(InputError, match=cause):
        load_config(None, [assignment])


def test_shipped_files_load_by_name_and_the_default_one_changes_nothing():
    configs = {path.stem: load_config(path.stem) for path in PRESETS.glob("*.yaml")}
    assert configs.keys() == {"default", "kitti", "malaga", "paper"}
    assert configs["default"].as_dict() == Config().as_dict()
    assert configs["kitti"].get(SpeedSettings).camera_height == 1.65
    with pytest.raises(InputError, match="kitti"):
        load_config("kiti")
