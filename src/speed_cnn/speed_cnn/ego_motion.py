"""The turn between two views and the direction of travel, from the epipolar constraint.

Points are in normalised coordinates of the level frame, whose z axis is the usual direction of travel. The five
unknowns are a small rotation ω and the epipole e. Once the turn is taken out, a still point moves along its line to e.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from ccn_vo_common.arrays import Array
from ccn_vo_common.jit import kernel

TRACK_NOISE = 4.5e-4
INLIER_DISTANCE = 2e-3
CLEAR_PARALLAX = 0.005
_LONG_DESCENT = (8.0, 8.0, 6.0, 4.0, 4.0, 2.5, 2.0, 1.5, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0)
"""The robust scale at each step, in track noises. Half as many steps do once the horizon is known."""
_RANDOM = np.random.default_rng(0)
_PICKS, _SPREADS = _RANDOM.random((256, 3)), _RANDOM.standard_normal((256, 2)) * _RANDOM.choice([0.3, 1, 3], (256, 1))


@dataclass(frozen=True)
class EgoMotion:
    near_from_far: Array
    epipole: Array
    epipole_variance: Array
    across: Array
    """Each point's distance from its epipolar line."""
    along: Array
    """Each point's parallax: the change in the reciprocal of its distance from the epipole."""


