"""Train the three networks of the `cnn` method from scratch, and write them as ONNX files.

    python -m data_scripts.cnn.train --turned-heads DIR --everyday DIR

Only the train people and train seeds are used. Worker processes draw examples without pause,
while the main process learns from the latest ones, on a GPU if there is one.
"""

import argparse
import os
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from iristeach.cnn.inputs import PATCH
from iristeach.cnn.training.networks import Segmenter, folded
from iristeach.data import portraits

from . import losses, scenes, tracker, views
from .everyday import Crowd
from .networks import Finder, Refiner

NETWORKS = {"finder": Finder, "segmenter": Segmenter, "refiner": Refiner}
OUTPUTS = {
    "finder": ["cells"],
    "segmenter": ["maps", "verdict", "level1", "level2", "level3", "level4"],
    "refiner": ["maps"],
}
LESSONS: list[tuple[str, Callable, Callable, int]] = [
    ("finder", views.finder_example, losses.finder_loss, 128),
    ("segmenter", views.segmenter_example, losses.segmenter_loss, 144),
    ("refiner", partial(views.refiner_example, 96), losses.refiner_loss, 32),
    ("refiner", partial(views.refiner_example, 128), losses.refiner_loss, 20),
    ("refiner", partial(views.refiner_example, 192), losses.refiner_loss, 8),
]
"""A network, its source of examples, its loss, and how many examples make a batch."""

MUON_RATE, ADAM_RATE, DECAY, WARM_UP = 0.012, 0.004, 0.02, 100
REMEMBERED = {"cuda": 1200, "cpu": 20}
"""How many batches of each lesson are kept to draw from: 35 GB on a GPU."""


class Batches(IterableDataset):
    """An endless stream of one batch for each of `LESSONS`."""

    def __init__(self, world: scenes.World, seed: int) -> None:
        self.world, self.seed = world, seed

    def __iter__(self) -> Iterator[list[list[Tensor]]]:
        worker = get_worker_info()
        rng = np.random.default_rng([self.seed, worker.id if worker else 0])
        while True:
            self.world.renew(rng)
            yield [self.batch(example, size, rng) for _, example, _, size in LESSONS]

    def batch(self, example: Callable, size: int, rng: np.random.Generator) -> list[Tensor]:
        """Return the pictures, at half precision, and each kind of target."""
        columns = zip(*(example(self.world, rng) for _ in range(size)), strict=True)
        pictures, *targets = (torch.from_numpy(np.stack(column)) for column in columns)
        return [pictures.half(), *targets]


class Learner:
    """A network with its optimisers.

    The hidden convolutions move by Muon (Jordan et al. 2024): momentum with an orthogonalised
    step, which needs few steps. PyTorch's own takes no convolutions. The rest moves by Adam.

    Batch normalisation makes all filters about as large. Once it is ``folded`` into them they
    differ, so each filter's step is scaled by its size.
    """

    def __init__(self, network: Any, device: torch.device, folded: bool = False) -> None:
        self.network = network.to(device, memory_format=torch.channels_last)
        self.hidden = [p for p in network.body.parameters() if p.ndim == 4]
        self.momenta = [torch.zeros_like(weight) for weight in self.hidden]
        self.sizes = [
            weight.detach().square().sum((1, 2, 3), True).sqrt() if folded else 1.0
            for weight in self.hidden
        ]
        rest = [p for p in network.parameters() if not any(p is h for h in self.hidden)]
        self.rate, self.on_gpu = torch.zeros((), device=device), device.type == "cuda"
        self.adam = torch.optim.Adam(rest, self.rate, (0.9, 0.99), capturable=self.on_gpu)

    def learn(self, error: Tensor) -> None:
        """Take one step down the gradient of an error."""
        self.network.zero_grad()
        error.backward()
        self.adam.step()
        with torch.no_grad():
            gradients = [weight.grad for weight in self.hidden]
            torch._foreach_lerp_(self.momenta, gradients, 0.07)
            steps = torch._foreach_lerp(gradients, self.momenta, 0.9)
            rate = self.rate * (MUON_RATE / ADAM_RATE)
            for weight, step, size in zip(self.hidden, steps, self.sizes, strict=True):
                move = orthogonal(step * size) * size
                weight.addcmul_(move.add_(weight, alpha=DECAY), rate, value=-1)


def orthogonal(step: Tensor) -> Tensor:
    """Bring every singular value of a convolution's step near 1, by Newton-Schulz iteration."""
    x = step.flatten(1)
    x = x / (x.norm() + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.reshape(step.shape)


class Memory:
    """The latest examples of one lesson, on the device. A GPU learns faster than they are made."""

    def __init__(self, batch: list[Tensor], device: torch.device) -> None:
        self.size, self.added = len(batch[0]), 0
        self.capacity = self.size * REMEMBERED[device.type]
        self.columns = [c.new_empty((self.capacity, *c.shape[1:]), device=device) for c in batch]
        self.filled = torch.zeros((), device=device)

    def add(self, batch: list[Tensor]) -> None:
        """Put a batch in the place of the oldest."""
        start, self.added = self.added % self.capacity, self.added + self.size
        for column, new in zip(self.columns, batch, strict=True):
            column[start : start + self.size] = new
        self.filled.fill_(min(self.added, self.capacity) - 0.5)

    def draw(self) -> list[Tensor]:
        """Return a random batch, with the pictures' channels first."""
        rows = (torch.rand(self.size, device=self.filled.device) * self.filled).long()
        pictures, *targets = (column[rows] for column in self.columns)
        return [pictures.float().permute(0, 3, 1, 2), *targets]


def study(learner: Learner, lessons: list[tuple[Callable, Memory]]) -> Tensor:
    """Take one step on a batch of each of a network's lessons, and return the errors."""
    with torch.autocast("cuda", torch.bfloat16, learner.on_gpu, cache_enabled=False):
        errors = torch.stack([loss(learner.network, *memory.draw()) for loss, memory in lessons])
    learner.learn(errors.sum())
    return errors.detach().mean(0)


def recorded(step: Callable[[], Tensor]) -> Callable[[], Tensor]:
    """Record a step as a CUDA graph on a stream of its own.

    These networks are so small that Python would otherwise keep the GPU waiting.
    """
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph, stream=stream):
        errors = step()

    def replay() -> Tensor:
        with torch.cuda.stream(stream):
            graph.replay()
        return errors

    return replay


