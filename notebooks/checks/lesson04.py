"""Checks for lesson 4, on co-occurrence histograms and K-Means."""

from functools import cache

import numpy as np
import scipy

from iristeach.core.flow import Flow
from iristeach.core.histograms import valleys
from iristeach.core.method import Method
from iristeach.course import eyes
from iristeach.course.exercises import Answer, Case, Checks, compare
from iristeach.li2010 import regions

check = Checks()


@cache
def _realistic() -> Flow:
    """Return the method at work on a realistic eye."""
    return eyes.flow("li2010", "synthetic")


def _as_cuts(method: Method, answer: Answer) -> Method:
    return method.replace(cuts=lambda *given: np.asarray(answer(*given)))


def _bins(small: np.ndarray) -> np.ndarray:
    return small.min() + (int(np.ptp(small)) // regions.BINS + 1) * np.arange(regions.BINS + 1)


def _as_bins(small: np.ndarray, sigma: float, prominence: float) -> np.ndarray:
    return np.searchsorted(_bins(small), regions.cuts(small, sigma, prominence))


def _valleys_alone(small: np.ndarray, sigma: float, prominence: float) -> np.ndarray:
    counts, greys = np.histogram(small, _bins(small))
    return greys[valleys(scipy.ndimage.gaussian_filter1d(counts.astype(float), sigma), prominence)]


@check.exercise("li2010", step=_as_cuts)
def level_cuts(answer: Answer) -> None:
    rng = np.random.default_rng(4)
    three = np.array([[20, 20, 100, 100], [20, 100, 100, 220]], np.uint8)
    cases = [Case(three, 1.0, 0.0), Case(np.full((3, 4), 90, np.uint8), 1.0, 0.0)]
    for sigma, prominence in [(0.6, 0.0), (1.0, 0.1), (1.5, 0.02), (0.8, 0.3)]:
        greys = rng.normal(rng.choice([40, 95, 130, 130, 210], (20, 30)), 16)
        cases.append(Case(greys.clip(0, 255).astype(np.uint8), sigma, prominence))
    for brightest in (73, 74):  # the last greys that fit in bins of width 1, and one more
        greys = rng.choice([10, 10, 40, 41, brightest - 3, brightest - 3, brightest], (9, 10))
        cases.append(Case(greys.astype(np.uint8), 1.5, 0.0))
    cases.append(Case(*_realistic().call("cuts").arguments))
    compare(
        answer,
        regions.cuts,
        cases,
        mistakes={
            "Those are the numbers of bins. Return the greys at which they start.": _as_bins,
            "The shoulders are missing.": _valleys_alone,
        },
    )


def _exchanged(levels: np.ndarray, m: int, d: int) -> np.ndarray:
    tables = regions.cooccurrence(levels, m, d).reshape(*levels.shape, m, m)
    return tables.swapaxes(2, 3).reshape(*levels.shape, m * m)


@check.exercise("li2010")
def cooccurrence(answer: Answer) -> None:
    rng = np.random.default_rng(4)
    levels, m, _ = _realistic().call("cooccurrence").arguments
    compare(
        answer,
        regions.cooccurrence,
        [
            Case(np.array([[0, 0, 1, 1], [0, 0, 1, 1], [0, 0, 0, 1]]), 2, 1),
            Case(rng.integers(0, 3, (5, 7)), 3, 1),
            Case(rng.integers(0, 3, (9, 6)), 4, 2),
            Case(levels[::4, ::4], m, 1),
        ],
        tolerance=1e-5,
        mistakes={
            "You exchanged u and v: u is the level in the square, and v in the ring.": _exchanged,
            "Divide each pixel's histogram by its own sum.": lambda levels, m, d: (
                regions.cooccurrence(levels, m, d) * 8 * d * (2 * d + 1) ** 2
            ),
        },
    )
