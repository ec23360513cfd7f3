"""Train a network of the `cnn` method and write it into the package.

    python -m data_scripts.cnn.train finder
    python -m data_scripts.cnn.train segmenter

The finder comes first, as the segmenter learns to reject its mistakes. Only the train people
and train seeds are used. A run that is stopped continues from its checkpoint (the finder then
forgets the decoys that it has met, so its result differs a little).
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as surprise
from torch.nn.functional import cross_entropy, smooth_l1_loss

from iristeach.cnn.finding import answers, sightings
from iristeach.cnn.inputs import MAPS, PATCH, Pose, local_contrast
from iristeach.cnn.network import WEIGHTS

from . import scenes, views
from .networks import Finder, Segmenter

STEPS = {"finder": 7000, "segmenter": 7500}
BATCH = {"finder": 32, "segmenter": 24}
MAP_WEIGHTS = torch.tensor([1.0, 3, 1, 1.5, 4, 1.5])
BITS = ((torch.arange(256)[:, None] >> torch.arange(len(MAPS))) & 1).float()


def finder_loss(network: nn.Module, x: Tensor, targets: Tensor) -> Tensor:
    """Return the errors of detection and of pose."""
    cells = network(x)
    detection = surprise(cells[:, 0], targets[:, 0], targets[:, 5], reduction="sum")
    error = smooth_l1_loss(cells[:, 1:], targets[:, 1:5], reduction="none", beta=0.05)
    pose = error * targets[:, 6:] * torch.tensor([3.0, 3, 6, 3])[:, None, None]
    return torch.stack([detection, pose.sum()]) / len(x)


def segmenter_loss(
    network: nn.Module, x: Tensor, bits: Tensor, verdict: Tensor, blur: Tensor
) -> Tensor:
    """Return the errors of the known pixels, of the disc's overlap, the verdict and the blur."""
    maps, whole, *_ = network(x)
    maps, whole, bits = maps.permute(0, 2, 3, 1), whole.flatten(1), bits.int()
    truth = nn.functional.embedding(bits & 255, BITS)
    weight = nn.functional.embedding(bits >> 8, (1 - BITS) * MAP_WEIGHTS)
    disc, true_disc = (
        maps[..., 1].sigmoid() * (weight[..., 1] > 0),
        truth[..., 1] * (weight[..., 1] > 0),
    )
    dice = (2 * (disc * true_disc).sum((1, 2)) + 30) / ((disc + true_disc).sum((1, 2)) + 30)
    return torch.stack(
        [
            6 * surprise(maps, truth, weight),
            1 - dice.mean(),
            0.25 * cross_entropy(whole[:, :3], verdict),
            0.25 * ((whole[:, 3] - 10 * blur).abs() * (verdict < 2)).mean(),
        ]
    )


class Muon(torch.optim.SGD):
    """Momentum with an orthogonalised step (Jordan et al. 2024), which needs few steps.

    PyTorch's own takes no convolutions.
    """

    @torch.no_grad()
    def step(self) -> None:
        """Move each weight, by five Newton-Schulz iterations."""
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            x = weight.grad.lerp(momentum.lerp_(weight.grad, 0.1), 0.9).flatten(1)
            x /= x.norm() + 1e-7
            for _ in range(5):
                gram = x @ x.T
                x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
            weight.mul_(1 - 0.03 * group["lr"]).sub_(x.view(weight.shape), alpha=group["lr"])


def decoys(
    eyeless: list[scenes.Scene], finder: Callable[[np.ndarray], np.ndarray]
) -> list[tuple[scenes.Scene, Pose]]:
    """Return the three places in each scene where the finder is surest of an eye."""
    return [
        (scene, seen.pose) for scene in eyeless for seen in sightings(scene.image, 256, finder)[:3]
    ]


def eager_answers(network: nn.Module, picture: np.ndarray) -> np.ndarray:
    """Do as `answers`, with a finder that is still in training."""
    x = np.pad(local_contrast(picture), [(0, -side % 16) for side in picture.shape[:2]] + [(0, 0)])
    with torch.no_grad():
        return network(torch.from_numpy(x)[None].permute(0, 3, 1, 2))[0].numpy()


