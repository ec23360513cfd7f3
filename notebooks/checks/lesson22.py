"""Checks for lesson 22, on why recognition works."""

import numpy as np

from iristeach.course.exercises import Answer, Case, Checks, compare
from iristeach.recognition.rates import det_curve, ranks

check = Checks()


@check.exercise()
def degrees_of_freedom(answer: Answer) -> None:
    def right(distances: np.ndarray) -> float:
        return float(distances.mean() * (1 - distances.mean()) / distances.var())

    tosses = np.random.default_rng(22).binomial(150, 0.47, 400) / 150
    mistakes: dict[str, Answer] = {
        "Divide by the variance, not by the standard deviation.": lambda d: right(d) * d.std(),
        "Take p from the distances: it is not exactly 0.5.": lambda d: 0.25 / d.var(),
    }
    compare(answer, right, [Case(np.array([0.3, 0.4, 0.5])), Case(tosses)], mistakes=mistakes)


@check.exercise()
def error_rates(answer: Answer) -> None:
    def right(genuine: np.ndarray, impostor: np.ndarray, threshold: float) -> tuple[float, float]:
        thresholds, fmr, fnmr = det_curve(genuine, impostor)
        place = np.searchsorted(thresholds, threshold, "right") - 1
        return fmr[place], fnmr[place]

    rng = np.random.default_rng(22)
    genuine, impostor = rng.normal(0.28, 0.07, 40).round(2), rng.normal(0.42, 0.04, 300).round(2)
    cases = [
        Case(np.array([0.1, 0.3, 0.4]), np.array([0.3, 0.4, 0.45, 0.5]), 0.3),
        Case(genuine, impostor, 0.38),
    ]
    mistakes: dict[str, Answer] = {
        "The false match rate, that of the impostors, comes first.": lambda *a: right(*a)[::-1],
        "A score equal to the threshold is a match.": lambda *a: right(a[0], a[1], a[2] - 1e-9),
        "A genuine score equal to the threshold is a match, so it is not an error.": (
            lambda *a: (right(*a)[0], right(a[0], a[1], a[2] - 1e-9)[1])
        ),
        "A low score is a match.": lambda *given: 1 - np.array(right(*given)),
    }
    compare(answer, right, cases, mistakes=mistakes)


@check.exercise()
def cmc_curve(answer: Answer) -> None:
    def right(scores: np.ndarray, probes: list[str], gallery: list[str]) -> np.ndarray:
        places = ranks(scores, np.array([gallery.index(name) for name in probes]))
        return np.mean(places[:, None] <= np.arange(1, len(gallery) + 1), axis=0)

    def winning_ties(scores: np.ndarray, probes: list[str], gallery: list[str]) -> np.ndarray:
        own = np.array(probes)[:, None] == np.array(gallery)
        return right(scores - 1e-9 * own, probes, gallery)

    names = ["Ann", "Bo", "Cy", "Di", "Ed"]
    many = np.random.default_rng(22).uniform(0.2, 0.5, (10, 5))
    cases = [
        Case(np.array([[0.4, 0.3]]), ["Ann"], names[:2]),
        Case(np.array([[0.3, 0.3, 0.4]]), ["Bo"], names[:3]),
        Case(np.array([[0.2, np.nan], [0.3, np.nan]]), names[:2], names[:2]),
        Case(many, 2 * names[::-1], names),
    ]
    mistakes: dict[str, Answer] = {
        "A tie counts against the probe.": winning_ties,
        "A low score is a good one.": lambda scores, *rest: right(-scores, *rest),
        "The curve is cumulative: count the ranks up to k, and not only those equal to k.": (
            lambda *given: np.diff(right(*given), prepend=0)
        ),
    }
    compare(answer, right, cases, mistakes=mistakes)
