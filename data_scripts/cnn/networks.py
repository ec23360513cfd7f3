"""The finder and the refiner, as PyTorch modules. The package has the segmenter."""

import torch
from torch import Tensor, nn

from iristeach.cnn.inputs import MAPS
from iristeach.cnn.training.networks import UNet


class Finder(nn.Module):
    """For each cell of 8x8 pixels: is an eye here, and its offset, log radius and roll."""

    def __init__(self) -> None:
        super().__init__()
        self.body = UNet(3, (16, 24, 48, 64), (0, 1, 1, 3), rises=1)
        self.cells = nn.Conv2d(48, 6, 1)
        self.cells.bias = nn.Parameter(torch.tensor([-4.0, 0, 0, 1.9, 0, 0]))

    def forward(self, x: Tensor) -> Tensor:
        """Map (n, 3, h, w) pictures to (n, 6, h / 8, w / 8). Roll comes as cosine and sine."""
        return self.cells(self.body(x)[0])


class Refiner(nn.Module):
    """For a crop of any size round the iris: the six maps at every pixel."""

    def __init__(self) -> None:
        super().__init__()
        # OpenCV 5 runs 48 and 64 channels faster than 40 and 56, as they fill its vectors.
        self.body = UNet(5, (16, 24, 48, 64), (1, 1, 1, 3), rises=3)
        self.maps = nn.Conv2d(16, 4 * len(MAPS), 1)
        self.maps.bias = nn.Parameter(torch.full((4 * len(MAPS),), -2.0))

    def forward(self, x: Tensor) -> Tensor:
        """Map (n, 5, h, w) to (n, 6, h, w). Each feature answers for its own 2x2 pixels."""
        return nn.functional.pixel_shuffle(self.maps(self.body(x)[0]), 2)
