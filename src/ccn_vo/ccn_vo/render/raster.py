"""Kernels that draw rectangles.

A rectangle's `plane` is the 3×3 matrix that takes a pixel (x, y, 1) to (u, v, 1) / depth, with u and v in metres
along its sides, and `size` is their length.
"""

import math

import numpy as np

from ccn_vo.render.grain import GRAIN_LEVELS, GRAIN_TEXELS
from ccn_vo_common.arrays import Array
from ccn_vo_common.jit import inner, kernel

f32, u32 = np.float32, np.uint32


@inner
def _inside(plane: Array, size: Array, edge: int, x: float, y: float) -> float:
    """Linear in x and y, and positive on the rectangle's side of one of its four edges."""
    axis = edge // 2
    along = plane[axis, 0] * x + plane[axis, 1] * y + plane[axis, 2]
    return size[axis] * (plane[2, 0] * x + plane[2, 1] * y + plane[2, 2]) - along if edge % 2 else along


@kernel
def find_nearest(planes: Array, sizes: Array, rows: Array, owner: Array, inverse_depth: Array) -> None:
    """The depth buffer: which rectangle each pixel's centre sees."""
    for index in range(len(planes)):
        plane, size = planes[index], sizes[index]
        for y in range(rows[index, 0], rows[index, 1]):
            first, last = 0.0, owner.shape[1] - 1.0
            for edge in range(4):
                start = _inside(plane, size, edge, 0.0, y)
                slope = _inside(plane, size, edge, 1.0, y) - start
                if slope > 0:
                    first = max(first, -start / slope)
                elif slope < 0:
                    last = min(last, -start / slope)
                elif start < 0:
                    last = -1.0
            if first <= last:
                left, right = math.ceil(first), int(last) + 1
                nearest, owners = inverse_depth[y, left:right], owner[y, left:right]
                step, origin = f32(plane[2, 0]), f32(plane[2, 0] * left + plane[2, 1] * y + plane[2, 2])
                for x in range(len(nearest)):
                    here = origin + step * f32(x)
                    nearer = here > nearest[x] * f32(1.0001)
                    nearest[x] = here if nearer else nearest[x]
                    owners[x] = index if nearer else owners[x]


@inner
def _project(plane: Array, axis: int, left: int, y: int, metres: Array, footprint: Array) -> None:
    """Where each pixel of a run lands along one side, and how many metres it covers there."""
    along_x, along_y, near_x, near_y = plane[axis, 0], plane[axis, 1], plane[2, 0], plane[2, 1]
    along, near = along_x * left + along_y * y + plane[axis, 2], near_x * left + near_y * y + plane[2, 2]
    for x in range(len(metres)):
        depth = 1.0 / (near + near_x * x)
        here = (along + along_x * x) * depth
        metres[x] = here
        footprint[x] = math.sqrt(f32((along_x - here * near_x) ** 2 + (along_y - here * near_y) ** 2)) * depth


@inner
def _panes(metres: Array, footprint: Array, pitch_m: float, share: float, cover: Array) -> None:
    """Multiply `cover` by the share of each footprint that lies on a pane: the exact mean of a pulse train."""
    for x in range(len(metres)):
        centre, half = metres[x] / pitch_m - (1 - share) / 2, 0.6 * footprint[x] / pitch_m
        low, high = np.floor(centre - half), np.floor(centre + half)
        lit = (high - low) * share + min(centre + half - high, share) - min(centre - half - low, share)
        cover[x] *= lit / (2 * half)


