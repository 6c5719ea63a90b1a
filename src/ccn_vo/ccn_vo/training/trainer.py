"""From recordings to a weights file."""

import hashlib
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.numpy import load_file, save_file

from ccn_vo.training import dataset
from ccn_vo.training.labels import LabelledDrive
from ccn_vo.training.recipe import Recipe
from ccn_vo_common.errors import InputError
from ccn_vo_common.files import atomic
from speed_cnn.network import RoadNetwork
from speed_cnn.settings import SpeedSettings
from speed_cnn.training.examples import Examples
from speed_cnn.training.fit import Schedule, fit
from speed_cnn.weights_file import FORMAT_VERSION, NETWORKS, Weights, load_weights, torch_device

PAPER_EPOCHS = 25
WEIGHT_DECAY = 0.05


def _unshown(items: Iterable[Any], _total: int, _label: str) -> Iterator[Any]:
    return iter(items)


@dataclass(frozen=True)
class Trainer:
    recipe: Recipe
    settings: SpeedSettings
    """Its `device` trains, and its `weights` are what fine-tuning starts from."""
    examples_folder: Path
    workers: int = 1
    progress: Callable[[Iterable[Any], int, str], Iterator[Any]] = _unshown

    def first_weights(self) -> Weights:
        torch.manual_seed(self.recipe.seed)
        if self.recipe.from_scratch:
            return Weights(NETWORKS[self.recipe.network](), ())
        weights = load_weights(self.settings.weights)
        if not isinstance(weights.network, RoadNetwork):
            raise InputError(f"{self.settings.weights} holds the paper's network, which is only trained from scratch")
        return weights

    def checkpoint_name(self, drives: Sequence[LabelledDrive]) -> str:
        """Differs with anything that would change the run, so that no other run resumes from it."""
        return f"checkpoint-{_digest(self.recipe, self.settings.weights, *map(_identity, drives))}.safetensors"

    def train(self, drives: Sequence[LabelledDrive], checkpoint: Path) -> Weights:
        groups = [dataset.joined([self.examples(drive) for drive in drives])] if drives else []
        if self.recipe.rendered:
            jobs, count = dataset.rendered_jobs(self.recipe), self.recipe.rendered
            groups.append(self._made(jobs, count, "rendered drives", count))
        network, seen = self.first_weights()
        self.fit(network, groups, checkpoint)
        return Weights(network, tuple({*seen, *(drive.recording.name for drive in drives)}))

    def fit(self, network: torch.nn.Module, groups: Sequence[Examples], checkpoint: Path) -> None:
        recipe, ours = self.recipe, self.recipe.network == "road"
        steps = recipe.steps or math.ceil(PAPER_EPOCHS * len(groups[0]["pair"]) / recipe.batch)
        schedule = Schedule(steps, recipe.batch, recipe.learning_rate, WEIGHT_DECAY if ours else 0.0, anneal=ours)
        network.to(torch_device(self.settings.device))
        for _ in self.progress(fit(network, groups, schedule, recipe.seed, checkpoint), steps, "training"):
            pass

    def examples(self, drive: LabelledDrive) -> Examples:
        if self.recipe.network == "paper":
            return dataset.paper_examples(drive)
        count = math.ceil((len(drive.speeds_mps) - 1) / (dataset.CLIP_FRAMES - 1))
        identity = self.recipe.pairs, _identity(drive)
        return self._made(dataset.real_jobs(drive, self.recipe), count, drive.recording.name, identity)

    def _made(self, jobs: Iterable[dataset.Job], count: int, label: str, identity: object) -> Examples:
        path = self.examples_folder / f"examples-{_digest(self.recipe.seed, identity)}.safetensors"
        if not path.exists():
            examples = dataset.joined(list(self.progress(dataset.run_jobs(jobs, self.workers), count, label)))
            with atomic(path) as scratch:
                save_file(examples, scratch)
        return load_file(path)


def _identity(drive: LabelledDrive) -> object:
    return drive.recording.name, drive.recording.camera, drive.camera_height_m, drive.speeds_mps


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr((FORMAT_VERSION, parts)).encode()).hexdigest()[:16]
