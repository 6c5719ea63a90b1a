"""Examples from recordings and rendered drives, made on all the cores allowed."""

import math
import multiprocessing
import signal
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from functools import partial
from itertools import pairwise

import numpy as np

from ccn_vo.training.labels import Labelled, LabelledDrive
from ccn_vo.training.recipe import Recipe
from ccn_vo.training.rendered import rendered_clip
from ccn_vo_common.threads import limit_threads
from speed_cnn.training.examples import Clip, Examples, make_examples
from speed_cnn.view import make_view

Job = Callable[[], Examples]

CLIP_FRAMES = 40
EXAMPLES_PER_RENDERED_DRIVE = 80
MAX_EXAMPLES_PER_DRIVE = 50_000
"""That is 0.7 GB. A longer drive gives fewer examples a frame."""


def real_jobs(drive: LabelledDrive, recipe: Recipe) -> Iterator[Job]:
    recording = drive.recording
    pairs = min(recipe.pairs, MAX_EXAMPLES_PER_DRIVE / len(drive.speeds_mps))
    for index, frames in enumerate(_stretches(drive.frames())):
        views = [make_view(frame.stamp_s, frame.image, recording.camera) for frame in frames]
        steps = [later.speed_mps * (later.stamp_s - earlier.stamp_s) for earlier, later in pairwise(frames)]
        clip = Clip(views, np.cumsum([0.0, *steps]) / drive.camera_height_m, recording.base_from_camera)
        random = np.random.default_rng([recipe.seed, zlib.crc32(recording.name.encode()), index])
        yield partial(make_examples, clip, math.ceil(pairs * len(steps)), random)


def rendered_jobs(recipe: Recipe) -> Iterator[Job]:
    return (partial(_rendered_examples, recipe.seed, index) for index in range(recipe.rendered))


def paper_examples(drive: LabelledDrive) -> Examples:
    from speed_cnn.paper import shrunk

    frames = ((shrunk(frame.image), frame.speed_mps) for frame in drive.frames())
    known = [((earlier, later), speed) for (earlier, _), (later, speed) in pairwise(frames) if math.isfinite(speed)]
    pairs, speeds_mps = zip(*known, strict=True)
    return {"pair": np.array(pairs), "speed_mps": np.array(speeds_mps, np.float32)}


def joined(parts: Sequence[Examples]) -> Examples:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def run_jobs(jobs: Iterable[Job], workers: int) -> Iterator[Examples]:
    """Results in order. Few jobs wait at a time, since each holds its frames."""
    if workers == 1:
        yield from (job() for job in jobs)
        return
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker) as pool:
        waiting: deque[Future[Examples]] = deque()
        for job in jobs:
            waiting.append(pool.submit(job))
            if len(waiting) > 2 * workers:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    limit_threads()


def _rendered_examples(seed: int, index: int) -> Examples:
    random = np.random.default_rng([seed, index])
    return make_examples(rendered_clip(random), EXAMPLES_PER_RENDERED_DRIVE, random)


def _stretches(frames: Iterable[Labelled]) -> Iterator[list[Labelled]]:
    """Unbroken runs of two to CLIP_FRAMES frames."""
    run: list[Labelled] = []
    for frame in frames:
        unbroken = math.isfinite(frame.speed_mps)
        if not unbroken or len(run) == CLIP_FRAMES:
            if len(run) > 1:
                yield run
            run = run[-1:] if unbroken else []
        run.append(frame)
    if len(run) > 1:
        yield run
