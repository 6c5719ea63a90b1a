"""The trouble cases of the benchmarks, each made from a clean recording."""

from collections.abc import Callable, Container, Iterator
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np

from ccn_vo.recordings.recording import Recording, Truth
from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Frame

_PERIOD_NS = 100_000_000
_WALL_DISPARITY_PX = 40
_WALL_STEP_PX = 30


def black(image: Gray) -> Gray:
    return np.zeros_like(image)


def blocked(image: Gray) -> Gray:
    """A black box over the lower three quarters of the middle two thirds."""
    height, width = image.shape
    image = image.copy()
    image[height // 4 :, width // 6 : 5 * width // 6] = 0
    return image


def blurred(image: Gray) -> Gray:
    return np.asarray(cv2.GaussianBlur(image, (0, 0), 9.0), np.uint8)


def spoiled(
    recording: Recording,
    indices: Container[int],
    spoil: Callable[[Gray], Gray],
    *,
    left: bool = True,
    right: bool = True,
) -> Recording:
    """Apply `spoil` to the chosen frames of the chosen cameras."""

    def frames() -> Iterator[Frame]:
        for index, frame in enumerate(recording.frames()):
            if index in indices and left and frame.left is not None:
                frame = replace(frame, left=spoil(frame.left))
            if index in indices and right and frame.right is not None:
                frame = replace(frame, right=spoil(frame.right))
            yield frame

    return replace(recording, frames=frames)


def disrupted(recording: Recording, every: int) -> Recording:
    """Frames n, 2n, 3n… (counted from 1) are in turn blocked and blurred."""
    recording = spoiled(recording, range(every - 1, recording.frame_count, 2 * every), blocked)
    return spoiled(recording, range(2 * every - 1, recording.frame_count, 2 * every), blurred)


def blackout(recording: Recording, indices: range, *, left: bool = True, right: bool = True) -> Recording:
    return spoiled(recording, indices, black, left=left, right=right)


def standstill(recording: Recording, index: int, count: int = 100) -> Recording:
    """One pair over and over at 10 Hz, with fresh noise of σ = 2."""
    return _standing(recording, index, count, lambda image, _step, _side: image)


def crossing(recording: Recording, index: int, count: int = 70) -> Recording:
    """A standstill, while a textured wall half the view wide crosses from the left."""
    size = (recording.left.width // 2, recording.left.height)
    blobs = np.random.default_rng(0).integers(0, 256, (size[1] // 6, size[0] // 6), np.uint8)
    wall = cv2.resize(blobs, size, interpolation=cv2.INTER_CUBIC)

    def with_wall(image: Gray, step: int, side: int) -> Gray:
        columns = np.arange(size[0]) - size[0] + step * _WALL_STEP_PX - side * _WALL_DISPARITY_PX
        seen = (columns >= 0) & (columns < image.shape[1])
        image = image.copy()
        image[:, columns[seen]] = wall[:, seen]
        return image

    return _standing(recording, index, count, with_wall)


def _standing(recording: Recording, index: int, count: int, draw: Callable[[Gray, int, int], Gray]) -> Recording:
    still = next(islice(recording.frames(), index, None), None)
    if still is None:
        raise InputError(f"{recording.name} has no frame {index}")
    stamps_ns = still.stamp_ns + _PERIOD_NS * np.arange(count)

    def frames() -> Iterator[Frame]:
        random = np.random.default_rng(0)
        for step, stamp_ns in enumerate(stamps_ns):
            left, right = (
                None if image is None else _noisy(draw(image, step, side), random)
                for side, image in enumerate((still.left, still.right))
            )
            yield Frame(int(stamp_ns), left, right)

    truth = Truth(stamps_ns, np.tile(np.eye(4), (count, 1, 1)), np.zeros(count))
    return replace(recording, frames=frames, frame_count=count, truth=truth)


def _noisy(image: Gray, random: np.random.Generator) -> Array:
    return cv2.addWeighted(image, 1.0, random.standard_normal(image.shape, np.float32), 2.0, 0.0, dtype=cv2.CV_8U)
