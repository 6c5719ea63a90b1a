import cv2
import numpy as np
import pytest

from speed_cnn import top_view
from speed_cnn.top_view import BAND_EDGES, CELLS_ACROSS, COLUMNS, FAR_ROWS, SHIFT_ROWS


def test_slope_is_the_difference_of_a_perspective_warp(road):
    image = road.image(0.0)
    image_from_grid = road.camera.matrix @ top_view._ROAD_FROM_GRID
    slope = np.empty((100, COLUMNS), np.float32)
    top_view._slope_from_above(image, image_from_grid.astype(np.float32), slope)

    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    above = cv2.warpPerspective(np.float32(image), image_from_grid, (COLUMNS, 101), flags=flags)
    assert slope[20:] == pytest.approx(above[21:] - above[19:-2], abs=2.5)  # OpenCV rounds to 1/32 px.
    assert not slope[:10].any(), "this road lies below the image"


@pytest.mark.parametrize("tap", [0, 32, 45, len(SHIFT_ROWS) - 1])
def test_correlation_is_the_mean_product_over_each_cell(tap):
    random = np.random.default_rng(0)
    near, far = (random.standard_normal((rows, COLUMNS), np.float32) for rows in (BAND_EDGES[-1], FAR_ROWS))
    correlations = np.zeros((len(BAND_EDGES) - 1, CELLS_ACROSS, len(SHIFT_ROWS)), np.float32)
    top_view._correlate(near, far, BAND_EDGES, SHIFT_ROWS, correlations)

    products = near * np.pad(far, ((200, 200), (0, 0)))[200 + SHIFT_ROWS[tap] :][: len(near)]
    bands = np.split(products.reshape(len(near), CELLS_ACROSS, -1), BAND_EDGES[1:-1])
    assert correlations[..., tap] == pytest.approx(np.array([band.mean(axis=(0, 2)) for band in bands]), abs=1e-5)
