import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from ccn_filter.design import Gains, design_gains
from ccn_filter.dynamics import advance
from ccn_filter.settings import FilterSettings

PAPER = Gains(np.array([0.998]), 0.621, 80.0)
MAX_ACTIVITY = FilterSettings().max_activity

seeds = st.integers(0, 2**32)
designs = st.sampled_from([(2, 1), (16, 1), (90, 1), (512, 1), (16, 5), (4, 9), (8, 15)])


def designed(bins, width=1):
    return design_gains(bins, FilterSettings(kernel_width=width))


def run(gains, h, duration, v=None, v_sum=None):
    v = np.zeros(len(h)) if v is None else v.copy()
    return v, advance(v, float(v.sum()) if v_sum is None else v_sum, h, duration, gains.g0, gains.g1, gains.g2)


def peak(height, at=5, bins=16):
    return height * np.eye(bins)[at]


def test_the_equilibrium_is_that_of_equation_27():
    v, v_sum = run(PAPER, peak(0.4) + peak(0.2, at=9), 100.0)
    assert v == pytest.approx(peak(0.64205), abs=1e-5)
    assert v_sum == pytest.approx(0.64205, abs=1e-5)


@pytest.mark.parametrize("gains", [PAPER, designed(16), Gains(np.array([0.01, 1.02, 0.01]), 0.7, 300.0)])
def test_it_follows_a_precise_solution_of_equation_10(gains):
    rng = np.random.default_rng(0)
    h, start = rng.random(16), 0.2 * rng.random(16)

    def rates(_, state):
        v, v_sum = state[:-1], state[-1]
        drive = h + np.convolve(v, gains.g0, "same") - gains.g1 * v_sum
        return [*(np.maximum(drive, 0) - v), gains.g2 * (v.sum() - v_sum)]

    precise = solve_ivp(rates, (0, 1.5), [*start, start.sum()], "LSODA", rtol=1e-7, atol=1e-9).y[:, -1]
    assert np.append(*run(gains, h, 1.5, start)) == pytest.approx(precise, abs=0.01)


@given(designs, seeds)
def test_the_winner_takes_all_from_any_state(design, seed):
    rng, bins = np.random.default_rng(seed), design[0]
    h, mode = 0.8 * rng.random(bins), rng.integers(bins)
    h[mode] = np.delete(h, mode).max() + 0.1
    v = MAX_ACTIVITY * rng.random(bins)
    for _ in range(10):
        v, _ = run(designed(*design), h, 30.0, v)
    assert v.argmax() == mode
    assert np.delete(v, mode).max() < 1e-6


@given(designs, seeds)
def test_the_mode_persists_through_any_time_without_input(design, seed):
    rng, gains = np.random.default_rng(seed), designed(*design)
    h = rng.random(design[0])
    v, v_sum = run(gains, h, 5.0)
    for gap in 10.0 ** rng.uniform(-3, 6, 200):
        v, v_sum = run(gains, np.zeros_like(h), gap, v, v_sum)
    assert v.argmax() == h.argmax()
    assert v.max() > 0


@given(designs, seeds)
def test_the_state_stays_bounded_for_any_input_and_any_gap(design, seed):
    rng, gains = np.random.default_rng(seed), designed(*design)
    v = MAX_ACTIVITY * rng.random(design[0])
    v_sum = v.sum()
    for gap in 10.0 ** rng.uniform(-9, 9, 50):
        v, v_sum = run(gains, np.round(rng.random(len(v)) ** rng.integers(1, 9), rng.integers(2)), gap, v, v_sum)
        assert 0 <= v.min() <= v.max() <= MAX_ACTIVITY + 1e-9
        assert abs(v_sum - v.sum()) <= FilterSettings().sum_tolerance


def test_a_settled_network_needs_1_62_time_units_to_change_its_mind():
    settled, _ = run(PAPER, peak(0.4), 100.0)
    assert [run(PAPER, peak(0.4, at=11), time, settled)[0].argmax() for time in (1.58, 1.66)] == [5, 11]
