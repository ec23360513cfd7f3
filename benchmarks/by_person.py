"""Score every method on each dev and test person, for lessons 17 and 25.

    python benchmarks/by_person.py

It rewrites the table that the lessons read, and prints the means by group as Markdown.
"""

import csv
from collections import defaultdict

import cv2
import numpy as np
from accuracy import print_header, print_row

from iristeach import segment
from iristeach.core.metrics import score
from iristeach.course.people import METHODS, TABLE, groups, t_interval
from iristeach.data import Sample, crops, portraits
from iristeach.data.degrade import degrade


def iris_grey(eye: Sample) -> float:
    """Return the median grey of the outer iris as a percentage of the sclera's."""
    assert eye.limbus
    grey, (x, y, r) = cv2.cvtColor(eye.image, cv2.COLOR_RGB2GRAY), eye.limbus
    rows, columns = np.indices(grey.shape)
    ring = np.abs(np.hypot(columns - x, rows - y) / r - 0.7) < 0.15
    return 100 * np.median(grey[eye.disc & ring]) / np.median(grey[eye.sclera])


def main() -> None:
    """Give each person the mean over four pictures: both eyes, clean and degraded."""
    rng = np.random.default_rng(0)
    rows = [["person", "ethnicity", "iris_grey", *METHODS]]
    for portrait in portraits.people("dev") + portraits.people("test"):
        eyes, overlaps = crops.crop_eyes(portrait, rng), defaultdict(list)
        for eye in eyes:
            for image in (eye.image, degrade(eye.image, rng)):
                for method in METHODS:
                    overlaps[method].append(score(segment(image, method).disc, eye.disc).iou)
        grey = np.mean([iris_grey(eye) for eye in eyes])
        means = [f"{np.mean(overlaps[method]):.4f}" for method in METHODS]
        rows.append([portrait.person, portrait.ethnicity, f"{grey:.1f}", *means])
    with TABLE.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)

    print_header("Group", "People", *(f"`{method}`" for method in METHODS))
    for name, people in (groups("ethnicity") | groups("iris darkness")).items():
        cells = [(people[m].mean(), *np.clip(t_interval(people[m]), 0, 1)) for m in METHODS]
        print_row(name, str(len(people)), *("{:.3f} ({:.2f}–{:.2f})".format(*c) for c in cells))


if __name__ == "__main__":
    main()
