"""Disparity: search along the row, then align."""

from typing import Any

import numpy as np

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.jit import inner, kernel
from pcnn_vo.alignment import ALONG_ROW, align

SEARCH_DEVIATION_PX = 0.1
"""Of a disparity that was not refined, on the scale of `align`'s deviations."""
_REACH_X, _REACH_Y = 6, 2
_ROWS, _COLUMNS = 2 * _REACH_Y + 1, _REACH_X + 1
"""The patch takes every second column."""
_BLOCK = 64
"""Shifts are tried in blocks of a fixed length, which the compiler turns into whole vectors."""
_BLOCK_PIXELS = _BLOCK + 16
_COLUMNS_PER_BLOCK = 700
_MIN_CORRELATION = 0.7
_UNIQUENESS = 0.8


def search_disparities(left: Gray, right: Gray, pixels: Array) -> tuple[Array, Array]:
    """Disparities at whole pixels of the left image, NaN where none stands out, and the best correlation of each."""
    disparities, peaks = np.full(len(pixels), np.nan), np.zeros(len(pixels))
    blocks = max(-(-left.shape[1] // _COLUMNS_PER_BLOCK), 2)
    _search_rows(disparities, peaks, left, right.ravel(), np.ascontiguousarray(pixels, np.int64), blocks)
    return disparities, peaks


def refine_disparities(left: Gray, right: Gray, pixels: Array, guesses: Array) -> tuple[Array, Array]:
    """Disparities at any pixels, near the guesses, and their standard deviations: infinite where none is found."""
    starts = pixels.astype(np.float64)
    starts[:, 0] -= guesses
    source, scales = np.zeros(len(pixels), np.int64), np.ones(len(pixels))
    found, deviations_px = align(left[None], source, pixels, right, starts, scales, ALONG_ROW)
    return np.where(np.isfinite(deviations_px), pixels[:, 0] - found[:, 0], 0.0), deviations_px


def find_disparities(left: Gray, right: Gray, pixels: Array) -> tuple[Array, Array]:
    """As `refine_disparities`, with no guess."""
    return refine_disparities(left, right, pixels, search_disparities(left, right, np.rint(pixels))[0])


@kernel
def _search_rows(disparities: Array, peaks: Array, left: Array, right: Array, pixels: Array, blocks: int) -> None:
    height, width = left.shape
    patch, rows = np.empty((_ROWS, _COLUMNS), np.float32), np.empty((_ROWS + 2, _BLOCK_PIXELS), np.float32)
    scores = np.empty(blocks * _BLOCK, np.float32)
    for i in range(len(pixels)):
        u, v = pixels[i, 0], pixels[i, 1]
        if not (_REACH_X <= u < width - _REACH_X - 2 and _REACH_Y + 2 <= v < height - _REACH_Y - 3):
            continue
        _unit_patch(patch, left, u, v)
        last = u + 2  # A little past infinity, so that a peak there has two neighbours.
        first = max(last + 1 - len(scores), _REACH_X)
        for start in range(0, last + 1 - first, _BLOCK):
            _correlate(scores[start:], rows, patch, right[(v - _REACH_Y) * width + first + start - _REACH_X :], width)
        place, peaks[i] = _unique_peak(scores[: last + 1 - first])
        disparities[i] = u - first - place


@inner
def _unit_patch(patch: Array, image: Array, u: int, v: int) -> None:
    """The patch at (u, v), with zero mean and unit length."""
    total = squares = 0
    for y in range(_ROWS):
        for x in range(_COLUMNS):
            value: Any = np.int64(image[np.uintp(v - _REACH_Y + y), np.uintp(u - _REACH_X + 2 * x)])
            patch[y, x], total, squares = value, total + value, squares + value * value
    mean = np.float32(total / (_ROWS * _COLUMNS))
    gain = np.float32(1.0 / np.sqrt(max(squares - total * total / (_ROWS * _COLUMNS), 1.0)))
    for y in range(_ROWS):
        for x in range(_COLUMNS):
            patch[y, x] = (patch[y, x] - mean) * gain


@inner
def _correlate(scores: Array, rows: Array, patch: Array, image: Array, width: int) -> None:
    """Normalised cross-correlation, Σ a·b / √(Σ b² − (Σ b)²/n), at one block of shifts."""
    sums, squares = rows[_ROWS], rows[_ROWS + 1]
    for y in range(_ROWS):
        row, pixels = rows[y], image[y * width :]
        for x in range(_BLOCK_PIXELS):
            row[x] = pixels[x]
    for x in range(_BLOCK_PIXELS):
        total = energy = np.float32(0.0)
        for y in range(_ROWS):
            total, energy = total + rows[y, x], energy + rows[y, x] * rows[y, x]
        sums[x], squares[x] = total, energy
    for x in range(_BLOCK):
        scores[x] = 0.0
    for y in range(_ROWS):
        row, a = rows[y], patch[y]
        a0, a1, a2, a3, a4, a5, a6 = a[0], a[1], a[2], a[3], a[4], a[5], a[6]
        for x in range(_BLOCK):
            scores[x] += a0 * row[x] + a1 * row[x + 2] + a2 * row[x + 4] + a3 * row[x + 6]
            scores[x] += a4 * row[x + 8] + a5 * row[x + 10] + a6 * row[x + 12]
    for x in range(_BLOCK):
        total = energy = np.float32(0.0)
        for tap in range(_COLUMNS):
            total, energy = total + sums[x + 2 * tap], energy + squares[x + 2 * tap]
        scores[x] /= np.sqrt(max(energy - total * total / np.float32(_ROWS * _COLUMNS), np.float32(1.0)))


@inner
def _unique_peak(scores: Array) -> tuple[float, float]:
    """The place of the best score, refined by a parabola, or NaN if it is poor or has a rival; and that score."""
    packed = np.int32(0)  # With the place in its low bits, the maximum of an integer is a vectorised argmax.
    for x in range(len(scores)):
        packed = max(packed, np.int32(np.int32(scores[x] * np.float32(1 << 20)) << 9 | x))
    best = packed & 511
    peak = scores[best]
    if peak < _MIN_CORRELATION or not 0 < best < len(scores) - 1:
        return np.nan, peak
    bar, rivals = np.float32(1 - (1 - peak) / _UNIQUENESS - 1e-4), np.int32(0)
    for x in range(len(scores)):
        rivals = np.int32(rivals + ((scores[x] > bar) & (abs(np.int32(x - best)) > 2)))
    before, after = scores[best - 1], scores[best + 1]
    return np.nan if rivals else best + 0.5 * (after - before) / max(2 * peak - before - after, 1e-4), peak
