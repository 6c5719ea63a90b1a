import numpy as np
import pytest

from ccn_vo_common.geometry import BASE_FROM_OPTICAL
from ccn_vo_common.speed import Speed
from pcnn_vo.coasting import MotionModel
from pcnn_vo.motion import Motion

FACING_BACK = np.diag([-1.0, -1.0, 1.0, 1.0]) @ BASE_FROM_OPTICAL


def coast(speed, variance, mount=BASE_FROM_OPTICAL):
    model, motion = MotionModel(mount), Motion()
    model.measure(np.r_[mount[0, :3] * 10.0, 0.0, 0.0, 0.0])
    for stamp in 0.1 * np.arange(1, 21):
        motion = motion.then(model.predict(stamp, 0.1, speed and Speed(stamp, speed, variance)))
    return motion


@pytest.mark.parametrize(("speed", "variance", "distance"), [(None, 0, 20), (5.0, 0.01, 10), (5.0, 1e4, 20)])
def test_speed_counts_by_its_variance(speed, variance, distance):
    assert coast(speed, variance).transform[2, 3] == pytest.approx(distance, abs=0.5)


def test_a_camera_that_faces_back_recedes():
    assert coast(5.0, 0.01, FACING_BACK).transform[2, 3] == pytest.approx(-10, abs=0.5)


def test_a_good_speed_narrows_the_covariance_and_nan_is_ignored():
    assert coast(10.0, 0.01).covariance[2, 2] < coast(None, 0).covariance[2, 2] / 10
    np.testing.assert_array_equal(coast(np.nan, 0.01).transform, coast(None, 0).transform)
