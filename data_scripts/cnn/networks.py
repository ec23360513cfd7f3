"""The two networks, as PyTorch modules. Both are small U-Nets that halve the picture at once."""

from itertools import pairwise

import torch
from torch import Tensor, nn


def block(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    """Return a convolution with batch normalisation and a rectifier."""
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class UNet(nn.Module):
    """Halve the picture once for each of ``widths``, and then double it ``rises`` times."""

    def __init__(self, widths: tuple[int, ...], depths: tuple[int, ...], rises: int) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(block(before, width, 2), *(block(width, width) for _ in range(depth)))
            for (before, width), depth in zip(pairwise((3, *widths)), depths, strict=True)
        )
        steps = list(pairwise(widths[::-1]))[:rises]
        self.narrow = nn.ModuleList(block(deep, width, size=1) for deep, width in steps)
        self.up = nn.ModuleList(block(width, width) for _, width in steps)

    def forward(self, x: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Return the last features of the way up, and those of each level of the way down."""
        levels = [x := down(x) for down in self.down]
        for narrow, up, skip in zip(self.narrow, self.up, levels[-2::-1], strict=False):
            x = up(nn.functional.interpolate(narrow(x), scale_factor=2.0) + skip)
        return x, levels


class Finder(nn.Module):
    """For each cell of 8x8 pixels: is an eye here, and its offset, log radius and roll."""

    def __init__(self) -> None:
        super().__init__()
        self.body = UNet((16, 32, 48, 64), (0, 1, 2, 2), rises=1)
        self.head = nn.Conv2d(48, 5, 1)
        self.head.bias = nn.Parameter(torch.tensor([-4.0, 0, 0, 1.9, 0]))

    def forward(self, x: Tensor) -> Tensor:
        """Map (n, 3, h, w) pictures to (n, 5, h / 8, w / 8)."""
        return self.head(self.body(x)[0])


class Segmenter(nn.Module):
    """For an upright patch round one eye: six maps, and a verdict on the whole patch."""

    def __init__(self) -> None:
        super().__init__()
        self.body = UNet((16, 32, 56, 72), (1, 1, 1, 2), rises=3)
        self.maps = nn.ConvTranspose2d(16, 6, 4, 2, 1)
        self.verdict = nn.Sequential(
            block(72, 48, size=1), nn.AdaptiveAvgPool2d(1), nn.Conv2d(48, 4, 1)
        )
        self.maps.bias = nn.Parameter(torch.full((6,), -2.0))

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        """Return the maps' logits, the verdict, and the features of each level for the lesson."""
        features, levels = self.body(x)
        return self.maps(features), self.verdict(levels[-1]), *levels
