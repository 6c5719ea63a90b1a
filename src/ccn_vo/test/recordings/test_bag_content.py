"""What real robots and converters put into bags: each gives the right frames and camera, or names the cause."""

from dataclasses import astuple, replace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ccn_vo_common.alignment import measure_alignment
from ccn_vo_common.errors import InputError
from ccn_vo_common.geometry import BASE_FROM_OPTICAL, rigid

MS, SECOND = 10**6, 10**9


def moved(x=0.0, y=0.0, z=0.0):
    return rigid(np.eye(3), [x, y, z])


def refused(robot, cause, **settings):
    with pytest.raises(InputError, match=cause):
        list(robot.open(**settings).rectified().frames())


def stamps(recording):
    return [frame.stamp_ns for frame in recording.frames()]


def test_stamps_4_ms_apart_are_all_paired(robot, same_images):
    for index, entry in enumerate(robot.images[1]):
        entry[0] += (4 * MS, -4 * MS, 1)[index % 3]
    recording = robot.open()
    same_images(recording)
    assert stamps(recording) == robot.stamps


def test_a_frame_missing_on_one_side_leaves_later_pairs_matched(robot, frames):
    del robot.images[0][2], robot.images[1][4]
    for index, (frame, true) in enumerate(zip(robot.open().rectified().frames(), frames, strict=True)):
        assert frame.left is None if index == 2 else np.array_equal(frame.left, true.left)
        assert frame.right is None if index == 4 else np.array_equal(frame.right, true.right)


def test_frames_go_on_when_one_camera_stops(robot):
    del robot.images[1][3:]
    assert [frame.right is None for frame in robot.open().frames()] == [False] * 3 + [True] * 5


def test_cameras_that_are_never_in_step_are_named(robot, same_images):
    for entry in robot.images[1]:
        entry[0] += 20 * MS
    refused(robot, "stamps are never within 8 ms.*pair_within_ms")
    same_images(robot.open(pair_within_ms=25.0))


def test_dropped_frames_and_a_real_gap_keep_their_stamps(robot):
    expected = [robot.stamps[0] + ms * MS for ms in (0, 33, 100, 133, 5000, 5050, 5150, 5200)]
    robot.images = [[[stamp, image] for stamp, (_, image) in zip(expected, side, strict=True)] for side in robot.images]
    assert stamps(robot.open()) == expected


@pytest.mark.parametrize("error_ns", [-3 * SECOND, -100 * MS, 5 * SECOND, 250 * MS])
def test_one_bad_stamp_costs_that_frame_alone(robot, error_ns):
    for side in robot.images:
        side[4][0] += error_ns
    recording = robot.open()
    assert stamps(recording) == robot.stamps[:4] + robot.stamps[5:]
    assert len(recording.skipped) == 1


def test_a_clock_that_goes_back_restarts(robot):
    robot.images = [side + side for side in robot.images]
    assert [frame.restart for frame in robot.open().frames()] == [False] * 8 + [True] + [False] * 7


def test_zero_stamps_are_named(robot):
    robot.images = [[[0, image] for _, image in side] for side in robot.images]
    refused(robot, "stamps are all zero")


@pytest.mark.parametrize(
    ("left", "right", "cause"),
    [
        (0, 0.54, "swapped, or P.3. has the wrong sign"),
        (-0.54, 0, "swapped"),
        (-0.54, -0.54, "calibration gives no baseline: P.3. is equal"),
        (0, 0, "calibration gives no baseline"),
        (0, -540, "baseline of 540 m.*millimetres"),
        (0, -0.54 / 360, "-fx × baseline"),
    ],
)
def test_a_bad_baseline_is_named(robot, left, right, cause):
    robot.infos[0]["p"][0, 3], robot.infos[1]["p"][0, 3] = 360 * left, 360 * right
    refused(robot, cause)


def test_swapped_images_are_named(robot):
    robot.images.reverse()
    refused(robot, "cameras are swapped")


def test_swapped_images_are_named_after_a_black_start(robot):
    robot.images.reverse()
    for side in robot.images:
        side[0][1] = side[1][1] = side[2][1] = np.zeros_like(side[0][1])
    refused(robot, "cameras are swapped")


