"""`ccn-vo teach`"""

import re
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from ccn_vo.cli.options import Assignments, ConfigFile, Overwrite, Source, refuse_to_overwrite, with_recording_options
from ccn_vo_common.errors import InputError


@with_recording_options
def teach(
    source: Source,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where the route goes.")] = Path("route.safetensors"),
    every: Annotated[float, typer.Option(metavar="METRES", help="About how long each scene is.")] = 20.0,
    scene: Annotated[
        list[str] | None,
        typer.Option(metavar="FRAME:NAME", help="A scene that begins at this frame, in place of --every. Repeat it."),
    ] = None,
    config_file: ConfigFile = None,
    assignments: Assignments = None,
    overwrite: Overwrite = False,
) -> None:
    """Learn a route from a stereo recording, to name its scenes and find the pose on it later."""
    from ccn_vo_common.threads import limit_threads

    limit_threads()  # Before NumPy loads and starts a thread for every core.
    from ccn_vo.cli.terminal import console, print_table, progress, warn
    from ccn_vo.configuration import load_config
    from ccn_vo.recordings import RecordingSettings, open_recording
    from pcnn_vo import OdometrySettings
    from pcnn_vo.places.route_file import save_route
    from pcnn_vo.places.teaching import Teacher

    config = load_config(config_file, assignments)
    if out.is_dir():
        raise InputError(f"{out} is a folder: --out names the route's file")
    refuse_to_overwrite(overwrite, out)
    if not every >= 1:
        raise InputError(f"--every must be at least 1 m, not {every:g}")
    recording = open_recording(source, config.get(RecordingSettings)).rectified()
    named = _named_scenes(scene or [], recording.frame_count)
    if recording.stereo is None:
        raise InputError(f"a route needs a stereo pair, but {recording.name} has one camera")

    settings = config.get(OdometrySettings)
    teacher = Teacher(recording.stereo, settings, recording.base_from_camera)
    with closing(progress(recording.frames(), recording.frame_count, recording.name)) as frames:
        for frame in frames:
            if frame.restart:
                raise InputError(f"the clock of {recording.name} goes back: a route is taught from one drive")
            teacher.step(frame.stamp_ns * 1e-9, frame.left, frame.right)
    route = teacher.route(every, named)
    save_route(route, settings, out)

    for line in (*recording.warnings, *recording.skipped):
        warn(line)
    if teacher.lost_frames:
        warn(f"tracking was lost in {teacher.lost_frames} frames, so the route's shape is a guess there")
    bounds = [f"{bound_m:.1f}" for bound_m in route.bounds_m]
    print_table(["Scene", "From (m)", "To (m)"], zip(route.names, bounds, bounds[1:], strict=False))
    console.print(f"Route: {out}", soft_wrap=True)


def _named_scenes(options: list[str], frame_count: int) -> dict[int, str]:
    named: dict[int, str] = {}
    for option in options:
        parts = re.fullmatch(r"\s*(\d{1,9})\s*:\s*(\S.*?)\s*", option)
        if not parts or not parts[2].isprintable() or int(parts[1]) >= frame_count:
            raise InputError(f"--scene takes FRAME:NAME with a frame from 0 to {frame_count - 1}, not {option!r}")
        if int(parts[1]) in named:
            raise InputError(f"two scenes begin at frame {parts[1]}")
        named[int(parts[1])] = parts[2]
    return named
