"""The trained network, made quick for one pair at a time."""

import warnings

import torch

from speed_cnn.cues import SCENE_CUES, Cues
from speed_cnn.network import RoadNetwork
from speed_cnn.reading import Reading
from speed_cnn.top_view import CELL_X, CELL_Z, LOOKS, SHIFTS


class NetworkReader:
    """Calling the network's small operations from Python costs as much as running them, so they are traced."""

    def __init__(self, network: RoadNetwork) -> None:
        self._device, cells = network.shifts.device, (len(CELL_Z), len(CELL_X))
        shapes = (*cells, len(SHIFTS)), (LOOKS, *cells), (SCENE_CUES,)
        blank = tuple(torch.zeros(1, *shape, device=self._device) for shape in shapes)
        with warnings.catch_warnings(), torch.no_grad():
            warnings.simplefilter("ignore")  # That the trace fixes the shapes, which never change.
            self._traced = torch.jit.freeze(torch.jit.trace(network, blank, check_trace=False))

    def __call__(self, cues: Cues) -> Reading:
        with torch.inference_mode(), torch.jit.optimized_execution(False):
            _, shift, stddev, logit = self._traced(*(torch.from_numpy(cue[None]).to(self._device) for cue in cues[:3]))
            return Reading(cues.stretch * shift.item(), cues.stretch * stddev.item(), logit.sigmoid().item())
