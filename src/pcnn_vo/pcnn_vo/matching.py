"""Brute-force matching of descriptors, within a window around where each is expected."""

import numpy as np

from ccn_vo_common.arrays import Array
from ccn_vo_common.camera import Camera
from ccn_vo_common.jit import kernel

_FAR = np.int32(1 << 30)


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
    if len(candidates) == 0:
        return np.empty(0, np.int64), np.empty(0, np.int64)
    rows = candidate_pixels[:, 1].astype(np.uint16)
    by_row = np.argsort(rows, kind="stable")
    above_row = np.concatenate(([0], np.bincount(rows).cumsum()))
    columns = candidate_pixels[by_row, 0].astype(np.float64)
    expected_pixels = np.ascontiguousarray(expected_pixels, np.float64)
    nearest = _mutual_nearest(
        queries, candidates.take(by_row, axis=0), columns, above_row, expected_pixels, radii_px, ratio
    )
    matched = np.flatnonzero(nearest >= 0)
    return matched, by_row[nearest[matched]]


@kernel
def _mutual_nearest(
    queries: Array, candidates: Array, columns: Array, above_row: Array, expected: Array, radii: Array, ratio: float
) -> Array:
    """Candidates are sorted by row, and `above_row[v]` of them lie above row v."""
    nearest = np.full(len(queries), -1)
    suitor, suitor_distance = np.full(len(candidates), -1), np.full(len(candidates), _FAR)
    in_window = np.empty(len(candidates) + 1, np.uintp)
    for query in range(len(queries)):
        descriptor, best, second, count = queries[query], _FAR, _FAR, np.uintp(0)
        u, v, radius = expected[query, 0], expected[query, 1], radii[query]
        top, bottom = max(np.ceil(v - radius), 0.0), min(v + radius + 1, len(above_row) - 1.0)
        if not top < bottom:
            continue
        for candidate in range(np.uintp(above_row[int(top)]), np.uintp(above_row[int(bottom)])):
            in_window[count] = candidate
            count += np.uintp(abs(columns[candidate] - u) <= radius)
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
