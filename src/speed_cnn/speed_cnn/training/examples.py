"""Labelled cues from a stretch of a drive, which is played many times over: skipped, reversed, held and varied."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import TypeAlias

import cv2
import numpy as np
from numpy.random import Generator

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.geometry import BASE_FROM_OPTICAL, rigid
from speed_cnn.cues import Cues, RoadGeometry
from speed_cnn.horizon import Horizon
from speed_cnn.training import variations
from speed_cnn.view import View

Examples: TypeAlias = dict[str, Array]
"""Arrays of the same length."""

TAKE_FRAMES = 13
CORRELATION_STEPS = 100
"""Correlations are kept as 8-bit integers, in steps far finer than their noise."""


@dataclass(frozen=True)
class Clip:
    views: Sequence[View]
    odometer: Array
    """Signed distance at each view, in camera heights."""
    base_from_camera: Transform | None


def make_examples(clip: Clip, count: int, random: Generator) -> Examples:
    return packed(islice(_endless_takes(clip, random), count))


def packed(labelled: Iterable[tuple[Cues, float]]) -> Examples:
    """From cues, each with its true shift in camera heights."""
    cues, shifts = zip(*labelled, strict=True)
    correlations = np.array([cue.correlations for cue in cues]) * CORRELATION_STEPS
    return {
        "correlations": correlations.round().clip(-127, 127).astype(np.int8),
        "looks": np.array([cue.looks for cue in cues], np.float16),
        "scene": np.array([cue.scene for cue in cues], np.float16),
        "shift": np.divide(shifts, [cue.stretch for cue in cues], dtype=np.float32),
    }


def _endless_takes(clip: Clip, random: Generator) -> Iterator[tuple[Cues, float]]:
    horizons: defaultdict[bytes, Horizon] = defaultdict(Horizon)  # Takes on one rig share it, as a long drive would.
    while True:
        frames = _chosen_frames(len(clip.views), random)
        views, mount, rig = _varied(clip, frames, random)
        geometry = RoadGeometry(mount, horizons[rig])
        for (earlier, later), shift in zip(pairwise(views), np.diff(clip.odometer[frames]), strict=True):
            yield geometry.measure(earlier, later), shift


def _chosen_frames(count: int, random: Generator) -> Array:
    stride = random.choice([1, 2, 3, 4, 6, -1, -2, 0], p=[0.52, 0.16, 0.08, 0.05, 0.03, 0.07, 0.02, 0.07])
    stride = np.clip(stride, 1 - count, count - 1)
    frames = np.arange(TAKE_FRAMES) * abs(stride)
    frames = frames[frames < count]
    frames += random.integers(count - frames[-1])
    return frames[::-1] if stride < 0 else frames


def _varied(clip: Clip, frames: Array, random: Generator) -> tuple[list[View], Transform, bytes]:
    """The views, the mount as the estimator is told it, and what tells this rig from others."""
    views = [clip.views[frame] for frame in frames]
    held = frames[0] == frames[1]
    mount = BASE_FROM_OPTICAL if clip.base_from_camera is None else clip.base_from_camera
    rig = b""
    if random.random() < 0.5:
        rig = b"mirrored"
        views, mount = list(map(variations.mirrored, views)), np.diag([1, -1, 1, 1]) @ mount @ np.diag([-1, 1, 1, 1])
    if random.random() < 0.35:
        views, turn = variations.on_another_rig(views, random)
        rig = turn.tobytes()
        if random.random() < 0.4:  # The mount is known, though seldom well.
            mount = mount @ rigid(turn.T @ cv2.Rodrigues(random.normal(0.0, 0.01, 3))[0])

    images = [view.image for view in views]
    if random.random() < 0.25:
        images = variations.with_shadows(images, random)
    if random.random() < (0.6 if held else 0.1):
        images = variations.with_crossing_object(images, random)
    if random.random() < 0.2:
        images = variations.with_fixed_object(images, random)
    if random.random() < 0.08:
        kind, share = int(random.integers(4)), random.choice([0.3, 1.0])
        images = [variations.spoilt(image, kind, random) if random.random() < share else image for image in images]
    if random.random() < (0.9 if held else 0.6):
        images = list(map(variations.another_sensor(random, images[0].shape), images))

    stamps_s = 0.1 * np.arange(len(views)) if held else [abs(view.stamp_s - views[0].stamp_s) for view in views]
    return [View(stamp_s, image, views[0].camera) for stamp_s, image in zip(stamps_s, images, strict=True)], mount, rig
