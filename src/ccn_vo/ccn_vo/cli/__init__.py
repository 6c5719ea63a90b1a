"""The `ccn-vo` command. Each verb is a module that imports what it needs only when called, so `--help` is quick."""

import signal
import sys

import typer

from ccn_vo.cli import bench, convert, design, evaluate, run, teach, train
from ccn_vo_common.errors import InputError

app = typer.Typer(
    context_settings={"max_content_width": 120},
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _start() -> None:
    """A vehicle's speed and pose from cameras alone."""


for _verb in (run.run, evaluate.evaluate, convert.convert, teach.teach, train.train, design.design, bench.bench):
    app.command()(_verb)


def main() -> None:
    """Run a verb. What the user can mend ends in one line and status 1; Ctrl-C ends in status 130."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Unwind as for Ctrl-C, removing partial output.
    try:
        app(prog_name="ccn-vo")
    except (InputError, OSError) as error:
        sys.exit(f"error: {' '.join(str(error).splitlines())}")
