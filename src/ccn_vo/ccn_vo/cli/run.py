"""`ccn-vo run`"""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from ccn_vo.cli.options import (
    Assignments,
    ConfigFile,
    Overwrite,
    Source,
    dated_folder,
    refuse_to_overwrite,
    with_recording_options,
)
from ccn_vo_common.startup import loading
from ccn_vo_common.threads import ThreadSettings, limit_threads


@with_recording_options
def run(
    source: Source,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where results go. [default: out/TIME]")] = None,
    camera_height: Annotated[
        float | None, typer.Option(metavar="METRES", help="Above the road. A stereo rig measures it by itself.")
    ] = None,
    route: Annotated[Path | None, typer.Option(metavar="FILE", help="A route from `ccn-vo teach`.")] = None,
    config_file: ConfigFile = None,
    assignments: Assignments = None,
    serial: Annotated[bool, typer.Option("--serial", help="Overlap no stages, for exact per-frame times.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Estimate speed and pose from a recording, and write a report."""
    limit_threads()  # Before NumPy loads and starts a thread for every core.
    with loading():
        from ccn_vo.cli.terminal import print_summary, progress
        from ccn_vo.configuration import load_config
        from ccn_vo.outputs import FILES, REPORT, write_outputs
        from ccn_vo.pipeline import run_pipeline
        from ccn_vo.recordings import RecordingSettings, open_recording

    config = load_config(config_file, assignments)
    if camera_height is not None:
        config.set("camera_height", camera_height)
    if route is not None:
        config.set("route", str(route))
    limit_threads(config.get(ThreadSettings).threads)
    out = out or dated_folder(Path("out"))
    refuse_to_overwrite(overwrite, *(out / name for name in FILES))

    recording = open_recording(source, config.get(RecordingSettings))
    with (
        closing(run_pipeline(recording, config, serial=serial)) as results,
        closing(progress(results, recording.frame_count, recording.name)) as shown,
    ):
        summary = write_outputs(shown, recording, config, out)
    print_summary(summary, out / REPORT)
