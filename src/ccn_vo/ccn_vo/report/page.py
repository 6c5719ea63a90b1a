"""What the report says and draws."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from ccn_vo import scores
from ccn_vo.evaluation import MatchedTruth, score_rows
from ccn_vo.report.charts import Chart, extent, map_chart, time_chart
from ccn_vo.report.trace import Trace
from ccn_vo.results import Run
from ccn_vo_common.arrays import Array
from ccn_vo_common.geometry import invert, transform_points

STAGES = {"odometry": ("odometry", "odometry"), "speed_cnn": ("network", "cnn"), "filter": ("filter", "filter")}
"""Each stage's name in the report, and its colour."""
MOST_ROWS = 200


def render_report(summary: dict[str, Any], run: Run, truth: MatchedTruth, trace: Trace) -> str:
    time_s = np.r_[0.0, np.cumsum(np.maximum(np.diff(run.columns["stamp"]), 0.0))]  # The clock may have gone back.
    visits = list(_visits(run))[:MOST_ROWS]
    charts = {"Speed": _speed_chart(time_s, run, truth), **_waterfalls(time_s, truth, trace)}
    if run.poses is not None:
        on_route = bool(summary["settings"]["pcnn_vo"]["route"])
        true_positions = _true_positions(run.poses, truth, by_first_pose=truth.has_orientation and not on_route)
        charts = {"Trajectory from above": _trajectory(run, run.poses, true_positions, visits), **charts}
        charts["Position uncertainty"] = _uncertainty(time_s, run, run.poses[:, :3, 3] - true_positions)
    if trace.milliseconds:
        charts["Compute time per frame"] = _timings(time_s, trace)
    source = Path(__file__).with_name("template.html").read_text(encoding="utf-8")
    return jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        name=summary["recording"],
        facts=_facts(summary, time_s[-1]),
        tiles=_tiles(summary),
        warnings=(summary["warnings"] + [f"skipped: {line}" for line in summary["skipped"]])[:MOST_ROWS],
        charts=charts,
        scenes=[_scene_row(time_s, run, name, frames) for name, frames in visits],
        scores=score_rows(summary["scores"]),
        settings=[(node, *setting) for node, values in summary["settings"].items() for setting in values.items()],
    )


def _facts(summary: dict[str, Any], duration_s: float) -> list[str]:
    facts = [f"{summary['frames']} frames in {duration_s:.1f} s"]
    facts += [f"{count} {state}" for state, count in summary["states"].items() if count] or ["one camera"]
    if summary["camera_height_m"]:
        facts.append(f"camera {summary['camera_height_m']:.2f} m above the road")
    return facts


def _tiles(summary: dict[str, Any]) -> list[tuple[str, str]]:
    headlines = {
        "distance_m": ("travelled", "{:.0f} m"),
        "drift_percent": ("drift over 20–80 m", "{:.2f} %"),
        "speed_filtered_rmse_mps": ("speed error", "{:.2f} m/s"),
        **{stage: (f"{label} time", "{:.2f} ms") for stage, (label, _) in STAGES.items()},
    }
    values = summary["scores"] | summary["ms_per_frame"]
    return [(label, form.format(values[name])) for name, (label, form) in headlines.items() if name in values]


def _visits(run: Run) -> Iterator[tuple[str, list[int]]]:
    """Each stretch of frames in one named scene."""
    names = run.columns["scene"]
    return ((name, list(frames)) for name, frames in groupby(range(len(names)), names.__getitem__) if name)


def _scene_row(time_s: Array, run: Run, name: str, frames: list[int]) -> list[str]:
    distance_m, confidence = run.columns["scene_distance"][frames], run.columns["scene_confidence"][frames]
    times = [f"{time:.1f}" for time in time_s[[frames[0], frames[-1]]]]
    return [name, *times, f"{distance_m[0]:.0f} to {distance_m[-1]:.0f}", f"{confidence.mean():.0%}"]


