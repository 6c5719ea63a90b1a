import numpy as np
import pytest

from ccn_vo_common.errors import InputError
from pcnn_vo import Odometry
from pcnn_vo.pattern import PATTERN_CAMERA, pattern_drive

DRIVE = list(pattern_drive())


def test_sliding_past_a_wall_is_measured_through_an_outage():
    odometry = Odometry(PATTERN_CAMERA)
    results = [odometry.step(*frame) for frame in DRIVE]
    assert [result.state for result in results] == ["tracking"] * 3 + ["coasting"] * 3 + ["tracking"]
    np.testing.assert_allclose(results[-1].map_from_camera[:3, 3], [0.9, 0, 0], atol=0.05)


def test_the_early_pose_is_the_results():
    odometry, early = Odometry(PATTERN_CAMERA), []
    results = [odometry.step(*frame, on_pose=early.append) for frame in DRIVE]
    for live, result in zip(early, results, strict=True):
        np.testing.assert_equal(vars(live), {name: getattr(result, name) for name in vars(live)})


def test_bad_input_is_refused_and_changes_nothing():
    odometry, untouched = Odometry(PATTERN_CAMERA), Odometry(PATTERN_CAMERA)
    odometry.step(*DRIVE[0]), untouched.step(*DRIVE[0])
    stamp, left, right = DRIVE[1]
    for cause, frame in [
        ("rise", (0.0, left, right)),
        ("rise", (np.nan, left, right)),
        ("shape", (stamp, left.T, right)),
    ]:
        with pytest.raises(InputError, match=cause):
            odometry.step(*frame)
    odometry.blind_copy().step(9.0, None, None)
    np.testing.assert_array_equal(odometry.step(*DRIVE[1]).map_from_camera, untouched.step(*DRIVE[1]).map_from_camera)


def test_blindness_goes_from_coasting_to_lost_with_a_growing_covariance():
    odometry = Odometry(PATTERN_CAMERA)
    results = [odometry.step(float(second), None, None) for second in range(6)]
    assert [result.state for result in results] == ["coasting"] * 4 + ["lost"] * 2
    assert np.all(np.diff([np.trace(result.odom_covariance) for result in results]) > 0)
    assert all(np.linalg.eigvalsh([r.odom_covariance, r.velocity_covariance]).min() > 0 for r in results)
