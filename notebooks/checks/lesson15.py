"""Checks for lesson 15, on reflections, pupil and lashes."""

from collections.abc import Callable
from functools import partial

import numpy as np

from iristeach.core.geometry import Circle, Parabola
from iristeach.core.method import Method
from iristeach.course import eyes
from iristeach.course.exercises import Answer, Case, Checks, compare
from iristeach.tan2011 import cleaning

check = Checks()
METHODS = "tan2011", "tan2011-svm"


def _counts(values: np.ndarray) -> np.ndarray:
    return np.bincount(values, minlength=cleaning.LEVELS)


def _levels(H: np.ndarray) -> np.ndarray:
    return np.repeat(np.arange(len(H), dtype=np.uint8), H)


def _filling(*counts: int) -> np.ndarray:
    """Return levels that fill equal bins with these counts."""
    width = cleaning.LEVELS // len(counts)
    return np.repeat(np.arange(5, cleaning.LEVELS, width, dtype=np.uint8), counts)


def _realistic() -> np.ndarray:
    eye = eyes.get("synthetic")
    return eye.image[..., 0][eye.disc]


def _reflection_level(values: np.ndarray, tau: float, bins: int) -> float:
    return cleaning.reflection_threshold(_counts(values), tau, bins=bins)


def _bell(values: np.ndarray, bins: int) -> np.ndarray:
    return cleaning.transform_histogram(cleaning.in_bins(_counts(values), bins)[0])


def _from_the_left(values: np.ndarray, tau: float, bins: int) -> float:
    steps = np.abs(np.diff(_bell(values, bins)))
    return min((np.flatnonzero(steps > tau) + 1) * cleaning.LEVELS / bins, default=cleaning.LEVELS)


def _changed(change: Callable[[float, int], float]) -> Answer:
    """Return the right answer, with a mistake wherever its scan stops."""

    def mistaken(values: np.ndarray, tau: float, bins: int) -> float:
        level = _reflection_level(values, tau, bins)
        return change(level, bins) if level < cleaning.LEVELS else level

    return mistaken


def _with_reflections(method: Method, answer: Answer) -> Method:
    def reflection_threshold(H: np.ndarray, tau: float, *, bins: int) -> float:
        if np.count_nonzero(cleaning.in_bins(H, bins)[0]) == 1:  # which the exercise leaves out
            return cleaning.reflection_threshold(H, tau, bins=bins)
        return answer(_levels(H), tau, bins)

    return method.replace(reflection_threshold=reflection_threshold)


@check.exercise(METHODS, step=_with_reflections)
def reflection_level(answer: Answer) -> None:
    hill, dark, bright = (
        _filling(0, 1, 3, 1, 1, 0, 0, 0),
        _filling(7, 1, 0, 0),
        _filling(0, 1, 3, 5),
    )
    steps = np.abs(np.diff(_bell(np.tile(hill, 2), 8)))
    compare(
        answer,
        _reflection_level,
        [
            Case(hill, 0.06, 8),
            Case(dark, 0.06, 4),  # only the last pair to be tried
            Case(bright, 0.06, 4),  # the first pair to be tried
            Case(bright, 0.7, 4),  # only the two ends differ by more
            *(Case(np.tile(hill, 2), float(s * near), 8) for s in steps for near in (0.999, 1.001)),
            *(Case(_realistic(), 0.06, bins) for bins in (16, 25, 256)),
        ],
        mistakes={
            "Scan from the right, not from the left.": _from_the_left,
            "Return the level at which bin i begins, not its number.": (
                _changed(lambda level, bins: level * bins / cleaning.LEVELS)
            ),
            "Return the level of bin i, not of bin i - 1.": (
                _changed(lambda level, bins: level - cleaning.LEVELS / bins)
            ),
        },
    )


def _pupil_level(values: np.ndarray, alpha: float, bins: int) -> float:
    return cleaning.pupil_threshold(_counts(values), alpha, bins=bins)


def _with_pupil(method: Method, answer: Answer) -> Method:
    def pupil_threshold(H: np.ndarray, alpha: float, *, bins: int) -> float:
        return answer(_levels(H), alpha, bins)

    return method.replace(pupil_threshold=pupil_threshold)


