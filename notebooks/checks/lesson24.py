"""Checks for lesson 24, on attacks and template protection."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from iristeach.course.exercises import Answer, Case, Checks, compare

check = Checks()

Scores = Mapping[str, np.ndarray]


def reference_rates(
    bona_fide: np.ndarray, attacks: Scores, threshold: float, summary: Callable = max
) -> tuple[float, float]:
    """Return the APCER and the BPCER. The lesson uses it until the student's passes."""
    missed = [1 - np.count_nonzero(each > threshold) / len(each) for each in attacks.values()]
    return summary(missed), np.count_nonzero(bona_fide > threshold) / len(bona_fide)


def _pooled(bona_fide: np.ndarray, attacks: Scores, threshold: float) -> tuple[float, float]:
    return reference_rates(bona_fide, {"all": np.concatenate([*attacks.values()])}, threshold)


@check.exercise()
def detector_errors(answer: Answer) -> None:
    rng = np.random.default_rng(24)
    few = {"print": np.array([9.0, 8, 7, 2]), "lens": np.array([1.0, 5, 6])}
    many = {kind: rng.normal(mean, 2, 30 + mean) for kind, mean in (("a", 9), ("b", 4), ("c", 7))}
    compare(
        answer,
        reference_rates,
        [Case(np.array([1.0, 2, 3, 5, 6]), few, 5.0), Case(rng.normal(3, 2, 50), many, 4.5)],
        mistakes={
            "Report the worst kind of attack, and not the mean of the kinds.": partial(
                reference_rates, summary=np.mean
            ),
            "The worst kind of attack is the one with the highest APCER.": partial(
                reference_rates, summary=min
            ),
            "Measure each kind of attack by itself, and then take the worst.": _pooled,
            "Return the APCER first.": lambda *given: reference_rates(*given)[::-1],
            "A score that equals the threshold raises no alarm.": (
                lambda bona_fide, attacks, level: reference_rates(bona_fide, attacks, level - 1e-9)
            ),
        },
    )


def reference_protect(
    bits: np.ndarray, usable: np.ndarray, key: int, trusted: Callable = np.all
) -> tuple[np.ndarray, np.ndarray]:
    """Return a cancellable template. The lesson uses it until the student's passes."""
    pairs = np.random.default_rng(key).permutation(bits.size).reshape(-1, 2)
    return bits.take(pairs).sum(axis=1) == 1, trusted(usable.take(pairs), axis=1)


@check.exercise()
def protect(answer: Answer) -> None:
    rng = np.random.default_rng(25)
    cases = [
        Case(rng.random(shape) < 0.5, rng.random(shape) < 0.7, key)
        for shape, key in (((2, 4), 1), ((2, 8, 128), 7))
    ]
    compare(
        answer,
        reference_protect,
        cases,
        mistakes={
            "An XOR can be trusted only if both of its bits can.": partial(
                reference_protect, trusted=np.any
            ),
        },
    )
