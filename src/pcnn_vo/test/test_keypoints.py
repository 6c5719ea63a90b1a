import numpy as np

from pcnn_vo.keypoints import MARGIN_PX, spread_peaks


def test_a_weak_half_gets_its_share_of_local_maxima():
    response = np.random.default_rng(0).random((200, 400)).astype(np.float32)
    response[:, 200:] *= 100
    x, y = spread_peaks(response, 300, 0.1).T
    assert 270 <= len(x) <= 330
    assert abs(np.mean(x < 200) - 0.5) < 0.05
    assert min(x.min(), y.min(), 399 - x.max(), 199 - y.max()) >= MARGIN_PX
    assert all(response[v, u] == response[v - 1 : v + 2, u - 1 : u + 2].max() for u, v in zip(x, y, strict=True))
