"""The filter on real held-out histograms: against its rivals, in the paper's Fig. 6, and by its lag and variance."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ccn_filter import FilterSettings, SpeedFilter
from ccn_filter.design import design_gains
from ccn_vo import trouble
from ccn_vo.bench import BenchContext, Table, timed
from ccn_vo.bench.clips import preloaded
from ccn_vo.bench.filter_figure import figure_6
from ccn_vo.bench.held_out import SpeedRun, held_out_run, real_drives
from ccn_vo.bench.rival_filters import RIVALS, Reading, readings_of, tuned, unfiltered
from ccn_vo.render import DriveSpec, render_drive
from ccn_vo.scores import SETTLING_S
from ccn_vo_common.arrays import Array
from ccn_vo_common.speed import DEFAULT_RANGE_MPS, bump, read_peak

Runs = dict[int, list[SpeedRun]]
"""Every drive, by the n of "1 in n"; 0 is clean."""

_BRAKE = DriveSpec(seed=31, route="straight", baseline_m=None, duration_s=8.0, speed_mps=((2.0, 15.0), (7.0, 0.0)))


def run(context: BenchContext) -> list[Table]:
    disrupted: Runs = {every: [] for every in ((0, 3) if context.quick else (0, *range(2, 11)))}
    for drive in map(preloaded, real_drives(context)):
        for every, runs in disrupted.items():
            runs.append(held_out_run(trouble.disrupted(drive, every) if every else drive))
    fooled = {every: [_fooled(clean, every) for clean in disrupted[0]] for every in disrupted}
    cases = {"disrupted frames": disrupted, "confident wrong histograms": fooled}
    return [
        *(against_rivals(title, runs) for title, runs in cases.items()),
        figure_6(cases, context.out / "filter_fig6.png"),
        _coverage(disrupted),
        _lag(),
        _times(),
    ]


def _fooled(run: SpeedRun, every: int) -> SpeedRun:
    """What a network that cannot tell a spoilt frame would give: the same bump, at a random speed of up to 16 m/s."""
    random, histograms = np.random.default_rng(every), list(run.histograms)
    for index in range(every - 1, len(histograms), every) if every else ():
        if peak := read_peak(histograms[index]):
            edges = histograms[index].bin_edges
            histograms[index] = bump(edges, random.uniform(0.0, 16.0), peak.variance**0.5, peak.strength)
    return replace(run, histograms=histograms)


def against_rivals(title: str, runs: Runs) -> Table:
    readings = {every: [readings_of(run.stamps_s, run.histograms) for run in runs[every]] for every in runs}

    def errors(rival: Callable[..., Iterator[float]], parameters: dict[str, float]) -> Array:
        def error(run: SpeedRun, frames: Sequence[Reading]) -> float:
            return run.error(np.fromiter(rival(frames, **parameters), float))

        return np.mean([list(map(error, runs[every], readings[every])) for every in runs], axis=1)

    rows, settings = {"none": errors(unfiltered, {})}, []
    for name, (rival, ladders) in RIVALS.items():
        parameters = tuned(partial(errors, rival), ladders)
        rows[name] = errors(rival, parameters)
        settings.append(f"{name}: {', '.join(f'{key} {value:.3g}' for key, value in parameters.items())}")
    rows["CCN"] = np.mean([[run.error(run.filtered_mps()) for run in runs[every]] for every in runs], axis=1)
    return Table(
        f"Speed error with {title}, m/s",
        ["Filter", "Mean", *(f"1 in {every}" if every else "Clean" for every in runs)],
        [[name, float(row.mean()), *row.tolist()] for name, row in rows.items()],
        f"Ours has its defaults. Each rival is tuned once for this table. {'; '.join(settings)}.",
    )


def _coverage(runs: Runs) -> Table:
    def covered(run: SpeedRun) -> list[bool]:
        results = map(SpeedFilter().step, run.stamps_s.tolist(), run.histograms)
        return [
            result is not None and (result.speed.speed_mps - truth_mps) ** 2 <= 4 * result.speed.variance
            for result, truth_mps, stamp_s in zip(results, run.truth_mps, run.stamps_s, strict=True)
            if stamp_s >= run.stamps_s[0] + SETTLING_S and np.isfinite(truth_mps)
        ]

    shares = [100 * float(np.concatenate([covered(run) for run in drives]).mean()) for drives in runs.values()]
    columns = [f"1 in {every}" if every else "Clean" for every in runs]
    return Table("Frames with the truth within two standard deviations, %", columns, [shares])


def _lag() -> Table:
    """Behind the truth, in mean and at worst. Exact histograms show the filter's own part."""
    seen = held_out_run(render_drive(_BRAKE))
    means_mps = np.convolve(np.r_[seen.truth_mps[0], seen.truth_mps], [0.5, 0.5], "valid")
    widths_mps = [peak.variance**0.5 for peak in map(read_peak, seen.histograms) if peak]
    exact = [bump(seen.histograms[0].bin_edges, mean, float(np.median(widths_mps))) for mean in means_mps]
    braking = np.diff(seen.truth_mps, prepend=0.0) < 0.0
    rows = []
    for name, run in (("the network's, on a rendered drive", seen), ("exact", replace(seen, histograms=exact))):
        lag_s = (run.filtered_mps() - run.truth_mps)[braking] / 3.0
        rows.append([name, float(lag_s.mean()), float(lag_s.max())])
    return Table("Lag behind a brake of 3 m/s² from 15 m/s, s", ("Histograms", "Mean", "Worst frame"), rows)


def _times() -> Table:
    def row(bins: int) -> list[float]:
        edges, speed_filter = np.linspace(*DEFAULT_RANGE_MPS, bins + 1), SpeedFilter()
        frames = [(0.1 * frame, bump(edges, 10.0 + np.sin(0.1 * frame), 0.35)) for frame in range(1000)]
        design = timed(lambda _: design_gains.__wrapped__(bins, FilterSettings()), range(9))[1]
        return [bins, design.wall_ms, timed(lambda frame: speed_filter.step(*frame), frames)[1].wall_ms]

    return Table("Time by the number of bins, ms", ("Bins", "Design", "Step"), [row(bins) for bins in (51, 90, 510)])
