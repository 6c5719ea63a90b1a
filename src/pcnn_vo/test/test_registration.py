import numpy as np

from ccn_vo_common.geometry import invert
from pcnn_vo.motion import Motion, exp
from pcnn_vo.projection import homogeneous, project
from pcnn_vo.registration import register

DRIVEN = exp(np.array([0.3, 0.0, 3.0, 0.0, 0.2, 0.0]))


def test_a_motion_needs_both_geometry_and_the_guess(rig, points):
    later = project(invert(DRIVEN), homogeneous(points))[0]
    unsure, sure = Motion(covariance=np.diag([4, 1, 9, 0.1, 0.1, 0.1])), Motion(covariance=1e-3 * np.eye(6))
    np.testing.assert_allclose(register(rig, points, later, unsure, 0.5)[0].transform, DRIVEN, atol=1e-3)
    assert register(rig, points, later, sure, 0.5) is None
    assert register(rig, points, later[::-1].copy(), unsure, 0.5) is None


def test_far_points_leave_the_distance_open(rig, points):
    points[:, 2] /= 100
    later = project(invert(DRIVEN), homogeneous(points))[0]
    motion, _ = register(rig, points, later, Motion(DRIVEN, np.eye(6)), 0.5)
    assert motion.covariance[2, 2] > 1.0
