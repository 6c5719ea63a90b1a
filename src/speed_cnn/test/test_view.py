import numpy as np
import pytest

from ccn_vo_common.camera import Camera
from speed_cnn.view import MAX_FOCAL_PX, make_view


@pytest.mark.parametrize("size, focal", [((1242, 375), 720), ((1921, 1081), 1400), ((640, 480), 250), ((64, 64), 50)])
def test_a_ray_meets_the_same_spot_in_the_view(size, focal):
    camera = Camera(*size, focal, focal, size[0] / 2 + 3, size[1] / 2 - 5)
    u, v = round(camera.cx + 0.1 * focal), round(camera.cy + 0.1 * focal)
    image = np.zeros(size[::-1], np.uint8)
    image[v - 4 : v + 5, u - 4 : u + 5] = 240
    view = make_view(0.0, image, camera)

    assert view.image.shape == (view.camera.height, view.camera.width)
    assert view.camera.fy <= MAX_FOCAL_PX
    spot = [np.average(grid, weights=view.image) for grid in np.indices(view.image.shape)[::-1]]
    expected = view.camera.matrix @ np.linalg.solve(camera.matrix, [u, v, 1])
    assert spot == pytest.approx(expected[:2], abs=0.05)


@pytest.mark.parametrize("size, focal, kept", [((640, 480), 936, (640, 480)), ((1920, 1080), 2000, (480, 270))])
def test_a_narrow_lens_keeps_enough_pixels(size, focal, kept):
    camera = Camera(*size, focal, focal, size[0] / 2, size[1] / 2)
    assert make_view(0.0, np.zeros(size[::-1], np.uint8), camera).image.shape == kept[::-1]


def test_the_caller_may_reuse_its_buffer(road):
    image = road.image(0.0)
    view = make_view(0.0, image, road.camera)
    image[:] = 0
    assert view.image.all()
