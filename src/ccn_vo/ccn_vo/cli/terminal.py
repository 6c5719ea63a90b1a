"""What verbs show while and after they work. Text is never read as markup."""

from collections.abc import Generator, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table

Item = TypeVar("Item")
MOST_SKIPPED = 10

console = Console(markup=False, emoji=False, highlight=False)
errors = Console(markup=False, emoji=False, highlight=False, stderr=True)


def progress(items: Iterable[Item], total: int, label: str) -> Generator[Item, None, None]:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=errors, refresh_per_second=4) as bar:
        yield from bar.track(items, total, description=label)


def warn(message: str) -> None:
    errors.print(f"warning: {message}", style="yellow", soft_wrap=True)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Wider than the terminal if need be: a figure or a name that is cut short misleads."""
    table = Table(*columns, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*row)
    natural = console.measure(table, options=console.options.update_width(10_000)).maximum
    table.width = natural if natural > console.width else None
    console.print(table, crop=False)


def print_summary(summary: dict[str, Any], report: Path) -> None:
    """The end of a run: what went wrong, the scores and times, and where to look."""
    from ccn_vo.evaluation import score_rows

    for warning in summary["warnings"] + [f"skipped {line}" for line in summary["skipped"][:MOST_SKIPPED]]:
        warn(warning)
    if len(summary["skipped"]) > MOST_SKIPPED:
        warn(f"summary.json lists all {len(summary['skipped'])} things that were skipped")
    states = ", ".join(f"{count} {state}" for state, count in summary["states"].items() if count)
    times = [(f"Time per frame, {stage}", f"{ms:.2f} ms") for stage, ms in summary["ms_per_frame"].items()]
    print_table(
        ["Measure", "Value"], [("Frames", states or str(summary["frames"])), *score_rows(summary["scores"]), *times]
    )
    console.print(f"Report: {report}", soft_wrap=True)
