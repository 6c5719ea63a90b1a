from dataclasses import replace

import cv2
import numpy as np
import pytest

from ccn_vo.render import Drive, DriveSpec, demo, pinhole, render_drive
from ccn_vo_common.errors import InputError
from ccn_vo_common.geometry import invert, rigid, transform_points

SMALL = DriveSpec(camera=pinhole(416, 128, 240.0), duration_s=2.0)
CLEAN = replace(SMALL, traffic=0.0, noise=0.0, exposure=0.0)


def misalignment_px(drive, other_image, other_from_left):
    """The median shift that is left after warping another view onto frame 0 by the true depth and motion."""
    camera, depth = drive.spec.camera, drive.depth_m(0)
    pixels = np.dstack([*np.meshgrid(np.arange(camera.width), np.arange(camera.height)), np.ones_like(depth)])
    there = transform_points(other_from_left, pixels @ np.linalg.inv(camera.matrix).T * depth[..., None])
    there = (there @ camera.matrix.T / there[..., 2:])[..., :2].astype(np.float32)
    left, warped = drive.frame(0).left, cv2.remap(other_image, there, None, cv2.INTER_CUBIC)
    corners = cv2.goodFeaturesToTrack(left, 300, 0.01, 5)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(left, warped, corners, None, winSize=(11, 11), maxLevel=0)
    return (moved - corners)[found.ravel() == 1, 0]


@pytest.mark.parametrize("rig", [{}, {"pitch_deg": 10.0, "height_m": 0.8}, {"facing_back": True, "rate_hz": 30.0}])
def test_images_agree_with_the_truth_to_a_fraction_of_a_pixel(rig):
    drive = Drive(replace(CLEAN, **rig))
    next_from_first = invert(drive.world_from_camera[1]) @ drive.world_from_camera[0]
    right_from_left = rigid(np.eye(3), (-drive.spec.baseline_m, 0, 0))
    for image, motion in [(drive.frame(0).right, right_from_left), (drive.frame(1).left, next_from_first)]:
        shifts = misalignment_px(drive, image, motion)
        assert np.abs(np.median(shifts, axis=0)).max() < 1 / 32  # The step of cv2.remap.
        assert np.median(np.linalg.norm(shifts, axis=1)) < 0.1


def test_the_road_lies_at_the_given_height_and_pitch():
    drive = Drive(replace(CLEAN, height_m=2.2, pitch_deg=10.0, sway=0.0))
    below_axis = np.arctan((127 - 63.5) / 240)
    expected = 2.2 / np.sin(below_axis + np.radians(10)) * np.cos(below_axis)
    assert drive.depth_m(0)[127, 208] == pytest.approx(expected, rel=1e-4)


def test_frames_depend_on_the_seed_and_not_on_the_order():
    streamed = list(render_drive(replace(SMALL, duration_s=0.3)).frames())
    assert np.array_equal(streamed[2].right, Drive(replace(SMALL, duration_s=0.3)).frame(2).right)
    assert not np.array_equal(streamed[2].right, Drive(replace(SMALL, seed=1)).frame(2).right)


def test_a_longer_drive_sees_the_same_street():
    short, long = Drive(CLEAN), Drive(replace(CLEAN, length_m=600.0))
    assert np.abs(short.frame(5).left.astype(int) - long.frame(5).left).mean() < 0.1


@pytest.mark.parametrize(
    "options",
    [
        {"speed_mps": -5.0},
        {"speed_mps": 0.03},
        {"speed_mps": 40.0, "route": "highway"},
        {"speed_mps": ((1.0, 12.0), (5.0, 0.0))},
        {"lane_m": 3.0},
    ],
)
def test_true_speed_is_that_of_the_true_poses(options):
    recording = render_drive(replace(SMALL, duration_s=15.0, rate_hz=20.0, **options))
    bases = recording.truth.world_from_camera @ invert(recording.base_from_camera)
    forward = np.einsum("ij,ij->i", np.gradient(bases[:, :3, 3], 0.05, axis=0), bases[:, :3, 0])
    assert np.abs(forward - recording.truth.speed_mps)[1:-1].max() < 0.01 * np.abs(forward).max()


def test_the_loop_closes():
    poses = Drive(replace(SMALL, route="loop", length_m=1001.0, speed_mps=10.0, sway=0.0)).world_from_camera
    assert np.allclose(poses[1000], poses[0], atol=1e-6)


def test_repeating_houses_repeat():
    drive = Drive(replace(CLEAN, route="straight", repeating=True, speed_mps=16.0, sway=0.0))
    assert np.median(np.abs(drive.frame(0).left.astype(int) - drive.frame(10).left)) == 0


@pytest.mark.parametrize(
    ("options", "row", "depth_m"),
    [({"truck_at_s": 0.0}, 64, 5.75), ({"lead_gap_m": 4.0}, 120, 4.0), ({"bonnet": True}, 127, 1.21)],
)
def test_things_stand_in_the_way(options, row, depth_m):
    assert Drive(replace(CLEAN, speed_mps=0.0, sway=0.0, **options)).depth_m(0)[row, 208] == pytest.approx(
        depth_m, abs=0.02
    )


def test_one_camera():
    recording = render_drive(replace(SMALL, baseline_m=None))
    assert recording.right is None
    assert next(recording.frames()).right is None


def test_a_length_that_is_never_covered_is_refused():
    with pytest.raises(InputError, match="too slow"):
        Drive(replace(SMALL, speed_mps=0.0, length_m=10.0))


def test_the_demo_turns_and_stops():
    truth = demo().truth
    assert truth.speed_mps.min() == 0
    assert truth.world_from_camera[0, :3, 2] @ truth.world_from_camera[-1, :3, 2] < 0.5
