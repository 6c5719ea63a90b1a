"""Disparity: search along the row, then align."""

import numpy as np

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.jit import kernel
from pcnn_vo.alignment import ALONG_ROW, align

_REACH_X, _REACH_Y = 6, 3
_TAPS = (_REACH_X + 1) * (2 * _REACH_Y + 1)
_MIN_CORRELATION = 0.7
_UNIQUENESS = 0.8
_MIN_DISPARITY_PX = -1


def find_disparities(left: Gray, right: Gray, pixels: Array) -> tuple[Array, Array]:
    """Disparities at whole pixels of the left image, and their standard deviations: infinite where none is found."""
    return refine_disparities(left, right, pixels, _search(left, right, pixels)[0])


def row_correlations(left: Gray, right: Gray, pixels: Array) -> Array:
    """How well the patch at each pixel matches at the best place along its row."""
    return _search(left, right, pixels)[1]


def refine_disparities(left: Gray, right: Gray, pixels: Array, guesses: Array) -> tuple[Array, Array]:
    starts = pixels.astype(np.float64)
    starts[:, 0] -= guesses
    source, scales = np.zeros(len(pixels), np.int64), np.ones(len(pixels))
    found, deviations_px = align(left[None], source, pixels, right, starts, scales, ALONG_ROW)
    return np.where(np.isfinite(deviations_px), pixels[:, 0] - found[:, 0], 0.0), deviations_px


def _search(left: Gray, right: Gray, pixels: Array) -> tuple[Array, Array]:
    disparities, peaks = np.full(len(pixels), np.nan), np.zeros(len(pixels))
    _search_rows(disparities, peaks, left, right, np.ascontiguousarray(pixels, np.int64), max(left.shape[1] // 8, 48))
    return disparities, peaks


@kernel
def _search_rows(
    disparities: Array, peaks: Array, left: Array, right: Array, pixels: Array, max_disparity: int
) -> None:
    patch = np.empty((2 * _REACH_Y + 1, _REACH_X + 1), np.float32)
    scratch = np.empty((4, max_disparity + 2 * _REACH_X + 2 - _MIN_DISPARITY_PX), np.float32)
    for i in range(len(pixels)):
        u, v = pixels[i, 0], pixels[i, 1]
        first, last = max(u - max_disparity, _REACH_X), u - _MIN_DISPARITY_PX
        if not (u >= _REACH_X and last < left.shape[1] - _REACH_X and _REACH_Y <= v < left.shape[0] - _REACH_Y):
            continue
        _unit_patch(patch, left, u, v)
        scores = scratch[0, : last - first + 1]
        _correlate(scores, scratch, patch, right, first - _REACH_X, v - _REACH_Y)
        best = 0
        for x in range(len(scores)):
            if scores[x] > peaks[i]:
                best, peaks[i] = x, scores[x]
        disparities[i] = u - first - _unique_peak(scores, best)


@kernel
def _unit_patch(patch: Array, image: Array, u: int, v: int) -> None:
    """Every second column of the patch at (u, v), with zero mean and unit length."""
    total = squares = 0.0
    for y in range(patch.shape[0]):
        for x in range(patch.shape[1]):
            value = patch[y, x] = image[v - _REACH_Y + y, u - _REACH_X + 2 * x]
            total, squares = total + value, squares + float(value) * value
    gain = 1.0 / np.sqrt(max(squares - total * total / _TAPS, 1.0))
    for y in range(patch.shape[0]):
        for x in range(patch.shape[1]):
            patch[y, x] = (patch[y, x] - total / _TAPS) * gain


@kernel
def _correlate(scores: Array, scratch: Array, patch: Array, image: Array, left: int, top: int) -> None:
    """Normalised cross-correlation, Σ a·b / √(Σ b² − (Σ b)²/n), at every shift at once."""
    width = len(scores) + 2 * _REACH_X
    row, sums, squares = scratch[1, :width], scratch[2, :width], scratch[3, :width]
    scores[:], sums[:], squares[:] = 0.0, 0.0, 0.0
    for y in range(2 * _REACH_Y + 1):
        pixels = image[top + y, left : left + width]
        for x in range(width):
            row[x] = value = np.float32(pixels[x])
            sums[x], squares[x] = sums[x] + value, squares[x] + value * value
        for x in range(len(scores)):
            product = np.float32(0.0)
            for tap in range(_REACH_X + 1):
                product += patch[y, tap] * row[x + 2 * tap]
            scores[x] += product
    for x in range(len(scores)):
        total = energy = np.float32(0.0)
        for tap in range(_REACH_X + 1):
            total, energy = total + sums[x + 2 * tap], energy + squares[x + 2 * tap]
        scores[x] /= np.sqrt(max(energy - total * total / np.float32(_TAPS), np.float32(1.0)))


@kernel
def _unique_peak(scores: Array, best: int) -> float:
    """The place of the best score, refined by a parabola, or NaN if it is poor or has a rival."""
    peak = scores[best]
    if peak < _MIN_CORRELATION or best == 0:
        return np.nan
    rival, rivals = np.float32(1 - (1 - peak) / _UNIQUENESS), 0
    for x in range(len(scores)):
        rivals += (scores[x] > rival) & (abs(x - best) > 2)
    if rivals:
        return np.nan
    if best == len(scores) - 1:
        return best
    before, after = scores[best - 1], scores[best + 1]
    return best + 0.5 * (after - before) / (2 * peak - before - after)