def _true_positions(poses: Array, truth: MatchedTruth, by_first_pose: bool) -> Array:
    """The truth in the run's frame: pinned to it at the start, or else fitted to the whole path."""
    positions, known = truth.poses[:, :3, 3], truth.has_pose
    if not known.any():
        return positions
    if by_first_pose:
        return transform_points(poses[known][0] @ invert(truth.poses[known][0]), positions)
    return transform_points(scores.alignment(positions[known], poses[known, :3, 3]), positions)


def _trajectory(run: Run, poses: Array, true_positions: Array, visits: list[tuple[str, list[int]]]) -> Chart:
    path, true_path = poses[:, [0, 2], 3], true_positions[:, [0, 2]]
    chart = map_chart([path, true_path])
    chart.line("odometry", "odometry", *path.T)
    for state in ("coasting", "lost"):
        during = run.columns["state"] == state
        during |= np.r_[during[1:], False]  # From the frame before, so that a single one shows.
        chart.line(state, f"{state} wide", *np.where(during, path.T, np.nan))
    chart.line("truth", "truth", *true_path.T)
    for name, frames in visits or [("start", [0])]:
        chart.mark(name, *path[frames[len(frames) // 2]])
    return chart


def _speed_chart(time_s: Array, run: Run, truth: MatchedTruth) -> Chart:
    speed, spread = run.columns["speed_filtered"], 2 * run.columns["speed_filtered_stddev"]
    chart = time_chart(time_s[-1], "m/s", extent([speed, run.columns["speed_odometry"], truth.speed_mps], 2.0), 280)
    _shade_states(chart, time_s, run)
    chart.band("±2σ", "filter", time_s, speed - spread, speed + spread)
    chart.line("network", "cnn thin", time_s, run.columns["speed_cnn"])
    chart.line("filtered", "filter", time_s, speed)
    chart.line("odometry", "odometry", time_s, run.columns["speed_odometry"])
    chart.line("truth", "truth", time_s, truth.speed_mps)
    return chart


def _waterfalls(time_s: Array, truth: MatchedTruth, trace: Trace) -> dict[str, Chart]:
    charts, titles = {}, ("Histograms of the network", "Histograms of the filter")
    for title, histograms in zip(titles, zip(*trace.histograms, strict=True), strict=True):
        if (edges := next((one.bin_edges for one in histograms if one), None)) is None:
            continue
        values = np.array([one.values if one else np.zeros(len(edges) - 1) for one in histograms])
        # Frames need not be evenly spaced, but the picture's columns are.
        columns = np.searchsorted(time_s[:: trace.stride], np.linspace(0, time_s[-1], 2 * len(values)))
        used = np.flatnonzero(values.max(axis=0) >= 0.1 * values.max())
        low, high = max(used[0] - 4, 0), min(used[-1] + 5, len(edges) - 1)
        charts[title] = chart = time_chart(time_s[-1], "m/s", (edges[low], edges[high]), 200)
        chart.heat(values[np.minimum(columns, len(values) - 1), low:high])
        chart.line("truth", "truth light", time_s, truth.speed_mps)
    return charts


def _uncertainty(time_s: Array, run: Run, error: Array) -> Chart:
    stddev_m, error_m = run.columns["position_stddev"], np.linalg.norm(error, axis=1)
    chart = time_chart(time_s[-1], "m", extent([stddev_m, error_m], 0.01), 170)
    _shade_states(chart, time_s, run)
    chart.line("standard deviation", "odometry", time_s, stddev_m)
    chart.line("distance from the truth", "truth", time_s, error_m)
    return chart


def _timings(time_s: Array, trace: Trace) -> Chart:
    each_ms = {stage: np.array(each) for stage, each in trace.milliseconds.items()}
    slowest_ms = max(0.1, *(float(np.nanmedian(each)) for each in each_ms.values()))
    chart = time_chart(time_s[-1], "ms", (0.0, 3 * slowest_ms), 170)
    for stage, (label, colour) in STAGES.items():
        if stage in each_ms:
            chart.line(label, f"{colour} thin", time_s, each_ms[stage])
    return chart


def _shade_states(chart: Chart, time_s: Array, run: Run) -> None:
    for state in ("coasting", "lost"):
        chart.shade(state, state, time_s, run.columns["state"] == state)
