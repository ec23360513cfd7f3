"""Fine-tune `cnn` on one labelled folder, and print what that gains on another. Needs PyTorch.

python benchmarks/cnn_fine_tuning.py TRAIN_FOLDER TEST_FOLDER [--seeds 3]
"""

import argparse
import time
from pathlib import Path

import numpy as np
from accuracy import LOST, print_header, print_row

import iristeach
from iristeach.cnn.network import Model
from iristeach.core.metrics import score
from iristeach.data import Sample, labelled
from iristeach.tools.intervals import paired_difference


def overlaps(samples: list[Sample], model: Model | None) -> np.ndarray:
    """Return the IoU of the visible disc in each picture."""
    discs = (iristeach.segment(sample.image, model=model).disc for sample in samples)
    return np.array([score(d, s.disc).iou for d, s in zip(discs, samples, strict=True)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()

    held_out = list(labelled(options.test))
    before = overlaps(held_out, None)
    print_header("Network", "IoU", "Lost", "Gain (95% interval)", "Training")
    print_row("as shipped", f"{before.mean():.3f}", f"{np.mean(before < LOST):.1%}", "", "")
    for seed in range(options.seeds):
        start = time.process_time()
        model = iristeach.train(options.train, "cnn", seed=seed)
        spent, after = time.process_time() - start, overlaps(held_out, model)
        mean, low, high, _ = paired_difference(
            before, after, [s.person or s.name for s in held_out]
        )
        gain = f"{mean:+.3f} ({low:+.3f} to {high:+.3f})"
        scores = f"{after.mean():.3f}", f"{np.mean(after < LOST):.1%}"
        print_row(f"fine-tuned, seed {seed}", *scores, gain, f"{spent:.0f} s of CPU")


if __name__ == "__main__":
    main()
