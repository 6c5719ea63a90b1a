import cv2
import numpy as np
import pytest

from pcnn_vo.smoothing import smooth
from pcnn_vo.stereo import find_disparities, search_disparities

PIXELS = np.random.default_rng(0).integers((140, 12), (300, 148), size=(100, 2))


@pytest.mark.parametrize("disparity", [0.0, 7.3, 61.5, 110.8])
def test_disparity_is_found_despite_the_right_cameras_exposure(texture, disparity):
    right = cv2.warpAffine(texture, np.array([[1, 0, -disparity], [0, 1, 0]]), (320, 160), flags=cv2.INTER_LANCZOS4)
    found, deviations = find_disparities(smooth(texture), smooth(right // 2 + 40), PIXELS)
    assert np.isfinite(deviations).mean() > 0.9
    assert np.median(abs(found - disparity)) < 0.04


def test_stripes_and_black_give_none(texture):
    stripes = np.tile(texture[:, :16], (1, 20))
    assert np.isnan(search_disparities(stripes, stripes, PIXELS)[0]).all()
    assert np.isnan(search_disparities(texture, np.zeros_like(texture), PIXELS)[0]).all()
