import re
from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import linprog

from ccn_filter.constraints import BOUND, SUM_ABOVE, SUM_BELOW, WINNER, robust_constraints, tracking_rate
from ccn_filter.design import Gains, design_gains, margins
from ccn_filter.settings import FilterSettings
from ccn_vo_common.errors import InputError

PAPER = FilterSettings(excitation_gain=0.998, inhibition_gain=0.621, tracking_gain=80.0)


def primal_margins(gains, n, settings):
    """(4), (15) and (19) straight from the dynamics, over the whole polytope, with no bins merged."""
    z = np.eye(2 * n + 1)
    h, v, v_sum = z[:n], z[n:-1], z[-1]
    reach = len(gains.g0) // 2
    kernel = sum(tap * np.eye(n, k=k - reach) for k, tap in enumerate(gains.g0))
    v_rate = -v + h + kernel @ v - gains.g1 * v_sum
    error = v_sum - v.sum(axis=0)
    error_rate = -gains.g2 * error - v_rate.sum(axis=0)
    c1, c3, b = settings.bound_rate, tracking_rate(n, settings), settings.sum_tolerance

    def worst(objective, mode=0):
        return -linprog(
            -objective,
            A_ub=[*(np.delete(h, mode, axis=0) - h[mode]), error, -error],
            b_ub=[-settings.input_margin] * (n - 1) + [b, b],
            bounds=[(0, 1)] * n + [(0, settings.max_activity)] * n + [(None, None)],
        ).fun

    return {
        WINNER: -max(worst(v_rate[i] - v_rate[mode], mode) for mode, i in permutations(range(n), 2)),
        BOUND: c1 * settings.max_activity - max(worst(v_rate[i] + c1 * v[i], i) for i in range(n)),
        SUM_ABOVE: c3 * b - worst(error_rate + c3 * error),
        SUM_BELOW: c3 * b - worst(-error_rate - c3 * error),
    }


def test_sixteen_bins_give_the_solution_of_the_printed_program():
    gains = design_gains(16, FilterSettings())
    assert [*gains.g0, gains.g1, gains.g2] == pytest.approx([0.96875, 0.5625, 809.0])


@pytest.mark.parametrize(("bins", "width"), [(2, 1), (9, 1), (9, 3), (7, 5), (4, 9)])
def test_designed_gains_meet_the_primal_constraints(bins, width):
    settings = FilterSettings(kernel_width=width)
    gains = design_gains(bins, settings)
    assert len(gains.g0) == width
    assert min(primal_margins(gains, bins, settings).values()) > -1e-6
    assert gains.eigenvalues().real.max() < 0


@pytest.mark.parametrize("g0", [[0.9], [0.02, 1.1, 0.02], [-0.1, 0.3, 0.5, 0.3, -0.1]])
def test_merging_bins_changes_no_margin(g0):
    settings, gains = FilterSettings(kernel_width=len(g0), bound_rate=0.5), Gains(np.array(g0), 0.4, 300.0)
    assert margins(gains, 13, settings) == pytest.approx(primal_margins(gains, 13, settings), abs=1e-5)


def test_the_program_does_not_grow_with_the_bins():
    few, many = (robust_constraints(bins, FilterSettings(kernel_width=5)) for bins in (50, 500))
    assert [each.c.shape for each in few] == [each.c.shape for each in many]


def test_the_papers_gains_miss_only_the_tracking_constraint():
    gains = design_gains(16, PAPER)
    room = margins(gains, 16, PAPER)
    assert [name for name, margin in room.items() if margin < 0] == [SUM_ABOVE]
    assert room[BOUND] == 0
    assert gains.eigenvalues() == pytest.approx([-0.628, -79.4], rel=1e-3)


@pytest.mark.parametrize(("bins", "rate"), [(16, 80.0), (64, 800.0)])
def test_an_infeasible_design_names_a_rate_that_works(bins, rate):
    with pytest.raises(InputError, match="raise 'tracking_rate' to") as refusal:
        design_gains(bins, FilterSettings(tracking_rate=rate))
    advice = float(re.search(r"to (\d+)", str(refusal.value))[1])
    assert design_gains(bins, FilterSettings(tracking_rate=advice)).g2 > advice


@pytest.mark.parametrize(
    ("bins", "values", "message"),
    [
        (16, {"max_activity": 1.0}, "raise 'max_activity'"),
        (16, {"bound_rate": 0.01}, "raise 'bound_rate'"),
        (16, {"excitation_gain": 1.9, "inhibition_gain": 0.5, "tracking_gain": 80.0}, "unstable.*'excitation_gain'"),
        (16, {"excitation_gain": 0.9, "inhibition_gain": 5.0, "tracking_gain": 1.0}, "unstable.*'tracking_gain'"),
        (16, {"excitation_gain": 0.9}, "set all of"),
        (16, {"kernel_width": 2}, "'kernel_width' must be odd"),
        (513, {}, "2 to 512 bins"),
    ],
)
def test_a_bad_design_says_what_to_change(bins, values, message):
    with pytest.raises(InputError, match=message):
        design_gains(bins, FilterSettings(**values))
