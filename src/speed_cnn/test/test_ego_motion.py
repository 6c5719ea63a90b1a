import cv2
import numpy as np
import pytest

from speed_cnn.ego_motion import fit_ego_motion

STDDEV = np.array([0.012, 0.01, 0.015, 0.06, 0.06])


@pytest.mark.parametrize("epipole", [(0.0, 0.0), (0.03, -0.17), (-0.05, 0.17)])
def test_turn_and_heading_are_found_among_a_third_of_outliers(epipole):
    random = np.random.default_rng(1)
    near = random.uniform((-0.7, -0.3), (0.7, 0.3), (110, 2))
    near_from_far = cv2.Rodrigues(np.array([0.004, -0.015, 0.003]))[0]
    points = (np.c_[near, np.ones(110)] * random.uniform(5, 60, (110, 1)) + (*epipole, 1.0)) @ near_from_far
    far = points[:, :2] / points[:, 2:] + random.normal(0, 2e-4, (110, 2))
    far[:35] += random.normal(0, 0.03, (35, 2))

    motion = fit_ego_motion(near, far, np.ones(110), np.eye(3), np.zeros(2), STDDEV)
    assert np.abs(motion.near_from_far - near_from_far).max() < 6e-4
    assert motion.epipole == pytest.approx(epipole, abs=0.006)
    assert np.median(motion.along[35:]) > 0


def test_noise_does_not_pull_the_heading_towards_the_points():
    random, epipole, found = np.random.default_rng(2), np.array([0.0, 0.17]), []
    for _ in range(200):
        near = random.uniform((-0.34, -0.25), (0.34, 0.25), (110, 2))
        points = np.c_[near, np.ones(110)] * random.uniform(10, 60, (110, 1)) + 0.3 * np.r_[epipole, 1.0]
        far = points[:, :2] / points[:, 2:] + random.normal(0, 4e-4, (110, 2))
        found.append(fit_ego_motion(near, far, np.ones(110), np.eye(3), epipole, STDDEV).epipole)
    assert np.mean(found, axis=0) == pytest.approx(epipole, abs=0.003)


def test_one_stray_track_near_the_epipole_does_not_pin_it():
    random = np.random.default_rng(3)
    near = random.uniform((-0.34, -0.25), (0.34, 0.25), (110, 2))
    points = np.c_[near, np.ones(110)] * random.uniform(10, 60, (110, 1)) + (0.0, 0.0, 0.3)
    far = points[:, :2] / points[:, 2:] + random.normal(0, 2e-4, (110, 2))
    clean = fit_ego_motion(near, far, np.ones(110), np.eye(3), np.zeros(2), STDDEV)
    near[0], far[0] = (0.02, 0.004), (0.005, 0.004)
    strayed = fit_ego_motion(near, far, np.ones(110), np.eye(3), np.zeros(2), STDDEV)
    assert strayed.epipole == pytest.approx(clean.epipole, abs=0.001)
    assert strayed.epipole_variance == pytest.approx(clean.epipole_variance, rel=0.2)


@pytest.mark.parametrize("count", [0, 2, 5])
def test_too_few_points_leave_the_expectation(count):
    points = np.zeros((count, 2))
    motion = fit_ego_motion(points, points, np.ones(count), np.eye(3), np.zeros(2), STDDEV)
    assert motion.near_from_far == pytest.approx(np.eye(3))
    assert motion.epipole_variance == pytest.approx(STDDEV[3:] ** 2)
