"""Places: the paper's scene experiment, second passes, loops, and what they cost."""

from itertools import islice

import numpy as np

from ccn_vo.bench import loops, second_pass
from ccn_vo.bench.context import BenchContext, Table
from ccn_vo.recordings import open_recording
from ccn_vo_common.arrays import Array, Gray
from pcnn_vo.places.signature import CELLS, signature, thumbnail
from pcnn_vo.places.teaching import learn_scenes
from pcnn_vo.smoothing import smooth

FRAMES, SCENES, TEST_FRAMES = 110, 5, 34


def run(context: BenchContext) -> list[Table]:
    return [*_paper_experiment(context), *second_pass.tables(context), *loops.tables(context)]


def confusion(thumbnails: list[Gray], cells: tuple[int, int], seed: int) -> Array:
    """Rows are true scenes, of equally many frames. The test frames are drawn at random and left out of training."""
    labels = np.arange(len(thumbnails)) * SCENES // len(thumbnails)
    test, train = np.split(np.random.default_rng(seed).permutation(len(thumbnails)), [TEST_FRAMES])
    train, starts = np.sort(train), np.searchsorted(labels, np.arange(SCENES)) - 0.5
    classifier = learn_scenes([thumbnails[index] for index in train], train, starts, cells)
    named = classifier.probabilities(np.array([signature(thumbnails[index], cells) for index in test])).argmax(axis=1)
    return np.bincount(labels[test] * SCENES + named, minlength=SCENES**2).reshape(SCENES, SCENES)


def _paper_experiment(context: BenchContext) -> list[Table]:
    rows, matrices, splits = [], [], 1 if context.quick else 10
    for clip in ("00",) if context.quick else ("00", "raw0039"):
        frames = islice(open_recording(context.sequence(clip)).frames(), FRAMES)
        thumbnails = [thumbnail(smooth(frame.left)) for frame in frames if frame.left is not None]
        for name, cells in (("pooled", CELLS), ("plain", (1, 1))):
            matrices.append([confusion(thumbnails, cells, seed) for seed in range(splits)])
            right = 100 * np.trace(matrices[-1], axis1=1, axis2=2) / TEST_FRAMES
            rows.append([clip, name, right[0], right.mean(), right.min()])
    names = [str(scene + 1) for scene in range(SCENES)]
    return [
        Table(
            "The paper's scene experiment",
            ["Clip", "Signature", "First split (%)", f"Mean of {splits} (%)", "Worst (%)"],
            rows,
            f"{FRAMES} frames, {SCENES} scenes, {TEST_FRAMES} test frames; the MLP alone. The paper reports 97.1 %.",
        ),
        Table(
            "Confusion matrix: 00, pooled, first split",
            ["True scene", *(f"Named {name}" for name in names)],
            [[name, *row] for name, row in zip(names, matrices[0][0], strict=True)],
        ),
    ]
