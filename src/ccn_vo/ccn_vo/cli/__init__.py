"""The `ccn-vo` command. Each verb is a module that imports what it needs only when called, so `--help` is quick."""

import importlib
import importlib.util
import signal
import sys

import typer

from ccn_vo_common.errors import InputError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback()
def _start() -> None:
    """A vehicle's speed and pose from cameras alone."""


for _verb in ("run", "evaluate", "convert", "teach", "train", "design", "bench"):
    if importlib.util.find_spec(f"{__name__}.{_verb}"):
        app.command()(getattr(importlib.import_module(f"{__name__}.{_verb}"), _verb))


def main() -> None:
    """Run a verb. What the user can mend ends in one line and status 1; Ctrl-C ends in status 130."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Unwind as for Ctrl-C, removing partial output.
    try:
        app(prog_name="ccn-vo")
    except (InputError, OSError) as error:
        sys.exit(f"error: {' '.join(str(error).splitlines())}")
