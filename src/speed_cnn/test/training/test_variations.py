import numpy as np
import torch

from speed_cnn.cues import SCENE_CUES
from speed_cnn.top_view import LOOKS
from speed_cnn.training.perturbations import perturbed
from speed_cnn.training.variations import with_shadows


def test_shadows_darken_only_part_of_the_road():
    for seed in range(20):
        for image in with_shadows([np.full((200, 480), 200, np.uint8)] * 3, np.random.default_rng(seed)):
            assert (image[:90] == 200).all()
            assert image.max() == 200
            assert 0 < np.mean(image < 195) < 0.3


def test_perturbing_borrows_a_few_cells_from_similar_shifts_and_keeps_the_labels():
    shift = torch.from_numpy(np.random.default_rng(0).permutation(60)).float()
    correlations = shift[:, None, None, None].expand(-1, 12, 10, 4).to(torch.int8)
    batch = {"shift": shift, "correlations": correlations, "looks": torch.zeros(60, LOOKS, 12, 10)}
    changed = perturbed(batch | {"scene": torch.zeros(60, SCENE_CUES)}, np.random.default_rng(1))

    differences = (changed["correlations"] - correlations).abs()
    assert torch.equal(changed["shift"], shift)
    assert 0 < differences.max() <= 10
    assert (differences > 0).float().mean(dim=(1, 2, 3)).max() <= 0.5
    assert not changed["scene"][:, :7].any()
    assert changed["scene"][:, 7:].all()
