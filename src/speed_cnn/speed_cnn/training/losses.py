"""What each network is asked to get right."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, mse_loss, one_hot

from speed_cnn.network import Output, RoadNetwork, error_unit
from speed_cnn.paper import BIN_EDGES
from speed_cnn.training.examples import CORRELATION_STEPS

RIGHT_WITHIN = 1.5
"""In error units: 15 % of the shift, plus a little."""


def loss(network: nn.Module, batch: Mapping[str, Tensor]) -> Tensor:
    if isinstance(network, RoadNetwork):
        return _road_loss(run_road(network, batch), batch["shift"], network.shifts)
    return mse_loss(network(batch["pair"]), one_hot(paper_bin(batch["speed_mps"]), len(BIN_EDGES) - 1).float())


def run_road(network: RoadNetwork, batch: Mapping[str, Tensor]) -> Output:
    return network(batch["correlations"] / CORRELATION_STEPS, batch["looks"].float(), batch["scene"].float())


def paper_bin(speed_mps: Tensor) -> Tensor:
    return speed_mps.floor().long().clamp(0, len(BIN_EDGES) - 2)


def _road_loss(output: Output, shift: Tensor, shifts: Tensor) -> Tensor:
    unit = error_unit(shift)
    in_range = (shift >= shifts[0]) & (shift <= shifts[-1])
    wanted = (-0.5 * ((shifts - shift[:, None]) / (0.02 + 0.025 * shift[:, None].abs())) ** 2).softmax(dim=1)
    choosing = -(wanted * output.scores.log_softmax(dim=1)).sum(dim=1) * in_range

    error = (output.shift - shift) / unit
    near = (shifts[output.scores.argmax(dim=1)] - shift).abs() < 0.08 + 2 * unit
    refining = (torch.sqrt(error**2 + 0.5**2) - 0.5) * near

    # Student's t with five degrees of freedom, scaled so that `stddev` is its standard deviation.
    right = error.detach().abs() < RIGHT_WITHIN
    spread = output.stddev / unit
    doubting = (spread.log() + 3 * torch.log1p((error.detach() / spread) ** 2 / 3)) * near
    judging = binary_cross_entropy_with_logits(output.confidence_logit, right.float(), reduction="none")
    return (choosing + 24 * refining + 0.3 * doubting + judging).mean()
