import numpy as np
import pytest
from scipy.ndimage import correlate

from pcnn_vo.keypoints import spread_peaks
from pcnn_vo.surf import MIN_RESPONSE, hessian_response


def plain_hessian(image, size):
    lobe, centre = size // 3, size // 2
    dxx, dxy = np.zeros((2, size, size))
    dxx[centre - lobe + 1 : centre + lobe] = np.repeat([1, -2, 1], lobe)
    signs = np.r_[np.ones(lobe), 0, -np.ones(lobe)]
    dxy[centre - lobe : centre + lobe + 1, centre - lobe : centre + lobe + 1] = np.outer(signs, signs)
    xx, yy, xy = (correlate(image.astype(float), box) / size**2 for box in (dxx, dxx.T, dxy))
    return np.maximum(xx * yy - (0.9 * xy) ** 2, 0)


@pytest.mark.parametrize("saturated", [False, True])
def test_response_is_the_box_filters_determinant(texture, saturated):
    image = np.where(texture > 128, 255, 0).astype(np.uint8) if saturated else texture
    inside = np.s_[4:-4, 4:-4]
    np.testing.assert_allclose(hessian_response(image)[inside], plain_hessian(image, 9)[inside], atol=1e-2)


def test_bright_and_dark_blobs_are_found_at_their_centres():
    y, x = np.mgrid[:80, :120]
    blobs = np.exp(-((x - 30) ** 2 + (y - 40) ** 2) / 8) - np.exp(-((x - 90) ** 2 + (y - 25) ** 2) / 8)
    response = hessian_response((128 + 100 * blobs).astype(np.uint8))
    assert sorted(spread_peaks(response, 200, 20 * MIN_RESPONSE).tolist()) == [[30, 40], [90, 25]]
