"""Speed-tuned cells: patches of the road, seen from above in two views and correlated at every forward shift.

Lengths are in camera heights, so nothing here depends on the rig or on the frame rate. With the z axis along the
direction of travel, each column is an epipolar line, and anything that stands still moves along its column only.
"""

import cv2
import numpy as np

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.jit import kernel

NEAREST, ROW_PITCH, COLUMN_PITCH = 2.4, 0.04, 0.024
CELL_COLUMNS, CELLS_ACROSS = 16, 10
COLUMNS = CELL_COLUMNS * CELLS_ACROSS
BAND_EDGES = np.array([0, 14, 28, 38, 48, 58, 70, 84, 102, 124, 152, 188, 232])
"""Rows at which the cells begin. Distant cells are longer, since they hold fewer pixels."""
FAR_ROWS = 330
SHIFT_ROWS = np.r_[-32:30, np.round(30 * 1.035 ** np.arange(50))].astype(np.int64)
"""The shifts that cells are tuned to: every row up to 1.2 heights, then 3.5 % apart, up to 6.5 heights."""
SHIFTS = SHIFT_ROWS * ROW_PITCH
CELL_Z = NEAREST + ROW_PITCH * (BAND_EDGES[1:] + BAND_EDGES[:-1] - 1) / 2
CELL_X = COLUMN_PITCH * CELL_COLUMNS * (np.arange(CELLS_ACROSS) - (CELLS_ACROSS - 1) / 2)
LOOKS = 5
NOISE_FLOOR = 0.6
"""Slope in grey levels under which texture is not amplified."""

_ROAD_FROM_GRID = np.array([[COLUMN_PITCH, 0, -COLUMN_PITCH * (COLUMNS - 1) / 2], [0, 0, 1], [0, ROW_PITCH, NEAREST]])


def correlate_road(near: Gray, far: Gray, near_from_road: Array, far_from_road: Array) -> tuple[Array, Array]:
    """Each cell's correlations (band, across, shift) and looks (LOOKS, band, across).

    The matrices take a direction in the road's frame to homogeneous pixels.
    """
    near_from_grid = near_from_road @ _ROAD_FROM_GRID
    correlations = np.zeros((len(CELL_Z), CELLS_ACROSS, len(SHIFT_ROWS)), np.float32)
    looks = np.zeros((LOOKS, len(CELL_Z), CELLS_ACROSS), np.float32)
    near_texture = _texture(near, near_from_grid, BAND_EDGES[-1])
    far_texture = _texture(far, far_from_road @ _ROAD_FROM_GRID, FAR_ROWS)
    _correlate(near_texture, far_texture, BAND_EDGES, SHIFT_ROWS, correlations)
    _look(near, far, near_from_grid, BAND_EDGES, looks)
    return correlations, looks


def _texture(image: Gray, image_from_grid: Array, rows: int) -> Array:
    """The slope along the road, at unit local contrast. Lane lines, which match at any shift, have none."""
    slope = np.empty((rows, COLUMNS), np.float32)
    _slope_from_above(image, image_from_grid.astype(np.float32), slope)
    energy = cv2.blur(slope * slope, (9, 11))
    _normalise(slope.ravel(), energy.ravel())
    return slope


