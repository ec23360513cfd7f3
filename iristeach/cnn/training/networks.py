"""The segmenter as a PyTorch module: a small U-Net that halves the picture at once.

The finder and the refiner are not fine-tuned. They are in ``data_scripts/cnn/networks.py``.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn

from iristeach.cnn.inputs import MAPS


class Block(nn.Module):
    """A convolution with batch normalisation and a rectifier."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1, size: int = 3) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
        self.normalisation: nn.Module = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        """Map (n, inputs, h, w) to (n, outputs, h / stride, w / stride)."""
        return self.normalisation(self.convolution(x)).relu()


def folded(network: nn.Module) -> nn.Module:
    """Fold each batch normalisation into its convolution, in place, as the ONNX files hold them."""
    for block in [module for module in network.eval().modules() if isinstance(module, Block)]:
        if isinstance(block.normalisation, nn.BatchNorm2d):
            block.convolution = nn.utils.fuse_conv_bn_eval(block.convolution, block.normalisation)
            block.normalisation = nn.Identity()
    return network


class UNet(nn.Module):
    """Halve the picture once for each of ``widths``, and then double it ``rises`` times."""

    def __init__(
        self, inputs: int, widths: tuple[int, ...], depths: tuple[int, ...], rises: int
    ) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(Block(before, width, 2), *(Block(width, width) for _ in range(depth)))
            for (before, width), depth in zip(pairwise((inputs, *widths)), depths, strict=True)
        )
        steps = list(pairwise(widths[::-1]))[:rises]
        self.narrow = nn.ModuleList(Block(deep, width, size=1) for deep, width in steps)
        self.up = nn.ModuleList(Block(width, width) for _, width in steps)

    def forward(self, x: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Return the last features of the way up, and those of each level of the way down."""
        levels = [x := down(x) for down in self.down]
        for narrow, up, skip in zip(self.narrow, self.up, levels[-2::-1], strict=False):
            x = up(nn.functional.interpolate(narrow(x), scale_factor=2.0) + skip)
        return x, levels


class Segmenter(nn.Module):
    """For an upright patch round one eye: six maps at half size, and a verdict on the whole."""

    def __init__(self) -> None:
        super().__init__()
        self.body = UNet(3, (16, 32, 64, 80), (1, 1, 1, 3), rises=3)
        self.maps = nn.Conv2d(16, len(MAPS), 1)
        self.maps.bias = nn.Parameter(torch.full((len(MAPS),), -2.0))
        self.verdict = nn.Sequential(
            Block(80, 96, size=1), nn.AdaptiveAvgPool2d(1), nn.Conv2d(96, 6, 1)
        )

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        """Return the maps' log-odds, the verdict with blur and roll, and each level's features."""
        features, levels = self.body(x)
        return self.maps(features), self.verdict(levels[-1]), *levels
