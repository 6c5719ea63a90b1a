import numpy as np
from scipy.spatial.transform import Rotation

from ccn_vo.recordings.recording import Truth
from ccn_vo.truth import poses_at, speeds_at
from ccn_vo_common.geometry import rigid

START = 1_700_000_000 * 10**9


def pose(share):
    return rigid(Rotation.from_rotvec([0, share, 0]).as_matrix(), [0, 0, 8 * share])


def test_truth_is_interpolated_between_its_samples_in_any_order_and_unknown_beyond():
    truth = Truth(START + np.array([10**9, 0, 0]), np.array([pose(1), pose(0), pose(0)]), np.array([8.0, 4.0, 4.0]))
    stamps_ns = START + 10**6 * np.array([-500, -1, 250, 1500])
    poses = poses_at(truth, stamps_ns)
    np.testing.assert_allclose(poses[1:3], [pose(0), pose(0.25)], atol=1e-9)
    assert np.isnan(poses[[0, 3]]).all()
    np.testing.assert_allclose(speeds_at(truth, stamps_ns), [np.nan, 4, 5, np.nan])
