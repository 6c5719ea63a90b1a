"""The network: which patches to trust, which shift they agree on, and the plane that they lie on."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from speed_cnn.cues import SCENE_CUES
from speed_cnn.top_view import CELL_X, CELL_Z, LOOKS, SHIFTS

WIDTH, CONTEXT, POOLS, REACH = 24, 16, 6, 5
WINDOW = 2 * REACH + 1
PLANE_TERMS = 5
STILL_TAP = int(np.flatnonzero(SHIFTS == 0)[0])


class Output(NamedTuple):
    scores: Tensor
    """(batch, shifts) logits."""
    shift: Tensor
    stddev: Tensor
    confidence_logit: Tensor


def error_unit(shift: Tensor) -> Tensor:
    """A tenth of the shift, plus a little: errors of the plane grow with the shift, and those of matching do not."""
    return 0.015 + 0.1 * shift.abs()


class RoadNetwork(nn.Module):
    shifts: Tensor
    ruler: Tensor
    places: Tensor
    window: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.context = nn.Sequential(nn.Linear(SCENE_CUES, WIDTH), nn.ReLU(), nn.Linear(WIDTH, CONTEXT))
        self.biases = nn.Linear(CONTEXT, 3 * WIDTH + PLANE_TERMS)
        self.trust_in, self.trust_mid = _conv(LOOKS + 7, WIDTH), _conv(WIDTH, WIDTH)
        self.trust_out = nn.Linear(WIDTH, POOLS)
        self.vote_in, self.vote_mid = (
            nn.Conv1d(2 * POOLS + 3, WIDTH, 5, padding=2),
            nn.Conv1d(WIDTH, WIDTH, 7, padding=3),
        )
        self.vote_rivals, self.vote_out = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, 1)
        self.refine_in, self.refine_mid = _conv(WINDOW + WIDTH + 1, WIDTH), _conv(WIDTH, WIDTH)
        self.refine_out = nn.Linear(WIDTH, WINDOW + 4)
        self.verdict = nn.Sequential(nn.Linear(2 * WIDTH + CONTEXT + PLANE_TERMS + 3, 32), nn.ReLU(), nn.Linear(32, 2))

        ruler = np.arcsinh(SHIFTS / 0.1) / 3
        constants = {
            "shifts": SHIFTS,
            "ruler": [ruler, np.exp(-((SHIFTS / 0.04) ** 2)), np.tanh(SHIFTS / 0.05)],
            "places": np.meshgrid(CELL_X, CELL_Z / 5 - 1),
            "window": np.arange(-REACH, REACH + 1),
        }
        for name, value in constants.items():
            tensor = torch.from_numpy(np.array(value))
            self.register_buffer(name, tensor.float() if tensor.is_floating_point() else tensor, persistent=False)

    def forward(self, correlations: Tensor, looks: Tensor, scene: Tensor) -> Output:
        context = self.context(scene)
        trust_bias, vote_bias, refine_bias, prior = self.biases(relu(context)).split(WIDTH, dim=1)
        cells = self._describe_cells(correlations, looks, trust_bias)
        votes = self._vote(correlations.flatten(1, 2), cells, vote_bias)
        scores = self.vote_out(votes.mT)[..., 0]

        winner = scores.argmax(dim=1, keepdim=True)
        taps = (winner + self.window).clamp(0, len(self.shifts) - 1)
        coarse = self.shifts[winner]
        unit = error_unit(coarse)
        hidden, offsets, trust = self._refine(correlations, cells, taps, coarse, refine_bias)
        plane, support = self._fit_plane(offsets, trust, coarse, prior)

        agreement = scores.softmax(dim=1).gather(1, taps[:, 2:-2]).sum(dim=1, keepdim=True)
        at_winner = votes.gather(2, winner[:, None].expand(-1, WIDTH, 1))[..., 0]
        evidence = [hidden.mean(dim=1), at_winner, context, plane.abs(), support, agreement, self.ruler[0][winner]]
        log_stddev, confidence_logit = self.verdict(torch.cat(evidence, dim=1).detach()).unbind(dim=1)
        shift = coarse + unit * plane[:, :1]
        return Output(scores, shift[:, 0], unit[:, 0] * (log_stddev - 1).clamp(-4, 2).exp(), confidence_logit)

    def _describe_cells(self, correlations: Tensor, looks: Tensor, bias: Tensor) -> Tensor:
        """Features (batch, WIDTH, band, across) from how each cell looks and how it and its neighbours match."""
        peak, tap = correlations.max(dim=3)
        popular = correlations.sum(dim=(1, 2), keepdim=True).argmax(dim=3, keepdim=True)
        at_popular = correlations.gather(3, popular.expand(*peak.shape, 1))[..., 0]
        matches = torch.stack([peak, at_popular, correlations[..., STILL_TAP], correlations.mean(dim=3)], dim=1)
        places = self.places.expand(len(peak), -1, -1, -1)
        features = torch.cat([2 * matches, self.ruler[0][tap][:, None], 2 * looks - 1, places], dim=1)
        return relu(self.trust_mid(relu(self.trust_in(features) + bias[..., None, None])))

    def _vote(self, correlations: Tensor, cells: Tensor, bias: Tensor) -> Tensor:
        """Features (batch, WIDTH, shifts) from several weighted means of the cells' correlations."""
        trust = self.trust_out(cells.flatten(2).mT).sigmoid().mT
        trust = 6 * trust / (trust.sum(dim=2, keepdim=True) + 4)
        ruler = self.ruler.expand(len(trust), -1, -1)
        curves = torch.cat([trust @ correlations, trust @ (correlations * correlations.abs()), ruler], dim=1)
        votes = relu(self.vote_in(curves) + bias[..., None])
        return relu(self.vote_mid(votes) + self.vote_rivals(votes.amax(dim=2))[..., None])

    def _refine(
        self, correlations: Tensor, cells: Tensor, taps: Tensor, coarse: Tensor, bias: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Each cell's features, its own shift as an offset from the winner in error units, and its trust."""
        window = correlations.gather(3, taps[:, None, None].expand(*correlations.shape[:3], -1))
        size = self.ruler[0][taps[:, REACH]][:, None, None, None].expand(-1, 1, *cells.shape[2:])
        features = torch.cat([2 * window.permute(0, 3, 1, 2), cells, size], dim=1)
        hidden = relu(self.refine_mid(relu(self.refine_in(features) + bias[..., None, None]))).flatten(2).mT
        nudges, trust = self.refine_out(hidden).split(WINDOW, dim=2)
        steps = (self.shifts[taps] - coarse) / error_unit(coarse)
        return hidden, (12 * window.flatten(1, 2) + nudges).softmax(dim=2) @ steps[..., None], trust

    def _fit_plane(self, offsets: Tensor, trust: Tensor, coarse: Tensor, prior: Tensor) -> tuple[Tensor, Tensor]:
        """Weighted least squares for the shift under the camera, the road's pitch, roll and camber, and a missed nod.

        A second pass discounts cells that lie off the plane: kerbs and cars above it, gutters below.
        """
        x, z = self.places.flatten(1)
        z, unit = z + 1, error_unit(coarse)
        size = 0.1 * coarse / unit
        terms = [torch.ones_like(size * x), size * (z + coarse / 10), size * x, size * x * x, 0.02 * z * z / unit]
        design = torch.stack(terms, dim=2)
        ridge = torch.diag_embed(prior.clamp(-6, 6).exp())
        log_weight, above, below, level = trust.split(1, dim=2)
        weight = log_weight.clamp(max=5).exp()
        offsets = offsets + 0.1 * level * size[..., None]

        weighted = (design * weight).mT
        plane = torch.linalg.solve_ex(weighted @ design + ridge, weighted @ offsets).result
        residual = offsets - design @ plane
        weighted = (design * (weight / (1 + (residual * (3 + torch.where(residual > 0, above, below))) ** 2))).mT
        normal = weighted @ design + ridge
        plane = torch.linalg.solve_ex(normal, weighted @ offsets).result
        return plane[..., 0], normal[:, 0, :1].log() / 3


def _conv(inputs: int, outputs: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 3, padding=1)
