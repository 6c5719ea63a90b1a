import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccn_vo_common.speed import Histogram, bump, measure_bump, read_peak, rebinned

EDGES = np.linspace(-5.0, 40.0, 91)


@given(st.floats(0, 35), st.floats(0.25, 1.5), st.floats(0.05, 1), st.floats(0, 0.002))
def test_a_bump_reads_back_as_written_whatever_the_floor(speed, stddev, strength, floor):
    peak = read_peak(Histogram(EDGES, bump(EDGES, speed, stddev, strength).values + floor))
    assert peak.speed_mps == pytest.approx(speed, abs=0.015)
    assert peak.variance**0.5 == pytest.approx(stddev, abs=0.05)
    assert peak.strength == pytest.approx(strength, rel=0.01)


@pytest.mark.parametrize("level", [0.0, 0.01])
def test_a_flat_histogram_has_no_peak(level):
    assert read_peak(Histogram(EDGES, np.full(90, level))) is None


def test_each_of_two_bumps_can_be_read_from_its_flank():
    both = Histogram(EDGES, bump(EDGES, 3.1, 0.4, 0.6).values + bump(EDGES, 12.2, 0.4, 0.3).values)
    assert read_peak(both).speed_mps == pytest.approx(3.1, abs=0.01)
    assert measure_bump(EDGES, both.values, 32)[1] == pytest.approx(12.2, abs=0.01)


def test_the_speed_stays_in_the_highest_bin_of_a_skewed_bump():
    peak = read_peak(Histogram(np.array([0.0, 1.0, 2.0, 4.0, 8.0]), np.array([0.0, 0.4, 0.3, 0.3])))
    assert 1.0 < np.float32(peak.speed_mps) < 2.0


def test_rebinning_shares_out_each_bin_and_drops_what_lies_outside():
    histogram = Histogram(np.array([0.0, 2.0, 4.0]), np.array([0.2, 0.8]))
    assert rebinned(histogram, np.array([1.0, 3.0, 9.0])).values == pytest.approx([0.5, 0.4])
