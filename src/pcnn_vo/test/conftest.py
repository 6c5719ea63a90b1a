import cv2
import numpy as np
import pytest

from ccn_vo_common.camera import Camera, StereoCamera


@pytest.fixture(scope="session")
def texture():
    cells = np.random.default_rng(0).integers(256, size=(40, 80), dtype=np.uint8)
    return cv2.resize(cells, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC)


@pytest.fixture(scope="session")
def rig():
    return StereoCamera(Camera(640, 360, 500.0, 500.0, 319.5, 179.5), 0.5)


@pytest.fixture
def points():
    """A still world, as x/z, y/z and 1/z."""
    return np.random.default_rng(0).uniform((-0.6, -0.3, 1 / 60), (0.6, 0.3, 1 / 6), size=(200, 3))
