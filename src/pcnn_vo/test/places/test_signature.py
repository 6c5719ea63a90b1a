import cv2
import numpy as np
import pytest
from scipy import ndimage

from pcnn_vo import opcnn
from pcnn_vo.places.signature import NETWORK, SIDE, signature, thumbnail

IMAGE = cv2.resize(np.random.default_rng(0).integers(60, 200, (40, 40), np.uint8), (SIDE, SIDE))


def plain_signature(image, rows, columns):
    """The network itself is checked in test_opcnn.py."""
    surroundings = ndimage.uniform_filter(image.astype(float), 7, mode="mirror")
    s = np.clip(0.5 + 1.6 * (image - surroundings) / (surroundings + 10), 0, 1)  # (1)
    state, g = opcnn.new_state((SIDE + 2) ** 2), []
    opcnn.rest(state, NETWORK)
    for _ in range(NETWORK.iterations):
        opcnn.iterate(state, np.pad(s, 1).astype(np.float32).ravel(), 1, SIDE + 2, NETWORK)
        y, x, cf = state[[opcnn.PULSE, opcnn.OUTPUT, opcnn.CONTINUITY]].reshape(3, SIDE + 2, -1)[:, 1:-1, 1:-1]
        g.append((y * x * cf).reshape(rows, SIDE // rows, columns, -1).mean(axis=(1, 3)) / s.mean())  # (9)
    return np.ravel(g)


@pytest.mark.parametrize("cells", [(1, 1), (16, 8)])
def test_the_signature_is_its_equations(cells):
    assert signature(IMAGE, cells) ** 2 == pytest.approx(plain_signature(IMAGE, *cells), abs=1e-4)


def test_exposure_matters_less_than_the_view():
    darker, mirrored = (np.linalg.norm(signature(x) - signature(IMAGE)) for x in (IMAGE // 2, IMAGE[:, ::-1]))
    assert darker < mirrored / 2


@pytest.mark.parametrize("level", [0, 255])
@pytest.mark.parametrize("shape", [(64, 64), (65, 4096), (1081, 67)])
def test_flat_images_of_any_size_give_numbers(shape, level):
    assert np.isfinite(signature(thumbnail(np.full(shape, level, np.uint8)))).all()
