"""Which matches belong to the still world: RANSAC, with each hypothesis weighed by how plausible its motion is."""

import numpy as np

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.geometry import invert
from ccn_vo_common.jit import inner, kernel
from pcnn_vo import cholesky
from pcnn_vo.motion import Motion
from pcnn_vo.projection import COLUMNS, POSE, RESIDUAL, add_product, linearise, nudge, transfer

_HALF_PLAUSIBLE = 30.0
"""A motion at this squared Mahalanobis distance from the guess needs twice the support."""
_MIN_HYPOTHESES = 16
_DRAWS = np.random.default_rng(0).random((4096, 3))


def find_consensus(
    points: Array, observed: Array, tolerances: Array, votes: Array, guess: Motion, max_hypotheses: int = 200
) -> tuple[Transform, Array]:
    """The motion from the camera that has `points` to the one that `observed` them, and which matches agree.

    A match agrees if its errors in x/z, y/z and 1/z, divided by the three `tolerances`, lie in the unit ball.
    """
    agrees = np.zeros(len(points), np.bool_)
    best = invert(guess.transform)
    if len(points) >= 3:
        samples = (_DRAWS[:max_hypotheses] * len(points)).astype(np.int64)
        _ransac(best, agrees, points, observed, 1 / tolerances, votes, np.linalg.inv(guess.covariance), samples)
    return invert(best), agrees


@kernel
def _ransac(
    best: Array,
    agrees: Array,
    points: Array,
    observed: Array,
    weights: Array,
    votes: Array,
    information: Array,
    samples: Array,
) -> None:
    guess, best_score, needed = best.copy(), -1.0, float(len(samples))
    for index in range(len(samples)):
        if index >= max(needed, _MIN_HYPOTHESES):
            break
        pose, departure = guess.copy(), np.zeros(6)
        if index > 0:  # The guess itself is the first hypothesis.
            _fit(pose, departure, points, observed, weights, information, samples[index], 5)
        if _score(agrees, pose, points, observed, weights, votes) * _plausibility(departure, information) <= best_score:
            continue
        _fit(pose, departure, points, observed, weights, information, np.nonzero(agrees)[0], 1)
        score = _score(agrees, pose, points, observed, weights, votes) * _plausibility(departure, information)
        if score > best_score:
            best_score, needed = score, 12.0 / ((agrees.sum() + 1) / len(agrees)) ** 3
            for row in range(3):
                for column in range(4):
                    best[row, column] = pose[row, column]
    _score(agrees, best, points, observed, weights, votes)


@kernel
def _fit(
    pose: Array,
    departure: Array,
    points: Array,
    observed: Array,
    weights: Array,
    information: Array,
    chosen: Array,
    iterations: int,
) -> None:
    """Gauss–Newton on the chosen matches and the guess, from which the pose has come by `departure`."""
    rows, hessian, gradient = np.empty((3, COLUMNS)), np.empty((6, 6)), np.empty((1, 6))
    step = gradient[0]
    for _ in range(iterations):
        for a in range(6):
            step[a] = 0.0
            for b in range(6):
                hessian[a, b] = information[a, b]
                step[a] -= information[a, b] * departure[b]
        for i in chosen:
            linearise(rows, pose, (points[i, 0], points[i, 1], points[i, 2]), observed[i], weights)
            add_product(gradient, (0, 0), rows, RESIDUAL, rows, POSE, 1.0)
            add_product(hessian, (0, 0), rows, POSE, rows, POSE, 1.0)
        cholesky.factor(hessian)
        cholesky.solve(hessian, step)
        nudge(pose, step)
        for a in range(6):
            departure[a] += step[a]


@inner
def _score(agrees: Array, pose: Array, points: Array, observed: Array, weights: Array, votes: Array) -> float:
    """Σ vote·max(0, 1 − e²)"""
    score = 0.0
    for i in range(len(points)):
        x, y, d, scale = transfer(pose, points[i, 0], points[i, 1], points[i, 2])
        error = ((x - observed[i, 0]) * weights[0]) ** 2 + ((y - observed[i, 1]) * weights[1]) ** 2
        error += ((d - observed[i, 2]) * weights[2]) ** 2
        agrees[i] = (error < 1.0) & (scale > 0.0)
        score += votes[i] * (1.0 - error) if agrees[i] else 0.0
    return score


@inner
def _plausibility(departure: Array, information: Array) -> float:
    """Heavy-tailed, so that enough matches overrule the guess. Zero for a fit that diverged."""
    distance = 0.0
    for a in range(6):
        for b in range(6):
            distance += departure[a] * information[a, b] * departure[b]
    return 1.0 / (1.0 + distance / _HALF_PLAUSIBLE) if distance < np.inf else 0.0
