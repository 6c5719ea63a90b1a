"""Gains from the linear program (26)."""

import dataclasses
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from ccn_filter.constraints import BOUND, WINNER, Constraint, robust_constraints, tracking_rate
from ccn_filter.settings import FilterSettings
from ccn_vo_common.arrays import Array
from ccn_vo_common.errors import InputError
from ccn_vo_common.speed import MAX_BINS


@dataclass(frozen=True)
class Gains:
    g0: Array
    """The local kernel: symmetric, so that it pulls the mode to neither side."""
    g1: float
    g2: float

    def eigenvalues(self) -> Array:
        """Of the winning neuron and the summing neuron together. Every losing neuron adds one at −1."""
        own_gain = self.g0[len(self.g0) // 2]
        return np.sort(np.linalg.eigvals([[own_gain - 1.0, -self.g1], [self.g2, -self.g2]]))[::-1]


@lru_cache(maxsize=16)
def design_gains(bins: int, settings: FilterSettings) -> Gains:
    """The gains that the settings fix, or else those with the largest sum of margins. Either kind must be stable."""
    if not 2 <= bins <= MAX_BINS:
        raise InputError(f"the filter takes from 2 to {MAX_BINS} bins, not {bins}")
    if settings.excitation_gain:
        gains = Gains(np.array([settings.excitation_gain]), settings.inhibition_gain, settings.tracking_gain)
        remedy = "lower 'excitation_gain', or raise 'inhibition_gain' and 'tracking_gain'"
    else:
        g = _solve(robust_constraints(bins, settings))
        if g is None:
            raise InputError(f"no gains meet the filter's constraints for {bins} bins: {_remedy(bins, settings)}")
        gains = Gains(np.r_[g[-3:0:-1], g[:-2]], float(g[-2]), float(g[-1]))
        remedy = "raise 'tracking_rate' or lower 'input_margin'"
    if gains.eigenvalues().real.max() >= 0.0 or gains.g1 > gains.g2:  # Remark 2
        raise InputError(f"the filter's gains are unstable: {remedy}")
    return gains


def margins(gains: Gains, bins: int, settings: FilterSettings) -> dict[str, float]:
    """The room that each kind of constraint has left in its worst case, the inner problem of (25). Negative: missed."""
    g = np.r_[gains.g0[len(gains.g0) // 2 :], gains.g1, gains.g2]
    room: dict[str, float] = {}
    for each in robust_constraints(bins, settings):
        worst = -linprog(-(each.m @ g + each.q), A_ub=each.c, b_ub=each.d, bounds=(None, None)).fun
        room[each.name] = min(room.get(each.name, np.inf), each.r - worst)
    return {name: round(margin, 6) + 0.0 for name, margin in room.items()}  # To the solver's tolerance.


def _solve(constraints: list[Constraint]) -> Array | None:
    """(26) with equal weights, over g, the slacks δ_j ≤ 0 and the duals p_j ≤ 0. None if it is infeasible."""
    m = np.vstack([each.m for each in constraints])
    c_transposed = sparse.block_diag([sparse.coo_array(each.c.T) for each in constraints])
    d = sparse.block_diag([sparse.coo_array(each.d[None]) for each in constraints])
    gains, slacks, duals = m.shape[1], len(constraints), d.shape[1]
    solution = linprog(
        np.r_[np.zeros(gains), np.ones(slacks), np.zeros(duals)],
        A_ub=sparse.hstack([sparse.coo_array((slacks, gains)), -sparse.eye_array(slacks), -d]),
        b_ub=[each.r for each in constraints],
        A_eq=sparse.hstack([m, sparse.coo_array((len(m), slacks)), c_transposed]),
        b_eq=-np.concatenate([each.q for each in constraints]),
        bounds=[(None, None)] * gains + [(None, 0.0)] * (slacks + duals),
    )
    return solution.x[:gains] if solution.success else None


def _remedy(bins: int, settings: FilterSettings) -> str:
    """Name the setting to change, by finding what makes the program feasible."""
    if _solve([each for each in robust_constraints(bins, settings) if each.name in (WINNER, BOUND)]) is None:
        if settings.max_activity <= settings.sum_tolerance:
            return f"raise 'max_activity' above 'sum_tolerance' ({settings.sum_tolerance:g})"
        return "raise 'bound_rate' or lower 'sum_tolerance'"
    rate = tracking_rate(bins, settings)
    while (rate := 2.0 * rate) < 1e9:
        if _solve(robust_constraints(bins, dataclasses.replace(settings, tracking_rate=rate))) is not None:
            return f"raise 'tracking_rate' to {rate:g}"
    return "raise 'max_activity'"
