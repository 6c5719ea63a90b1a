"""Odd, tiny, flat and saturated images through every kernel, with numba's bounds checks on.

Run this file with a number to try more rounds than the test does.
"""

import os
import subprocess
import sys

import cv2
import numpy as np

SIZES = [(64, 64), (65, 67), (64, 301), (333, 64), (257, 129), (1403, 71)]


def pictures(random, width, height):
    """Stereo pairs of a sliding wall, between frames of every kind that says nothing."""
    cells = random.integers(256, size=(height // 3 + 1, width // 3 + 60), dtype=np.uint8)
    wall = cv2.resize(cells, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC)[:height]
    disparity, flow = random.integers(0, 12), random.integers(0, 5)
    spoilers = [
        lambda image: None,
        np.zeros_like,
        lambda image: np.full_like(image, 255),
        lambda image: np.where(image > 127, 255, 0).astype(np.uint8),
        lambda image: random.integers(256, size=image.shape, dtype=np.uint8),
        lambda image: (np.indices(image.shape).sum(axis=0) % 2 * 255).astype(np.uint8),
        lambda image: np.tile(image[:1], (height, 1)),
        lambda image: image[::-1],
    ]
    for index in range(30):
        pair = [wall[:, flow * index + shift :][:, :width] for shift in (0, disparity)]
        yield [
            spoilers[random.integers(8)](image) if index % 10 > 3 and random.random() < 0.8 else image for image in pair
        ]


def drive(seed):
    from ccn_filter import FilterSettings, SpeedFilter
    from ccn_vo_common.camera import Camera, StereoCamera
    from pcnn_vo import Odometry, OdometrySettings
    from speed_cnn import SpeedEstimator, SpeedSettings

    random, (width, height) = np.random.default_rng(seed), SIZES[seed % len(SIZES)]
    focal = random.uniform(0.3, 2.0) * max(width, height)
    camera = Camera(width, height, focal, focal, *(random.uniform(0.2, 0.8, 2) * (width, height)))
    settings = OdometrySettings(detector=("surf", "pcnn")[seed % 2], descriptor=("pcnn", "surf")[seed % 5 == 4])
    odometry = Odometry(StereoCamera(camera, random.uniform(0.05, 1.0)), settings)
    estimator, speed_filter, stamp_s, speed = SpeedEstimator(SpeedSettings()), SpeedFilter(FilterSettings()), 0.0, None
    for left, right in pictures(random, width, height):
        stamp_s += random.choice([1e-4, 0.03, 0.1, 0.1, 0.1, 0.1, 2.0, 1000.0])
        result = odometry.step(stamp_s, left, right, speed)
        covariances = [result.odom_covariance, result.map_covariance, result.velocity_covariance]
        published = [result.map_from_camera, result.velocity, result.landmarks, result.tracks, *covariances]
        assert all(np.isfinite(values).all() for values in published), seed
        assert np.allclose(np.linalg.svd(result.map_from_camera[:3, :3])[1], 1), seed
        histogram = None if left is None else estimator.step(stamp_s, left, camera, 1.5).histogram
        if filtered := speed_filter.step(stamp_s, histogram):
            speed = filtered.speed
            assert np.isfinite([speed.speed_mps, speed.variance, *filtered.histogram.values]).all(), seed


def test_no_kernel_reads_outside_its_arrays_and_nothing_is_nan():
    environment = {**os.environ, "NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "1"}  # Less optimised is quicker to compile.
    finished = subprocess.run([sys.executable, __file__, "12"], env=environment, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr


if __name__ == "__main__":
    for seed in range(int(sys.argv[1])):
        drive(seed)
