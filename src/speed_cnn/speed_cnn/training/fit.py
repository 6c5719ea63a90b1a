"""The training loop. Each step's batch follows from the seed and the step alone, so a resumed run is the same run."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from ccn_vo_common.files import atomic
from speed_cnn.network import RoadNetwork
from speed_cnn.training.examples import Examples
from speed_cnn.training.losses import loss
from speed_cnn.training.perturbations import perturbed

CHECKPOINTS = 20


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int
    learning_rate: float
    weight_decay: float = 0.0
    anneal: bool = True

    def rate_at(self, step: int) -> float:
        done = (step + 0.5) / self.steps
        return self.learning_rate * (min(done / 0.03, (1 + math.cos(math.pi * done)) / 2) if self.anneal else 1.0)


def fit(
    network: nn.Module, groups: Sequence[Examples], schedule: Schedule, seed: int, checkpoint: Path
) -> Iterator[int]:
    """Train in place on equal shares of each group, from `checkpoint` if it exists. Yields each finished step."""
    device = next(network.parameters()).device
    pools = [{name: torch.from_numpy(array).to(device) for name, array in group.items()} for group in groups]
    optimiser = torch.optim.AdamW(network.train().parameters(), weight_decay=schedule.weight_decay, fused=True)
    start = _restore(checkpoint, network, optimiser) if checkpoint.exists() else 0
    yield from range(start)
    for step in range(start, schedule.steps):
        optimiser.param_groups[0]["lr"] = schedule.rate_at(step)
        optimiser.zero_grad()
        random = np.random.default_rng([seed, step])
        batch = _batch(pools, schedule.batch, random)
        loss(network, perturbed(batch, random) if isinstance(network, RoadNetwork) else batch).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        if (step + 1) % math.ceil(schedule.steps / CHECKPOINTS) == 0:
            _store(checkpoint, network, optimiser)
        yield step
    network.eval()


def _batch(pools: Sequence[dict[str, Tensor]], size: int, random: np.random.Generator) -> dict[str, Tensor]:
    parts = []
    for pool in pools:
        any_array = next(iter(pool.values()))
        rows = torch.from_numpy(random.integers(len(any_array), size=size // len(pools))).to(any_array.device)
        parts.append({name: array[rows] for name, array in pool.items()})
    return {name: torch.cat([part[name] for part in parts]) for name in parts[0]}


def _store(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer) -> None:
    tensors = dict(network.state_dict())
    for index, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in moments.items()}
    with atomic(path) as scratch:
        save_file(tensors, scratch)


def _restore(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer) -> int:
    tensors = load_file(path)
    network.load_state_dict({name: tensors.pop(name) for name in network.state_dict()})
    state: dict[int, dict[str, Tensor]] = {}
    for key, value in tensors.items():
        index, name = key.split("/")
        state.setdefault(int(index), {})[name] = value
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return int(state[0]["step"])
