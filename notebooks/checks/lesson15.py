"""Checks for lesson 15, on reflections, pupil and lashes."""

from collections.abc import Iterable

import numpy as np

from iristeach.core.geometry import Circle, Parabola
from iristeach.course.exercises import Answer, Case, Checks, compare
from iristeach.tan2011 import cleaning

check = Checks()
METHODS = "tan2011", "tan2011-svm"

WRAPS = "Stop at i = 1. At i = 0, Python takes G[i - 1] from the other end of the array."


@check.exercise(METHODS, step="histogram")
def iris_histogram(answer: Answer) -> None:
    right = cleaning.iris_histogram
    tiny = np.array([[1, 3, 1], [0, 2, 1]], np.uint8)
    noise = np.random.default_rng(4).integers(cleaning.LEVELS, size=(40, 50), dtype=np.uint8)
    compare(
        answer,
        right,
        [
            Case(tiny, np.array([[True, True, True], [False, False, False]])),
            Case(noise, Circle(24, 19, 18).mask(noise.shape)),
        ],
        mistakes={
            "Count only the pixels of the disc.": lambda red, disc: right(red, np.ones_like(disc)),
            "The pixels outside the disc were counted as level 0.": (
                lambda red, disc: right(red * disc, np.ones_like(disc))
            ),
        },
    )


def _scan(G: np.ndarray, tau: float, levels: Iterable[int]) -> int | None:
    return next((i for i in levels if abs(G[i] - G[i - 1]) > tau), None)


@check.exercise()
def first_step(answer: Answer) -> None:
    def right(G: np.ndarray, tau: float) -> int | None:
        return _scan(G, tau, reversed(range(1, len(G))))

    compare(
        answer,
        right,
        [
            Case(np.array([0.2, 0.9, 0.5, 0.51, 0.5]), 0.06),
            Case(np.array([0.2, 0.9, 0.5, 0.51, 0.5]), 0.5),  # only the last pair to be tried
            Case(np.array([0.9, 0.2, 0.2, 0.2, 0.7]), 0.06),  # the first pair to be tried
            Case(np.array([0.1, 0.1, 0.5, 0.5, 0.75]), 0.25),  # a step of exactly τ
            Case(np.array([0.1, 0.15, 0.2, 0.25, 0.3]), 0.06),  # only the two ends differ by more
        ],
        mistakes={
            WRAPS: lambda G, tau: _scan(G, tau, reversed(range(len(G)))),
            "Scan from the right, not from the left.": lambda G, t: _scan(G, t, range(1, len(G))),
            "Return i, not i - 1.": lambda G, tau: (right(G, tau) or 0) - 1,
            "A step down counts too: take the absolute value.": (
                lambda G, tau: right(np.r_[0, np.diff(G).clip(0).cumsum()], tau)
            ),
        },
    )


@check.exercise(METHODS)
def reflection_threshold(answer: Answer) -> None:
    hill = np.array([0, 2, 30, 90, 41, 12, 3, 1, 0, 0])
    steps = np.abs(np.diff(cleaning.transform_histogram(hill)))
    levels = np.arange(cleaning.LEVELS)
    iris = np.random.default_rng(0).poisson(1 + 200 * np.exp(-(((levels - 80) / 25) ** 2)))

    def wrapping(H: np.ndarray, tau: float) -> int | None:
        return _scan(cleaning.transform_histogram(H), tau, reversed(range(len(H))))

    compare(
        answer,
        cleaning.reflection_threshold,
        [
            *(Case(hill, float(step * near)) for step in steps[:-1] for near in (0.999, 1.001)),
            Case(np.full(10, 4), 0.06),
            Case(np.array([2, 2, 2, 4, 2, 0, 2, 2]), 0.06),  # the deviation is 1
            Case(iris, 0.06),
            Case(levels**2, 0.06),  # G is smooth, but its two ends differ
        ],
        mistakes={WRAPS: wrapping},
    )


def _histograms() -> list[Case]:
    iris = np.zeros(cleaning.LEVELS, int)
    iris[30:150], iris[110] = 4, 60
    return [
        Case(np.array([0, 0, 3, 1, 0, 0, 0, 9, 2]), 0.4),
        Case(np.array([1, 0, 0, 2, 0, 7, 0, 7, 2]), 0.25),
        Case(iris, 0.4),
    ]


@check.exercise(METHODS)
def pupil_threshold(answer: Answer) -> None:
    compare(
        answer,
        cleaning.pupil_threshold,
        _histograms(),
        mistakes={
            "The darkest level is the first whose count is not 0.": lambda H, a: a * H.argmax(),
            "Use the levels, not their counts.": lambda H, a: a * (H.max() + H[H > 0][0]),
        },
    )


@check.exercise()
def pupil_cut(answer: Answer) -> None:
    def above_darkest(counts: np.ndarray, alpha: float) -> float:
        return cleaning.pupil_threshold(np.trim_zeros(counts, "f"), alpha)

    compare(
        answer,
        lambda counts, alpha: np.argmax(counts > 0) + above_darkest(counts, alpha),
        _histograms(),
        mistakes={
            "That is the paper's T. Count from the darkest level.": cleaning.pupil_threshold,
            "Add the darkest level back on.": above_darkest,
        },
    )


@check.exercise(METHODS, step="band")
def band_under_lid(answer: Answer) -> None:
    right, lid = cleaning.lash_band, Parabola(0.25, 5, 1)
    disc = Circle(6, 4, 4.5).mask((9, 13)) & lid.below((9, 13))
    compare(
        answer,
        right,
        [*(Case(disc, lid, depth) for depth in (2.0, 3.6, 0.0)), Case(disc, None, 2.0)],
        mistakes={
            "Keep only pixels of the disc.": lambda disc, *rest: right(np.ones_like(disc), *rest),
            "Without a lid, the band is empty.": lambda d, lid, n: right(d, lid, n) if lid else d,
            "That is the rest of the disc.": lambda disc, *rest: disc & ~right(disc, *rest),
        },
    )


def _iris(ES: np.ndarray, IR: np.ndarray) -> Case:
    """Return a picture whose two parts have these levels, with other pixels between them."""
    sizes = len(ES), -(len(ES) + len(IR)) % 30 + 30, len(IR)
    red = np.r_[ES, np.full(sizes[1], 200), IR].astype(np.uint8).reshape(-1, 30)
    part = np.repeat([0, 1, 2], sizes).reshape(red.shape)
    return Case(red, part == 0, part == 2)


@check.exercise(METHODS)
def lash_threshold(answer: Answer) -> None:
    rng = np.random.default_rng(0)
    lashes = np.repeat([20, 30, 40], [60, 1, 179])  # the mean count is 0.94
    iris = np.repeat([141, 150, 160, 170], [1, 2, 300, 82])  # and here just over 1.5

    def commonest(red: np.ndarray, ES: np.ndarray, IR: np.ndarray) -> float:
        return float(np.mean([cleaning.iris_histogram(red, part).argmax() for part in (ES, IR)]))

    compare(
        answer,
        cleaning.lash_threshold,
        [
            _iris(lashes, iris),
            _iris(lashes[:0], np.r_[iris, iris]),
            _iris(np.r_[iris, iris], iris[:0]),
            _iris(np.r_[lashes, lashes], iris[:-1]),  # two levels are equally near the mean
            _iris(rng.normal(130, 20, 900), rng.normal(170, 15, 3000)),
        ],
        mistakes={"You took the peaks of H. Take those of G.": commonest},
    )
