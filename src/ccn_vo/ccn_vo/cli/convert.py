"""`ccn-vo convert`"""

from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ccn_vo.cli.options import Assignments, ConfigFile, Overwrite, Source, refuse_to_overwrite, with_recording_options
from ccn_vo_common.errors import InputError


@with_recording_options
def convert(
    source: Source,
    out: Annotated[Path, typer.Option(metavar="BAG", help="The folder of the new bag.")],
    mcap: Annotated[bool, typer.Option("--mcap", help="Store as MCAP, for which Humble needs a plugin.")] = False,
    raw: Annotated[bool, typer.Option("--raw", help="Decode the images to mono8 instead of copying them.")] = False,
    camera_height: Annotated[
        float | None, typer.Option(metavar="METRES", help="Above the road; goes into /tf_static.")
    ] = None,
    config_file: ConfigFile = None,
    assignments: Assignments = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a recording as a ROS 2 bag, with calibration, TF and ground truth."""
    from ccn_vo_common.threads import limit_threads

    limit_threads()
    from ccn_vo.cli.terminal import console, progress, warn
    from ccn_vo.configuration import load_config
    from ccn_vo.recordings import RecordingSettings, open_recording
    from ccn_vo.recordings.bag_writer import write_bag
    from speed_cnn.settings import SpeedSettings

    config = load_config(config_file, assignments)
    if camera_height is not None:
        config.set("camera_height", camera_height)
    refuse_to_overwrite(overwrite, out)
    if source != "demo" and Path(source).resolve().is_relative_to(out.resolve()):
        raise InputError(f"{out} holds the recording itself: choose another --out")

    recording = open_recording(source, config.get(RecordingSettings))
    recording = replace(recording, camera_height_m=config.get(SpeedSettings).camera_height or recording.camera_height_m)
    with ExitStack() as bars:
        write_bag(
            recording,
            out,
            storage="mcap" if mcap else "sqlite3",
            raw=raw,
            progress=lambda frames: bars.enter_context(
                closing(progress(frames, recording.frame_count, recording.name))
            ),
        )
    for line in (*recording.warnings, *(f"skipped {line}" for line in recording.skipped)):
        warn(line)
    console.print(f"Bag: {out}", soft_wrap=True)
