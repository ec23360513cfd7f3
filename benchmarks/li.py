"""Print what each step of Li et al. gains, and what our shrinking of the picture costs.

    python benchmarks/li.py steps|shrink [--split dev] [--folders oz] [--write]

Each figure is a mean IoU: of the visible disc on real eyes, and of the usable iris on synthetic
ones. --write stores the first table for lesson 17.
"""

import argparse
import csv
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
from accuracy import close_ups, print_header, print_row
from skimage.feature import canny

from iristeach.core.flow import Flow
from iristeach.core.geometry import Box
from iristeach.core.images import resize, resize_mask
from iristeach.core.metrics import interval, score
from iristeach.course.ladder import TABLES
from iristeach.data import Sample, synthetic
from iristeach.li2010.method import LI2010

WITHOUT: dict[str, dict[str, Any]] = {
    "no eye detector": {"coarse_region": lambda image, votes: Box.whole(image.shape)},
    "no clustering": {"edges": lambda parts, small: canny(small, 1, 10, 20)},
    "no ellipse": {"fine_edges": lambda edges, ellipse, margin: edges},
    "no choice by CID": {"top": 1},
    "no algorithm B": {"skin_in_b": lambda skin, circle: 1.0},
    "no support test": {"eps_support": 0},
    "no upper lid": {"upper_lid": lambda *given: None},
    "no lower lid": {"lower_lid": lambda *given: None},
    "no pupil": {"pupil_mask": lambda shape, pupil: np.zeros(shape[:2], bool)},
    "no highlight removal": {"reflections": lambda grey, region, sigma: region & False},
}
"""What `Method.replace` gets, to leave each step out."""
SHRINKS = (3, 2, 1.5, 1)


def overlap(flow: Flow, sample: Sample, usable: bool) -> float:
    """Score the usable iris, or else the visible disc."""
    found, truth = (flow.eye.mask, sample.iris) if usable else (flow.eye.disc, sample.disc)
    return score(resize_mask(found, truth.shape[1], truth.shape[0]), truth).iou


def steps(sets: dict[str, list[Sample]], write: bool) -> None:
    """Print the change in IoU without each step. A star marks an interval that excludes 0."""
    rows, cells = [], {name: list[str]() for name in WITHOUT}
    for key, samples in sets.items():
        changes = []
        for sample in samples:
            flow, usable = Flow(LI2010, resize(sample.image, 400)), key == "synthetic"
            whole = overlap(flow, sample, usable)
            varied = (flow.replace(**change) for change in WITHOUT.values())
            changes.append([overlap(each, sample, usable) - whole for each in varied])
        lows, highs = interval(changes, groups=[each.person or each.name for each in samples])
        for name, mean, low, high in zip(WITHOUT, np.mean(changes, 0), lows, highs, strict=True):
            rows.append([name, key, *(f"{value:.4f}" for value in (mean, low, high))])
            cells[name].append(f"{mean:+.3f}" + "\\*" * bool(low > 0 or high < 0))
    print_header("`li2010` with", *sets)
    for name, row in cells.items():
        print_row(name, *row)
    if write:
        with (TABLES / "li2010.csv").open("w", encoding="utf-8", newline="") as file:
            header = ["step", "set", "difference", "low", "high"]
            csv.writer(file, lineterminator="\n").writerows([header, *rows])


def shrink(sets: dict[str, list[Sample]]) -> None:
    """Print the IoU at each side of a cell, and the median processor time for one eye."""
    print_header("`shrink`", *sets, "ms")
    for side in SHRINKS:
        means, seconds = [], []
        for key, samples in sets.items():
            overlaps = []
            for sample in samples:
                start = process_time()
                flow = Flow(LI2010.replace(shrink=side), resize(sample.image, 400))
                overlaps.append(overlap(flow, sample, key == "synthetic"))
                seconds.append(process_time() - start)
            means.append(f"{np.mean(overlaps):.3f}")
        print_row(f"{side:g}", *means, f"{1e3 * np.median(seconds):.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["steps", "shrink"])
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--folders", nargs="+", type=Path, default=[])
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    sets = close_ups(options.split, options.folders)
    if options.table == "shrink":
        shrink(sets)
    else:
        steps(sets | {"synthetic": list(synthetic.eyes(options.split, 100))}, options.write)


if __name__ == "__main__":
    main()
