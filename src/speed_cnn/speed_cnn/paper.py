"""The paper's own network, which sees pixels and so knows one lens, one mount and one frame rate."""

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.speed import Histogram

BIN_EDGES = np.linspace(0.0, 16.0, 17)


def shrunk(image: Gray) -> Array:
    return cv2.resize(image, (512, 128), interpolation=cv2.INTER_AREA)


class PaperNetwork(nn.Module):
    """The paper states no pooling. A quarter each way in each block leaves 8.7 million weights, and a half 270 million.

    Pooling by a stride and a maximum, ahead of the batch norm, lets a CPU train it.
    """

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for inputs in (2, 64, 64):
            layers += [nn.Conv2d(inputs, 64, 3, stride=2, padding=1), nn.MaxPool2d(2), nn.BatchNorm2d(64), nn.ReLU()]
        layers.append(nn.Flatten())
        for inputs, outputs in ((64 * 2 * 8, 4096), (4096, 1024), (1024, 256)):
            layers += [nn.Linear(inputs, outputs), nn.ReLU()]
        self.layers = nn.Sequential(*layers, nn.Linear(256, len(BIN_EDGES) - 1), nn.Softmax(dim=1))

    def forward(self, pairs: Tensor) -> Tensor:
        """Histograms (batch, 16) of 8-bit pairs (batch, 2, 128, 512)."""
        return self.layers(pairs.contiguous(memory_format=torch.channels_last) / 255.0)

    @torch.inference_mode()
    def histogram(self, earlier: Array, later: Array) -> Histogram:
        pair = torch.from_numpy(np.stack([earlier, later])[None]).to(next(self.parameters()).device)
        values = self.forward(pair)[0].cpu().double().numpy()
        return Histogram(BIN_EDGES, values / values.sum())
