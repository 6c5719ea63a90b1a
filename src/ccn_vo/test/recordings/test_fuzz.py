"""Damaged files give frames or one line of InputError, never another exception. CCN_VO_FUZZ sets the rounds."""

import os
import random
import re
from dataclasses import replace

import numpy as np
import pytest

from ccn_vo.recordings import open_recording
from ccn_vo_common.errors import InputError
from ccn_vo_common.geometry import BASE_FROM_OPTICAL

ROUNDS = int(os.environ.get("CCN_VO_FUZZ", "25"))
WORDS = [b"", b"0", b"-1", b"nan", b"inf", b"1e400", b"1e-400", b"9" * 30, b"1e9", b"[", b":", b"\xff", b"\n", b"~"]


def damaged(content, rng, text):
    if rng.random() < 0.2:
        return content[: rng.randrange(len(content))]
    if text:
        word = rng.choice(list(re.finditer(rb"[-+.\w]+", content)))
        return content[: word.start()] + rng.choice(WORDS) + content[word.end() :]
    content = bytearray(content)
    for _ in range(rng.choice([1, 3, 20])):
        # Headers and indexes lie at the two ends.
        place = rng.randrange(min(len(content), rng.choice([200, 9000, len(content)]))) * rng.choice([1, -1])
        content[place] = rng.choice([0, 1, 127, 255, rng.randrange(256)])
    return content


def fuzz(source, files):
    assert len(list(open_recording(source).rectified().frames())) >= 2
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        file = rng.choice(sorted(files))
        content = file.read_bytes()
        file.write_bytes(damaged(content, rng, text=file.suffix in (".txt", ".yaml")))
        try:
            recording = open_recording(source).rectified()
            camera, truth = recording.camera, recording.truth
            assert all(f.left is None or f.left.shape == (camera.height, camera.width) for f in recording.frames())
            known = [
                recording.left.p,
                recording.base_from_camera,
                *([truth.speed_mps, truth.world_from_camera] if truth else []),
            ]
            assert all(np.isfinite(values).all() for values in known if values is not None), seed
        except InputError as error:
            assert "\n" not in str(error), seed
        file.write_bytes(content)


def test_kitti_odometry(kitti_folder, tmp_path):
    fuzz(kitti_folder, [*tmp_path.rglob("*.txt"), kitti_folder / "image_0" / "000000.png"])


def test_kitti_raw(kitti_folder, drive, tmp_path):
    day, identity = tmp_path / "day", "1 0 0 0 1 0 0 0 1"
    for name in ("image_00", "oxts"):
        (day / "drive" / name / "data").mkdir(parents=True)
        (day / "drive" / name / "timestamps.txt").write_text("2011-09-26 13:02:25.9\n2011-09-26 13:02:26.000000001\n")
    for number in (0, 1):
        (kitti_folder / "image_0" / f"{number:06d}.png").rename(day / f"drive/image_00/data/{number:010d}.png")
        (day / f"drive/oxts/data/{number:010d}.txt").write_text(f"49.0000{number} 8.4 116 0 0 1.57 11 0 11 0 0\n")
    p = " ".join(map(str, drive.left.p.ravel()))
    (day / "calib_cam_to_cam.txt").write_text(f"S_rect_00: 620 188\nR_rect_00: {identity}\nP_rect_00: {p}\n")
    for link in ("imu_to_velo", "velo_to_cam"):
        (day / f"calib_{link}.txt").write_text(f"R: {identity}\nT: 0 0 0\n")
    fuzz(day / "drive", list(day.rglob("*.txt")))


def test_malaga(drive, frames, write_malaga, tmp_path):
    write_malaga(replace(drive, frames=lambda: iter(frames[:2])), tmp_path, raw=True)
    fuzz(tmp_path, [*tmp_path.glob("*.txt"), min(tmp_path.rglob("*.jpg"))])


def test_camera_yaml(kitti_folder, drive, tmp_path):
    folder = (kitti_folder / "image_0").rename(tmp_path / "images")
    (kitti_folder / "times.txt").rename(folder / "times.txt")
    k, p = drive.left.k.ravel().tolist(), drive.left.p.ravel().tolist()
    (folder / "camera.yaml").write_text(f"width: 620\nheight: 188\nd: [-0.1, 0]\nk: {k}\np: {p}\nbinning_x: 1\n")
    fuzz(folder, [folder / "camera.yaml"])


@pytest.mark.parametrize(
    ("storage", "compression"),
    [("MCAP", None), ("MCAP", "STORAGE"), ("SQLITE3", None), ("ROS1", None), ("ROS1", "LZ4")],
)
def test_bags(robot, storage, compression):
    robot.ros1, robot.images = storage == "ROS1", [side[:2] for side in robot.images]
    robot.tf("base_link", "left_optical", BASE_FROM_OPTICAL)
    path = robot.record("x.bag" if robot.ros1 else "x", storage, compression)
    fuzz(path, [path] if robot.ros1 else list(path.glob("x.*")))
