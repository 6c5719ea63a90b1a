"""The paper's robust constraints (14), (18), (21) and (22), each as (M g + q)ᵀ z ≤ r for all z with C z ≤ d.

Here g is the kernel's taps from its centre outwards, then g1 and g2, and z is (h, v, v_sum). The polytope treats all
bins alike, so bins that a constraint also treats alike can share one coordinate, their sum. What is left does not grow
with the number of bins, and has the same worst case.
"""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from ccn_filter.settings import FilterSettings
from ccn_vo_common.arrays import Array

MAX_INPUT = 1.0
"""M_h. The dynamics scale with their input, so only M_v / M_h matters."""

WINNER, BOUND = "winner takes all (14)", "upper bound (18)"
SUM_ABOVE, SUM_BELOW = "sum neuron's excess (21)", "sum neuron's deficit (22)"


@dataclass(frozen=True)
class Constraint:
    name: str
    m: Array
    q: Array
    r: float
    c: Array
    d: Array


def robust_constraints(bins: int, settings: FilterSettings) -> list[Constraint]:
    """Every distinct constraint, wherever the input's mode lies."""
    reach = settings.kernel_width // 2
    *taps, g1, g2, one = np.eye(reach + 4)  # Each coefficient of z is a row over (g, 1).
    tap_at = np.array([*taps, 0.0 * one])
    c1, c3, b = settings.bound_rate, tracking_rate(bins, settings), settings.sum_tolerance

    # Farther from the ends and from each other than these, bins only repeat the same cases.
    cases = [i for i in range(bins) if i <= 3 * reach + 1 or i >= bins - reach - 1]
    distances = {i: np.abs(np.arange(bins) - i) for i in cases}
    own = {i: np.outer(distances[i] == 0, one) for i in cases}
    growth = {i: tap_at[np.minimum(distances[i], reach + 1)] - own[i] for i in cases}  # A_i g0 − e_i
    # Unlike (20), this counts only the taps that land on a bin.
    landing = np.array(
        [np.convolve(np.ones(bins), np.abs(np.arange(-reach, reach + 1)) == k) for k in range(reach + 1)]
    )
    excess = g2 + (1.0 - c3) * one - landing[:, reach : reach + bins].T @ taps
    excess_of_sum = bins * g1 - g2 + c3 * one

    # Name, coefficients of h (the mode, one other bin, each of the rest), of v and of v_sum, and r.
    rows = [(WINNER, (-1, 1, 0), growth[i] - growth[mode], 0.0 * one, 0.0) for mode, i in permutations(cases, 2)]
    rows += [(BOUND, (1, 0, 0), growth[i] + c1 * own[i], -g1, c1 * settings.max_activity) for i in cases]
    rows += [(SUM_ABOVE, (-1, -1, -1), excess, excess_of_sum, c3 * b)]
    rows += [(SUM_BELOW, (1, 1, 1), -excess, -excess_of_sum, c3 * b)]

    distinct = {}
    for name, of_input, of_bins, of_sum, r in rows:
        kinds, counts = _alike(of_bins)
        if (key := (name, kinds.tobytes(), counts.tobytes())) not in distinct:
            coefficients = np.vstack([np.outer(of_input, one), kinds, of_sum])
            distinct[key] = Constraint(
                name, coefficients[:, :-1], coefficients[:, -1], r, *_polytope(bins, counts, settings)
            )
    return list(distinct.values())


def tracking_rate(bins: int, settings: FilterSettings) -> float:
    """c3 = c4. (21) needs one that grows with bins² M_v / b; this rule passes through the paper's 800 at 16 bins."""
    suitable = 400.0 * (max(bins, 16) / 16) ** 2 * settings.max_activity / settings.sum_tolerance
    return settings.tracking_rate or suitable


def _alike(rows: Array) -> tuple[Array, Array]:
    """The distinct rows and how often each occurs."""
    used = rows.any(axis=1)
    kinds, counts = np.unique(rows[used], axis=0, return_counts=True)
    return np.vstack([kinds, np.zeros(rows.shape[1])]), np.append(counts, np.count_nonzero(~used))


def _polytope(bins: int, counts: Array, settings: FilterSettings) -> tuple[Array, Array]:
    """C and d of (24), for neurons merged into groups of `counts`."""
    mode, other, rest, *groups, v_sum = z = np.eye(len(counts) + 4)
    error = v_sum - np.sum(groups, axis=0)
    faces = [
        *((-coordinate, 0.0) for coordinate in z[:-1]),
        *zip(groups, counts * settings.max_activity, strict=True),  # (6)
        (mode, MAX_INPUT),  # (7)
        (other - mode, -settings.input_margin),  # (8)
        (rest - (bins - 2) * mode, -(bins - 2) * settings.input_margin),
        (error, settings.sum_tolerance),  # (11)
        (-error, settings.sum_tolerance),
    ]
    return np.array([normal for normal, _ in faces]), np.array([offset for _, offset in faces])