def build_world(name: str, rng: np.random.Generator) -> views.World:
    """Prepare the scenes, at a resolution that suits the network."""
    parts = scenes.eyeless_parts()
    eyeless = 3 * parts + [scenes.clutter(parts, rng) for _ in range(1500)]
    mouths = 4 * scenes.mouths(parts)
    if name == "finder":
        rendered = scenes.rendered(600, 16, rng) + scenes.rendered(300, 44, rng)
        return views.World(scenes.faces(24, 14, True, rng), rendered, eyeless, mouths)
    faces, rendered = scenes.faces(42, 26, False, rng), scenes.rendered(1800, 30, rng)
    return views.World(faces, rendered, eyeless, mouths + decoys(eyeless, answers))


TASKS: dict[str, tuple[Callable, Callable]] = {
    "finder": (views.finder_example, finder_loss),
    "segmenter": (views.segmenter_example, segmenter_loss),
}


def train(name: str, steps: int, seed: int, checkpoint: Path) -> nn.Module:
    """Train the "finder" or the "segmenter"."""
    torch.manual_seed(seed)
    world = build_world(name, np.random.default_rng(seed))
    network = Finder() if name == "finder" else Segmenter()
    example, loss = TASKS[name]
    network.to(memory_format=torch.channels_last)
    hidden = [p for p in network.body.parameters() if p.ndim == 4]
    rest = [p for p in network.parameters() if not any(p is h for h in hidden)]
    optimisers, rates = [Muon(hidden), torch.optim.Adam(rest, betas=(0.9, 0.99))], (0.02, 0.006)
    parts: list[nn.Module | torch.optim.Optimizer] = [network, *optimisers]
    first, recent = 0, []
    if checkpoint.exists():
        first, *states = torch.load(checkpoint, weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    for step in range(first, steps):
        if name == "finder" and step and step % 1000 == 0:
            some = world.eyeless[step // 1000 % 3 :: 3]
            world.decoys.extend(decoys(some, partial(eager_answers, network.eval())))
        rng = np.random.default_rng([seed, step])
        batch = zip(*(example(world, rng) for _ in range(BATCH[name])), strict=True)
        x, *targets = (torch.from_numpy(np.stack(column)) for column in batch)
        errors = loss(network.train(), x.permute(0, 3, 1, 2), *targets)
        network.zero_grad()
        errors.sum().backward()
        for optimiser, rate in zip(optimisers, rates, strict=True):
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 30, 1 - step / steps)
            optimiser.step()
        recent.append(errors.detach().numpy())
        if (step + 1) % 250 == 0:
            print(step + 1, np.mean(recent[-250:], axis=0).round(3), f"{time.process_time():.0f} s")
            torch.save([step + 1, *(p.state_dict() for p in parts)], checkpoint)
    return network.eval()


def export(network: nn.Module, path: Path) -> None:
    """Write a network as ONNX. The finder takes any size that is a multiple of 16."""
    is_finder = isinstance(network, Finder)
    torch.onnx.export(
        network,
        (torch.zeros(1, 3, *PATCH[::-1]),),
        path,
        dynamo=False,
        input_names=["picture"],
        output_names=["cells"]
        if is_finder
        else ["maps", "verdict", *(f"level{i}" for i in "1234")],
        dynamic_axes={"picture": {2: "height", 3: "width"}} if is_finder else None,
    )


def main() -> None:
    """Read the command line, train and export."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=STEPS)
    parser.add_argument("--steps", type=int, help=f"default: {STEPS}")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--checkpoints", type=Path, default=Path("build"), metavar="DIR")
    parser.add_argument("--out", type=Path, default=WEIGHTS, metavar="DIR")
    args = parser.parse_args()
    name, steps = args.network, args.steps or STEPS[args.network]
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    args.checkpoints.mkdir(parents=True, exist_ok=True)
    network = train(name, steps, args.seed, args.checkpoints / f"{name}-{steps}-{args.seed}.pt")
    export(network, args.out / f"{name}.onnx")


if __name__ == "__main__":
    main()
