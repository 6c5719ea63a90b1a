import numpy as np
import pytest

from pcnn_vo.adjustment import adjust
from pcnn_vo.motion import exp
from pcnn_vo.projection import homogeneous, project

POSES = np.array([exp(k * np.array([0.02, 0.01, -1.0, 0.002, 0.03, 0.001])) for k in range(4)])


def adjusted(points, bias=0.0):
    random = np.random.default_rng(0)
    observed = np.stack([project(pose, homogeneous(points))[0] for pose in POSES], axis=1) + np.array([0, 0, bias])
    weights = 5000.0 * np.repeat(random.random((len(points), 4, 1)) < 0.8, 3, axis=2)
    poses = np.array([POSES[0], *(exp(random.normal(0, 2e-4, 6)) @ pose for pose in POSES[1:])])
    landmarks = homogeneous(points + random.normal(0, 1e-4, points.shape))
    for _ in range(6):
        fit = adjust(poses, landmarks, observed.astype(np.float32), weights.astype(np.float32))
    return poses, fit


def test_poses_converge_with_some_views_missing(points):
    poses, fit = adjusted(points)
    np.testing.assert_allclose(poses, POSES, atol=1e-5)
    assert fit.errors.max() < 1e-3
    assert np.linalg.eigvalsh(fit.information).min() > 0


def test_a_bias_in_every_inverse_depth_is_measured(points):
    assert adjusted(points, bias=3e-4)[1].bias == pytest.approx(3e-4, rel=0.05)
