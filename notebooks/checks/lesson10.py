"""Checks for lesson 10, on the sclera's colour features."""

from functools import partial

import numpy as np

from iristeach.course.exercises import Answer, Case, Checks, compare
from iristeach.tan2011 import sclera

check = Checks()

METHODS = "tan2011", "tan2011-svm"
RGB = np.random.default_rng(8).uniform(0.1, 1, (14, 17, 3)).astype(np.float32)
SKIN_AND_SCLERA = np.array([[[0.6, 0.4, 0.2], [0.5, 0.5, 0.5]]], np.float32)


def _blue(rgb: np.ndarray) -> np.ndarray:
    return sclera.colour_maps(rgb).normalised_blue


@check.exercise()
def normalised_blue(answer: Answer) -> None:
    compare(
        answer,
        _blue,
        [Case(SKIN_AND_SCLERA), Case(RGB)],
        tolerance=1e-5,
        mistakes={
            "Subtract the mean of the whole map.": lambda rgb: rgb[..., 2] / rgb.sum(axis=2),
            "That is red. The channels are red, green, blue.": lambda rgb: _blue(rgb[..., ::-1]),
            "Divide by the sum of the channels, not by their mean.": lambda rgb: 3 * _blue(rgb),
        },
    )


@check.exercise(METHODS)
def colour_maps(answer: Answer) -> None:
    with_black = np.array([[[0, 0, 0], [0.6, 0.4, 0.2], [0, 0, 1 / 255]]], np.float32)
    cases = [Case(SKIN_AND_SCLERA), Case(with_black), Case(RGB)]
    compare(answer, sclera.colour_maps, cases, tolerance=1e-3)


def _window(
    values: np.ndarray, x: int, y: int, radius: int, ddof: int = 0, short: int = 0
) -> tuple[float, float]:
    side = max(2 * radius + 1 - short, 1)
    window = values[y - radius :, x - radius :][:side, :side]
    return window.mean(), window.std(ddof=ddof if side > 1 else 0)


@check.exercise()
def window_statistics(answer: Answer) -> None:
    small, large = np.arange(12.0).reshape(3, 4) ** 2, RGB[..., 0].astype(float)
    compare(
        answer,
        _window,
        [Case(small, 2, 1, 1), *(Case(large, 8, 5, radius) for radius in (2, 4, 0))],
        tolerance=1e-5,
        mistakes={
            "Your window is one row and one column short.": partial(_window, short=1),
            "Divide by the number of pixels, not by one less.": partial(_window, ddof=1),
            "That is the variance. Take its square root.": lambda *a: np.power(_window(*a), (1, 2)),
        },
    )


@check.exercise(METHODS)
def sclera_features(answer: Answer) -> None:
    rng = np.random.default_rng(10)
    noisy = [rng.uniform(-0.5, 0.5, (5, *shape)) for shape in ((5, 6), (14, 17))]
    flat = rng.uniform(0.05, 0.3, (5, 1, 1)) * np.ones((15, 18))  # its variances round to below 0
    compare(
        answer,
        sclera.sclera_features,
        [Case(sclera.ColourMaps(*maps.astype(np.float32))) for maps in (*noisy, flat)],
        tolerance=1e-3,
        mistakes={
            "x₁ goes across the picture, and comes before x₂.": lambda maps: sclera.sclera_features(
                maps
            )[..., [1, 0, *range(2, 22)]],
            "The features belong on the last axis.": lambda maps: np.moveaxis(
                sclera.sclera_features(maps), -1, 0
            ),
        },
    )
