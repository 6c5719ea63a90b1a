"""The odometry alone, on rendered drives and real footage."""

import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from numba.extending import is_jitted

from ccn_vo import scores, trouble
from ccn_vo.bench.clips import largest_offset_mm, poses_of, preloaded, stamps_ns, track
from ccn_vo.bench.odometry import coverage
from ccn_vo.render import DriveSpec, pinhole, render_drive
from ccn_vo.truth import poses_at
from ccn_vo_common.camera import StereoCamera
from pcnn_vo import Odometry, OdometrySettings

SMALL = DriveSpec(seed=5, camera=pinhole(620, 188, 360.0), duration_s=5.0, speed_mps=9.0)


@pytest.fixture(scope="module")
def drive():
    return preloaded(render_drive(SMALL))


def truth_of(clip):
    truth = poses_at(clip.truth, stamps_ns(clip))
    return np.linalg.inv(truth[0]) @ truth


def end_error_m(clip, results):
    return np.linalg.norm(results[-1].map_from_camera[:3, 3] - truth_of(clip)[-1, :3, 3])


def altered(clip, change):
    frames = list(clip.frames())
    return replace(clip, frames=lambda: (change(frames, index) for index in range(len(frames))))


@pytest.mark.parametrize("settings", [{}, {"detector": "pcnn"}, {"descriptor": "surf"}])
def test_drift_covariance_and_height(drive, settings):
    results, _ = track(drive, OdometrySettings(**settings))
    assert {result.state for result in results} == {"tracking"}
    assert scores.drift(poses_of(results), truth_of(drive)).percent < 0.2
    assert coverage(results, truth_of(drive)) > 0.85
    assert results[-1].camera_height_m == pytest.approx(SMALL.height_m, rel=0.03)


def test_a_camera_that_faces_back_and_down_still_drives_forward():
    spec = replace(SMALL, facing_back=True, pitch_deg=8.0, height_m=1.0, duration_s=1.5)
    clip = render_drive(spec)
    odometry = Odometry(StereoCamera(spec.camera, spec.baseline_m), base_from_camera=clip.base_from_camera)
    results = [odometry.step(frame.stamp_ns * 1e-9, frame.left, frame.right) for frame in clip.frames()]
    assert results[-1].speed_mps == pytest.approx(9.0, rel=0.01)
    assert results[-1].camera_height_m == pytest.approx(1.0, rel=0.03)


def test_cameras_that_toe_in_are_calibrated(drive):
    def shifted(frames, index):
        shift = np.array([[1, 0, -0.4], [0, 1, 0]])
        return replace(
            frames[index], right=cv2.warpAffine(frames[index].right, shift, (620, 188), flags=cv2.INTER_CUBIC)
        )

    results, _ = track(altered(drive, shifted))
    assert np.mean([result.speed_mps for result in results[-10:]]) == pytest.approx(9.0, rel=0.004)


@pytest.mark.parametrize("disparity", [0, 40])
def test_half_the_view_fixed_to_the_vehicle_is_no_standstill(drive, disparity):
    cells = np.random.default_rng(0).integers(256, size=(22, 170), dtype=np.uint8)
    bonnet = cv2.resize(cells, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC)

    def covered(frames, index):
        left, right = frames[index].left.copy(), frames[index].right.copy()
        left[100:], right[100:] = bonnet[:, :620], bonnet[:, disparity:][:, :620]
        return replace(frames[index], left=left, right=right)

    results, _ = track(altered(drive, covered))
    assert all(result.speed_mps == pytest.approx(9.0, rel=0.05) for result in results[1:])


def test_a_right_frame_that_is_late_now_and_then_is_named_and_not_used(drive):
    late = [10, 20, 30]
    results, _ = track(altered(drive, lambda frames, i: replace(frames[i], right=frames[i - (i in late)].right)))
    assert [index for index, result in enumerate(results) if "right camera" in str(result.warnings)] == late
    assert end_error_m(drive, results) < 0.1


def test_the_right_camera_alone_keeps_the_pose(drive):
    results, _ = track(trouble.blackout(drive, range(10, 50), right=False))
    assert [results[index].state for index in (9, 10, 45)] == ["tracking", "coasting", "lost"]
    assert end_error_m(drive, results) < 1.0


def test_warming_up_leaves_nothing_to_compile(drive):
    def signatures():
        modules = [module for name, module in sys.modules.items() if name.startswith("pcnn_vo")]
        return sum(len(value.signatures) for module in modules for value in vars(module).values() if is_jitted(value))

    Odometry(StereoCamera(SMALL.camera, SMALL.baseline_m)).warm_up()
    before = signatures()
    track(trouble.blackout(drive, range(20, 30)))
    assert signatures() == before


@pytest.mark.parametrize(("name", "limit"), [("00", 1.7), ("03", 0.83)])
def test_drift_on_kitti(real_data, name, limit):
    clip = preloaded(real_data / "kitti_odometry/sequences" / name)
    results, _ = track(clip)
    assert scores.drift(poses_of(results), truth_of(clip)).percent < limit
    assert not any(result.warnings for result in results)
    assert largest_offset_mm(poses_of(track(trouble.standstill(clip, 50))[0])) < 1.0


@pytest.mark.parametrize("black", [range(10, 30), range(8, 43)])
def test_an_outage_among_repeating_houses_is_not_bridged_to_the_wrong_one(black):
    clip = render_drive(replace(SMALL, seed=33, route="straight", repeating=True, speed_mps=10.0))
    results, _ = track(trouble.blackout(clip, black))
    assert end_error_m(clip, results) < 0.5
