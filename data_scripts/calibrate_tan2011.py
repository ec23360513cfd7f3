"""Choose the values that Tan and Kumar leave open.

    python data_scripts/calibrate_tan2011.py [METHOD ...]

Each parameter in turn takes the value that gives the best mean IoU of the visible disc, until none
moves. The eyes are those of the dev people and of the train people, clean and degraded.

The bins and the reading of equation 7 are compared inside the true discs of synthetic dev eyes, as
only their truth marks reflections, pupil and lashes.

What is printed belongs in iristeach/tan2011/parameters.py.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any
from unittest.mock import patch

import numpy as np

import iristeach
from iristeach.core.flow import Flow
from iristeach.core.geometry import fit_parabola
from iristeach.core.method import Method
from iristeach.core.metrics import score
from iristeach.data import Label, Sample, crops, synthetic
from iristeach.data.degrade import degrade
from iristeach.tan2011 import cleaning

CANDIDATES: dict[str, tuple[float, ...]] = {
    "rounds": (2, 3, 10),  # the paper iterates, so one is too few
    "threshold": (0.2, 0.3, 0.4, 0.5, 0.7),
    "min_edge": (100, 150, 200, 250),
    "canny_sigma": (2.0, 3.0, 4.0),
    "canny_high": (0.025, 0.05, 0.1),
    "reach": (0.3, 0.5, 0.7),
}


def calibration_eyes() -> Iterator[Sample]:
    """Yield each person's left eye as it is, and the right one degraded."""
    rng = np.random.default_rng(0)
    for split in ("train", "dev"):
        for number, eye in enumerate(crops.eyes(split, seed=1)):  # framed unlike the training eyes
            yield replace(eye, image=degrade(eye.image, rng)) if number % 2 else eye


def classified_once(method: Method, eye: Sample) -> Method:
    """Return the method with this eye's iris scores built in, as no parameter changes them."""
    scores = Flow(method, eye.image).iris_scores
    corner = np.zeros((2, 2, 3), np.float32)
    return method.replace(rgb=lambda image: corner, iris_scores=lambda *given: scores)


def calibrate(method: Method, eyes: list[Sample]) -> None:
    """Print the chosen values, and what each other candidate would give."""
    quick = [classified_once(method, eye) for eye in eyes]

    @cache
    def iou(**values: Any) -> float:
        pairs = zip(quick, eyes, strict=True)
        discs = ((Flow(m.replace(**values), eye.image).eye.disc, eye.disc) for m, eye in pairs)
        return float(np.mean([score(found, true).iou for found, true in discs]))

    best = {name: getattr(method.parameters, name) for name in CANDIDATES}
    before = None
    while best != before:
        before = dict(best)
        for name, values in CANDIDATES.items():
            best[name] = max((iou(**best | {name: value}), value) for value in values)[1]
    print(f"{method.name}: IoU {iou(**best):.3f} on {len(eyes)} eyes")
    for name, values in CANDIDATES.items():
        others = ", ".join(f"{value}: {iou(**best | {name: value}):.3f}" for value in values)
        print(f"  {name} = {best[name]}  ({others})")


def over_counts(H: np.ndarray) -> np.ndarray:
    """Equation 7 read over the bins' counts, where the package reads it over their intensities."""
    return np.exp(-((H - H.mean()) ** 2) / (2 * H.var()))


def compare_readings(eyes: list[Sample]) -> None:
    """Print what each reading finds, and what good iris it takes with it."""
    flows = [with_true_disc(eye) for eye in eyes]
    targets = {"reflections": Label.REFLECTION, "pupil_mask": Label.PUPIL, "lashes": Label.LASH}
    for name, reading in {
        "intensities": cleaning.transform_histogram,
        "counts": over_counts,
    }.items():
        for bins in (16, 32, 64, 256):  # with 8, all of a dark iris falls into the pupil's bin
            with patch.object(cleaning, "transform_histogram", reading):
                pairs = [(f.replace(bins=bins), eye) for f, eye in zip(flows, eyes, strict=True)]
                iou = np.mean([score(flow.eye.mask, eye.iris).iou for flow, eye in pairs])
            print(f"{name}, {bins} bins: IoU {iou:.3f}", end="")
            for step, label in targets.items():
                masks = [(getattr(flow, step), eye) for flow, eye in pairs]
                truths = [(mask, eye.disc & (eye.labels == label)) for mask, eye in masks]
                found = np.mean([mask[truth].mean() for mask, truth in truths if truth.any()])
                cut = np.mean([mask[eye.iris].mean() for mask, eye in masks])
                print(f"; {step} {found:.0%}, with {cut:.1%} of the iris", end="")
            print()


def with_true_disc(eye: Sample) -> Flow:
    """Return a flow of the published method whose outline is the truth, run as far as the disc."""
    assert eye.lids
    lid = fit_parabola(eye.lids[0])
    truth = {"region": eye.disc, "centre": eye.limbus, "upper_lid": lid, "disc": eye.disc}
    steps: dict[str, Any] = {name: always(value) for name, value in truth.items()}
    flow = Flow(iristeach.method("tan2011").replace(**steps), eye.image)
    flow.get("disc")
    return flow


def always(value: Any) -> Any:
    return lambda *given: value


if __name__ == "__main__":
    compare_readings([eye for eye in synthetic.eyes("dev", 80) if eye.iris.any()])
    samples = list(calibration_eyes())
    for name in sys.argv[1:] or ("tan2011", "tan2011-svm"):
        calibrate(iristeach.method(name), samples)
