import cv2
import numpy as np
import pytest

from pcnn_vo.smoothing import smooth


@pytest.mark.parametrize("shape", [(1, 2), (2, 2), (3, 70), (65, 131)])
def test_it_is_opencvs_gaussian_blur(shape):
    image = np.random.default_rng(0).choice(np.array([0, 1, 77, 255], np.uint8), shape)
    assert np.array_equal(smooth(image), cv2.GaussianBlur(image, (3, 3), 0))
