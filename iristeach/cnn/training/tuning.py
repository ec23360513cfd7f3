"""The loop that fine-tunes the segmenter, from one ONNX file to another."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as surprise
from torch.nn.functional import interpolate, mse_loss

from iristeach.cnn.inputs import MAPS
from iristeach.cnn.labelling import REFINERS_SAY
from iristeach.cnn.method import CnnParameters
from iristeach.cnn.network import log_odds, shipped
from iristeach.cnn.training.examples import LabelledEye, view
from iristeach.cnn.training.networks import Segmenter, folded
from iristeach.core.progress import progress_bar

BATCH, RATE = 24, 5e-4

KEEPING, KEEPING_VERDICT = 0.5, 0.02
"""How much it counts that the maps without labels, and the verdict, stay as they were."""

DISC, WHOLE_IRIS = MAPS.index("disc"), MAPS.index("whole iris")
THRESHOLD = log_odds(CnnParameters().confidence)


def from_onnx(stored: onnx.ModelProto) -> nn.Module:
    """Return a segmenter's ONNX graph as a PyTorch module."""
    with torch.random.fork_rng([]):  # the caller's random numbers are left alone
        network = folded(Segmenter())
    weights = {w.name: torch.tensor(numpy_helper.to_array(w)) for w in stored.graph.initializer}
    network.load_state_dict(weights)
    return network.to(memory_format=torch.channels_last)


def loss(student: nn.Module, teacher: nn.Module, x: Tensor, planes: Tensor) -> Tensor:
    """Return the error of the disc, plus how far the rest has drifted from the shipped network."""
    maps, verdict, *_ = student(x)
    with torch.no_grad():
        old_maps, old_verdict, *_ = teacher(x)
    truth, inside, refined = planes.unbind(1)
    odds = interpolate(maps, scale_factor=2.0, mode="bilinear")

    # The mask is cut from both networks' log-odds, so those must cross the threshold at its edge.
    joint = REFINERS_SAY * refined + (1 - REFINERS_SAY) * odds[:, DISC] - THRESHOLD
    error = surprise(joint, truth, inside) + surprise(odds[:, DISC], truth, inside)
    error += surprise(odds[:, WHOLE_IRIS], truth, inside * truth)  # it must hold the whole disc

    others = [place for place in range(len(MAPS)) if place != DISC]
    drift = surprise(maps[:, others], old_maps[:, others].sigmoid())
    drift += KEEPING_VERDICT * mse_loss(verdict, old_verdict)
    return error + KEEPING * drift


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep PyTorch to one thread. On a busy machine its threads mostly wait for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@one_thread()
def tuned(eyes: list[LabelledEye], steps: int, seed: int) -> bytes:
    """Return the shipped segmenter's ONNX file with weights that suit these eyes."""
    stored, rng = onnx.load_from_string(shipped("segmenter").onnx), np.random.default_rng(seed)
    teacher = from_onnx(stored)
    student = deepcopy(teacher)
    optimiser = torch.optim.Adam(student.parameters())
    for step in progress_bar(range(steps), "step", desc="fine-tuning", leave=False):
        views = [view(eyes[place], rng) for place in rng.integers(len(eyes), size=BATCH)]
        x, planes = (torch.from_numpy(np.stack(column)) for column in zip(*views, strict=True))
        optimiser.param_groups[0]["lr"] = RATE * min(10 * (step + 1) / steps, 1 - step / steps)
        optimiser.zero_grad()
        loss(student, teacher, x.permute(0, 3, 1, 2), planes.permute(0, 3, 1, 2)).backward()
        optimiser.step()
    learned = student.state_dict()
    for weight in stored.graph.initializer:
        weight.CopyFrom(numpy_helper.from_array(learned[weight.name].numpy(), weight.name))
    return stored.SerializeToString()
