"""`ccn-vo evaluate`"""

import json
from pathlib import Path
from typing import Annotated

import typer

from ccn_vo.cli.options import Assignments, ConfigFile, with_recording_options
from ccn_vo_common.errors import InputError


@with_recording_options
def evaluate(
    run: Annotated[
        Path, typer.Argument(metavar="RUN", help="A folder from `ccn-vo run`, or a KITTI or TUM pose file.")
    ],
    reference: Annotated[
        str, typer.Argument(metavar="TRUTH", help="A recording with ground truth, or a KITTI or TUM pose file.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
    config_file: ConfigFile = None,
    assignments: Assignments = None,
) -> None:
    """Score a run against ground truth."""
    from ccn_vo import evaluation
    from ccn_vo.cli.terminal import print_table
    from ccn_vo.configuration import load_config
    from ccn_vo.recordings import RecordingSettings, open_recording
    from ccn_vo.run_files import read_poses, read_run

    estimate = read_run(run)
    if Path(reference).suffix.lower() in (".txt", ".tum", ".kitti", ".csv"):
        matched = evaluation.match_truth(estimate, read_poses(Path(reference)))
    elif known := open_recording(reference, load_config(config_file, assignments).get(RecordingSettings)).truth:
        matched = evaluation.match_truth(estimate, known)
    else:
        raise InputError(f"{reference} has no ground truth")
    if not (scores := evaluation.evaluate(estimate, matched)):
        raise InputError(f"{run} and {reference} have no poses or speeds at the same stamps")
    if as_json:
        print(json.dumps(scores, indent=2))
    else:
        print_table(["Measure", "Value"], evaluation.score_rows(scores))
