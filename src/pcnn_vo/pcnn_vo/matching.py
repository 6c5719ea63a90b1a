"""Brute-force matching of descriptors, within a window around where each is expected."""

import numpy as np

from ccn_vo_common.arrays import Array
from ccn_vo_common.camera import Camera
from ccn_vo_common.jit import kernel

_FAR = 1 << 30


def search_radii(camera: Camera, points: Array, covariance: Array) -> Array:
    """How far from its expected pixel each point may be, after a motion of this uncertainty."""
    shift_m, turn = np.sqrt(np.trace(covariance[:3, :3]) / 3), np.sqrt(covariance.diagonal()[3:].max())
    return 4.0 + 3.5 * camera.fx * (turn + shift_m * np.abs(points[:, 2]))


def match(
    queries: Array,
    candidates: Array,
    candidate_pixels: Array,
    expected_pixels: Array | None = None,
    radii_px: Array | None = None,
    ratio: float = 0.9,
) -> tuple[Array, Array]:
    """Indices of the query and candidate descriptors that are each other's nearest, by `ratio` ahead of the second.

    Without `expected_pixels` and `radii_px`, every query is compared with every candidate.
    """
    if expected_pixels is None or radii_px is None:
        expected_pixels, radii_px = np.zeros((len(queries), 2)), np.full(len(queries), np.inf)
    by_row = np.argsort(candidate_pixels[:, 1], kind="stable")
    columns, rows = np.ascontiguousarray(candidate_pixels[by_row].T, dtype=np.float64)
    first = np.searchsorted(rows, expected_pixels[:, 1] - radii_px)
    last = np.searchsorted(rows, expected_pixels[:, 1] + radii_px)
    left, right = expected_pixels[:, 0] - radii_px, expected_pixels[:, 0] + radii_px
    nearest = _mutual_nearest(queries, candidates[by_row], columns, first, last, left, right, ratio)
    matched = np.flatnonzero(nearest >= 0)
    return matched, by_row[nearest[matched]]


@kernel
def _mutual_nearest(
    queries: Array,
    candidates: Array,
    columns: Array,
    first: Array,
    last: Array,
    left: Array,
    right: Array,
    ratio: float,
) -> Array:
    nearest = np.full(len(queries), -1)
    suitor, suitor_distance = np.full(len(candidates), -1), np.full(len(candidates), _FAR)
    in_window = np.empty(len(candidates) + 1, np.uintp)
    for query in range(len(queries)):
        descriptor, best, second, count = queries[query], _FAR, _FAR, np.uintp(0)
        for candidate in range(np.uintp(first[query]), np.uintp(last[query])):
            in_window[count] = candidate
            count += np.uintp((columns[candidate] >= left[query]) & (columns[candidate] <= right[query]))
        for index in range(count):
            candidate = in_window[index]
            distance = np.int32(0)
            for i in range(len(descriptor)):  # The sum of absolute differences.
                difference = np.int32(np.int32(descriptor[i]) - np.int32(candidates[candidate, i]))
                distance = np.int32(distance + abs(difference))
            if distance < best:
                best, second, nearest[query] = distance, best, candidate
            elif distance < second:
                second = distance
            if distance < suitor_distance[candidate]:
                suitor[candidate], suitor_distance[candidate] = query, distance
        if best >= ratio * second:
            nearest[query] = -1
    for query in range(len(queries)):
        if nearest[query] >= 0 and suitor[nearest[query]] != query:
            nearest[query] = -1
    return nearest
