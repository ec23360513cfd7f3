"""Checks for lesson 8, on highlights and the pupil."""

from functools import cache

import numpy as np
import scipy

from iristeach.core.flow import Flow
from iristeach.core.geometry import Circle
from iristeach.core.histograms import histogram, valleys
from iristeach.course import eyes
from iristeach.course.exercises import Answer, Case, Checks, compare, expect
from iristeach.li2010 import circles, highlights

check = Checks()


@cache
def _realistic() -> Flow:
    """Return the method at work on a realistic eye."""
    return eyes.flow("li2010", "synthetic")


@check.exercise()
def last_valley(answer: Answer) -> None:
    for counts, valley in [
        ([5, 1, 3], 1),
        ([1, 4, 2], None),
        ([1, 2, 3], None),
        ([3, 2, 1], None),
        ([2, 1, 3, 4], 1),
        ([9, 2, 2, 4, 1], 1),
        ([2, 9, 4, 1, 3, 2], 3),
        ([6, 1, 4, 4, 0, 0], 1),
        ([8, 1, 6, 3, 2, 5, 7], 4),
        ([4, 4, 4, 4, 4, 4, 4], None),
    ]:
        expect(answer(np.array(counts, float)), valley)
    grey, region, _ = _realistic().call("reflections").arguments
    smooth = histogram(grey[region], sigma=12)
    expect(answer(smooth), max(valleys(smooth), default=None))


@check.exercise("li2010", step="reflections")
def highlight_mask(answer: Answer) -> None:
    tiny = np.full((5, 7), 60, np.uint8)
    tiny[2, 3:5], tiny[:, 0] = 240, 250
    inside = np.indices(tiny.shape)[1] > 0
    cases = [Case(tiny, inside, 4.0), Case(tiny, inside & (tiny < 99), 4.0)]

    # Every grey occurs, so the threshold must be exact.
    rng = np.random.default_rng(8)
    for lamp, sigma in [(215, 12.0), (180, 6.0), (270, 9.0)]:
        parts = rng.normal(40, 9, 700), rng.normal(110, 20, 1600), rng.normal(lamp, 18, 444)
        grey = np.concatenate([*parts, np.arange(256)]).clip(0, 255).astype(np.uint8)
        region = np.indices((50, 60))[1] >= 4
        cases.append(Case(grey.reshape(50, 60), region, sigma))
    cases.append(Case(*_realistic().call("reflections").arguments))
    compare(
        answer,
        highlights.reflections,
        cases,
        mistakes={
            "Only pixels of the region count.": lambda grey, region, sigma: highlights.reflections(
                grey, region | True, sigma
            )
        },
    )


def _eye(shape: tuple[int, int], pupil: Circle) -> np.ndarray:
    """Return a dark disc with a soft edge."""
    y, x = np.indices(shape)
    outside = np.hypot(x - pupil.x, y - pupil.y) - pupil.r
    return np.rint(90 + 60 * np.tanh(outside / 1.5)).astype(np.uint8)


@check.exercise("li2010", step="pupil")
def find_pupil(answer: Answer) -> None:
    small = Circle(15.0, 13.0, 16.0)
    cases = [Case(_eye((27, 31), Circle(17, 12, 6)), small, 0.25, 0.25, 0.65, 1.0)]

    # The best radius is the last, the first, and then wherever chance puts it.
    limbus, rng = Circle(33.5, 29.0, 30.0), np.random.default_rng(8)
    for radius, sigma in [(20.0, 1.5), (6.0, 1.5)]:
        cases.append(
            Case(_eye((60, 70), Circle(35.2, 27.4, radius)), limbus, 0.1, 0.25, 0.6, sigma)
        )
    for sigma in (0.8, 1.5, 2.2):
        noise = scipy.ndimage.gaussian_filter(rng.normal(128, 90, (60, 70)), 0.7)
        cases.append(Case(noise.clip(0, 255).astype(np.uint8), limbus, 0.2, 0.3, 0.65, sigma))
    cases.append(Case(*_realistic().call("pupil").arguments))
    compare(
        answer,
        circles.pupil,
        cases,
        tolerance=1e-4,
        mistakes={
            "The grey must RISE outwards.": lambda grey, *others: circles.pupil(255 - grey, *others)
        },
    )