@pytest.mark.parametrize("rows", [5, -5, 20])
def test_rows_that_disagree_name_the_calibration(robot, rows):
    robot.change_images(lambda image: np.roll(image, rows, axis=0), sides=[1])
    refused(robot, rf"are ({abs(rows)}\.[01]|{abs(rows) - 1}\.9) px apart.*calibration")


def test_cameras_one_above_the_other_are_named(robot):
    robot.infos[1]["p"][:2, 3] = 0, -360 * 0.2
    refused(robot, "one above the other")


def test_the_baseline_can_come_from_tf(robot, same_images):
    robot.infos[1]["p"][0, 3] = 0
    robot.tf("left_optical", "right_optical", moved(x=0.54))
    assert robot.open().rectified().stereo.baseline_m == pytest.approx(0.54)
    same_images(robot.open())


def test_the_baseline_comes_from_both_cameras(robot):
    robot.infos[0]["p"][:, 3] = 360 * 0.062, 0.108, 0.0027
    robot.infos[1]["p"][:, 3] = 360 * -0.471, 1.1, 0.0027
    assert robot.open().rectified().stereo.baseline_m == pytest.approx(0.533)


LENSES = {
    "plumb_bob": [-0.25, 0.08, 0.001, -0.002, 0.0],
    "rational_polynomial": [0.4, 0.05, 0.001, 0.0, 0.0, 0.62, 0.1, 0.0],
    "equidistant": [0.08, -0.01, 0.0, 0.0, 0.0],
}


def fit_lenses(robot, model):
    for side, info in enumerate(robot.infos):
        info["k"] = np.array([[430.0, 0, 312 - 6 * side], [0, 428, 90 + 7 * side], [0, 0, 1]])
        info["r"] = Rotation.from_rotvec([0.004, 0.01 - 0.02 * side, 0.008 * side]).as_matrix()
        info["d"], info["distortion_model"] = LENSES[model], model


def look_through_lenses(robot, camera, through_lens):
    for side, info in enumerate(robot.infos):
        fisheye = info["distortion_model"] == "equidistant"
        lens = info["k"], info["d"][:4] if fisheye else info["d"], info["r"], fisheye
        del robot.images[side][3:]
        robot.change_images(lambda image, lens=lens: through_lens(image, camera, *lens), [side])


def assert_shows_part_of(recording, drive, first):
    camera, frame = recording.camera, next(recording.frames())
    x, y = round(drive.camera.cx - camera.cx), round(drive.camera.cy - camera.cy)
    assert camera.fx == drive.camera.fx and camera.width > 500 and camera.height > 130
    for image, true in ((frame.left, first.left), (frame.right, first.right))[: 2 if recording.right else 1]:
        assert np.abs(image.astype(int) - true[y : y + camera.height, x : x + camera.width]).mean() < 2.5


@pytest.mark.parametrize("model", LENSES)
def test_unrectified_images_are_rectified(robot, drive, frames, through_lens, model):
    fit_lenses(robot, model)
    look_through_lenses(robot, drive.camera, through_lens)
    robot.frame_ids = ["camera_optical"] * 2  # As a RealSense has it.
    assert_shows_part_of(robot.open().rectified(), drive, frames[0])
    robot.topics = ["/left/image_rect", "/right/image_rect"]  # The rows outweigh the name.
    assert_shows_part_of(robot.open().rectified(), drive, frames[0])
    refused(robot, "calibration", rectify="never")
    robot.images.reverse()
    refused(robot, "cameras are swapped")


def test_cameras_calibrated_alone_are_joined_by_tf(robot, drive, through_lens):
    fit_lenses(robot, "plumb_bob")
    look_through_lenses(robot, drive.camera, through_lens)
    left, right = (rigid(info["r"]) for info in robot.infos)
    robot.tf("left_optical", "right_optical", left.T @ moved(x=0.54) @ right)
    for info in robot.infos:
        info["r"], info["p"] = np.eye(3), np.c_[info["k"], np.zeros(3)]
    recording = robot.open().rectified()
    frame = next(recording.frames())
    assert measure_alignment(frame.left, frame.right).row_error_px < 0.3
    assert recording.stereo.baseline_m == pytest.approx(0.54)


