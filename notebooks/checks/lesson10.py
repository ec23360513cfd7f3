"""Checks for lesson 10, on the sclera's colour features."""

import numpy as np

from iristeach.course import eyes
from iristeach.course.exercises import Answer, Case, Checks, Wrong, compare
from iristeach.tan2011 import sclera

check = Checks()

METHODS = "tan2011", "tan2011-svm"
RGB = np.random.default_rng(8).uniform(0.1, 1, (14, 17, 3)).astype(np.float32)
SKIN_AND_SCLERA = np.array([[[0.6, 0.4, 0.2], [0.5, 0.5, 0.5]]], np.float32)


def _realistic() -> np.ndarray:
    """Return part of an eye, with flat blocks at its side such as a JPEG file has."""
    rgb = sclera.as_float(eyes.get("synthetic").image[110:190:2, 100:300:2])
    blocks = rgb[::10, ::10].repeat(10, axis=0).repeat(10, axis=1)
    return np.hstack([rgb, blocks])


@check.exercise(METHODS)
def colour_maps(answer: Answer) -> None:
    with_black = np.array([[[0, 0, 0], [0.6, 0.4, 0.2], [0, 0, 1 / 255]]], np.float32)
    cases = [Case(SKIN_AND_SCLERA), Case(with_black), Case(RGB), Case(_realistic())]
    compare(answer, sclera.colour_maps, cases, tolerance=1e-3)


@check.exercise(METHODS)
def sclera_features(answer: Answer) -> None:
    rng = np.random.default_rng(10)
    noisy = [rng.uniform(-0.5, 0.5, (5, *shape)) for shape in ((5, 6), (14, 17))]
    realistic = np.array(sclera.colour_maps(_realistic()))  # some variances round to below 0

    def finite(maps: sclera.ColourMaps) -> np.ndarray:
        features = answer(maps)
        if isinstance(features, np.ndarray) and np.isnan(features).any():
            raise Wrong(
                "Some of your features are NaN (not a number), which is the square root of a "
                "negative number. Replace a negative variance by 0 first."
            )
        return features

    compare(
        finite,
        sclera.sclera_features,
        [Case(sclera.ColourMaps(*maps.astype(np.float32))) for maps in (*noisy, realistic)],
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
