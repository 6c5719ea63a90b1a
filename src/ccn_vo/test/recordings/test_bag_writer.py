"""`ccn-vo convert`"""

import resource
import signal
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import yaml
from rosbags.highlevel import AnyReader
from typer.testing import CliRunner

from ccn_vo.cli import app
from ccn_vo.recordings import open_recording
from ccn_vo.recordings.bag_writer import write_bag
from ccn_vo_common.errors import InputError
from ccn_vo_common.geometry import BASE_FROM_OPTICAL


def convert(*arguments):
    return CliRunner().invoke(app, ["convert", *map(str, arguments)], catch_exceptions=False)


def relative(truth):
    return np.linalg.inv(truth.world_from_camera[0]) @ truth.world_from_camera


@pytest.mark.parametrize("options", [(), ("--mcap",), ("--raw",)])
def test_a_bag_holds_all_that_the_folder_held(kitti_folder, tmp_path, same_images, options):
    convert(kitti_folder, "--out", tmp_path / "bag #1?", "--camera-height", 1.3, *options)
    folder, bag = open_recording(kitti_folder), open_recording(tmp_path / "bag #1?")
    same_images(bag)
    assert (bag.rectified().stereo, bag.camera_height_m, bag.skipped) == (folder.stereo, pytest.approx(1.3), [])
    np.testing.assert_allclose(bag.base_from_camera, BASE_FROM_OPTICAL, atol=1e-12)
    np.testing.assert_allclose(relative(bag.truth), relative(folder.truth), atol=1e-9)
    np.testing.assert_allclose(bag.truth.speed_mps, folder.truth.speed_mps)


def test_images_are_copied_byte_for_byte(kitti_folder, tmp_path):
    convert(kitti_folder, "--out", tmp_path / "bag")
    with AnyReader([tmp_path / "bag"]) as reader:
        messages = reader.messages(reader.topics["/right/image/compressed"].connections)
        stored = [reader.deserialize(data, connection.msgtype).data.tobytes() for connection, _, data in messages]
    assert stored == [path.read_bytes() for path in sorted((kitti_folder / "image_1").iterdir())]


def test_the_metadata_is_what_humble_parses(drive, tmp_path):
    """Humble's rosbag2 reads `offered_qos_profiles` as a string, and the policies in it as integers."""
    write_bag(drive, tmp_path / "bag")
    metadata = yaml.safe_load((tmp_path / "bag" / "metadata.yaml").read_text())["rosbag2_bagfile_information"]
    qos = {
        topic["topic_metadata"]["name"]: yaml.safe_load(topic["topic_metadata"]["offered_qos_profiles"])
        for topic in metadata["topics_with_message_count"]
    }
    assert metadata["storage_identifier"] == "sqlite3"
    assert [qos["/tf_static"][0][policy] for policy in ("history", "reliability", "durability", "liveliness")] == [
        1
    ] * 4


def test_malaga_keeps_its_lenses_and_gps(drive, frames, write_malaga, tmp_path):
    source = open_recording(write_malaga(replace(drive, frames=lambda: iter(frames[:2])), tmp_path / "in", raw=True))
    write_bag(source, tmp_path / "bag")
    bag = open_recording(tmp_path / "bag")
    assert np.array_equal(next(bag.rectified().frames()).right, next(source.rectified().frames()).right)
    assert not bag.truth.has_orientation
    np.testing.assert_allclose(bag.truth.world_from_camera, source.truth.world_from_camera)


def test_a_ros1_bag_loses_its_raw_lens_and_keeps_its_restart(robot, tmp_path, frames):
    robot.ros1, robot.topics = True, ["/kitti/camera_gray_left/image_raw"]
    robot.left_only()
    robot.infos[0]["d"], robot.images[0] = [-0.3, 0.1, 0, 0, 0], robot.images[0] * 2
    write_bag(open_recording(robot.record("in.bag")), tmp_path / "bag")
    got = list(open_recording(tmp_path / "bag").rectified().frames())
    assert [frame.restart for frame in got].index(True) == 8 and np.array_equal(got[8].left, frames[0].left)


def test_nothing_is_overwritten_unasked(kitti_folder, tmp_path):
    convert(kitti_folder, "--out", tmp_path / "bag")
    (tmp_path / "photos").mkdir()
    for arguments, cause in (
        ((kitti_folder, "--out", tmp_path / "bag"), "--overwrite"),
        ((kitti_folder, "--out", tmp_path / "photos", "--overwrite"), "not a bag"),
        ((tmp_path / "bag", "--out", tmp_path / "bag", "--overwrite"), "the recording itself"),
    ):
        with pytest.raises(InputError, match=cause):
            convert(*arguments)
    convert(kitti_folder, "--out", tmp_path / "bag", "--overwrite", "--right-image", "none")
    assert open_recording(tmp_path / "bag").right is None


def test_ctrl_c_leaves_the_earlier_bag_and_nothing_else(drive, frames, tmp_path, same_images):
    def interrupted():
        yield from frames[:3]
        raise KeyboardInterrupt

    write_bag(drive, tmp_path / "bag")
    with pytest.raises(KeyboardInterrupt):
        write_bag(replace(drive, frames=interrupted), tmp_path / "bag")
    assert [path.name for path in tmp_path.iterdir()] == ["bag"]
    same_images(open_recording(tmp_path / "bag"))


@pytest.mark.parametrize("options", [[], ["--mcap"]])
def test_a_full_disk_leaves_nothing(kitti_folder, tmp_path, options):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    command = [sys.executable, "-m", "ccn_vo.cli", "convert", kitti_folder, "--out", tmp_path / "out" / "bag", *options]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit_files)
    assert done.returncode == 1 and "Traceback" not in done.stderr and "error: " in done.stderr
    assert list((tmp_path / "out").iterdir()) == []


def test_memory_does_not_grow_with_the_frames(drive, frames, tmp_path):
    def peak(count):
        many = replace(drive, frames=lambda: (replace(frames[0], stamp_ns=index * 10**8) for index in range(count)))
        write_bag(many, tmp_path / f"first{count}")
        tracemalloc.start()
        write_bag(open_recording(tmp_path / f"first{count}"), tmp_path / f"second{count}")
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak_bytes

    assert peak(10) * 1.5 > peak(100)
