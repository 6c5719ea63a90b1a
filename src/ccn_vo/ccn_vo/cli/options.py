"""Arguments and options that several verbs take."""

import functools
import inspect
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from ccn_vo.recordings.settings import RecordingSettings
from ccn_vo_common.errors import InputError

Source = Annotated[
    str, typer.Argument(metavar="RECORDING", help="A bag, a KITTI or Málaga folder, a video, images, or 'demo'.")
]
ConfigFile = Annotated[
    str | None,
    typer.Option("--config", metavar="FILE", help="A ROS parameter file, or one of: default, kitti, malaga, paper."),
]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change one setting. May be repeated.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier output.")]

_RECORDING_OPTIONS = (
    "left_image", "right_image", "camera_info", "right_camera_info", "fps", "truth", "rectify", "side_by_side"
)  # fmt: skip


def with_recording_options(verb: Callable[..., None]) -> Callable[..., None]:
    """Give a verb `--left-image` and its like, which reach it among its `assignments`."""

    @functools.wraps(verb)
    def extended(**arguments: Any) -> None:
        chosen = [f"{name}={value}" for name in _RECORDING_OPTIONS if (value := arguments.pop(name)) is not None]
        verb(**arguments | {"assignments": [*(arguments["assignments"] or ()), *chosen]})

    parameters = list(inspect.signature(verb).parameters.values())
    for name in _RECORDING_OPTIONS:
        declared = RecordingSettings.declarations()[name]
        option = typer.Option(None, f"--{name.replace('_', '-')}", help=declared.description)
        kind = inspect.Parameter.KEYWORD_ONLY
        parameters.append(inspect.Parameter(name, kind, default=option, annotation=type(declared.default) | None))
    extended.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    extended.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return extended


def refuse_to_overwrite(overwrite: bool, *paths: Path) -> None:
    for path in paths:
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists: choose another --out, or pass --overwrite")


def dated_folder(parent: Path) -> Path:
    return parent / time.strftime("%Y-%m-%d_%H-%M-%S")
