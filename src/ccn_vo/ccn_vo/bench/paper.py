"""The filter paper's own network beside ours: bin accuracy for a split by frame and by drive, and its Fig. 6.

Both learn from scratch, on the same unaltered pairs of real frames. This uses a GPU if torch has one.
"""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from ccn_vo import trouble
from ccn_vo.bench import BenchContext, Table
from ccn_vo.bench.clips import preloaded
from ccn_vo.bench.filter_figure import figure_6
from ccn_vo.bench.held_out import held_out_run, real_drives
from ccn_vo.configuration import Config, load_config
from ccn_vo.training.dataset import joined, paper_examples
from ccn_vo.training.labels import LabelledDrive, label
from ccn_vo.training.recipe import FROM_SCRATCH, PAPER, Recipe
from ccn_vo.training.trainer import Trainer
from ccn_vo_common.arrays import Array
from speed_cnn import SpeedSettings
from speed_cnn.cues import RoadGeometry
from speed_cnn.network import RoadNetwork
from speed_cnn.paper import PaperNetwork
from speed_cnn.training.examples import Examples, packed
from speed_cnn.training.losses import paper_bin, run_road
from speed_cnn.view import make_view
from speed_cnn.weights_file import save_weights

HELD_OUT = ("00", "2011_09_26_drive_0005_sync", "2011_09_26_drive_0052_sync")
"""About a fifth of the frames, as in the split by frame."""
OURS = replace(FROM_SCRATCH, steps=1500, batch=64)


def run(context: BenchContext) -> list[Table]:
    drives = [label(drive, Config()) for drive in real_drives(context)]
    parts = [paper_examples(drive) | _road_examples(drive) for drive in drives]
    by_drive = np.repeat([drive.recording.name in HELD_OUT for drive in drives], [len(part["pair"]) for part in parts])
    splits = {"by frame": np.random.default_rng(0).permutation(by_drive), "by drive": by_drive}
    examples, rows = joined(parts), []
    with TemporaryDirectory() as folder:
        for name, recipe in (("The paper's", PAPER), ("Ours", OURS)):
            for split, held_out in splits.items():
                training = {key: array[~held_out] for key, array in examples.items()}
                network = _trained(replace(recipe, steps=5) if context.quick else recipe, training, Path(folder))
                right = _in_the_right_bin(network, examples)
                rows.append([name, split, 100 * right[~held_out].mean(), 100 * right[held_out].mean()])
            save_weights(Path(folder) / name, network, ())
        figure = _figure(context, [drive for drive in drives if drive.recording.name in HELD_OUT], Path(folder))
    columns = ["Network", "Split", "Training", "Validation"]
    return [Table("Frames in the right 1 m/s bin, %", columns, rows, "The paper has 95 and 91."), figure]


def _road_examples(drive: LabelledDrive) -> Examples:
    geometry, rows = RoadGeometry(drive.recording.base_from_camera), []
    views = ((make_view(f.stamp_s, f.image, drive.recording.camera), f.speed_mps) for f in drive.frames())
    for (earlier, _), (later, speed_mps) in pairwise(views):
        if np.isfinite(speed_mps):
            cues, mps_per_height = (
                geometry.measure(earlier, later),
                drive.camera_height_m / (later.stamp_s - earlier.stamp_s),
            )
            rows.append((cues, speed_mps / mps_per_height, mps_per_height * cues.stretch))
    return packed([row[:2] for row in rows]) | {"mps_per_shift": np.array([row[2] for row in rows])}


def _trained(recipe: Recipe, examples: Examples, folder: Path) -> RoadNetwork | PaperNetwork:
    trainer = Trainer(recipe, SpeedSettings(device="cuda" if torch.cuda.is_available() else "cpu"), folder)
    network = trainer.first_weights().network
    trainer.fit(network, [examples], folder / "checkpoint")
    (folder / "checkpoint").unlink()
    return network


@torch.inference_mode()
def _in_the_right_bin(network: RoadNetwork | PaperNetwork, examples: Examples) -> Array:
    device, right = next(network.parameters()).device, []
    for start in range(0, len(examples["pair"]), PAPER.batch):
        batch = {
            key: torch.from_numpy(array[start : start + PAPER.batch]).to(device) for key, array in examples.items()
        }
        if isinstance(network, PaperNetwork):
            bins = network(batch["pair"]).argmax(dim=1)
        else:
            bins = paper_bin(run_road(network, batch).shift * batch["mps_per_shift"])
        right.append(bins == paper_bin(batch["speed_mps"]))
    return torch.cat(right).cpu().numpy()


def _figure(context: BenchContext, drives: list[LabelledDrive], folder: Path) -> Table:
    clips, rates = [preloaded(drive.recording) for drive in drives], (3,) if context.quick else range(2, 11)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    set_ups = {
        "the paper's network": replace(
            load_config("paper").get(SpeedSettings), weights=str(folder / "The paper's"), device=device
        ),
        "our network": SpeedSettings(weights=str(folder / "Ours")),
    }
    cases = {
        name: {every: [held_out_run(trouble.disrupted(clip, every), settings) for clip in clips] for every in rates}
        for name, settings in set_ups.items()
    }
    return figure_6(cases, context.out / "paper_fig6.png")
