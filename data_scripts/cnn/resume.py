"""Train the networks of the `cnn` method further, from ONNX files, on one processor core.

    python -m data_scripts.cnn.resume --turned-heads DIR --everyday DIR

The examples and the losses are those of `train`. The steps are smaller, as the weights are good
already. The hard negatives are those that fool the networks in ``iristeach/cnn/weights``, from
which training starts.
"""

import argparse
from collections.abc import Callable

import cv2
import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from iristeach.cnn.network import shipped
from iristeach.cnn.training.networks import folded

from . import scenes, train

SHARE = 1 / 3
"""Of the examples in a batch of `train.LESSONS`."""

WARM_UP, REPORT = 50, 500
FIRST_SCENES, RENEWAL = 100, 5
"""The world makes new scenes this many times before the first step, then every so many steps."""


def loaded(name: str) -> nn.Module:
    """Return a shipped network as a module, with the same answers even if the module is wider.

    A channel that the file lacks starts as a random filter to which no other listens.
    """
    network = folded(train.NETWORKS[name]())
    weights = network.state_dict()
    for stored in onnx.load_from_string(shipped(name).onnx).graph.initializer:
        old, new = torch.tensor(numpy_helper.to_array(stored)), weights[stored.name]
        if old.ndim == 4:
            new *= old.std() / new.std() / 2
            new[: len(old)] = 0
        new[tuple(map(slice, old.shape))] = old
    return network


def batch(
    example: Callable, size: int, world: scenes.World, rng: np.random.Generator
) -> list[Tensor]:
    """Return new pictures, with their channels first, and each kind of target."""
    columns = zip(*(example(world, rng) for _ in range(size)), strict=True)
    pictures, *targets = (torch.from_numpy(np.stack(column)) for column in columns)
    return [pictures.permute(0, 3, 1, 2), *targets]


def resume(
    world: scenes.World, networks: dict[str, nn.Module], options: argparse.Namespace
) -> None:
    """Train the networks in place, and write them at every report. The rate falls to 0."""
    rng, cpu = np.random.default_rng(options.seed), torch.device("cpu")
    learners = {name: train.Learner(net, cpu, folded=True) for name, net in networks.items()}
    for _ in range(FIRST_SCENES):
        world.renew(rng)
    errors: dict[str, list[list[float]]] = {name: [] for name in networks}
    for step in range(1, options.steps + 1):
        if step % RENEWAL == 0:
            world.renew(rng)
        for name, learner in learners.items():
            learner.rate.fill_(options.rate * min(step / WARM_UP, 1 - step / options.steps))
            lessons = [lesson for lesson in train.LESSONS if lesson[0] == name]
            _, example, loss, size = lessons[step % len(lessons)]
            with torch.autocast("cpu", torch.bfloat16, options.bfloat16):
                error = loss(learner.network, *batch(example, round(SHARE * size), world, rng))
            learner.learn(error.sum())
            errors[name].append(error.tolist())
        if step % REPORT == 0 or step == options.steps:
            for name, network in networks.items():
                mean = np.mean(errors[name][-REPORT:], axis=0)
                print(f"step {step}, {name}", mean.round(4), flush=True)
                train.export(name, network, options.out)


def main() -> None:
    """Read the command line, and train."""
    parser = train.parser_of(__doc__)
    add = parser.add_argument
    add("--networks", nargs="+", choices=train.NETWORKS, default=list(train.NETWORKS))
    add("--steps", type=int, default=10_000)
    add("--rate", type=float, default=4e-4)
    add("--bfloat16", action="store_true", help="quicker, on a processor that has AVX-512 BF16")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(0)
    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    resume(train.world_of(options), {name: loaded(name) for name in options.networks}, options)


if __name__ == "__main__":
    main()