@check.exercise(METHODS, step=_with_pupil)
def pupil_level(answer: Answer) -> None:
    def from_bin_0(values: np.ndarray, alpha: float, bins: int) -> float:
        H, phi = cleaning.in_bins(_counts(values), bins)
        return alpha * (phi[H.argmax()] + phi[0])

    def numbers(values: np.ndarray, alpha: float, bins: int) -> float:
        H, _ = cleaning.in_bins(_counts(values), bins)
        return float(alpha * (H.argmax() + np.argmax(H > 0)))

    compare(
        answer,
        _pupil_level,
        [
            Case(_filling(0, 1, 3, 1), 0.4, 4),
            Case(_filling(1, 0, 3, 0, 0, 3, 1, 0), 0.25, 8),
            Case(_realistic(), 0.4, 16),
        ],
        mistakes={
            "Take the first bin that holds a pixel, which need not be bin 0.": from_bin_0,
            "Use the two bins' levels, phi, and not their numbers.": numbers,
        },
    )


@check.exercise(METHODS, step="band")
def band_under_lid(answer: Answer) -> None:
    right, lid = cleaning.lash_band, Parabola(0.25, 5, 1)
    disc = Circle(6, 4, 4.5).mask((9, 13)) & lid.below((9, 13))
    real_lid = Parabola(0.004, 203.3, 112.6)
    real_disc = eyes.get("synthetic").disc
    compare(
        answer,
        right,
        [
            *(Case(disc, lid, depth) for depth in (2.0, 3.6, 0.0)),
            Case(disc, None, 2.0),
            Case(real_disc & real_lid.below(real_disc.shape), real_lid, 15.7),
        ],
        mistakes={
            "Keep only pixels of the disc.": lambda disc, *rest: right(np.ones_like(disc), *rest),
            "Without a lid, the band is empty.": lambda d, lid, n: right(d, lid, n) if lid else d,
            "That is the rest of the disc.": lambda disc, *rest: disc & ~right(disc, *rest),
        },
    )


def _lash_level(in_ES: np.ndarray, in_IR: np.ndarray, bins: int) -> float:
    red = np.r_[in_ES, in_IR]
    ES = np.arange(len(red)) < len(in_ES)
    return cleaning.lash_threshold(red, ES, ~ES, bins=bins)


def _between(pick: Callable[[np.ndarray], np.intp], *given: np.ndarray) -> float:
    """Return the level between the bins that a mistaken rule picks from the two histograms."""
    *parts, bins = given
    if not all(map(len, parts)):
        return 0
    binned = [cleaning.in_bins(_counts(part), int(bins)) for part in parts]
    return float(np.mean([phi[pick(H)] for H, phi in binned]))


def _with_lashes(method: Method, answer: Answer) -> Method:
    def lash_threshold(red: np.ndarray, ES: np.ndarray, IR: np.ndarray, *, bins: int) -> float:
        return answer(red[ES], red[IR], bins)

    return method.replace(lash_threshold=lash_threshold)


@check.exercise(METHODS, step=_with_lashes)
def lash_level(answer: Answer) -> None:
    # On the first case each mistake gives another level, so that its hint fires for it alone.
    lashes, iris = _filling(2, 1, 0, 1, 0, 0, 0, 0), _filling(0, 0, 2, 0, 1, 1, 0, 0)
    eye, many = _realistic(), np.tile(iris, 3)
    compare(
        answer,
        _lash_level,
        [
            Case(lashes, iris, 8),
            Case(lashes[:0], many, 8),
            Case(many, iris[:0], 8),
            Case(lashes[:1], many, 8),
            Case(many, iris[:1], 8),
            Case(eye[:1500], eye[1500:], 16),
        ],
        mistakes={
            "You took the peaks of H. Take those of G.": partial(_between, np.argmax),
            "You took the lowest point of each G. Take the highest.": (
                partial(_between, lambda H: cleaning.transform_histogram(H).argmin())
            ),
        },
    )
