import cv2
import numpy as np
import pytest
from scipy import ndimage

from pcnn_vo import descriptor, surf_descriptor
from pcnn_vo.keypoints import MARGIN_PX
from pcnn_vo.matching import match
from pcnn_vo.opcnn import Network

IMAGE = cv2.resize(
    np.random.default_rng(0).integers(0, 256, (24, 40), np.uint8), (160, 96), None, 0, 0, cv2.INTER_CUBIC
)
# From corner to corner of the area that keypoints may lie in, and not a whole number of lanes.
PIXELS = np.array([(x, y) for x in range(MARGIN_PX, 148, 15) for y in (MARGIN_PX, 29, 47, 65, 95 - MARGIN_PX)])

either = pytest.mark.parametrize("describe", [descriptor.describe, surf_descriptor.describe])


def plain_opcnn(patch, network):
    s = np.maximum(0.5 + descriptor.CONTRAST * (patch - patch.mean()) / patch.std(), 0)  # (1)
    m = np.array([[0.5**0.5, 1, 0.5**0.5], [1, 0, 1], [0.5**0.5, 1, 0.5**0.5]])
    t, y, x, pulses, d = network.first_threshold, np.zeros_like(s), 0, 0, 0
    for _ in range(network.iterations):
        u = s * (1 + network.linking * ndimage.convolve(y * x, m, mode="constant"))  # (2)–(4)
        x = 1 / (1 + np.exp(t - u))  # (5)
        y = (x > 0.5) * 1.0  # (6)
        t = np.where(y, network.refractory_threshold, network.decay * t)  # (7)
        a = np.pad(y, 1)
        cf = np.hypot(a[1:-1, 2:] - a[1:-1, :-2], a[2:, 1:-1] - a[:-2, 1:-1]) / 2**0.5  # (10)–(13)
        pulses, d = pulses + u * x * y, d + u * x * cf  # (14)

    dx, dy = np.diff(pulses[1:] + pulses[:-1], axis=1), np.diff(pulses[:, 1:] + pulses[:, :-1], axis=0)
    channels = np.maximum([dx, -dx, dy, -dy, d[1:, 1:] + d[1:, :-1] + d[:-1, 1:] + d[:-1, :-1]], 0)
    cells = descriptor.POOLING.T @ channels @ descriptor.POOLING
    directions, edges = cells[:4].ravel(), cells[4].ravel()
    return np.r_[60 * np.sqrt(directions / directions.mean()), 48 * np.sqrt(edges / edges.mean()), 0, 0, 0]


def plain_surf(patch):
    dx, dy = np.diff(patch[1:] + patch[:-1], axis=1), np.diff(patch[:, 1:] + patch[:, :-1], axis=0)
    responses = np.stack([dx, dy, abs(dx), abs(dy)], axis=-1) * surf_descriptor.WEIGHTS[:, :, None]
    sums = responses.reshape(4, 6, 4, 6, 4).sum(axis=(1, 3))
    return (300 * sums / np.linalg.norm(sums) + (128, 128, 0, 0)).clip(0, 255).ravel()


@pytest.mark.parametrize("network", [descriptor.NETWORK, Network(0.2, 0.8, 20.0, 0.9, 6)])
def test_the_opcnn_descriptor_is_its_equations(network):
    patches = [IMAGE[np.ix_(y + descriptor.OFFSETS, x + descriptor.OFFSETS)].astype(float) for x, y in PIXELS]
    expected = np.array([plain_opcnn(patch, network) for patch in patches])
    assert descriptor.describe(IMAGE, PIXELS, network) == pytest.approx(expected - 0.5, abs=0.6)


def test_the_surf_descriptor_is_its_equations():
    expected = np.array([plain_surf(IMAGE[y - 12 : y + 13, x - 12 : x + 13].astype(float)) for x, y in PIXELS])
    assert surf_descriptor.describe(IMAGE, PIXELS) == pytest.approx(expected, abs=0.51)


@either
def test_keypoints_match_across_exposure_and_a_change_of_scale(describe):
    larger = cv2.resize(IMAGE // 2 + 30, None, fx=1.15, fy=1.15, interpolation=cv2.INTER_CUBIC)
    moved = np.round((PIXELS + 0.5) * 1.15 - 0.5).astype(np.int64)
    before, after = match(describe(IMAGE, PIXELS), describe(larger, moved), moved)
    assert before.tolist() == after.tolist() == list(range(len(PIXELS)))


@either
def test_a_flat_image_and_no_keypoints_are_described_without_fault(describe):
    assert np.ptp(describe(np.full_like(IMAGE, 255), PIXELS), axis=0).max() == 0
    assert len(describe(IMAGE, PIXELS[:0])) == 0
