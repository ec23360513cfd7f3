"""Checks for lesson 1, on the problem."""

import numpy as np

from iristeach.core.geometry import Circle, Parabola
from iristeach.course.exercises import Answer, Case, Checks, compare
from iristeach.li2010 import lids

check = Checks()


@check.exercise()
def ring(answer: Answer) -> None:
    compare(
        answer,
        lambda shape, limbus, pupil: limbus.mask(shape) & ~pupil.mask(shape),
        [
            Case((7, 9), Circle(4, 3, 3), Circle(5, 3, 1)),
            Case((50, 80), Circle(30, 27, 20.6), Circle(33, 25, 9.4)),
        ],
        mistakes={
            "The pupil is still in your mask.": lambda shape, limbus, _: limbus.mask(shape),
            "That is the pupil: keep what is NOT in it.": lambda shape, _, pupil: pupil.mask(shape),
        },
    )


def _step(grey: np.ndarray, circle: Circle, width: int = 3) -> float:
    outer, middle, inner = (
        circle._replace(r=circle.r + reach).mask(grey.shape) for reach in (width, 0, -width)
    )
    return float(grey[outer & ~middle].mean() - grey[middle & ~inner].mean())


@check.exercise()
def edge_step(answer: Answer) -> None:
    y, x = np.indices((17, 19))
    cone = 10 * np.hypot(x - 9, y - 8)  # every ring has a grey of its own
    noise = np.random.default_rng(0).uniform(0, 255, (50, 80))
    compare(
        answer,
        _step,
        [Case(cone, Circle(9, 8, 5)), Case(noise, Circle(42.3, 24.1, 15.5))],
        mistakes={
            "The sign is reversed: take outside minus inside.": lambda grey, c: -_step(grey, c),
            "Your rings are 1 pixel wide, but they should be 3.": lambda grey, c: _step(grey, c, 1),
        },
    )


@check.exercise("li2010", step="disc")
def visible_disc(answer: Answer) -> None:
    small, large = Circle(4, 3, 3), Circle(41.5, 26.2, 20.3)
    upper, lower = Parabola(0.02, 38.0, 14.3), Parabola(-0.015, 45.0, 40.6, slope=0.1)
    compare(
        answer,
        lids.disc,
        [
            Case((7, 9), small, None, None),
            Case((7, 9), small, Parabola(0.25, 4, 2), None),
            Case((7, 9), small, None, Parabola(-0.25, 4, 5)),
            Case((50, 80, 3), large, upper, lower),
        ],
        mistakes={"The lids are missing.": lambda shape, limbus, *_: limbus.mask(shape)},
    )
