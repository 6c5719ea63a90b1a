import numpy as np
import pytest

from ccn_vo.bench.filter_figure import figure_6
from ccn_vo.bench.held_out import SpeedRun
from ccn_vo.bench.rival_filters import RIVALS, readings_of, tuned, unfiltered
from ccn_vo_common.speed import bump

EDGES = np.linspace(-5.0, 40.0, 91)
STAMPS_S = np.arange(600) / 10
TRUTH_MPS = 8.5 + 2.0 * np.sin(STAMPS_S / 2)


def noisy_run(outlier_every):
    random = np.random.default_rng(0)
    stated = TRUTH_MPS + random.normal(0.0, 0.3, len(STAMPS_S))
    stated[outlier_every - 1 :: outlier_every] += 6.0
    return SpeedRun(STAMPS_S, [bump(EDGES, speed, 0.3) for speed in stated], stated, TRUTH_MPS)


@pytest.mark.parametrize("name", RIVALS)
def test_each_tuned_rival_is_a_working_filter(name):
    run, (rival, ladders) = noisy_run(1000), RIVALS[name]
    readings = readings_of(run.stamps_s, run.histograms)

    def errors(parameters):
        return np.array([run.error(np.fromiter(rival(readings, **parameters), float))])

    assert errors(tuned(errors, ladders)) < 0.85 * run.error(np.fromiter(unfiltered(readings), float))


def test_figure_6_shows_filtering_to_help_in_both_set_ups(tmp_path):
    table = figure_6({"one": {3: [noisy_run(3)]}, "other": {3: [noisy_run(3)]}}, tmp_path / "figure.png")
    percent = {(set_up, curve): value for _, set_up, curve, value in table.rows}
    assert percent["ours", "filtered"] > percent["the paper's set-up", "filtered"] > percent["ours", "raw"]
    assert (tmp_path / "figure.png").stat().st_size > 10_000
