"""Another odometry, run on the same frames in the same process, so that times compare as ratios."""

import runpy
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ccn_vo.bench.timing import Timing, timed
from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.camera import StereoCamera
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Frame


@dataclass(frozen=True)
class Yardstick:
    track: Callable[..., Iterator[Transform]]
    """`track(pairs, camera_matrix, baseline_m)` yields the left camera's pose as it takes each pair of images."""

    def run(self, frames: Iterable[Frame], stereo: StereoCamera) -> tuple[Array, Timing]:
        """Poses and times on rectified frames. It gets all of OpenCV's threads, as it would by itself."""
        waiting: list[object] = []
        tracker = self.track(iter(waiting.pop, None), stereo.left.matrix, stereo.baseline_m)

        def step(frame: Frame) -> Transform:
            waiting.append((frame.left, frame.right))
            return next(tracker)

        threads = cv2.getNumThreads()
        cv2.setNumThreads(-1)
        try:
            poses, timing = timed(step, frames)
        finally:
            cv2.setNumThreads(threads)
        return np.array(poses), timing


def load_yardstick(path: Path) -> Yardstick:
    names = runpy.run_path(str(path)) if path.is_file() else {}
    if "track" not in names:
        raise InputError(f"{path} is no Python file that defines track(pairs, K, baseline): name one with --yardstick")
    return Yardstick(names["track"])
