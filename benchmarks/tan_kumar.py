"""Rerun the experiment of Tan and Kumar: train, then print their table 3 and an ablation.

    python benchmarks/tan_kumar.py [--folder DIR [--test DIR]] [--method zernike] [--write]

As in the paper, each database is trained and tested on alone: 41 pictures train, 55 choose the
thresholds, and others test. Without --folder the databases are the portraits, every second eye
degraded, and the synthetic eyes. DIR is a labelled folder, such as a copy of UBIRIS.v2, whose first
96 pictures are taken. With --test they are drawn at random, and that folder is the test.
"""

import argparse
import csv
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from accuracy import print_header, print_row

import iristeach
from iristeach import InputError
from iristeach.core.flow import Flow
from iristeach.core.images import resize, resize_mask
from iristeach.core.method import Method
from iristeach.core.metrics import score
from iristeach.course.ladder import TABLES
from iristeach.data import Sample, crops, labelled, synthetic
from iristeach.data.degrade import degrade
from iristeach.tan2011 import boundary, centre, iris, sclera
from iristeach.tools.intervals import paired_difference

TRAINING, VALIDATION = 41, 55
THRESHOLDS = (0.3, 0.5, 0.7, 0.9)
SCLERA_THRESHOLDS = (0.5, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99)
"""After training on balanced classes, 0.5 does not give the least error on a whole picture."""


class Split(NamedTuple):
    training: list[Sample]
    validation: list[Sample]
    test: list[Sample]


class Errors(NamedTuple):
    """The means of the classified mask, and of the final one."""

    classified_e1: float
    classified_iou: float
    e1: float
    iou: float
    sclera_e1: list[float]
    """At each of `SCLERA_THRESHOLDS`."""
    each: np.ndarray
    """The first four, for each eye."""


def hue_cb_cr(rgb: np.ndarray) -> list[np.ndarray]:
    """Return the colours of the paper's figure 1, on which the earlier method relied."""
    _, cr, cb = cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb))
    return [cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV)[..., 0] / 360, cb, cr]


def earlier_sclera_features(maps: Any, *, rgb: np.ndarray) -> np.ndarray:
    local = [s for c in hue_cb_cr(rgb) for r in sclera.RADII for s in sclera.local_statistics(c, r)]
    return np.dstack([*sclera.coordinates(rgb.shape), *local])


def earlier_iris_features(red: Any, moments: Any, proportions: Any, *, rgb: Any) -> np.ndarray:
    return np.dstack([*sclera.coordinates(rgb.shape), *hue_cb_cr(rgb), proportions])


def leaving_out(*columns: int) -> dict[str, Any]:
    return {"iris_features": lambda *given: np.delete(iris.iris_features(*given), columns, axis=2)}


def nothing(red: np.ndarray, *given: Any) -> np.ndarray:
    return np.zeros(red.shape, bool)


# Each variant names the steps or parameters that it replaces.
RETRAINED = {
    "no Zernike moments": leaving_out(3, 4),
    "no sclera proportions": leaving_out(5, 6, 7, 8),
}
AFTERWARDS: dict[str, dict[str, Any]] = {
    "no circumcentre search": {"centre": lambda edges, region, rounds: centre.equal_circle(region)},
    "no cubic": {"boundary": lambda edgels, circle: circle.points(boundary.ANGLES)},
    "no eyelids": {"upper_lid": lambda edgels: None, "lower_lid": lambda edgels: None},
    "no reflection removal": {"reflections": nothing},
    "no pupil masking": {"pupil_mask": nothing},
    "no lash removal": {"lashes": nothing},
}


def measure(methods: list[Method], samples: list[Sample]) -> list[Errors]:
    """Score methods with one model. On each eye they share the steps that they have in common."""
    rows = []
    for sample in samples:
        flow = Flow(methods[0], resize(sample.image, methods[0].working_size or 0))
        size = sample.image.shape[1::-1]
        scores = cv2.resize(flow.sclera_scores, size)
        white = [np.mean((scores > level) != sample.sclera) for level in SCLERA_THRESHOLDS]
        for method in methods:
            flow = flow.using(method)
            mask = flow.eye.mask if sample.exact else flow.eye.disc
            raw, final = (score(resize_mask(m, *size), sample.iris) for m in (flow.region, mask))
            rows.append([raw.e1, raw.iou, final.e1, final.iou, *white])
    by_method = np.reshape(rows, (len(samples), len(methods), -1)).swapaxes(0, 1)
    return [summary(each) for each in by_method]


def summary(each: np.ndarray) -> Errors:
    classified_e1, classified_iou, e1, iou, *white = each.mean(axis=0)
    return Errors(classified_e1, classified_iou, e1, iou, white, each[:, :4])