def train(world: scenes.World, minutes: float, seed: int, workers: int) -> dict[str, nn.Module]:
    """Train every network until the time is up. The learning rate falls to 0 on the way."""
    end = time.monotonic() + 60 * minutes
    stream = iter(DataLoader(Batches(world, seed), None, num_workers=workers, in_order=False))
    torch.manual_seed(seed)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    learners = {name: Learner(network(), device) for name, network in NETWORKS.items()}

    def fetch() -> list[list[Tensor]]:
        return [[column.to(device) for column in batch] for batch in next(stream)]

    first = fetch()
    memories = [Memory(batch, device) for batch in first]
    for memory, batch in zip(memories, first, strict=True):
        memory.add(batch)
    steps: dict[str, Callable[[], Tensor]] = {}
    for name, learner in learners.items():
        own = [(row[2], m) for row, m in zip(LESSONS, memories, strict=True) if row[0] == name]
        steps[name] = partial(study, learner, own)
        if learner.on_gpu:
            steps[name] = recorded(steps[name])

    start, totals = time.monotonic(), dict.fromkeys(steps, torch.zeros(()))
    porter = ThreadPoolExecutor(1)
    coming = porter.submit(fetch)
    for step in count(1):
        left = (end - time.monotonic()) / max(end - start, 1e-9)
        if coming.done():
            for memory, batch in zip(memories, coming.result(), strict=True):
                memory.add(batch)
            coming = porter.submit(fetch)
        for learner in learners.values():
            learner.rate.fill_(ADAM_RATE * max(min(step / WARM_UP, 1.25 * left, 1), 0))
        wait_for(device)
        errors = {name: take_step() for name, take_step in steps.items()}
        wait_for(device)
        totals = {
            name: totals[name].lerp(e.cpu(), max(0.01, 1 / step)) for name, e in errors.items()
        }
        if step % 1000 == 0 or left <= 0:
            print(f"step {step}, {memories[0].added // memories[0].size} batches, {left:.0%} to go")
            for name, total in totals.items():
                print(f"  {name}", total.numpy().round(3), flush=True)
        if left <= 0:
            break
    porter.shutdown()
    return {name: learner.network for name, learner in learners.items()}


def wait_for(device: torch.device) -> None:
    """Wait until a GPU has finished all its work."""
    if device.type == "cuda":
        torch.cuda.synchronize()


def export(name: str, network: nn.Module, folder: Path) -> None:
    """Write a network as ONNX. OpenCV runs it at any size, though the file names one."""
    picture = torch.zeros(1, 5 if name == "refiner" else 3, *PATCH[::-1])
    plain = folded(deepcopy(network).cpu().to(memory_format=torch.contiguous_format))
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            plain,
            (picture,),
            folder / f"{name}.onnx",
            dynamo=False,
            opset_version=17,
            input_names=["picture"],
            output_names=OUTPUTS[name],
        )
    if name == "refiner":
        onnx.save(halved(onnx.load(folder / f"{name}.onnx")), folder / f"{name}.onnx")


def halved(stored: onnx.ModelProto) -> onnx.ModelProto:
    """Store a network's weights in 16 bits, which halves its file. It still computes in 32."""
    graph = stored.graph
    names = {weight.name: f"{weight.name}.float" for weight in graph.initializer}
    for node in graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
    for weight in graph.initializer:
        half = onnx.numpy_helper.to_array(weight).astype(np.float16)
        weight.CopyFrom(onnx.numpy_helper.from_array(half, weight.name))
        ends = [weight.name], [names[weight.name]]
        graph.node.insert(0, onnx.helper.make_node("Cast", *ends, to=onnx.TensorProto.FLOAT))
    return stored


def parser_of(description: str | None) -> argparse.ArgumentParser:
    """Return the options that say what to learn from, and where to write."""
    parser = argparse.ArgumentParser(description=description)
    add, folder = parser.add_argument, partial(parser.add_argument, type=Path, metavar="DIR")
    folder("--turned-heads", help="the London set's three-quarter views")
    folder("--everyday", help="the train split of the everyday faces")
    folder("--out", default=Path("build/weights"))
    add("--seed", type=int, default=0)
    return parser


def world_of(options: argparse.Namespace) -> scenes.World:
    """Load all that is learned from."""
    turned = scenes.turned_heads(options.turned_heads) if options.turned_heads else []
    crowd = Crowd(options.everyday) if options.everyday else None
    return scenes.World(portraits.people("train"), turned, crowd, tracker.frames())


def main() -> None:
    """Read the command line, train and export."""
    parser = parser_of(__doc__)
    add = parser.add_argument
    add("--minutes", type=float, default=7.3, help="of training; give a CPU several hours")
    add("--workers", type=int, default=(os.cpu_count() or 1) - 1)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(0)
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")
    for name, network in train(world_of(args), args.minutes, args.seed, args.workers).items():
        export(name, network, args.out)


if __name__ == "__main__":
    main()
