from hypothesis import given
from hypothesis import strategies as st

from ccn_vo_common.pairing import LEFT, RIGHT, Pair, Pairer

MS = 10**6


@given(st.lists(st.tuples(st.booleans(), st.booleans(), st.integers(-4, 4)), max_size=40), st.integers(-2, 2))
def test_all_that_can_pair_does_and_the_rest_comes_alone(instants, right_arrives_later):
    arrivals = [(i, LEFT, 33 * i * MS, i) for i, (left, _, _) in enumerate(instants) if left]
    arrivals += [(i + right_arrives_later, RIGHT, (33 * i + ms) * MS, i) for i, (_, r, ms) in enumerate(instants) if r]
    pairer = Pairer(8 * MS, depth=3)
    pairs = [pair for _, *arrival in sorted(arrivals) for pair in pairer.push(*arrival)] + pairer.flush()
    expected = [
        (i if left else None, i if right else None) for i, (left, right, _) in enumerate(instants) if left or right
    ]
    assert [(pair.left, pair.right) for pair in pairs] == expected


def test_one_side_alone_waits_no_longer_than_the_depth():
    pairer = Pairer(8 * MS, depth=2)
    assert [pairer.push(LEFT, i * 100 * MS, i) for i in range(3)] == [[], [], [Pair(0, 0, None)]]
    assert pairer.problem is None
