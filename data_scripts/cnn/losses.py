"""How wrong each network is on a batch. Every function returns a few terms, to be summed."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as surprise
from torch.nn.functional import interpolate, smooth_l1_loss

from iristeach.cnn.inputs import MAPS, VERDICTS

COARSE = {"opening": 1, "disc": 3, "whole iris": 2, "whole pupil": 2, "reflection": 1, "lash": 0.5}
FINE = {"opening": 0.2, "disc": 2, "whole iris": 2, "whole pupil": 3, "reflection": 3, "lash": 1.5}
"""How much each map counts for the segmenter and for the refiner."""


def finder_loss(network: nn.Module, x: Tensor, targets: Tensor) -> Tensor:
    """Return the errors of detection, of place and size, and of roll."""
    cells = network(x).float()
    detection = surprise(cells[:, 0], targets[:, 0], targets[:, 6], reduction="sum")
    error = smooth_l1_loss(cells[:, 1:], targets[:, 1:6], reduction="none", beta=0.05)
    offset_x, offset_y, size, cos, sin = (error * targets[:, 7:]).sum((0, 2, 3))
    return torch.stack([detection, 2 * (offset_x + offset_y) + 5 * size, 1.5 * (cos + sin)]) / len(
        x
    )


def map_errors(maps: Tensor, bits: Tensor, weights: dict[str, float]) -> list[Tensor]:
    """Return the cross-entropy of the known pixels, and one less the overlap (Dice) of the disc."""
    places = torch.arange(len(MAPS), device=bits.device, dtype=bits.dtype)[:, None, None]
    truth = ((bits[:, None] >> places) & 1).float()
    known = 1 - ((bits[:, None] >> (places + 8)) & 1).float()
    errors = surprise(maps, truth, known, reduction="none").mean((0, 2, 3))
    disc, true_disc = (maps[:, 1].sigmoid() * known[:, 1], truth[:, 1] * known[:, 1])
    dice = (2 * (disc * true_disc).sum((1, 2)) + 30) / ((disc + true_disc).sum((1, 2)) + 30)
    return [weights[name] * error for name, error in zip(MAPS, errors, strict=True)] + [
        0.5 * (1 - dice.mean())
    ]


def segmenter_loss(network: nn.Module, x: Tensor, bits: Tensor, whole: Tensor) -> Tensor:
    """Return the errors of the maps, the verdict, the blur and the roll."""
    maps, said, *_ = network(x)
    maps, said = (
        interpolate(maps.float(), scale_factor=2.0, mode="bilinear"),
        said.float().flatten(1),
    )
    right = whole[:, :3]  # both "open" and "closed", where that is not known
    off = (said[:, 3:] - whole[:, 3:]).abs() * (1 - right[:, VERDICTS.index("no eye"), None])
    rest = [
        -0.3 * (said[:, :3].log_softmax(1) + right.log()).logsumexp(1).mean(),
        0.15 * off[:, 0].mean(),
        0.2 * off[:, 1:].mean(),
    ]
    return torch.stack(map_errors(maps, bits, COARSE) + rest)


def refiner_loss(network: nn.Module, x: Tensor, bits: Tensor) -> Tensor:
    """Return the errors of the maps."""
    return torch.stack(map_errors(network(x).float(), bits, FINE))