def fit_ego_motion(near: Array, far: Array, weights: Array, turn: Array, epipole: Array, stddev: Array) -> EgoMotion:
    """Fit to tracks, given the expected rotation matrix and epipole and the five standard deviations of those."""
    terms = np.empty((len(near), 7))
    offset = np.zeros(5)
    _linearise(near, far, turn, epipole, terms)
    _consensus(terms, weights, stddev, _PICKS, _SPREADS, offset)
    information = np.zeros((5, 5))
    leverages = np.sort(terms[:, 3] ** 2 + terms[:, 4] ** 2)
    most_leverage = 1e-6 + 4 * leverages[len(near) // 2] if len(near) else 1.0
    for scale in _LONG_DESCENT if stddev[4] > 0.015 else _LONG_DESCENT[3::2]:
        _linearise(near, far, cv2.Rodrigues(offset[:3])[0] @ turn, epipole + offset[3:], terms)
        gradient = _normal_equations(terms, weights, scale * TRACK_NOISE, most_leverage, offset, stddev, information)
        offset -= cv2.solve(information, gradient[:, None], flags=cv2.DECOMP_CHOLESKY)[1].ravel()
    variance = cv2.invert(information, flags=cv2.DECOMP_CHOLESKY)[1].diagonal()[3:]
    return EgoMotion(cv2.Rodrigues(offset[:3])[0] @ turn, epipole + offset[3:], variance, terms[:, 5], terms[:, 6])


@kernel
def _linearise(near: Array, far: Array, turn: Array, epipole: Array, terms: Array) -> None:
    """Per point: the five derivatives of r = (a − e) × (b − a) / |m − e|, m being midway; then r and the parallax."""
    for i in range(len(near)):
        depth = turn[2, 0] * far[i, 0] + turn[2, 1] * far[i, 1] + turn[2, 2]
        x = (turn[0, 0] * far[i, 0] + turn[0, 1] * far[i, 1] + turn[0, 2]) / depth
        y = (turn[1, 0] * far[i, 0] + turn[1, 1] * far[i, 1] + turn[1, 2]) / depth
        flow_x, flow_y = x - near[i, 0], y - near[i, 1]
        out_x, out_y = near[i, 0] - epipole[0], near[i, 1] - epipole[1]
        radius = np.sqrt((out_x + flow_x / 2) ** 2 + (out_y + flow_y / 2) ** 2 + 1e-4)
        terms[i, 0] = (-out_x * (1 + y * y) + out_y * x * y) / radius
        terms[i, 1] = (out_x * x * y - out_y * (1 + x * x)) / radius
        terms[i, 2] = (out_x * x + out_y * y) / radius
        terms[i, 5] = (out_x * flow_y - out_y * flow_x) / radius
        # Without the divisor's share of the derivative, noise would pull e towards the middle of the points.
        terms[i, 3] = (terms[i, 5] * (out_x + flow_x / 2) / radius - flow_y) / radius
        terms[i, 4] = (terms[i, 5] * (out_y + flow_y / 2) / radius + flow_x) / radius
        terms[i, 6] = -(out_x * flow_x + out_y * flow_y) / (radius * (radius * radius + 0.01))


@kernel
def _consensus(terms: Array, weights: Array, stddev: Array, picks: Array, spreads: Array, best: Array) -> None:
    """RANSAC on the linearised constraint: draw an epipole, and let three points give ω by Cramer's rule.

    A sudden turn costs support, since a truck that crosses the view looks just like one.
    """
    count = len(terms)
    if count < 3:
        return
    best_score = -1e9
    total = 0.0
    for i in range(count):
        total += weights[i]
    for trial in range(len(picks)):
        e_x, e_y = spreads[trial, 0] * stddev[3], spreads[trial, 1] * stddev[4]
        p, q, r = int(picks[trial, 0] * count), int(picks[trial, 1] * count), int(picks[trial, 2] * count)
        w_x = w_y = w_z = determinant = 0.0
        for _ in range(3):
            c_x = terms[q, 1] * terms[r, 2] - terms[q, 2] * terms[r, 1]
            c_y = terms[q, 2] * terms[r, 0] - terms[q, 0] * terms[r, 2]
            c_z = terms[q, 0] * terms[r, 1] - terms[q, 1] * terms[r, 0]
            determinant = terms[p, 0] * c_x + terms[p, 1] * c_y + terms[p, 2] * c_z
            wanted = -(terms[p, 5] + terms[p, 3] * e_x + terms[p, 4] * e_y)
            w_x, w_y, w_z = w_x + wanted * c_x, w_y + wanted * c_y, w_z + wanted * c_z
            p, q, r = q, r, p
        if abs(determinant) < 1e-6:
            continue
        w_x, w_y, w_z = w_x / determinant, w_y / determinant, w_z / determinant
        surprise = (w_x / stddev[0]) ** 2 + (w_y / stddev[1]) ** 2 + (w_z / stddev[2]) ** 2
        score = -total * (min(0.025 * surprise, 0.5) + 0.01 * (abs(spreads[trial, 0]) + abs(spreads[trial, 1])))
        for i in range(count):
            turned = terms[i, 0] * w_x + terms[i, 1] * w_y + terms[i, 2] * w_z
            distance = terms[i, 5] + turned + terms[i, 3] * e_x + terms[i, 4] * e_y
            score += weights[i] / (1.0 + (distance / INLIER_DISTANCE) ** 2)
        if score > best_score:
            best_score = score
            best[0], best[1], best[2], best[3], best[4] = w_x, w_y, w_z, e_x, e_y


@kernel
def _normal_equations(
    terms: Array, weights: Array, scale: float, most_leverage: float, offset: Array, stddev: Array, information: Array
) -> Array:
    """One Gauss–Newton step's JᵀWJ and JᵀWr, with Geman–McClure and Mallows weights and a Cauchy prior.

    Mallows's weight bounds a point's leverage on the epipole: one stray track close to it would otherwise pin it.
    The still world streams one way, so a point that streams the other is on a vehicle, and counts for little.
    """
    stream = 0.0
    for i in range(len(terms)):
        if abs(terms[i, 6]) > CLEAR_PARALLAX:
            stream += 1.0 if terms[i, 6] > 0 else -1.0
    stream = max(min(stream, 1.0), -1.0)
    gradient = np.empty(5)
    for j in range(5):
        for k in range(5):
            information[j, k] = 0.0
        information[j, j] = 1.0 / (stddev[j] ** 2 + offset[j] ** 2 / 9.0)
        gradient[j] = information[j, j] * offset[j]
    for i in range(len(terms)):
        weight = weights[i] / (scale * (1.0 + (terms[i, 5] / (2.0 * scale)) ** 2)) ** 2
        weight /= 1.0 + (terms[i, 3] ** 2 + terms[i, 4] ** 2) / most_leverage
        if stream * terms[i, 6] < -CLEAR_PARALLAX:
            weight *= 0.05
        for j in range(5):
            gradient[j] += weight * terms[i, j] * terms[i, 5]
            for k in range(5):
                information[j, k] += weight * terms[i, j] * terms[i, k]
    return gradient