@pytest.mark.parametrize("namespace", ["/kitti/camera_gray_{}", "/stereo/{}"])
def test_rectified_images_with_a_raw_lens_are_not_rectified_twice(robot, same_images, frames, namespace):
    fit_lenses(robot, "plumb_bob")
    robot.topics = [f"{namespace.format(side)}/image_raw" for side in ("left", "right")]
    black = np.zeros_like(frames[0].left)
    robot.images[0][0][1] = robot.images[1][0][1] = black
    for info in robot.infos:
        info["width"], info["height"] = info["height"], info["width"]
    same_images(robot.open(), expected=[replace(frames[0], left=black, right=black), *frames[1:]])
    refused(robot, "calibration", rectify="always")


@pytest.mark.parametrize(
    ("topic", "rectify", "untouched"),
    [
        ("/kitti/camera_color_left/image_raw", "auto", True),
        ("/camera/infra1/image_rect_raw", "auto", True),
        ("/direct/image_raw", "auto", False),
        ("/camera/image_raw", "never", True),
        ("/camera/image_rect", "always", False),
    ],
)
def test_one_camera_goes_by_its_topic_or_the_setting(robot, frames, topic, rectify, untouched):
    fit_lenses(robot, "plumb_bob")
    robot.left_only()
    robot.topics = [topic]
    assert np.array_equal(next(robot.open(rectify=rectify).rectified().frames()).left, frames[0].left) == untouched


def test_p_alone_is_enough(robot, drive, same_images):
    for info in robot.infos:
        info.update(width=0, height=0, k=np.zeros(9), r=np.zeros(9), distortion_model="")
    same_images(robot.open())
    assert robot.open().rectified().stereo == drive.stereo


@pytest.mark.parametrize("driver_scales", ["nothing", "size", "size and matrices"])
def test_binning_is_applied_once(robot, drive, driver_scales):
    half = drive.camera.resized(310, 94)
    robot.change_images(lambda image: cv2.resize(image, (310, 94), interpolation=cv2.INTER_AREA))
    for side, info in enumerate(robot.infos):
        info.update(binning_x=2, binning_y=2)
        if "size" in driver_scales:
            info.update(width=310, height=94)
        if "matrices" in driver_scales:
            info.update(k=half.matrix, p=np.c_[half.matrix, [-half.fx * 0.54 * side, 0, 0]])
    stereo = robot.open().rectified().stereo
    assert (*astuple(stereo.left), stereo.baseline_m) == pytest.approx((*astuple(half), 0.54))


@pytest.mark.parametrize("already_applied", [False, True])
def test_an_roi_is_applied_once(robot, drive, already_applied):
    cropped = replace(drive.camera, width=500, height=150, cx=drive.camera.cx - 100, cy=drive.camera.cy - 30)
    robot.change_images(lambda image: image[30:180, 100:600])
    for info in robot.infos:
        info["roi"] = (100, 30, 500, 150)
        if already_applied:
            info.update(width=500, height=150, k=cropped.matrix, p=np.c_[cropped.matrix, info["p"][:, 3]])
    assert robot.open().rectified().camera == cropped


def test_another_size_names_both(robot):
    robot.change_images(lambda image: cv2.resize(image, (310, 94)))
    refused(robot, "310x94.*620x188")


def test_zero_intrinsics_are_called_uncalibrated(robot):
    robot.infos[0].update(k=np.zeros(9), p=np.zeros(12))
    refused(robot, "uncalibrated")


def test_a_setting_splits_views_that_are_side_by_side(robot, same_images):
    robot.images = [
        [[stamp, np.hstack([left, right])] for (stamp, left), (_, right) in zip(*robot.images, strict=True)]
    ]
    refused(robot, "1240x188.*620x188.*side_by_side")
    same_images(robot.open(side_by_side=True))


