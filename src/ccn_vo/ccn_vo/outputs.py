"""The folder that a run leaves: all of its files or, if the run fails, none."""

import json
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ccn_vo.configuration import Config
from ccn_vo.evaluation import evaluate, match_truth
from ccn_vo.recordings.recording import Recording
from ccn_vo.report import render_report
from ccn_vo.report.trace import Trace
from ccn_vo.results import FrameResult
from ccn_vo.run_files import FRAMES, KITTI_POSES, TUM_POSES, read_run, row_writer
from ccn_vo_common.errors import InputError

SUMMARY, REPORT = "summary.json", "report.html"
FILES = (KITTI_POSES, TUM_POSES, FRAMES, REPORT, SUMMARY)


def write_outputs(results: Iterable[FrameResult], recording: Recording, config: Config, out: Path) -> dict[str, Any]:
    """Stream `results` to `out`, replacing an earlier run there only once all is written. Returns the summary."""
    nearest = next(folder for folder in (out, *out.parents) if folder.exists())  # A failure leaves no new folder.
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=nearest) as scratch:
        summary = _write(results, recording, config, Path(scratch))
        out.mkdir(parents=True, exist_ok=True)
        for name in FILES:
            if (Path(scratch) / name).exists():
                (Path(scratch) / name).replace(out / name)
            else:
                (out / name).unlink(missing_ok=True)  # An earlier run's poses must not pass for this one's.
    return summary


def _write(results: Iterable[FrameResult], recording: Recording, config: Config, folder: Path) -> dict[str, Any]:
    trace = Trace()
    with row_writer(folder) as write_row:
        for result in results:
            write_row(result)
            trace.add(result)
    if not trace.frames:
        raise InputError(": ".join([f"no frame of {recording.name} could be read", *recording.skipped[:1]]))
    run = read_run(folder)
    truth = match_truth(run, recording.truth)
    summary = {
        "format_version": 1,
        "recording": recording.name,
        "frames": trace.frames,
        "states": {state: int(np.sum(run.columns["state"] == state)) for state in ("tracking", "coasting", "lost")},
        "camera_height_m": trace.camera_height_m,
        "ms_per_frame": {
            stage: round(float(np.nanmedian(each)), 3) for stage, each in sorted(trace.milliseconds.items())
        },
        "scores": evaluate(run, truth),
        "warnings": [*recording.warnings, *trace.warnings],
        "skipped": recording.skipped,
        "settings": config.as_dict(),
    }
    (folder / SUMMARY).write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
    (folder / REPORT).write_text(render_report(summary, run, truth, trace), encoding="utf-8", errors="replace")
    return summary
