import numpy as np
import pytest
from scipy.ndimage import correlate

from pcnn_vo import opcnn, pulse_detector


def plain_network(stimulus, network):
    """Yields U, X, Y, T and CF by (1)–(7) and (10)–(13)."""
    m = np.array([[0.5**0.5, 1, 0.5**0.5], [1, 0, 1], [0.5**0.5, 1, 0.5**0.5]])
    x = y = np.zeros_like(stimulus)
    t = np.full_like(stimulus, network.first_threshold)
    for _ in range(network.iterations):
        u = stimulus * (1 + network.linking * correlate(y * x, m, mode="constant"))
        x = 1 / (1 + np.exp(t - u))
        y = (x > 0.5).astype(float)
        t = np.where(y == 1, network.refractory_threshold, network.decay * t)
        padded = np.pad(y, 1)
        cf = np.hypot(padded[1:-1, 2:] - padded[1:-1, :-2], padded[2:, 1:-1] - padded[:-2, 1:-1]) / 2**0.5
        yield u, x, y, t, cf


@pytest.mark.parametrize("network", [opcnn.Network(), opcnn.Network(0.3, 0.5, 2.0, 0.9, 8)])
@pytest.mark.parametrize("lanes", [1, 3])
def test_kernel_follows_the_equations(network, lanes):
    stimulus = np.random.default_rng(1).random((9, 11, lanes)).astype(np.float32)
    padded = np.pad(stimulus, ((1, 1), (1, 1), (0, 0)))
    state = opcnn.new_state(padded.size)
    opcnn.rest(state, network)
    rows = [opcnn.ACTIVITY, opcnn.OUTPUT, opcnn.PULSE, opcnn.THRESHOLD, opcnn.CONTINUITY]
    for expected in plain_network(stimulus[..., -1].astype(float), network):
        opcnn.iterate(state, padded.ravel(), lanes, lanes * padded.shape[1], network)
        np.testing.assert_allclose(state[rows].reshape(5, *padded.shape)[:, 1:-1, 1:-1, -1], expected, atol=1e-4)


def test_pulse_detectors_strips_join_without_a_seam():
    stimulus = np.pad(np.random.default_rng(2).random((100, 30)).astype(np.float32), ((2, 2), (1, 0)))
    network, earliness = pulse_detector.NETWORK, np.zeros_like(stimulus)
    pulse_detector._firing_order(earliness.ravel(), stimulus.ravel(), stimulus.shape[1], network)
    pulses = [state[2] for state in plain_network(stimulus.astype(float), network)]
    np.testing.assert_array_equal(earliness, np.cumsum(pulses, axis=0).sum(axis=0))
