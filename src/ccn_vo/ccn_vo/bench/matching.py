"""The odometry paper's Table 1 and Fig. 6: five key scenes, each matched with the 21 frames after it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ccn_vo.bench import BenchContext, Table, timed
from ccn_vo.bench.clips import SEQUENCES, preloaded, stamps_ns, stereo_of, track
from ccn_vo.bench.true_matches import TrueView, misses_px
from ccn_vo.recordings.recording import Recording
from ccn_vo.render import Drive, DriveSpec
from ccn_vo.truth import poses_at
from ccn_vo_common.arrays import Array, Gray
from pcnn_vo import OdometrySettings, descriptor, surf_descriptor
from pcnn_vo.features import extract
from pcnn_vo.matching import match
from pcnn_vo.result import OdometryResult

DESCRIPTORS = {"O-PCNN": OdometrySettings(descriptor="pcnn"), "SURF": OdometrySettings(descriptor="surf")}
SCENES, FOLLOWING = 5, 21
TOLERANCE_PX, _GROSS_PX = 2.0, 5.0
_FIRST_FRAME = 20  # The truth of KITTI 00 is extrapolated before frame 15.
_RENDERED = DriveSpec(seed=21, duration_s=13.0, traffic=0.0)  # The truth says nothing of how other vehicles move.

Describe = Callable[[Gray, Array], Array]
_DESCRIBERS: dict[str, Describe] = {"O-PCNN": descriptor.describe, "SURF": surf_descriptor.describe}
_OTHER_PARAMETERS: dict[str, tuple[Any, ...]] = {
    "linking": (0.0, 0.2),
    "decay": (0.25, 0.8),
    "first_threshold": (0.4, 0.8),
    "iterations": (1, 2, 5),
}

Counts = dict[str, Array]
"""By descriptor: (scene, frames on, 2), the right matches and all matches."""


def run(context: BenchContext) -> list[Table]:
    drive = Drive(_RENDERED)
    clips = {name: preloaded(context.sequence(name)) for name in SEQUENCES[: 1 if context.quick else None]}
    clips["rendered"] = preloaded(drive.recording())
    views = {name: list(true_views(clip, drive if name == "rendered" else None)) for name, clip in clips.items()}

    frames = slice(_FIRST_FRAME, _FIRST_FRAME + (1 if context.quick else SCENES) * (FOLLOWING + 1))
    cases = {}
    for name, label in (("00", "KITTI 00"), ("rendered", "rendered")):
        cases[f"{label}, full size"] = count_matches(views[name][frames])
        cases[f"{label}, 128×128"] = count_matches([view.resized(128, 128) for view in views[name][frames]])
    _plot(cases, context.out / "matching_fig6.png")
    tables = [_table_1(cases), _accepted(context, clips, views), _times(views["00"])]
    return tables if context.quick else [*tables, _parameters(views["03"])]


def true_views(clip: Recording, drive: Drive | None = None) -> Iterator[TrueView]:
    """Where `drive` is the one that rendered the clip, the views have their exact depth."""
    for index, (frame, pose) in enumerate(zip(clip.frames(), poses_at(clip.truth, stamps_ns(clip)), strict=True)):
        assert frame.left is not None
        yield TrueView(frame.left, clip.camera, pose, drive.depth_m(index) if drive else None)


def count_matches(views: Sequence[TrueView], describers: Mapping[str, Describe] = _DESCRIBERS) -> Counts:
    """Brute force over the whole image, by the odometry's own rule. All descriptors get the same keypoints."""
    features = [extract(view.image, OdometrySettings()) for view in views]
    counts = {name: np.zeros((len(views) // (FOLLOWING + 1), FOLLOWING, 2)) for name in describers}
    for name, describe in describers.items():
        described = [describe(each.image, each.pixels) for each in features]
        for scene, step in np.ndindex(counts[name].shape[:2]):
            key = scene * (FOLLOWING + 1)
            later = key + step + 1
            old, new = match(described[key], described[later], features[later].pixels)
            misses = misses_px(views[key], features[key].pixels[old], views[later], features[later].pixels[new])
            counts[name][scene, step] = np.count_nonzero(misses <= TOLERANCE_PX), len(misses)
    return counts


def _table_1(cases: dict[str, Counts]) -> Table:
    rows = []
    for case, counts in cases.items():
        scenes = range(len(counts["SURF"]))
        for label, chosen in [*((str(scene + 1), [scene]) for scene in scenes), ("all", list(scenes))]:
            sums = [counts[name][chosen].sum(axis=(0, 1)) for name in DESCRIPTORS]
            rows.append([case, label, *(cell for right, made in sums for cell in (int(right), _share(right, made)))])
    columns = ("Frames", "Key scene", *(f"{name} {what}" for name, what in product(DESCRIPTORS, ("right", "share"))))
    note = f"Right is within {TOLERANCE_PX:g} px of the truth: the epipolar line on KITTI, the point when rendered."
    return Table(f"Table 1: matches with the {FOLLOWING} frames after each key scene", columns, rows, note)


def _accepted(context: BenchContext, clips: dict[str, Recording], views: dict[str, list[TrueView]]) -> Table:
    rows = []
    for clip, recording in clips.items():
        their_poses, _ = context.yardstick.run(recording.frames(), stereo_of(recording))
        theirs = [replace(view, world_from_camera=pose) for view, pose in zip(views[clip], their_poses, strict=True)]
        for name, settings in DESCRIPTORS.items():
            results = track(recording, settings)[0]
            misses, by_theirs = _misses_px(views[clip], results), _misses_px(theirs, results)
            right = misses <= TOLERANCE_PX
            shares = (_share(float(each.mean()), 1) for each in (right, misses <= _GROSS_PX, by_theirs <= TOLERANCE_PX))
            rows.append([clip, name, round(right.sum() / (len(results) - 1)), *shares])
    columns = ("Clip", "Descriptor", "Right a frame", "Share", f"Within {_GROSS_PX:g} px", "By the yardstick's motion")
    note = "The last column checks the truth: its poses are replaced by those of an odometry that shares no match."
    return Table("Matches that the odometry accepts", columns, rows, note)


def _misses_px(views: Sequence[TrueView], results: Sequence[OdometryResult]) -> Array:
    steps = zip(pairwise(views), results[1:], strict=True)
    return np.concatenate([misses_px(old, step.tracks[:, :2], new, step.tracks[:, 2:]) for (old, new), step in steps])


def _parameters(views: Sequence[TrueView]) -> Table:
    describers = dict(_DESCRIBERS)
    for name, values in _OTHER_PARAMETERS.items():
        for value in values:
            network = descriptor.NETWORK._replace(**{name: value})
            describers[f"{name} {value:g}"] = partial(descriptor.describe, network=network)
    sums = {name: count.sum(axis=(0, 1)) for name, count in count_matches(views, describers).items()}
    rows = [(name, int(right), _share(right, made)) for name, (right, made) in sums.items()]
    return Table("One parameter of the network changed at a time, on 03", ("Descriptor", "Right", "Share"), rows)


def _times(views: Sequence[TrueView]) -> Table:
    """The two take turns, so that a change in the machine's load meets both."""
    turns = product(views, DESCRIPTORS.values())
    cpu_ms = timed(lambda turn: extract(turn[0].image, turn[1]), turns)[1].each_ms[:, 1].reshape(-1, len(DESCRIPTORS))
    return Table("CPU ms to detect and describe one frame of 00", list(DESCRIPTORS), [np.median(cpu_ms, 0).tolist()])


def _share(right: float, made: float) -> str:
    return f"{100 * right / max(made, 1):.2f} %"


def _plot(cases: dict[str, Counts], path: Path) -> None:
    figure = Figure(figsize=(13, 6), layout="constrained")
    panels = figure.subplots(2, len(cases), sharex=True)
    for (share_axes, count_axes), (case, counts) in zip(panels.T, cases.items(), strict=True):
        for name, count in counts.items():
            right, made = count.mean(axis=0).T
            share_axes.plot(range(1, FOLLOWING + 1), 100 * right / np.maximum(made, 1e-9), label=name)
            count_axes.plot(range(1, FOLLOWING + 1), right)
        share_axes.set(title=case, ylabel="share that is right (%)", ylim=(0, 100))
        count_axes.set(xlabel="frames after the key scene", ylabel="right matches", xticks=range(1, FOLLOWING + 1, 5))
    panels[0, 0].legend()
    figure.savefig(path, dpi=90)
