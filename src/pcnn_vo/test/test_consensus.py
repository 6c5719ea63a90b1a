import numpy as np

from ccn_vo_common.geometry import invert
from pcnn_vo.consensus import find_consensus
from pcnn_vo.motion import Motion, exp
from pcnn_vo.projection import homogeneous, project

TOLERANCES = np.array([0.002, 0.002, np.inf])
DRIVEN = exp(np.array([0.02, 0.0, 1.0, 0.003, 0.04, 0.0]))


def seen_after(motion, points):
    return project(invert(motion), homogeneous(points))[0]


def test_motion_is_found_among_wrong_matches(points):
    observed = seen_after(DRIVEN, points)
    observed[:120] = observed[:120][::-1]
    motion, agrees = find_consensus(points, observed, TOLERANCES, np.ones(200), Motion(covariance=np.eye(6)))
    np.testing.assert_allclose(motion, DRIVEN, atol=1e-3)
    np.testing.assert_array_equal(agrees, np.arange(200) >= 120)


def test_a_larger_object_that_moves_as_no_vehicle_could_is_outvoted(points):
    points[:130, 2] = 0.1
    observed = seen_after(DRIVEN, points)
    observed[:130, 0] += 0.06
    guess = Motion(DRIVEN, np.diag([0.02] * 3 + [0.004] * 3) ** 2)
    _, agrees = find_consensus(points, observed, TOLERANCES, np.ones(200), guess)
    np.testing.assert_array_equal(agrees, np.arange(200) >= 130)
