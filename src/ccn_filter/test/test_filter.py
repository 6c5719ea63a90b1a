import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccn_filter import FilterSettings, SpeedFilter
from ccn_vo_common.errors import InputError
from ccn_vo_common.speed import Histogram, bump

EDGES = np.linspace(-5.0, 40.0, 91)
PLAIN = FilterSettings(motion_model=False)

seeds = st.integers(0, 2**32)
either = st.sampled_from([FilterSettings(), PLAIN])


def stating(speed_mps, stddev_mps=0.3, strength=1.0):
    return bump(EDGES, speed_mps, stddev_mps, strength)


def run(histograms, settings=None, rate_hz=10):
    speed_filter = SpeedFilter(settings)
    return [speed_filter.step(frame / rate_hz, histogram) for frame, histogram in enumerate(histograms)]


def speeds(results):
    return np.array([result.speed.speed_mps for result in results])


def wild_stream(rng):
    """Stamps and histograms on uneven bins: noise, spikes, bumps and silence, at any scale and any gap."""
    edges = np.cumsum(rng.uniform(0.05, 3.0, rng.choice([3, 17, 91]))) - 5.0
    count = len(edges) - 1
    for stamp_s in np.cumsum(10.0 ** rng.uniform(-3, rng.choice([-0.5, 4]), 60)):
        choices = rng.random(count), np.eye(count)[rng.integers(count)], np.zeros(count)
        values = [*choices, bump(edges, rng.choice(edges), 1.0).values][rng.integers(4)]
        yield stamp_s, Histogram(edges, values * rng.choice([1e-7, 0.3, 1.0, 1e300]))


@given(either, seeds)
def test_the_highest_of_several_peaks_takes_all(settings, seed):
    first, second, third = np.random.default_rng(seed).permutation([2.2, 9.7, 16.3, 31.1])[:3]
    values = (
        stating(first, strength=0.5).values + stating(second, strength=0.3).values + stating(third, 0.3, 0.2).values
    )
    result = run([stating(second)] * 10 + [Histogram(EDGES, values)] * 120, settings)[-1]
    assert result.speed.speed_mps == pytest.approx(first, abs=0.25)
    assert result.histogram.values[np.abs(EDGES[1:] - first) > 2].sum() < 0.01


@given(either, st.floats(0, 35), st.floats(3, 30), st.sampled_from([None, Histogram(EDGES, np.full(90, 1 / 90))]))
def test_the_speed_persists_through_silence_and_outliers(settings, speed, offset, silence):
    outlier = stating((speed + offset) % 38)
    results = run([stating(speed)] * 20 + [outlier, stating(speed)] * 2 + [silence] * 100, settings)
    assert speeds(results) == pytest.approx(speed, abs=0.3)


@given(either, seeds)
def test_the_output_is_bounded_and_its_speed_lies_in_the_winning_bin(settings, seed):
    speed_filter = SpeedFilter(settings)
    for stamp_s, histogram in wild_stream(np.random.default_rng(seed)):
        if result := speed_filter.step(stamp_s, histogram):
            edges, values = result.histogram.bin_edges, result.histogram.values
            assert 0 <= values.min() < values.max() <= settings.max_activity
            assert edges[values.argmax()] < result.speed.speed_mps < edges[values.argmax() + 1]
            assert 0 < result.speed.variance < np.inf


@pytest.mark.parametrize("rate_hz", [10, 30])
@pytest.mark.parametrize("jump_mps", [1.5, 3.0, 20.0])
def test_a_lasting_change_wins_within_a_second(rate_hz, jump_mps):
    results = run([stating(5.0)] * 2 * rate_hz + [stating(5.0 + jump_mps)] * 3 * rate_hz, rate_hz=rate_hz)
    assert speeds(results)[3 * rate_hz :] == pytest.approx(5.0 + jump_mps, abs=0.3)


@pytest.mark.parametrize("rate_hz", [10, 30])
def test_it_keeps_up_with_a_brake_and_does_not_roll_back(rate_hz):
    def speed_at(times_s):
        return np.clip(15.0 - 3.0 * (times_s - 2.0), 0.0, 15.0)

    times_s = np.arange(9 * rate_hz) / rate_hz
    filtered = speeds(run(map(stating, speed_at(times_s - 0.5 / rate_hz)), rate_hz=rate_hz))
    lag_s = (filtered - speed_at(times_s)) / 3.0
    assert lag_s[(times_s > 2) & (times_s < 7)].mean() < 0.1
    assert lag_s.max() < 0.15
    assert filtered.min() > -0.05


def test_without_the_motion_model_it_gives_bin_centres():
    assert set(speeds(run([stating(7.1)] * 10, PLAIN))) == {7.25}


