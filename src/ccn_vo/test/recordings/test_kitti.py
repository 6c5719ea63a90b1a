"""KITTI's two layouts."""

import shutil

import cv2
import numpy as np
import pytest

from ccn_vo.recordings import RecordingSettings, open_recording
from ccn_vo.recordings.kitti import camera_height_m
from ccn_vo_common.alignment import measure_alignment
from ccn_vo_common.camera import Camera
from ccn_vo_common.errors import InputError


def raw_drive(real_data, name):
    return real_data / "kitti_raw" / "2011_09_26" / f"2011_09_26_drive_{name}"


def test_an_odometry_sequence_gives_frames_camera_and_truth(kitti_folder, drive, same_images):
    recording = open_recording(kitti_folder)
    same_images(recording)
    assert [frame.stamp_ns for frame in recording.frames()] == [index * 10**8 for index in range(8)]
    assert recording.stereo == drive.stereo and recording.camera_height_m is None
    np.testing.assert_allclose(recording.truth.world_from_camera, drive.truth.world_from_camera[:8])
    np.testing.assert_allclose(recording.truth.speed_mps, 8.0, atol=0.05)


def test_files_as_people_save_them_give_the_same(kitti_folder, same_images, tmp_path):
    clean = open_recording(kitti_folder)
    for path in list(tmp_path.rglob("*.txt")):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b" \r\n\r\n"))
    for path in list(tmp_path.rglob("*.*")):
        path.with_name(f"._{path.name}").write_bytes(b"\0\5\26\7")
        path.with_name("Thumbs.db").write_bytes(b"\xd0\xcf")
        path.rename(path.with_suffix(path.suffix.upper()))
    moved = (tmp_path / "dataset").rename(tmp_path / "mis vídeos")
    saved = open_recording(moved / "sequences" / "07")
    same_images(saved)
    assert (saved.left, saved.right, saved.skipped) == (clean.left, clean.right, [])
    np.testing.assert_array_equal(saved.truth.world_from_camera, clean.truth.world_from_camera)


@pytest.mark.parametrize("times", ["0 .1 .2 .3 .4 .5 .6 .7", "0 .1 .2 .3  .5 .6 .7", ".2 .3 .5 .6 .7"])
def test_stamps_of_missing_files_may_be_kept_blank_or_cut(kitti_folder, times):
    for number in (0, 1, 4):
        (kitti_folder / "image_0" / f"{number:06d}.png").unlink()
    (kitti_folder / "times.txt").write_text(times.replace(" ", "\n"))
    recording = open_recording(kitti_folder / "image_0")
    assert [frame.stamp_ns // 10**8 for frame in recording.frames()] == [2, 3, 5, 6, 7]
    np.testing.assert_allclose(recording.truth.speed_mps, 8.0, atol=0.05)


def test_any_one_camera_can_be_read(kitti_folder, frames):
    for recording in (
        open_recording(kitti_folder / "image_1"),
        open_recording(kitti_folder, RecordingSettings(left_image="image_1")),
    ):
        assert recording.right is None and np.array_equal(next(recording.frames()).left, frames[0].right)
    left_from_right = np.linalg.inv(open_recording(kitti_folder).truth.world_from_camera[0])
    np.testing.assert_allclose((left_from_right @ recording.truth.world_from_camera[0])[:3, 3], [0.54, 0, 0], atol=1e-9)


def test_corrupt_and_missing_images_cost_only_themselves(kitti_folder):
    first = kitti_folder / "image_0" / "000000.png"
    first.write_bytes(first.read_bytes()[:5000])
    (kitti_folder / "image_1" / "000003.png").write_bytes(b"")
    (kitti_folder / "image_0" / "000005.png").unlink()
    recording = open_recording(kitti_folder).rectified()
    missing = {
        i: (f.left is None, f.right is None)
        for i, f in enumerate(recording.frames())
        if f.left is None or f.right is None
    }
    assert missing == {0: (True, False), 3: (False, True), 5: (True, False)}
    assert [line.split(":")[0] for line in recording.skipped] == ["image_0/000000.png", "image_1/000003.png"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("calib.txt", None, "cannot read .*calib.txt"),
        ("calib.txt", "P0: 1 2 3", "calibration needs 12 numbers for P0"),
        ("calib.txt", "P0:" + " 0" * 12 + "\nP1:" + " 0" * 12, "uncalibrated"),
        ("times.txt", "", "times.txt is empty"),
        ("times.txt", "0\n0,1\n", "times.txt, line 2: expected a time in seconds"),
        ("times.txt", "0\n" * 8, "stamps are all zero"),
    ],
)
def test_a_bad_text_file_is_named(kitti_folder, name, content, cause):
    (kitti_folder / name).unlink() if content is None else (kitti_folder / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        open_recording(kitti_folder)


def test_images_that_were_resized_without_their_calibration_are_refused(kitti_folder):
    for path in kitti_folder.rglob("*.png"):
        cv2.imwrite(str(path), cv2.imread(str(path))[::2, ::2])
    with pytest.raises(InputError, match=r"310x94.*calibration"):
        open_recording(kitti_folder)


def test_the_folder_above_the_drives_lists_them(kitti_folder):
    with pytest.raises(InputError, match="name one of 07"):
        open_recording(kitti_folder.parent)


def test_only_kittis_own_calibration_implies_its_height():
    own = Camera(1241, 376, 718.856, 718.856, 607.1928, 185.2157)
    assert camera_height_m(own.matrix) == camera_height_m(own.resized(620, 188).matrix) == 1.65
    assert camera_height_m(Camera(1241, 376, 718.856, 718.856, 620.0, 187.5).matrix) is None


def test_a_raw_drive_pairs_every_frame_and_moves_as_oxts_says(real_data):
    recording = open_recording(raw_drive(real_data, "0005_sync"))
    assert [bool(pair.left and pair.right) for pair, _ in recording.frames.pairs()] == [True] * 154
    truth = recording.truth
    step = np.linalg.inv(truth.world_from_camera[140]) @ truth.world_from_camera[150]
    assert step[2, 3] == pytest.approx(np.mean(truth.speed_mps[140:150]) * 1.03, rel=0.05)
    np.testing.assert_allclose(recording.base_from_camera[:3, 2:], [[1, 1.08], [0, -0.31], [0, 0.73]], atol=0.02)


def test_an_unsynced_drive_is_rectified_and_keeps_its_gaps(real_data):
    recording = open_recording(raw_drive(real_data, "0039_extract")).rectified()
    frames = list(recording.frames())
    assert [index + 15 for index, frame in enumerate(frames) if frame.left is None or frame.right is None] == [22, 23]
    assert measure_alignment(frames[-1].left, frames[-1].right).row_error_px < 0.6
    assert (recording.camera.width, recording.camera.height) == pytest.approx((1242, 375), abs=2)


def test_the_colour_pair_has_its_own_baseline(real_data, tmp_path):
    source = real_data / "kitti_odometry" / "sequences" / "03"
    for name in ("calib.txt", "times.txt"):
        shutil.copy(source / name, tmp_path)
    for side in (0, 1):
        (tmp_path / f"image_{side + 2}").symlink_to(source / f"image_{side}")
    assert open_recording(tmp_path).rectified().stereo.baseline_m == pytest.approx(0.5327, abs=1e-4)


def test_one_colour_camera_of_a_raw_drive(real_data):
    recording = open_recording(raw_drive(real_data, "0052_sync"))
    assert (recording.right, recording.frame_count, recording.camera_height_m) == (None, 78, 1.65)
    assert next(recording.frames()).left.shape == (375, 1242) and abs(recording.truth.speed_mps[-1]) < 0.2
