"""Arguments and options that several verbs take."""

import time
from pathlib import Path
from typing import Annotated

import typer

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


def refuse_to_overwrite(overwrite: bool, *paths: Path) -> None:
    for path in paths:
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists: choose another --out, or pass --overwrite")


def dated_folder(parent: Path) -> Path:
    return parent / time.strftime("%Y-%m-%d_%H-%M-%S")
