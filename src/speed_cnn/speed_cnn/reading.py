"""The shift that cues show, read by the network or with nothing learned."""

from typing import NamedTuple

import numpy as np
import torch

from speed_cnn.cues import Cues
from speed_cnn.network import RoadNetwork
from speed_cnn.top_view import SHIFTS


class Reading(NamedTuple):
    """How far the camera went between two views, in camera heights, and the chance that this is right at all."""

    shift: float
    stddev: float
    confidence: float


@torch.inference_mode()
def read_with(network: RoadNetwork, cues: Cues) -> Reading:
    _, shift, stddev, logit = network(*(torch.from_numpy(cue[None]).to(network.shifts.device) for cue in cues[:3]))
    return Reading(cues.stretch * shift.item(), cues.stretch * stddev.item(), logit.sigmoid().item())


def read_plainly(cues: Cues) -> Reading:
    """The peak of the mean correlation over the road 3.5 to 7.5 heights ahead: what the network has to beat."""
    curve = cues.correlations[2:9, 2:8].mean(axis=(0, 1))
    best = int(np.clip(curve.argmax(), 1, len(curve) - 2))
    before, peak, after = curve[best - 1 : best + 2].tolist()
    offset = np.clip(0.5 * (after - before) / max(2 * peak - before - after, 1e-6), -1.0, 1.0)
    shift = cues.stretch * float(np.interp(best + offset, np.arange(len(SHIFTS)), SHIFTS))
    return Reading(shift, 0.005 + 0.03 * abs(shift), float(np.clip((peak - 0.05) / 0.15, 0.0, 1.0)))
