"""Changes to each batch of cues, which keep the network from knowing a few real drives by heart."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from ccn_vo_common.arrays import Array
from speed_cnn.cues import SCENE_CUES, TRACK_KINDS
from speed_cnn.top_view import CELL_Z, CELLS_ACROSS

_SCENE_STDDEV = np.r_[np.zeros(SCENE_CUES - 2 * TRACK_KINDS), np.full(2 * TRACK_KINDS, 0.15)]
"""The corners' shares are blurred. The geometry before them is left exact."""
_LOOKS_STDDEV = np.array([0.0, 0.12, 0.06, 0.06, 0.0])
"""Brightness and the two contrasts, alike in all cells of an example."""


def perturbed(batch: dict[str, Tensor], random: Generator) -> dict[str, Tensor]:
    """Half of the examples get a block of cells from one of a similar shift, as if something moved there."""
    size, device = len(batch["shift"]), batch["shift"].device

    def tensor(array: Array) -> Tensor:
        return torch.from_numpy(array).to(device)

    by_shift = batch["shift"].argsort(stable=True)
    donors = by_shift[
        (by_shift.argsort() + tensor(random.integers(-(size // 6), size // 6 + 1, size))).clamp(0, size - 1)
    ]
    bands, columns = _runs(size, len(CELL_Z), 3, 12, random), _runs(size, CELLS_ACROSS, 2, 5, random)
    block = tensor(bands[:, :, None] & columns[:, None, :] & (random.random((size, 1, 1)) < 0.5))
    correlations = torch.where(block[..., None], batch["correlations"][donors], batch["correlations"])
    looks = torch.where(block[:, None], batch["looks"][donors], batch["looks"])

    looks = looks + tensor(random.normal(0.0, _LOOKS_STDDEV, looks.shape[:2]))[..., None, None]
    scene = batch["scene"] + tensor(random.normal(0.0, _SCENE_STDDEV, batch["scene"].shape))
    return batch | {"correlations": correlations, "looks": looks, "scene": scene}


def _runs(count: int, length: int, shortest: int, longest: int, random: Generator) -> Array:
    """(count, length) masks of one run each, which may reach past either end."""
    offsets = np.arange(length) - random.integers(-2, length, (count, 1))
    return (offsets >= 0) & (offsets < random.integers(shortest, longest + 1, (count, 1)))