def test_an_emergency_stop_is_not_taken_for_outliers():
    truth = np.clip(25.0 - 8.0 * (np.arange(70) / 10 - 2.0), 0.0, 25.0)
    results = run(map(stating, truth))
    assert np.abs(speeds(results) - truth).max() < 1.5
    assert not any(result.stale for result in results)


@pytest.mark.parametrize(("lasting", "stated_mps"), [(0.9, 0.4), (0.6, 0.4), (0.0, 0.15)])
def test_the_variance_covers_errors_that_last_or_are_understated(lasting, stated_mps):
    rng, times_s = np.random.default_rng(1), np.arange(1500) / 10
    truth, error, histograms = 12 + 5 * np.sin(times_s / 4) + np.sin(times_s), 0.0, []
    for speed in truth:
        error = lasting * error + 0.4 * np.sqrt(1 - lasting**2) * rng.normal()
        histograms.append(stating(speed + error, stated_mps))
    results = run(histograms)
    covered = np.abs(speeds(results) - truth) < 2 * np.sqrt([result.speed.variance for result in results])
    assert 0.9 <= covered.mean() <= 0.99


@pytest.mark.parametrize("settings", [FilterSettings(), PLAIN])
def test_without_evidence_the_variance_grows_and_the_speed_goes_stale(settings):
    results = run([stating(8.0)] * 10 + [None] * 20 + [stating(8.0)], settings)
    assert np.all(np.diff([result.speed.variance for result in results[9:30]]) > 0)
    assert [frame for frame, result in enumerate(results) if result.stale] == list(range(15, 30))


def test_evidence_that_is_faint_or_overruled_does_not_keep_the_speed_fresh():
    assert run([stating(8.0)] * 10 + [stating(8.0, strength=0.01)] * 8)[-1].stale
    overruled = run([stating(8.0)] * 40 + [stating(30.0)] * 8, FilterSettings(time_scale_s=5.0))[-1]
    assert overruled.stale
    assert overruled.speed.speed_mps == pytest.approx(8.0, abs=0.3)


def test_there_is_no_speed_before_the_first_evidence_or_after_a_reset():
    speed_filter = SpeedFilter()
    speed_filter.warm_up()
    assert speed_filter.step(5.0, Histogram(EDGES, np.zeros(90))) is None
    assert speed_filter.step(5.1, stating(3.0)).speed.speed_mps == pytest.approx(3.0, abs=0.01)
    speed_filter.reset()
    assert speed_filter.step(0.0, None) is None


def test_coasting_leaves_room_for_a_late_histogram():
    speed_filter = SpeedFilter()
    speed_filter.step(0.0, stating(3.0))
    assert speed_filter.coasted(2.0).stale
    assert speed_filter.step(0.1, stating(3.2)).speed == run([stating(3.0), stating(3.2)])[-1].speed


def test_the_state_carries_over_to_new_bins():
    coarse = np.linspace(0.0, 16.0, 17)
    result = run([stating(8.3)] * 20 + [bump(coarse, 2.0, 0.5)])[-1]
    assert len(result.histogram.values) == 16
    assert result.speed.speed_mps == pytest.approx(8.3, abs=0.2)


@pytest.mark.parametrize(
    ("stamp_s", "histogram", "message"),
    [
        (0.1, Histogram(EDGES, np.r_[np.nan, np.ones(89)]), "NaN"),
        (0.1, Histogram(EDGES, np.r_[np.inf, np.ones(89)]), "infinite"),
        (0.1, Histogram(EDGES, np.r_[-0.1, np.ones(89)]), "negative"),
        (0.1, Histogram(EDGES, np.ones(16)), "16 values and 91 bin edges"),
        (0.1, Histogram(np.array([]), np.array([])), "wrong size"),
        (0.1, Histogram(EDGES[::-1], stating(3.0).values), "rising"),
        (0.1, Histogram(EDGES * np.nan, stating(3.0).values), "finite"),
        (0.1, Histogram(np.arange(1e5 + 1), np.arange(1e5)), "512 bins"),
        (0.0, stating(3.0), "not later"),
        (np.nan, stating(3.0), "stamp"),
    ],
)
def test_bad_input_is_refused_and_leaves_the_state_intact(stamp_s, histogram, message):
    speed_filter = SpeedFilter()
    speed_filter.step(0.0, stating(3.0))
    with pytest.raises(InputError, match=message):
        speed_filter.step(stamp_s, histogram)
    assert speed_filter.step(0.1, stating(3.2)).speed == run([stating(3.0), stating(3.2)])[-1].speed
