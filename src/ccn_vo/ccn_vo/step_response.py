"""How a settled filter answers when its input jumps from one bin to another."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ccn_filter.design import design_gains
from ccn_filter.network import Bins, Network
from ccn_filter.settings import FilterSettings
from ccn_vo_common.arrays import Array
from ccn_vo_common.files import atomic
from ccn_vo_common.speed import Histogram

_TIMES = np.linspace(-1.0, 8.0, 901)  # In the network's units; the jump is at 0.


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


def step_response(bin_edges: Array, settings: FilterSettings) -> StepResponse:
    count = len(bin_edges) - 1
    old, new = count // 4, 3 * count // 4
    inputs = [Histogram(bin_edges, values) for values in np.eye(count)]
    network = Network.silent(Bins(bin_edges, design_gains(count, settings))).advanced(inputs[old], np.inf)
    states = []
    for time in _TIMES:
        network = network.advanced(inputs[new if time > 0.0 else old], _TIMES[1] - _TIMES[0])
        states.append((network.v[old], network.v[new], network.v_sum))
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
