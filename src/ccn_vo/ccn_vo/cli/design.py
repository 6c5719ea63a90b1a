"""`ccn-vo design`."""

from pathlib import Path
from typing import Annotated

import typer

from ccn_vo.cli.options import Assignments, ConfigFile, Overwrite, dated_folder, refuse_to_overwrite


def design(
    bins: Annotated[int | None, typer.Option(help="Number of speed bins. [default: the config's]")] = None,
    kernel_width: Annotated[int | None, typer.Option(help="Taps of the local kernel. [default: the config's]")] = None,
    out: Annotated[Path | None, typer.Option(help="Folder for the plot. [default: a new one under out]")] = None,
    config: ConfigFile = None,
    assignments: Assignments = None,
    overwrite: Overwrite = False,
) -> None:
    """Design the filter's gains, and plot its response to a step."""
    from ccn_filter.design import design_gains, margins
    from ccn_filter.settings import FilterSettings
    from ccn_vo.cli.terminal import console, print_table, warn
    from ccn_vo.configuration import load_config
    from ccn_vo.step_response import plot_step_response, step_response
    from speed_cnn.settings import SpeedSettings

    chosen = load_config(config, assignments)
    for name, value in (("bins", bins), ("kernel_width", kernel_width)):
        if value is not None:
            chosen.set(name, value)
    settings, speed = chosen.get(FilterSettings), chosen.get(SpeedSettings)
    plot = (out or dated_folder(Path("out"))) / "step_response.png"
    refuse_to_overwrite(overwrite, plot)

    gains = design_gains(speed.bins, settings)
    console.print(f"{'Fixed' if settings.excitation_gain else 'Designed'} gains for {speed.bins} bins")
    values = {"g0": list(gains.g0), "g1": [gains.g1], "g2": [gains.g2]}
    print_table(("Gain", "Value"), [(name, ", ".join(f"{x + 0.0:.6g}" for x in taps)) for name, taps in values.items()])

    room = margins(gains, speed.bins, settings)
    print_table(("Constraint", "Worst margin"), [(name, f"{margin:.4g}") for name, margin in room.items()])
    for name in (name for name, margin in room.items() if margin < 0.0):
        warn(f"these gains miss the constraint on the {name}; with all three set to 0, they are designed to meet it")

    winner = ", ".join(f"{eigenvalue:.6g}" for eigenvalue in gains.eigenvalues())
    print_table(("Neurons", "Eigenvalues, per time unit"), [("winner and sum", winner), ("each loser", "-1")])

    response = step_response(speed.bins, settings)
    plot_step_response(response, plot)
    console.print(f"A settled filter moves to a new peak in {response.switch_s:.3g} s: {plot}", soft_wrap=True)