@pytest.mark.parametrize("yaw_deg", [0, 180])
def test_the_mount_and_height_come_from_tf(robot, yaw_deg):
    body = rigid(Rotation.from_euler("z", yaw_deg, degrees=True).as_matrix(), [1.0, 0.2, 1.1])
    robot.frame_ids = ["/left_optical", "/right_optical"]
    robot.tf("world", "base_footprint", moved(x=50), "/tf")
    robot.tf("/base_footprint", "base_link", moved(z=0.3))
    robot.tf("base_link", "/camera_link", body)
    robot.tf("camera_link", "left_optical", BASE_FROM_OPTICAL)
    recording = robot.open()
    np.testing.assert_allclose(recording.base_from_camera, body @ BASE_FROM_OPTICAL, atol=1e-12)
    assert (recording.camera_height_m, recording.warnings) == (pytest.approx(1.4), ())


def test_without_tf_there_is_no_mount_and_no_height(robot):
    recording = robot.open()
    assert (recording.base_from_camera, recording.camera_height_m, recording.truth) == (None, None, None)


def test_tf_without_the_optical_turn_is_mended_and_named(robot):
    robot.infos[1]["p"][0, 3] = 0
    robot.tf("base_link", "left_optical", moved(x=1.0))
    robot.tf("base_link", "right_optical", moved(x=1.0, y=-0.54))
    recording = robot.open().rectified()
    np.testing.assert_allclose(recording.base_from_camera, moved(x=1.0) @ BASE_FROM_OPTICAL, atol=1e-12)
    assert "optical axes" in recording.warnings[0] and recording.stereo.baseline_m == pytest.approx(0.54)


def channels(gray, *planes):
    return np.dstack([gray if plane is None else np.full_like(gray, plane) for plane in planes])


def compressed(gray, suffix, described):
    return {"format": described, "data": cv2.imencode(suffix, gray)[1].ravel()}


ENCODINGS = {
    "rgb8": lambda raw, g: raw(channels(g, None, None, None), "rgb8"),
    "bgra8": lambda raw, g: raw(channels(g, None, None, None, 255), "bgra8"),
    "8UC1": lambda raw, g: raw(g, "8UC1"),
    "mono16": lambda raw, g: raw(g.astype("<u2") * 257, "mono16"),
    "12 bits": lambda raw, g: raw(g.astype("<u2") << 4, "mono16"),
    "10 bits, big-endian": lambda raw, g: raw((g.astype("u2") << 2).astype(">u2"), "16UC1", is_bigendian=1),
    "yuv422": lambda raw, g: raw(channels(g, 128, None), "yuv422"),
    "yuyv": lambda raw, g: raw(channels(g, None, 128), "yuv422_yuy2"),
    "nv12": lambda raw, g: raw(np.r_[g, np.full_like(g[::2], 128)], "nv12", height=len(g)),
    "nv12 with chroma rows": lambda raw, g: raw(np.r_[g, np.full_like(g[::2], 128)], "nv12"),
    "padded": lambda raw, g: raw(np.pad(channels(g, None, None, None), ((0, 0), (0, 4), (0, 0))), "bgr8", width=620),
    "png": lambda _, g: compressed(g, ".png", "mono8; png compressed"),
    "png, 12 bits": lambda _, g: compressed(g.astype("u2") << 4, ".png", "mono16; png compressed"),
    "lossy jpeg": lambda _, g: compressed(channels(g, None, None, None), ".jpg", "rgb8; jpeg compressed bgr8"),
    "lossy bayer": lambda raw, g: raw(g, "bayer_rggb8"),
    "lossy bayer in png": lambda _, g: compressed(g, ".png", "bayer_grbg8; png compressed"),
}


@pytest.mark.parametrize("name", ENCODINGS)
def test_every_encoding_gives_what_mono8_gives(robot, same_images, frames, name):
    robot.images = [side[:2] for side in robot.images]
    robot.change_images(lambda gray: ENCODINGS[name](robot.raw, gray))
    if "format" in robot.images[0][0][1]:
        robot.topics = [f"{topic}/compressed" for topic in robot.topics]
    same_images(robot.open(), within=4 if "lossy" in name else 0, expected=frames[:2])


def test_an_unknown_encoding_is_named(robot):
    robot.change_images(lambda gray: robot.raw(gray, "h264"))
    refused(robot, "'h264' is not supported")
