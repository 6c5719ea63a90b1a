from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccn_vo_common.errors import InputError
from ccn_vo_common.stamps import StampGate, Verdict


def verdicts(tenths):
    gate = StampGate()
    return "".join(gate.admit(stamp * 10**8).name[0] for stamp in tenths)


@pytest.mark.parametrize(
    ("tenths", "expected"),
    [
        ([0, 1, 2, 3], "AAAA"),
        ([10, 11, 11, 12], "AADA"),
        ([10, 11, 3, 12], "AADA"),
        ([10, 11, 60, 13, 14], "AADAA"),
        ([10, 11, 15, 13, 14, 15, 16], "AAADDDA"),
        ([10, 11, 60, 61, 62], "AADAA"),
        ([10, 11, 12, 10, 11, 12], "AAADRA"),
        ([90, 11, 12, 13], "ADRA"),
        ([0, 20, 40, 60, 80], "ADAAA"),
    ],
)
def test_live_stamps_are_accepted_dropped_or_restarted(tenths, expected):
    assert verdicts(tenths) == expected


def test_zero_stamps_are_named():
    with pytest.raises(InputError, match="stamps are all zero"):
        verdicts([0, 0, 0])


@given(st.lists(st.integers(1, 50), max_size=30), st.booleans())
def test_accepted_stamps_rise_between_restarts(tenths, looks_ahead):
    gate, last = StampGate(), 0
    for stamp, following in pairwise(tenths):
        verdict = gate.admit(stamp * 10**8, following * 10**8 if looks_ahead else None)
        assert verdict is not Verdict.ACCEPT or stamp > last
        last = last if verdict is Verdict.DROP else stamp
