import numpy as np
import pytest
import torch

from speed_cnn.cues import SCENE_CUES, Cues
from speed_cnn.reading import read_with
from speed_cnn.weights_file import load_weights


@pytest.mark.parametrize("tap", [0, 32, 50, 111])
def test_a_reading_is_the_networks_output_times_the_stretch(tap):
    random, network = np.random.default_rng(tap), load_weights().network
    cues = Cues(*(random.random(shape, np.float32) / 5 for shape in ((12, 10, 112), (5, 12, 10), SCENE_CUES)), 2.0)
    cues.correlations[..., tap] += 0.7
    output = network(*(torch.from_numpy(cue[None]) for cue in cues[:3]))
    expected = 2 * output.shift.item(), 2 * output.stddev.item(), output.confidence_logit.sigmoid().item()
    assert read_with(network, cues) == pytest.approx(expected, abs=1e-5)
