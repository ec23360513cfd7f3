"""Print each method's accuracy on real and synthetic eyes, as Markdown.

    python benchmarks/accuracy.py [--methods cnn hough] [--split dev] [--folders DIR ...]

Each DIR is a further labelled folder, such as the test days of `oz`.
"""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from iristeach import InputError, Result, Status, segment
from iristeach.core.metrics import interval, score
from iristeach.data import Sample, crops, labelled, portraits, synthetic
from iristeach.data.degrade import degrade
from iristeach.methods import METHODS, MethodLike

LOST = 0.5
"""An eye is lost if its IoU is below this, and wrong if it was given a mask all the same."""


def close_ups(split: str, folders: Iterable[Path]) -> dict[str, list[Sample]]:
    """Return the real eyes by set: the portraits' crops, clean and degraded, and each folder."""
    studio, rng = list(crops.eyes(split)), np.random.default_rng(0)
    degraded = [replace(sample, image=degrade(sample.image, rng)) for sample in studio]
    return {"studio": studio, "degraded": degraded} | {f.name: list(labelled(f)) for f in folders}


def whole_portraits(split: str) -> Iterator[Sample]:
    """Yield each portrait with the discs of both eyes as its truth."""
    for portrait in portraits.people(split):
        image, landmarks = portrait.image(), portrait.landmarks()
        left, right = (crops.labelled(image, landmarks, side, portrait) for side in crops.SIDES)
        yield replace(left, disc=left.disc | right.disc)


def outcome(sample: Sample, method: MethodLike) -> Result:
    """Segment a sample. One that the method refuses, for being grey, has no eyes."""
    try:
        return segment(sample.image, method)
    except InputError:
        return Result(sample.image, (), str(method))


def overlap(method: str, samples: Iterable[Sample]) -> tuple[str, str, str]:
    """Return the disc's mean IoU ± half its interval, and the shares lost and wrong."""
    by_person: dict[str, list[float]] = {}
    wrong = []
    for sample in samples:
        disc = outcome(sample, method).disc
        iou = score(disc, sample.disc).iou
        by_person.setdefault(sample.person or sample.name, []).append(iou)
        wrong.append(iou < LOST and bool(disc.any()))
    low, high = interval([np.mean(values) for values in by_person.values()])
    ious = np.concatenate(list(by_person.values()))
    lost = np.mean(ious < LOST)
    return f"{ious.mean():.3f} ± {(high - low) / 2:.3f}", f"{lost:.0%}", f"{np.mean(wrong):.0%}"


def details(
    method: str, real: list[Sample], exact: list[Sample], closed: list[Sample]
) -> list[str]:
    """Return E1, E2, the pupil's error, and how often closed and open eyes are called closed."""
    e1, e2, *_ = np.mean([score(outcome(s, method).mask, s.iris) for s in exact], axis=0)
    shut = np.mean([outcome(sample, method).status == Status.CLOSED for sample in closed])
    misses, wrongly_shut = [], []
    for sample in real:
        result = outcome(sample, method)
        wrongly_shut.append(result.status == Status.CLOSED)
        assert sample.pupil and sample.limbus
        found = [np.subtract(eye.pupil, sample.pupil)[:2] for eye in result.eyes if eye.pupil]
        misses.append(min((np.hypot(*d) / sample.limbus.r for d in found), default=np.inf))
    pupil = f"{np.median(misses):.2f} r"
    return [f"{e1:.2%}", f"{e2:.2%}", pupil, f"{shut:.0%}", f"{np.mean(wrongly_shut):.1%}"]


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", default=list(METHODS))
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--folders", nargs="+", type=Path, default=[])
    options = parser.parse_args()
    sets = close_ups(options.split, options.folders)

    cells = {}
    for method in options.methods:
        every_set = [*sets.values(), whole_portraits(options.split)]
        cells[method] = [overlap(method, samples) for samples in every_set]
    for place, measure in enumerate(("IoU", "Lost", "Wrong")):
        print_header(measure, *sets, "portraits")
        for method, row in cells.items():
            print_row(f"`{method}`", *(cell[place] for cell in row))

    exact = list(synthetic.eyes(options.split, 100))
    closed = list(synthetic.closed_eyes(options.split, 50))
    print_header("Method", "E1", "E2", "Pupil centre", "Closed found", "Open called closed")
    for method in options.methods:
        print_row(f"`{method}`", *details(method, sets["studio"], exact, closed))


if __name__ == "__main__":
    main()
