"""Print the ladder of each paper: the published method, then one more replacement at each rung.

    python benchmarks/ladder.py [--methods hough zernike] [--split dev] [--folders oz] [--write]

Each figure is a mean IoU: of the visible disc on real eyes, and of the usable iris on synthetic
ones. --write stores them for the lessons, which show a replacement beside its rung.
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from accuracy import close_ups, outcome, print_header, print_row

import iristeach
from iristeach.core.metrics import score
from iristeach.course.ladder import TABLES
from iristeach.data import Sample, synthetic


def mean_iou(method: iristeach.Method, samples: list[Sample], usable: bool) -> float:
    """Score the usable iris, or else the visible disc."""
    overlaps = []
    for sample in samples:
        result = outcome(sample, method)
        pair = (result.mask, sample.iris) if usable else (result.disc, sample.disc)
        overlaps.append(score(*pair).iou)
    return float(np.mean(overlaps))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", default=["hough", "zernike"])
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--folders", nargs="+", type=Path, default=[])
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    sets = close_ups(options.split, options.folders)
    sets["synthetic"] = list(synthetic.eyes(options.split, 100))

    for name in options.methods:
        rows = [["rung", *sets]]
        print_header(f"Towards `{name}`", *sets)
        for rung, method in iristeach.method(name).rungs().items():
            cells = [f"{mean_iou(method, s, key == 'synthetic'):.3f}" for key, s in sets.items()]
            print_row(rung, *cells)
            rows.append([rung, *cells])
        if options.write:
            with (TABLES / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
