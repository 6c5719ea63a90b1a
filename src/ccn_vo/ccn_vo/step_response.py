"""How a settled filter answers when its input jumps from one bin to another."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ccn_filter.design import design_gains
from ccn_filter.dynamics import advance
from ccn_filter.settings import FilterSettings
from ccn_vo_common.arrays import Array
from ccn_vo_common.files import atomic

_STEP = 0.01
_TIMES = _STEP * np.arange(-100, 801)  # In the network's units; the jump is at 0.


@dataclass(frozen=True)
class StepResponse:
    times_s: Array
    old_winner: Array
    new_winner: Array
    sum_neuron: Array

    @property
    def switch_s(self) -> float:
        """Infinite if the new bin does not win while we watch."""
        return float(self.times_s[self.new_winner > self.old_winner].min(initial=np.inf))


def step_response(bins: int, settings: FilterSettings) -> StepResponse:
    gains, inputs, old, new = design_gains(bins, settings), np.eye(bins), bins // 4, 3 * bins // 4
    v, states = np.zeros(bins), []
    v_sum = advance(v, 0.0, inputs[old], np.inf, gains.g0, gains.g1, gains.g2)
    for time in _TIMES:
        v_sum = advance(v, v_sum, inputs[new if time > 0.0 else old], _STEP, gains.g0, gains.g1, gains.g2)
        states.append((v[old], v[new], v_sum))
    return StepResponse(_TIMES * settings.time_scale_s, *np.transpose(states))


def plot_step_response(response: StepResponse, path: Path) -> None:
    figure = Figure(figsize=(7, 3.5), layout="constrained")
    axes = figure.subplots()
    axes.plot(response.times_s, response.old_winner, label="bin that the input left")
    axes.plot(response.times_s, response.new_winner, label="bin that it moved to")
    axes.plot(response.times_s, response.sum_neuron, "k:", label="sum neuron")
    axes.axvspan(0.0, min(response.switch_s, response.times_s[-1]), color="0.92", label="old mode persists")
    axes.set(xlabel="time after the step (s)", ylabel="activity", title="Step response to an input peak of 1")
    axes.legend(loc="center right")
    with atomic(path) as scratch:
        figure.savefig(scratch, dpi=120)
