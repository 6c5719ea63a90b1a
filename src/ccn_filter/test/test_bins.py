import numpy as np
import pytest

from ccn_filter.bins import carry

UNEVEN = np.array([0.0, 1.0, 2.0, 4.0, 8.0])


@pytest.mark.parametrize(
    ("to_mps", "expected"),
    [(0.75, [0.75, 0.25, 0, 0.5]), (3.5, [0, 0, 0.75, 0.75]), (99.0, [0, 0, 0, 1.5]), (-99.0, [1, 0, 0, 0.5])],
)
def test_carrying_moves_the_state_by_bins_and_keeps_its_sum(to_mps, expected):
    v = np.array([1.0, 0.0, 0.0, 0.5])
    carry(v, UNEVEN, 0.5, to_mps)
    assert v == pytest.approx(expected)
