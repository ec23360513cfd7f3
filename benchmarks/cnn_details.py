"""Measure `cnn` on turned heads, everyday faces and infrared frames, and inside the iris.

python benchmarks/cnn_details.py dev|test [--turned-heads DIR] [--everyday DIR] [--spots FILE]
    [--nir DIR]
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from accuracy import print_header, print_row

from iristeach import Status, segment
from iristeach.cnn import CNN
from iristeach.core.flow import Flow
from iristeach.core.geometry import Circle
from iristeach.core.images import read_image
from iristeach.core.metrics import score
from iristeach.data import Label, closeups, infrared, portraits, synthetic
from iristeach.data.listing import find_images

NIR_PEOPLE = {"dev": (3, 5, 8, 40), "test": (4, 7, 13, 37)}
NIR_FRAMES = 30
"""About this many frames of each person are used, evenly spread."""

EYE_BAND, WIDEST_IRIS = (35, 115), 40
"""The rows between which an aligned everyday face has its eyes, and their size, in pixels."""

RIGHT_SIZE, WIDE_PUPIL = (0.7, 1.3), 0.75
"""A right limbus over its person's median, and the radius of a painted pupil over the limbus."""


def both_eyes_found(folder: Path, split: str) -> list[bool]:
    """Say of each three-quarter view whether it gives two masks, and no other eye."""
    people = {p.person[:3] for p in portraits.people(split) if p.collection == "london"}
    views = [path for path in find_images(folder) if path.name[:3] in people]
    return [[eye.status for eye in segment(view).eyes] == [Status.OK] * 2 for view in views]


def everyday_faces(folder: Path) -> dict[str, list[bool]]:
    """Say of each aligned face whether it gets a mask where no iris can be, and where one can."""
    rows = defaultdict(list)
    for path in find_images(folder):
        eyes = segment(path).eyes
        boxes = [(e.origin[1], *cv2.boundingRect(e.mask.view(np.uint8))) for e in eyes if e.limbus]
        plausible = [
            EYE_BAND[0] <= top + y + height / 2 <= EYE_BAND[1] and width <= WIDEST_IRIS
            for top, _, y, width, height in boxes
        ]
        rows["a stray mask"].append(not all(plausible))
        rows["an iris"].append(any(plausible))
        rows["no eye"].append(not eyes)
    return rows


def infrared_frames(split: str) -> dict[str, list[bool]]:
    """Say of each frame whether its limbus has the person's size, also with a pupil painted on."""
    rows, radii = defaultdict(list), defaultdict(list)
    for frame in infrared.frames(split):
        result = segment(frame.image())
        eye = next((eye for eye in result.eyes if eye.limbus), None)
        rows["a mask"].append(eye is not None)
        if eye and eye.limbus:
            rows["read upright"].append(np.cos(eye.roll) > 0)
            wide = eye.limbus._replace(r=WIDE_PUPIL * eye.limbus.r).mask(result.mask.shape)
            painted = result.image.copy()
            painted[wide & result.mask] = np.median(painted[result.disc & ~result.mask])
            again = max([0, *(other.limbus.r for other in segment(painted).eyes if other.limbus)])
            radii[frame.person].append((eye.limbus.r, again))
    for pairs in map(np.array, radii.values()):
        ratios = pairs / np.median(pairs[:, 0])
        right = (RIGHT_SIZE[0] < ratios) & (ratios < RIGHT_SIZE[1])
        rows["a limbus of the person's size"].extend(right[:, 0])
        rows["the same, with a wide pupil painted on"].extend(right[:, 1])
    return rows


def spots_right(table: Path) -> dict[str, list[float]]:
    """Return, by kind, the share of each marked spot of the close-ups that the mask gets right."""
    masks = {f"eye-{name}": segment(closeups.image(name)).mask for name in closeups.NAMES}
    shares = defaultdict(list)
    with table.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            mask = masks[row["picture"]]
            spot = Circle(float(row["x"]), float(row["y"]), float(row["r"])).mask(mask.shape)
            shares[row["kind"]].append(float(np.mean(mask[spot] == (row["kind"] == "iris"))))
    return shares


def pupil_overlaps(checkout: Path, split: str) -> list[float]:
    """Return the IoU of the pupil's ellipse in each infrared frame, or 0 where there is none."""
    overlaps = []
    for person in NIR_PEOPLE[split]:
        masks = sorted((checkout / "PupilEye").glob(f"{person}_*m.png"))
        for path in masks[:: max(len(masks) // NIR_FRAMES, 1)]:
            truth = read_image(path)[..., 0] > 127
            eyes = segment(path.with_stem(path.stem.removesuffix("m"))).eyes
            found = [eye.pupil_ellipse.mask(truth.shape) for eye in eyes if eye.pupil_ellipse]
            overlaps.append(score(found[0], truth).iou if found else 0.0)
    return overlaps


def lash_overlap(split: str, count: int) -> float:
    """Return the IoU of the label "lash" over all pixels of some synthetic eyes."""
    eyes = list(synthetic.eyes(split, count))
    found = np.vstack([Flow(CNN, eye.image).labels for eye in eyes])
    return score(found == Label.LASH, np.vstack([eye.labels for eye in eyes]) == Label.LASH).iou


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", choices=["dev", "test"])
    parser.add_argument("--turned-heads", type=Path, help="the three-quarter views")
    parser.add_argument("--everyday", type=Path, help="aligned faces of 224x224 pixels")
    parser.add_argument("--spots", type=Path, help="a CSV file: picture, kind, x, y, r")
    parser.add_argument("--nir", type=Path, help="a checkout with PupilEye/")
    options = parser.parse_args()

    rows: dict[str, list] = {}
    if options.turned_heads:
        rows["Turned heads, both eyes found"] = both_eyes_found(options.turned_heads, options.split)
    if options.everyday:
        rows |= {f"Everyday faces: {k}": v for k, v in everyday_faces(options.everyday).items()}
    rows |= {f"Infrared frames: {k}": v for k, v in infrared_frames(options.split).items()}
    if options.spots:
        shares = spots_right(options.spots)
        rows |= {f"Close-ups, share right: {kind}": each for kind, each in shares.items()}
    if options.nir:
        rows["`nir`, pupil IoU"] = pupil_overlaps(options.nir, options.split)
    print_header("Measure", "Cases", "Value")
    for title, values in rows.items():
        print_row(title, str(len(values)), f"{np.mean(values):.3f}")
    print_row("Synthetic eyes, lash IoU", "100", f"{lash_overlap(options.split, 100):.3f}")


if __name__ == "__main__":
    main()
