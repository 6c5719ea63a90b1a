"""The motion between two stereo views of matched points, however far apart in time they are."""

import numpy as np

from ccn_vo_common.arrays import Array
from ccn_vo_common.camera import StereoCamera
from ccn_vo_common.geometry import invert
from pcnn_vo import projection
from pcnn_vo.adjustment import adjust
from pcnn_vo.consensus import find_consensus
from pcnn_vo.motion import Motion

_MIN_MATCHES = 12
_BIAS_DEVIATION_PX = 0.1
"""An error that all disparities share does not average out, and it grows with the square of the depth."""
MAX_SURPRISE = 22.5
"""χ² with six degrees of freedom exceeds this once in a thousand."""


def register(
    camera: StereoCamera,
    earlier: Array,
    later: Array,
    guess: Motion,
    deviation_px: float,
    max_hypotheses: int = 2000,
) -> tuple[Motion, Array] | None:
    """The motion between two stereo views of matched points, and which matches agree with it.

    `deviation_px` is how exactly the matches are placed. None unless geometry and the guess both bear the motion out.
    """
    if len(earlier) < _MIN_MATCHES:
        return None
    tolerances = projection.points_from(camera, np.array([[camera.left.cx, camera.left.cy]]) + 1.0, np.ones(1))[0]
    tolerances *= max(3 * deviation_px, 1.5)
    # Depth is surer in the nearer view, so its points are the ones to carry over.
    if np.median(later[:, 2] - earlier[:, 2]) > 0:
        backward, agrees = find_consensus(
            later, earlier, tolerances, np.ones(len(later)), guess.inverse(), max_hypotheses
        )
        transform = invert(backward)
    else:
        transform, agrees = find_consensus(earlier, later, tolerances, np.ones(len(later)), guess, max_hypotheses)
    if agrees.sum() < _MIN_MATCHES:
        return None

    observed = np.stack((earlier[agrees], later[agrees]), axis=1).astype(np.float32)
    weight = projection.weights_from(camera, np.full(1, deviation_px / 2), np.full(1, 0.1))
    weights = np.tile(weight.astype(np.float32), (len(observed), 2, 1))
    poses, landmarks = np.array([np.eye(4), invert(transform)]), projection.homogeneous(later[agrees]) @ transform.T
    for _ in range(4):
        fit = adjust(poses, landmarks, observed, weights)
    from_bias = fit.per_bias * _BIAS_DEVIATION_PX / (camera.left.fx * camera.baseline_m)
    motion = Motion(invert(poses[1]), 4 * np.linalg.inv(fit.information) + np.outer(from_bias, from_bias))
    return (motion, agrees) if guess.surprise(motion) < MAX_SURPRISE else None