@inner
def _texels(metres: Array, footprint: Array, texel_m: float, offset: float, index: Array, weight: Array) -> None:
    """Along one axis of the ripmap, the two texels at each of the two levels that bracket a footprint."""
    fine, coarse, fine_low, fine_high, coarse_low, coarse_high = (
        index[0],
        index[1],
        weight[0],
        weight[1],
        weight[2],
        weight[3],
    )
    for x in range(len(metres)):
        span = min(max(f32(footprint[x] / texel_m), f32(1)), f32(2 ** (GRAIN_LEVELS - 1) - 1))
        level = (f32(span).view(np.int32) >> 23) - 127
        shrink = np.int32((127 - level) << 23).view(f32)
        blend = span * shrink - f32(1)
        turns = (metres[x] / texel_m + offset) / GRAIN_TEXELS
        position, count = f32((turns - np.floor(turns) + 1) * GRAIN_TEXELS) * shrink, GRAIN_TEXELS >> level
        start = 2 * (GRAIN_TEXELS - count) + level
        at_fine, at_coarse = position - f32(0.5), position * f32(0.5) - f32(0.5)
        fine[x] = start + (np.int32(at_fine) & (count - 1))
        coarse[x] = start + count + 1 + (np.int32(at_coarse) & (count // 2 - 1))
        past_fine, past_coarse = at_fine - np.floor(at_fine), at_coarse - np.floor(at_coarse)
        fine_low[x], fine_high[x] = (f32(1) - blend) * (f32(1) - past_fine), (f32(1) - blend) * past_fine
        coarse_low[x], coarse_high[x] = blend * (f32(1) - past_coarse), blend * past_coarse


@inner
def _sample(ripmap: Array, index: Array, weight: Array, grain: Array) -> None:
    """Bilinear in position and in level: sixteen texels a pixel."""
    for x in range(len(grain)):
        fine, coarse, total = index[0, 0, x], index[0, 1, x], f32(0)
        for tap in range(4):
            y = index[1, tap // 2, x] + u32(tap % 2)
            total += weight[1, tap, x] * (
                weight[0, 0, x] * ripmap[y, fine]
                + weight[0, 1, x] * ripmap[y, fine + u32(1)]
                + weight[0, 2, x] * ripmap[y, coarse]
                + weight[0, 3, x] * ripmap[y, coarse + u32(1)]
            )
        grain[x] = total


@kernel
def shade(planes: Array, paints: Array, owner: Array, ripmap: Array, image: Array) -> None:
    """Colour each run of pixels that see one rectangle. `paints` has the fields of `Paint`."""
    height, width = owner.shape
    metres, footprint, cover = np.empty(width), np.empty(width), np.empty(width)
    index, weight = np.empty((2, 2, width), u32), np.empty((2, 4, width), f32)
    for y in range(height):
        left = 0
        while left < width:
            right = left + 1
            while right < width and owner[y, right] == owner[y, left]:
                right += 1
            paint, run, count = paints[owner[y, left]], image[y, left:right], right - left
            tone, contrast, texel_m, pane_tone = paint[0], paint[1], paint[2], paint[5]
            for x in range(count):
                cover[x] = 1.0 if paint[8] > 0 else 0.0
            for axis in range(2):
                _project(planes[owner[y, left]], axis, left, y, metres[:count], footprint)
                _texels(metres[:count], footprint, texel_m, paint[3 + axis], index[axis], weight[axis])
                if paint[8] > 0:
                    _panes(metres[:count], footprint, paint[6 + axis], paint[8 + axis], cover)
            _sample(ripmap, index, weight, run)
            for x in range(count):
                run[x] = tone * (1 + contrast * (run[x] - 128) / 80) * (1 + (pane_tone - 1) * cover[x])
            left = right


@inner
def _reach(plane: Array, size: Array, x: int, y: int, to_x: int, to_y: int) -> float:
    """How much of the way from a pixel to its neighbour the rectangle covers."""
    reach = 1.0
    for edge in range(4):
        here, there = _inside(plane, size, edge, float(x), y), _inside(plane, size, edge, float(to_x), to_y)
        if there < 0:
            reach = min(reach, here / (here - there))
    return reach


@kernel
def smooth_edges(planes: Array, sizes: Array, owner: Array, step_x: int, step_y: int, image: Array) -> None:
    """Where neighbours see different rectangles, mix them by where between the two the edge really lies."""
    for y in range(owner.shape[0] - step_y):
        owners, neighbours = owner[y], owner[y + step_y, step_x:]
        for x in range(len(neighbours)):
            if owners[x] != neighbours[x]:
                to_x, to_y = x + step_x, y + step_y
                edge = _reach(planes[owners[x]], sizes[owners[x]], x, y, to_x, to_y)
                if edge == 1.0:
                    back = _reach(planes[neighbours[x]], sizes[neighbours[x]], to_x, to_y, x, y)
                    edge = 1.0 - back if back < 1.0 else 0.5
                difference = image[to_y, to_x] - image[y, x]
                image[y, x] += max(0.5 - edge, 0.0) * difference
                image[to_y, to_x] -= max(edge - 0.5, 0.0) * difference