def experiment(name: str, split: Split, **options: Any) -> dict[str, list[float]]:
    """Train every variant of a method, with `iristeach.train`'s options, and print both tables.

    It returns each variant's change in IoU, with its 95% interval over people, and in E1.
    """

    def trained(name: str, **steps: Any) -> tuple[Method, int]:
        """Return a method with its best iris threshold, and the index of its best for sclera."""
        method = iristeach.method(name).replace(**steps)
        method = method.replace(model=iristeach.train(split.training, method, **options))
        candidates = [method.replace(threshold=threshold) for threshold in THRESHOLDS]
        found = measure(candidates, split.validation)
        best = int(np.argmax([errors.iou for errors in found]))
        return candidates[best], int(np.argmin(found[0].sclera_e1))

    marked = any(sample.sclera.any() for sample in split.training)
    earlier: dict[str, Any] = {"iris_features": earlier_iris_features}
    if marked:
        earlier["sclera_features"] = earlier_sclera_features
        share = np.mean([sample.sclera.mean() for sample in split.test])
        print(f"Marking no sclera would give a sclera E1 of {share:.2%}.")
    else:
        print("The truth marks no sclera, so the shipped sclera classifiers are kept.")
    classifiers = {"Network": trained(name), "SVM": trained(f"{name}-svm")}
    classifiers["Hue, Cb, Cr" + " for iris only" * (not marked)] = trained(name, **earlier)

    iris_columns = "Iris E1, classified", "Iris E1, final", "Iris IoU, final"
    print_header("Classifier", "Sclera E1 at 0.5", "Sclera E1, validated", *iris_columns)
    for title, (method, best) in classifiers.items():
        (e,) = measure([method], split.test)
        white = [f"{e.sclera_e1[index]:.2%}" * marked for index in (0, best)]
        print_row(title, *white, f"{e.classified_e1:.2%}", f"{e.e1:.2%}", f"{e.iou:.3f}")

    network, _ = classifiers["Network"]
    afterwards = [network.replace(**changes) for changes in AFTERWARDS.values()]
    whole, *others = measure([network, *afterwards], split.test)
    variants = {k: measure([trained(name, **v)[0]], split.test)[0] for k, v in RETRAINED.items()}
    variants["no post-classification"] = summary(whole.each[:, [0, 1, 0, 1]])
    print_header("Variant", "Change in IoU", "95% interval", "Change in E1")
    persons, changes = [sample.person or sample.name for sample in split.test], {}
    for title, errors in (variants | dict(zip(AFTERWARDS, others, strict=True))).items():
        mean, low, high, _ = paired_difference(whole.each[:, -1], errors.each[:, -1], persons)
        e1 = errors.e1 - whole.e1
        print_row(title, f"{mean:+.3f}", f"{low:+.3f} to {high:+.3f}", f"{e1:+.2%}")
        changes[title] = [round(value, 4) for value in (mean, low, high, e1)]
    return changes


def split_as_published(folder: Path, test: Path | None = None) -> Split:
    """Return a labelled folder's eyes for training, for validation and for the test."""
    samples, end = list(labelled(folder)), TRAINING + VALIDATION
    if len(samples) < end + (test is None):
        raise InputError(f"{folder}: the paper's split needs more than {end} labelled images")
    if test:
        drawn = np.random.default_rng(0).permutation(len(samples))[:end]
        samples = [*(samples[i] for i in drawn), *labelled(test)]
    return Split(samples[:TRAINING], samples[TRAINING:end], samples[end:])


def portraits(tested: str) -> Split:
    """Return the train people's eyes, no person among both kinds, and those of another split."""
    rng = np.random.default_rng(0)

    def noisy(split: str) -> list[Sample]:
        eyes = list(crops.eyes(split))
        eyes[1::2] = [replace(eye, image=degrade(eye.image, rng)) for eye in eyes[1::2]]
        return eyes

    eyes = noisy("train")
    people = rng.permutation(sorted({eye.person for eye in eyes})).tolist()
    eyes.sort(key=lambda eye: people.index(eye.person))
    return Split(eyes[:TRAINING], eyes[-VALIDATION:], noisy(tested))


def synthetic_eyes(tested: str, count: int) -> Split:
    eyes = list(synthetic.eyes("train", TRAINING + VALIDATION))
    return Split(eyes[:TRAINING], eyes[TRAINING:], list(synthetic.eyes(tested, count)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--test", type=Path)
    parser.add_argument("--method", choices=("tan2011", "zernike"), default="tan2011")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--synthetic", type=int, default=100, help="how many synthetic test eyes")
    parser.add_argument("--write", action="store_true", help="store the ablation for lesson 17")
    given = parser.parse_args()
    if given.write and (given.folder or given.method != "tan2011"):
        parser.error("--write is for tan2011 on the built-in eyes")
    if given.folder:
        experiment(given.method, split_as_published(given.folder, given.test))
        return
    if given.test:
        parser.error("--test needs --folder")
    splits = {"portraits": portraits(given.split)}
    splits["synthetic"] = synthetic_eyes(given.split, given.synthetic)
    rows: list[list[Any]] = [["step", "set", "difference", "low", "high", "e1_difference"]]
    for title, split in splits.items():
        print(f"\n{title}")
        rows += [[step, title, *row] for step, row in experiment(given.method, split).items()]
    if given.write:
        with (TABLES / "tan2011.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        raise SystemExit(error) from None
