from itertools import islice

import numpy as np
import pytest
import torch

from speed_cnn.network import RoadNetwork
from speed_cnn.paper import PaperNetwork
from speed_cnn.training.examples import Clip, make_examples
from speed_cnn.training.fit import Schedule, fit
from speed_cnn.training.losses import loss
from speed_cnn.view import make_view


@pytest.fixture(scope="module")
def examples(road):
    views = [make_view(0.1 * i, road.image(0.45 * i), road.camera) for i in range(8)]
    return make_examples(Clip(views, 0.3 * np.arange(8), None), 160, np.random.default_rng(2))


def fresh(kind):
    torch.manual_seed(0)
    return kind()


def loss_on(network, examples):
    return loss(network, {name: torch.from_numpy(array) for name, array in examples.items()}).item()


def test_frames_are_skipped_reversed_and_repeated(examples):
    assert {-1, 0, 1, 2} <= set(np.round(examples["shift"] / 0.3))


def test_training_learns_and_a_resumed_run_is_the_same_run(examples, tmp_path):
    schedule = Schedule(steps=40, batch=8, learning_rate=4e-3)
    whole, resumed = fresh(RoadNetwork), fresh(RoadNetwork)
    list(fit(whole, [examples], schedule, 0, tmp_path / "whole"))
    list(islice(fit(fresh(RoadNetwork), [examples], schedule, 0, tmp_path / "parts"), 15))
    list(fit(resumed, [examples], schedule, 0, tmp_path / "parts"))

    assert loss_on(whole, examples) < 0.8 * loss_on(fresh(RoadNetwork), examples)
    assert all(map(torch.equal, whole.parameters(), resumed.parameters()))


def test_the_papers_network_learns(road, tmp_path):
    pair = np.resize(road.image(0.0), (1, 2, 128, 512))
    examples, network = {"pair": pair, "speed_mps": np.array([6.5])}, fresh(PaperNetwork)
    list(fit(network, [examples], Schedule(3, 1, 1e-4, anneal=False), 0, tmp_path / "checkpoint"))
    assert network.train()(torch.from_numpy(pair)).argmax() == 6
