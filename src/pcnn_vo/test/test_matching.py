import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pcnn_vo.matching import match


@given(st.integers(0, 1000), st.sampled_from([10.0, 40.0, np.inf]))
def test_matches_are_the_distinct_mutual_nearest_in_the_window(seed, radius):
    random = np.random.default_rng(seed)
    candidates, pixels = random.integers(256, size=(60, 128), dtype=np.uint8), random.integers(100, size=(60, 2))
    queries = candidates[:40] ^ random.integers(64, size=(40, 128), dtype=np.uint8)
    expected = pixels[:40] + random.normal(0, 10, (40, 2))
    distances = np.abs(queries[:, None].astype(float) - candidates).sum(axis=2)
    distances[np.abs(expected[:, None] - pixels).max(axis=2) > radius] = np.inf
    best, second = np.sort(distances)[:, :2].T
    nearest = distances.argmin(axis=1)
    kept = np.flatnonzero((best < 0.9 * second) & (distances.argmin(axis=0)[nearest] == np.arange(40)))

    found = match(queries, candidates, pixels, expected, np.full(40, radius))
    np.testing.assert_array_equal(found, (kept, nearest[kept]))
