"""The trained network, reading one pair at a time."""

import torch

from speed_cnn.cues import Cues
from speed_cnn.network import RoadNetwork
from speed_cnn.reading import Reading


@torch.inference_mode()
def read_with(network: RoadNetwork, cues: Cues) -> Reading:
    _, shift, stddev, logit = network(*(torch.from_numpy(cue[None]).to(network.shifts.device) for cue in cues[:3]))
    return Reading(cues.stretch * shift.item(), cues.stretch * stddev.item(), logit.sigmoid().item())
