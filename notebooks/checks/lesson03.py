"""Checks for lesson 3, on finding eyes."""

import cv2
import numpy as np

from iristeach.core.geometry import Box
from iristeach.course import eyes
from iristeach.course.exercises import Answer, Case, Checks, compare, expect
from iristeach.li2010 import regions

check = Checks()


@check.exercise()
def rectangle_sum(answer: Answer) -> None:
    picture = np.random.default_rng(3).integers(1, 10, (4, 5), np.uint8)
    integral = cv2.integral(picture).astype(int)
    for top, left, bottom, right in [(1, 2, 3, 5), (0, 0, 4, 5), (3, 1, 4, 2)]:
        total, corner = int(picture[top:bottom, left:right].sum()), integral[top, left]
        mistakes = {
            "The top left block was subtracted twice, so add it back once.": total - corner,
            "You need all four corners, not two.": integral[bottom, right] - corner,
        }
        expect(answer(integral, top, left, bottom, right), total, mistakes=mistakes)
    grey = regions.grey(eyes.get("synthetic").image)
    expect(answer(cv2.integral(grey).astype(float), 90, 140, 210, 260), grey[90:210, 140:260].sum())


def _boost(weights: np.ndarray, wrong: np.ndarray) -> tuple[float, np.ndarray]:
    """After a round, the mistakes hold one half of the weight and the rest hold the other."""
    error = weights[wrong].sum()
    return np.arctanh(1 - 2 * error), weights / np.where(wrong, 2 * error, 2 * (1 - error))


@check.exercise()
def boost(answer: Answer) -> None:
    def unscaled(weights: np.ndarray, wrong: np.ndarray) -> tuple[float, np.ndarray]:
        alpha, new = _boost(weights, wrong)
        return alpha, new / np.cosh(alpha)

    def reversed_(weights: np.ndarray, wrong: np.ndarray) -> tuple[float, np.ndarray]:
        error = weights[wrong].sum()
        new = weights * np.where(wrong, error, 1 - error)
        return _boost(weights, wrong)[0], new / new.sum()

    compare(
        answer,
        _boost,
        [
            Case(np.array([0.1, 0.2, 0.3, 0.4]), np.array([False, True, False, False])),
            Case(np.random.default_rng(3).dirichlet(np.ones(12)), np.arange(12) % 4 == 1),
        ],
        mistakes={
            "Divide the new weights by their sum.": unscaled,
            "The mistakes should become heavier, not lighter.": reversed_,
        },
    )


@check.exercise("li2010")
def coarse_region(answer: Answer) -> None:
    # Between them, these make both detectors fire, only one, and neither.
    plain, sideways = eyes.get("synthetic").image, eyes.get("synthetic sideways").image
    compare(
        answer,
        regions.coarse_region,
        [
            Case(np.full((30, 40, 3), 128, np.uint8), 0),
            Case(plain[:, 60:330], 0),
            *(Case(image, votes) for image in (plain, sideways) for votes in (0, 2)),
            Case(plain, 30),
        ],
        mistakes={"A detector finds an eye here.": lambda image, _: Box.whole(image.shape)},
    )
