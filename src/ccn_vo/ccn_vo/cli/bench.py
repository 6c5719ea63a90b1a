"""`ccn-vo bench`"""

import importlib
from pathlib import Path
from typing import Annotated

import typer

from ccn_vo.cli.options import Overwrite, dated_folder, refuse_to_overwrite
from ccn_vo_common.errors import InputError
from ccn_vo_common.threads import limit_threads

SUITES = ("odometry", "matching", "speed", "filter", "outages", "places", "paths", "nodes")
ON_REQUEST = ("paper",)
"""It trains for about an hour."""


def bench(
    suites: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SUITE]...", help=f"By default {', '.join(SUITES)}. Also {', '.join(ON_REQUEST)}."),
    ] = None,
    data: Annotated[Path | None, typer.Option(envvar="CCN_VO_DATA", help="The folder of real footage.")] = None,
    yardstick: Annotated[
        Path | None, typer.Option(help="The odometry to compare with. [default: DATA/../tools/klt_yardstick.py]")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Where tables and plots go. [default: out/bench/TIME]")] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Fewer and shorter cases: a check, not a figure.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Measure accuracy and speed, beside a yardstick in the same run."""
    limit_threads()
    from ccn_vo.bench import BenchContext, load_yardstick
    from ccn_vo.cli.terminal import console, print_table
    from ccn_vo_common.files import atomic

    suites = suites or list(SUITES)
    if unknown := [suite for suite in suites if suite not in SUITES + ON_REQUEST]:
        raise InputError(f"unknown suite '{unknown[0]}': the suites are {', '.join(SUITES + ON_REQUEST)}")
    if data is None or not data.is_dir():
        raise InputError("the benchmarks need real footage: name its folder with --data or CCN_VO_DATA")
    out = out or dated_folder(Path("out/bench"))
    refuse_to_overwrite(overwrite, *(out / f"{suite}.md" for suite in suites))
    context = BenchContext(data, load_yardstick(yardstick or data / "../tools/klt_yardstick.py"), out, quick)
    out.mkdir(parents=True, exist_ok=True)
    for suite in suites:
        tables = importlib.import_module(f"ccn_vo.bench.{suite}").run(context)
        for table in tables:
            console.print(table.title, style="bold")
            print_table(table.columns, table.cells())
            console.print(table.note, end="\n\n" if table.note else "")
        with atomic(out / f"{suite}.md") as path:
            path.write_text("\n".join(table.markdown() for table in tables), encoding="utf-8")
    console.print(f"Tables and plots are in {out}")
