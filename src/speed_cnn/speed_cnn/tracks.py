"""Corners followed from one view to another. They give the turn and the heading, never the scale."""

import cv2
import numpy as np

from ccn_vo_common.arrays import Array, Gray
from speed_cnn.view import View, halved

WINDOW_PX = 9
MAX_MISMATCH = 14.0
"""Mean difference in grey levels above which a patch counts as lost."""
MIN_CORNERNESS = 1e-5


def track(near: View, far: View, far_from_near: Array, cells: int) -> tuple[Array, Array, Array]:
    """Pixels (n, 2) in both views and whether each was found, starting from a guess of the rotation."""
    start = _corners(near.image, cells)
    if len(start) == 0:
        return start, start, np.zeros(0, bool)
    intrinsics = near.camera.matrix
    guess = cv2.perspectiveTransform(start[None], intrinsics @ far_from_near @ np.linalg.inv(intrinsics))[0]
    end, found, mismatch = cv2.calcOpticalFlowPyrLK(
        near.image,
        _exposed_like(far.image, near.image),
        start,
        guess,
        winSize=(WINDOW_PX, WINDOW_PX),
        maxLevel=3,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return start, end, (found.ravel() == 1) & (mismatch.ravel() < MAX_MISMATCH)


def _corners(image: Gray, count: int) -> Array:
    """The strongest corner in each cell of a grid, so that no one object supplies them all."""
    step, small = (2, halved(image)) if image.size < 160_000 else (4, halved(halved(image)))
    off_the_border = cv2.erode(small, np.ones((7, 7), np.uint8)) > 0  # Rectification leaves pure black around.
    strength = (cv2.cornerMinEigenVal(small, 3) * off_the_border)[2:-2, 2:-2]
    side = min(max(int((strength.size / count) ** 0.5), 2), *strength.shape)
    rows, columns = strength.shape[0] // side, strength.shape[1] // side
    grid = strength[: rows * side, : columns * side].reshape(rows, side, columns, side).swapaxes(1, 2)
    cells = grid.reshape(rows * columns, side * side)
    cell, best = np.arange(len(cells)), cells.argmax(1)
    corners = np.stack([cell % columns * side + best % side, cell // columns * side + best // side], axis=1)
    return (step * (corners[cells[cell, best] > MIN_CORNERNESS] + 2) + step // 2).astype(np.float32)


def _exposed_like(image: Gray, model: Gray) -> Array:
    gain = (cv2.mean(model)[0] + 1.0) / (cv2.mean(image)[0] + 1.0)
    return image if abs(gain - 1.0) < 0.02 else cv2.convertScaleAbs(image, alpha=gain)
