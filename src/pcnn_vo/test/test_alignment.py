import cv2
import numpy as np

from pcnn_vo.alignment import ANY_WARP, align
from pcnn_vo.smoothing import smooth

PIXELS = np.random.default_rng(0).uniform((40, 30), (240, 110), size=(100, 2))


def aligned(source, target, starts):
    count = len(starts)
    return align(smooth(source)[None], np.zeros(count, int), PIXELS, smooth(target), starts, np.ones(count), ANY_WARP)


def test_patches_are_found_under_shear_scale_and_exposure(texture):
    warp = np.array([[1.1, 0.1, -3.3], [0.0, 1.15, 2.6]])
    target = cv2.convertScaleAbs(cv2.warpAffine(texture, warp, (320, 160), flags=cv2.INTER_CUBIC), alpha=0.6, beta=30)
    truth = PIXELS @ warp[:, :2].T + warp[:, 2]
    found, deviations = aligned(texture, target, np.rint(truth))
    assert np.isfinite(deviations).mean() > 0.95
    assert np.median(np.abs(found - truth)) < 0.05


def test_another_picture_and_places_outside_are_refused(texture):
    assert np.isfinite(aligned(texture, texture[::-1].copy(), PIXELS)[1]).mean() < 0.05
    for outside in (-50.0, 1e9, np.nan):
        assert np.isinf(aligned(texture, texture, np.full_like(PIXELS, outside))[1]).all()
