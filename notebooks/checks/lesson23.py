"""Checks for lesson 23, on recognition on real eyes."""

from functools import partial

import numpy as np

from iristeach.course import eyes
from iristeach.course.exercises import Answer, Case, Checks, compare
from iristeach.recognition.normalisation import rubber_sheet
from iristeach.recognition.rates import det_curve

check = Checks()


@check.exercise()
def choose_threshold(answer: Answer) -> None:
    def right(impostor: np.ndarray, target: float) -> float:
        thresholds, fmr, _ = det_curve(impostor, impostor)
        return float(max(0, thresholds[fmr <= target].max()))

    def ignoring_ties(impostor: np.ndarray, target: float) -> float:
        return float(np.r_[0, np.sort(impostor)][int(target * len(impostor))])

    many = np.random.default_rng(23).normal(0.45, 0.03, 300).round(3)
    cases = [
        Case(np.array([0.5, 0.3, 0.4, 0.45]), 0.5),
        Case(np.array([0.5, 0.3, 0.4, 0.45, 0.48]), 0.1),
        Case(np.array([0.4, 0.3, 0.4, 0.5, 0.45, 0.48]), 0.4),
        Case(many, 0.05),
    ]
    mistakes: dict[str, Answer] = {
        "Equal scores all match or all do not, so count every one of them.": ignoring_ties,
        "Return one of the scores, and not a value between two of them.": np.quantile,
        "An FMR that equals the target is allowed.": lambda s, target: right(s, target - 1e-9),
    }
    compare(answer, right, cases, mistakes=mistakes)


def _ordinal_code(
    sheet: np.ndarray,
    usable: np.ndarray,
    height: int,
    width: int,
    gaps: list[int],
    masked: bool = True,
    both: bool = True,
) -> tuple[np.ndarray, np.ndarray]:
    def summed(layer: np.ndarray) -> np.ndarray:
        return layer.reshape(len(layer) // height, height, -1, width).sum(axis=(1, 3))

    count = summed(usable)
    means = summed(sheet * usable) / np.maximum(count, 1) if masked else summed(sheet)
    good = 2 * count >= height * width
    trusted = np.array([good & np.roll(good, -gap * both, axis=1) for gap in gaps])
    return np.array([means > np.roll(means, -gap, axis=1) for gap in gaps]) & trusted, trusted


@check.exercise()
def ordinal_code(answer: Answer) -> None:
    rng, eye = np.random.default_rng(23), eyes.get("synthetic")
    assert eye.limbus and eye.pupil
    real, seen = rubber_sheet(eye.image, eye.iris, eye.limbus, eye.pupil, (8, 64))
    row, noise = np.array([[5.0, 9.0, 9.0, 2.0]]), rng.integers(40, 200, (6, 20)) + 0.0
    clear = rng.random(noise.shape) < 0.65
    cases = [
        Case(row, row > 0, 1, 1, [1]),
        Case(np.where(clear, noise, 255), clear, 3, 2, [1, 3]),
        Case(real.round().astype(float), seen, 4, 2, [2, 5]),
    ]
    mistakes: dict[str, Answer] = {
        "The other block lies to the right, in column j + gap.": (
            lambda sheet, usable, height, width, gaps: _ordinal_code(
                sheet, usable, height, width, [-gap for gap in gaps]
            )
        ),
        "Take the mean of the usable pixels only.": partial(_ordinal_code, masked=False),
        "A bit is usable only if both of its blocks are good.": partial(_ordinal_code, both=False),
    }
    compare(answer, _ordinal_code, cases, mistakes=mistakes)
