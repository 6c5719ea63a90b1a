"""The filter paper's Fig. 6: how often the speed is in the right one of its 16 bins, as frames are disrupted."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ccn_filter import FilterSettings, SpeedFilter
from ccn_vo.bench import Table
from ccn_vo.bench.held_out import SpeedRun
from ccn_vo.configuration import Config, load_config
from ccn_vo.scores import SETTLING_S
from ccn_vo_common.speed import read_peak, rebinned
from speed_cnn import SpeedSettings

_CURVES = ("raw", "filtered", "fed twice")


def figure_6(cases: dict[str, dict[int, list[SpeedRun]]], path: Path) -> Table:
    """`cases` holds every drive's run, by the kind of trouble and the n of "1 in n"."""
    set_ups = {"the paper's set-up": load_config("paper"), "ours": load_config()}
    figure, rows = Figure(figsize=(10, 7), layout="constrained"), []
    for panels, (case, runs) in zip(figure.subplots(len(cases), 2, sharey=True), cases.items(), strict=True):
        rates = [every for every in runs if every]
        for axes, (name, config) in zip(panels, set_ups.items(), strict=True):
            hits = [[hit for run in runs[every] for hit in _hits(run, config)] for every in rates]
            for curve, percents in zip(
                _CURVES, 100 * np.array([np.mean(each, axis=0) for each in hits]).T, strict=True
            ):
                axes.plot(rates, percents, "o-", label=curve)
                rows.append([case, name, curve, *percents.tolist()])
            axes.set(title=f"{case}, {name}", xlabel="one frame in n", ylabel="right bin (%)", ylim=(0, 100))
    figure.axes[0].legend()
    figure.savefig(path, dpi=90)
    columns = ["Trouble", "Set-up", "Speed", *(f"1 in {every}" for every in rates)]
    return Table("Fig. 6: frames in the right 1 m/s bin, %", columns, rows, "A frame without a speed counts as wrong.")


def _hits(run: SpeedRun, config: Config) -> list[list[bool]]:
    """For each frame and curve. Feeding a histogram twice gives the network twice the time with it."""
    edges, settings = config.get(SpeedSettings).bin_edges, config.get(FilterSettings)
    filters = SpeedFilter(settings), SpeedFilter(replace(settings, time_scale_s=settings.time_scale_s / 2))
    hits = []
    for stamp_s, histogram, truth_mps in zip(run.stamps_s.tolist(), run.histograms, run.truth_mps, strict=True):
        histogram = rebinned(histogram, edges)
        results = [each.step(stamp_s, histogram) for each in filters]
        estimates = read_peak(histogram), *(result.speed if result else None for result in results)
        if stamp_s >= run.stamps_s[0] + SETTLING_S and np.isfinite(truth_mps):
            hits.append([each is not None and _bin(each.speed_mps) == _bin(truth_mps) for each in estimates])
    return hits


def _bin(speed_mps: float) -> int:
    return int(max(speed_mps, 0.0))