@kernel
def _slope_from_above(image: Gray, h: Array, slope: Array) -> None:
    """s[r, c] = I(H·(c, r + 1)) − I(H·(c, r − 1)), bilinearly; zero where either is unseen or pure black."""
    one, width = np.float32(1.0), np.uint32(image.shape[1])
    last_u, last_v = np.float32(image.shape[1] - 1), np.float32(image.shape[0] - 1)
    pixels = image.ravel()
    grey = np.empty((3, COLUMNS), np.float32)
    us, vs = np.empty(COLUMNS, np.float32), np.empty(COLUMNS, np.float32)
    for row in range(-1, len(slope) + 1):
        r = np.float32(row)
        u0, v0, w0 = h[0, 1] * r + h[0, 2], h[1, 1] * r + h[1, 2], h[2, 1] * r + h[2, 2]
        for column in range(COLUMNS):
            c = np.float32(column)
            w = h[2, 0] * c + w0
            u, v = (h[0, 0] * c + u0) / w, (h[1, 0] * c + v0) / w
            inside = (w > 0) & (u >= 0) & (u < last_u) & (v >= 0) & (v < last_v)
            us[column], vs[column] = u if inside else -one, v
        ahead, behind = grey[(row + 1) % 3], grey[(row + 2) % 3]
        for column in range(COLUMNS):
            ahead[column] = -one
            if us[column] >= 0:
                left, top = np.uint32(us[column]), np.uint32(vs[column])
                right_share, low_share = us[column] - np.float32(left), vs[column] - np.float32(top)
                at = np.uint64(top * width + left)
                a, b = np.float32(pixels[at]), np.float32(pixels[at + np.uint64(1)])
                c, d = np.float32(pixels[at + width]), np.float32(pixels[at + width + np.uint64(1)])
                upper = a + right_share * (b - a)
                ahead[column] = upper + low_share * (c + right_share * (d - c) - upper) if a * d > 0 else -one
        if row > 0:
            out = slope[row - 1]
            for column in range(COLUMNS):
                seen = (ahead[column] >= 0) & (behind[column] >= 0)
                out[column] = ahead[column] - behind[column] if seen else np.float32(0.0)


@kernel
def _normalise(slope: Array, energy: Array) -> None:
    """s ← s / √(mean of s² nearby + floor²)."""
    for i in range(len(slope)):
        slope[i] /= np.sqrt(energy[i] + np.float32(NOISE_FLOOR**2))


@kernel
def _correlate(near: Array, far: Array, band_edges: Array, shift_rows: Array, correlations: Array) -> None:
    """C[cell, k] = mean over the cell of near[r, c] · far[r + shift_k, c]."""
    sums = np.empty(COLUMNS, np.float32)
    for band in range(len(band_edges) - 1):
        first, end = band_edges[band], band_edges[band + 1]
        share = np.float32(1.0 / (CELL_COLUMNS * (end - first)))
        for k in range(len(shift_rows)):
            shift = shift_rows[k]
            for column in range(COLUMNS):
                sums[column] = 0.0
            for row in range(max(first, -shift), min(end, len(far) - shift) - 1, 2):
                a, b, c, d = near[row], far[row + shift], near[row + 1], far[row + 1 + shift]
                for column in range(COLUMNS):
                    sums[column] += a[column] * b[column] + c[column] * d[column]
            for cell in range(CELLS_ACROSS):
                total = np.float32(0.0)
                for column in range(CELL_COLUMNS):
                    total += sums[cell * CELL_COLUMNS + column]
                correlations[band, cell, k] = total * share


@kernel
def _look(near: Gray, far: Gray, h: Array, band_edges: Array, looks: Array) -> None:
    """Per cell, at the same pixels of both images: share in view, brightness, both contrasts, and their likeness."""
    for band in range(len(band_edges) - 1):
        for cell in range(CELLS_ACROSS):
            count = grey = near_energy = far_energy = shared = np.float64(0.0)
            for sample in range(32):
                c = CELL_COLUMNS * (cell + (sample * 13 % 32 + 0.5) / 32)
                r = band_edges[band] + (band_edges[band + 1] - band_edges[band]) * (sample + 0.5) / 32
                w = h[2, 0] * c + h[2, 1] * r + h[2, 2]
                u, v = (h[0, 0] * c + h[0, 1] * r + h[0, 2]) / w, (h[1, 0] * c + h[1, 1] * r + h[1, 2]) / w
                if w > 0 and 1 <= u < near.shape[1] - 1 and 1 <= v < near.shape[0] - 1:
                    x, y = int(u), int(v)
                    a = np.float64(near[y + 1, x]) - np.float64(near[y - 1, x])
                    b = np.float64(far[y + 1, x]) - np.float64(far[y - 1, x])
                    count, grey = count + 1.0, grey + near[y, x]
                    near_energy, far_energy, shared = near_energy + a * a, far_energy + b * b, shared + a * b
            if count > 0:
                looks[0, band, cell] = count / 32
                looks[1, band, cell] = grey / (255 * count)
                looks[2, band, cell] = np.log(1.0 + near_energy / count) / 6
                looks[3, band, cell] = np.log(1.0 + far_energy / count) / 6
                looks[4, band, cell] = 2 * shared / (near_energy + far_energy + count)
