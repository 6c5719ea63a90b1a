"""Containers, damage, and the search for topics."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from ccn_vo.recordings import RecordingSettings, open_recording
from ccn_vo_common.errors import InputError
from ccn_vo_common.geometry import BASE_FROM_OPTICAL, invert, rigid

CONTAINERS = [
    ("MCAP", None),
    ("MCAP", "STORAGE"),
    ("MCAP", "FILE"),
    ("SQLITE3", None),
    ("SQLITE3", "FILE"),
    ("SQLITE3", "MESSAGE"),
    ("ROS1", None),
    ("ROS1", "BZ2"),
    ("ROS1", "LZ4"),
]


def record(robot, storage, compression):
    """The path of the bag, and of the file that holds its messages."""
    robot.ros1 = storage == "ROS1"
    robot.tf("base_link", "left_optical", BASE_FROM_OPTICAL)
    path = robot.record("día 1.bag" if robot.ros1 else "día 1", storage, compression)
    return path, path if robot.ros1 else next(path.glob("día*"))


@pytest.mark.parametrize(("storage", "compression"), CONTAINERS)
def test_every_container_opens_whole_and_cut_short(robot, frames, same_images, storage, compression):
    path, file = record(robot, storage, compression)
    recording = open_recording(path)
    same_images(recording)
    assert (recording.frame_count, recording.skipped) == (8, [])
    np.testing.assert_allclose(recording.base_from_camera, BASE_FROM_OPTICAL, atol=1e-12)

    file.write_bytes(file.read_bytes()[: file.stat().st_size * 8 // 10])
    recording = open_recording(file)
    pairs = [frame for frame in recording.frames() if frame.right is not None]
    assert len(pairs) >= (4 if compression == "BZ2" else 5)
    assert all(np.array_equal(frame.right, true.right) for frame, true in zip(pairs, frames, strict=False))
    assert "truncated" in recording.skipped[-1]


@pytest.mark.parametrize(("storage", "compression"), [("MCAP", "STORAGE"), ("ROS1", "LZ4")])
def test_a_corrupt_block_costs_that_block_alone(robot, storage, compression):
    robot.images = [[[robot.stamps[0] + i * 10**8, side[i % 8][1]] for i in range(16)] for side in robot.images]
    path, file = record(robot, storage, compression)
    content = bytearray(file.read_bytes())
    magic = b"\x28\xb5\x2f\xfd" if storage == "MCAP" else b"\x04\x22\x4d\x18"
    content[content.index(magic, content.index(magic) + 1)] = 0
    file.write_bytes(content)
    recording = open_recording(path)
    seen = [(frame.stamp_ns - robot.stamps[0]) // 10**8 for frame in recording.frames()]
    assert seen[:4] == [0, 1, 2, 3] and seen[-5:] == [11, 12, 13, 14, 15] and len(seen) < 16
    assert len(recording.skipped) == 1 and "corrupt" in recording.skipped[0]


def test_a_bag_from_humble_opens_without_definitions_or_metadata(robot, same_images, tmp_path):
    path, file = record(robot, "SQLITE3", None)
    with closing(sqlite3.connect(file)) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3")
    (path / "metadata.yaml").unlink()
    same_images(open_recording(path))
    recording = open_recording(shutil.move(file, tmp_path / "run #1 at 100%?.DB3"))
    same_images(recording)
    assert recording.skipped == []


def test_a_split_bag_is_read_in_order(robot, same_images, tmp_path):
    whole, split = robot.images, tmp_path / "split"
    split.mkdir()
    for number, part in ((2, slice(0, 3)), (9, slice(3, 5)), (10, slice(5, 8))):
        robot.images = [side[part] for side in whole]
        shutil.move(robot.record(f"part_{number}") / f"part_{number}.mcap", split)
        robot.infos = []
    (split / "._part_2.mcap").write_bytes(b"\0\5\26\7")
    same_images(open_recording(split))
    (split / "metadata.yaml").write_text("rosbag2_bagfile_information: {relative_file_paths: [part_2.mcap, x.mcap]}")
    assert open_recording(split).skipped == ["x.mcap: the file is missing"]


def test_one_corrupt_image_is_skipped_and_named(robot):
    robot.images[0][3][1] = robot.raw(robot.images[0][3][1], step=9000)
    recording = robot.open()
    assert [frame.left is None for frame in recording.frames()] == [False] * 3 + [True] + [False] * 4
    list(recording.frames())
    assert len(recording.skipped) == 1 and "/stereo/left/image_raw at 1700000000.300 s" in recording.skipped[0]


@pytest.mark.parametrize("name", ["x.mcap", "x.db3", "x.bag", "x.mcap.zstd", "x.mp4", "x.txt"])
@pytest.mark.parametrize("content", [b"", b"not a recording" * 99])
def test_an_empty_or_foreign_file_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        open_recording(tmp_path / name).rectified()


def with_cameras(robot, *topics):
    robot.topics, robot.frame_ids = topics, topics
    robot.images, robot.infos = ([sides[i % 2] for i in range(len(topics))] for sides in (robot.images, robot.infos))
    robot.images = [side[:1] for side in robot.images]


@pytest.mark.parametrize(
    "topics",
    [
        ["/cam/infra1/image_rect_raw", "/cam/infra2/image_rect_raw", "/cam/color/image_raw", "/cam/depth/image_raw"],
        ["/zed/left/image_rect_color", "/zed/right/image_rect_color", "/zed/left/image_raw", "/zed/right/image_raw"],
        [f"/kitti/camera_{kind}_{side}/image_raw" for kind in ("gray", "color") for side in ("left", "right")],
        ["/front_left/left/image", "/front_left/right/image"],
        ["/cam0/image_raw", "/cam1/image_raw"],
    ],
)
def test_the_pair_is_found_among_other_topics(robot, topics):
    with_cameras(robot, *topics)
    ((pair, _),) = robot.open().frames.pairs()
    assert [picture.label.split()[0] for picture in (pair.left, pair.right)] == topics[:2]


def test_an_ambiguous_bag_lists_the_candidates_and_the_option(robot):
    with_cameras(robot, "/front/left/image", "/front/right/image", "/rear/left/image", "/rear/right/image")
    with pytest.raises(InputError, match=r"/front/left/image, /rear/left/image.*--left-image"):
        robot.open()
    assert robot.open(left_image="rear/left/image").right.frame_id == "rear/right/image"
    assert robot.open(left_image="/rear/left/image", right_image="none").right is None
    with pytest.raises(InputError, match=r"--left-image /side is not in .*/front/left/image"):
        robot.open(left_image="/side")


def test_a_bag_without_camera_info_takes_a_yaml(robot, drive, tmp_path):
    robot.left_only()
    robot.infos = []
    with pytest.raises(InputError, match=r"uncalibrated.*--camera-info"):
        robot.open()
    (tmp_path / "c.yaml").write_text(f"width: 620\nheight: 188\nd: []\nk: {drive.left.k.ravel().tolist()}\n---\n")
    assert robot.open(camera_info=str(tmp_path / "c.yaml")).rectified().camera == drive.camera


def twist(robot, speed):
    return robot.new("Twist", linear=robot.xyz("Vector3", [speed, 0, 0]), angular=robot.xyz("Vector3", [0, 0, 0]))


@pytest.mark.parametrize("kind", ["Odometry", "PoseStamped", "TwistStamped", "Float64"])
def test_truth_comes_from_a_named_topic(robot, kind):
    mount = rigid(np.diag([-1.0, -1.0, 1.0]), [-1.0, 0.0, 1.5]) @ BASE_FROM_OPTICAL  # Facing back.
    robot.tf("base_link", "left_optical", mount)
    for index, stamp in enumerate(robot.stamps):
        header, none = robot.header(stamp, "odom"), np.zeros(36)
        pose = robot.new(
            "Pose", position=robot.xyz("Point", [0.7 * index, 0, 0]), orientation=robot.quaternion(np.eye(4))
        )
        fields = {
            "Odometry": {
                "header": header,
                "child_frame_id": "base_link",
                "pose": robot.new("PoseWithCovariance", pose=pose, covariance=none),
                "twist": robot.new("TwistWithCovariance", twist=twist(robot, 7.0), covariance=none),
            },
            "PoseStamped": {"header": header, "pose": pose},
            "TwistStamped": {"header": header, "twist": twist(robot, 7.0)},
            "Float64": {"data": 7.0},
        }
        robot.extra.append((stamp, "/wheels", robot.new(kind, **fields[kind])))
    path = robot.record()
    assert open_recording(path).truth is None
    truth = open_recording(path, RecordingSettings(truth="wheels")).truth
    assert truth.stamps_ns.tolist() == robot.stamps
    np.testing.assert_allclose(truth.speed_mps, 7.0)
    if "pose" in fields[kind]:
        np.testing.assert_allclose(truth.world_from_camera[1] @ invert(mount), rigid(np.eye(3), [0.7, 0, 0]), atol=1e-9)
    with pytest.raises(InputError, match=r"--truth /gps.*/wheels"):
        open_recording(path, RecordingSettings(truth="/gps"))
