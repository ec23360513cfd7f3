"""Checks for lesson 14, on the centre, the boundary and the eyelids."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from iristeach.core.flow import Flow
from iristeach.core.geometry import Circle, Parabola, fit_circle
from iristeach.core.method import Method
from iristeach.course import eyes
from iristeach.course.exercises import Answer, Case, Checks, compare, expect
from iristeach.tan2011 import TAN2011, boundary, centre, lids

check = Checks()
METHODS = "tan2011", "tan2011-svm"


@cache
def _realistic(step: str) -> Case:
    """Return what a step is given on a drawn eye, at half the size so that the check is quick."""
    eye = eyes.get("synthetic")
    region, image = eye.disc[70:230:2, 100:300:2], eye.image[70:230:2, 100:300:2]
    flow = Flow(TAN2011.replace(region=lambda *given: region, min_edge=60), image)
    return Case(*flow.call(step).arguments)


@check.exercise(METHODS, step="edges")
def combined_edges(answer: Answer) -> None:
    right = centre.combined_edges
    region = np.zeros((9, 13), bool)
    region[1:6, 1:6] = region[6:8, 9:11] = True  # outlines of 16 and of 4 pixels
    flat, noise = np.zeros(region.shape), np.random.default_rng(3).random((30, 40))
    disc = Circle(19, 15, 13).mask(noise.shape)
    special = {
        "a region with a hole, which should get no outline": region & ~_pixels((3, 3)),
        "a line whose pixels touch only at their corners": _pixels((2, 2), (3, 3), (4, 4)),
    }
    for words, mask in special.items():
        case = Case(flat, mask, 1.0, 0.1, 2)
        expect(case(answer), case(right), words)
    compare(
        answer,
        right,
        [
            *(Case(flat, region, 1.0, 0.1, shortest) for shortest in (4, 5, 0)),
            *(Case(noise, disc, 1.2, 0.3, shortest) for shortest in (0, 6, 12)),
            _realistic("edges"),
        ],
        mistakes={
            "The short lines are still there.": lambda g, r, s, h, _: right(g, r, s, h, 0),
            "Keep a line of exactly min_edge.": lambda g, r, s, h, n: right(g, r, s, h, n + 1),
            "Canny's edges are missing.": lambda grey, *rest: right(0 * grey, *rest),
        },
    )


@check.exercise()
def circumcentre(answer: Answer) -> None:
    def right(points: np.ndarray) -> np.ndarray:
        return np.array(fit_circle(points)[:2])

    compare(
        answer,
        right,
        [
            Case(np.array([(0.0, 0.0), (4.0, 0.0), (0.0, 2.0)])),
            Case(Circle(31, 22, 9).points([0, 1.4, 3])),
            Case(Circle(-4, 60, 25).points([0.3, 1, 2])),
        ],
        mistakes={
            "That is the points' mean, which is not equally far from them.": lambda p: p.mean(0),
            "The factor 2 is missing from the left side.": lambda points: 2 * right(points),
            "The two sides subtract in opposite orders.": lambda points: -right(points),
        },
    )


def _pixels(*points: tuple[int, int]) -> np.ndarray:
    """Return a small boolean picture that is True at these x, y."""
    picture = np.zeros((9, 13), bool)
    for x, y in points:
        picture[y, x] = True
    return picture


def _ragged_searches() -> Iterator[Case]:
    """Yield searches among scattered edges, but none that meets a tie, which may go either way."""
    rng = np.random.default_rng(0)
    y, x = np.indices((25, 31))
    for _ in range(120):
        distance = np.hypot(x - 15, y - 11) + rng.uniform(-1, 1, x.shape)
        edges = (distance > 8) & (distance < 12) | (rng.random(x.shape) < 0.03)
        region = Circle(*rng.uniform((10, 7, 3), (20, 15, 6))).mask(x.shape)
        rounds = int(rng.integers(2, 6))
        path = np.array([each.circle[:2] for each in centre.centre_steps(edges, region, rounds)])
        halfway = np.isclose(path[:-1] % 1, 0.5).any()
        one_pixel = np.isclose(np.hypot(*np.diff(path, axis=0).T), centre.AT_REST).any()
        if not (halfway or one_pixel or np.isclose(path[-1] % 1, 0.5).any()):
            yield Case(edges, region, rounds)


@cache
def _searches() -> list[Case]:
    region, sides = _pixels((5, 3), (6, 3), (7, 3)), [(2, 3), (10, 3)]
    return [
        Case(_pixels(*sides, (6, 8)), region, 0),
        Case(_pixels(*sides, (6, 8)), region, 1),
        Case(_pixels(*sides, (0, 3), (6, 3), (12, 3), (6, 0), (6, 6), (6, 8)), region, 1),
        Case(_pixels(*sides), region, 2),  # nothing below
        Case(_pixels((2, 3), (6, 8)), region, 2),  # nothing to the right
        Case(_pixels((10, 3), (6, 8)), region, 2),  # nothing to the left
        Case(_pixels(*sides, (6, 4)), region, 2),  # the circumcentre is above the picture
        Case(_pixels((2, 3), (9, 3), (6, 5)), region, 1),
        Case(_pixels((1, 3), (9, 3), (6, 5)), region, 1),  # and here it is only just inside
        *_ragged_searches(),
        Case(*_realistic("centre").arguments[:2], 1),  # a later round could meet a tie
    ]


@check.exercise(METHODS, step="centre")
def locate_centre(answer: Answer) -> None:
    compare(
        answer,
        centre.locate_centre,
        _searches(),
        mistakes={
            "That is still the starting circle.": lambda _, region, __: centre.equal_circle(region),
            "You made one round too many.": lambda e, r, n: centre.locate_centre(e, r, n + 1),
            "You stopped after one round.": lambda e, r, _: centre.locate_centre(e, r, 1),
        },
    )


@check.exercise(METHODS)
def polar_edgels(answer: Answer) -> None:
    scattered = np.random.default_rng(1).random((40, 50)) < 0.04
    compare(
        answer,
        boundary.polar_edgels,
        [
            Case(_pixels((8, 4), (9, 4), (6, 7)), Circle(6.1, 4.2, 2.7), 0.6),
            Case(_pixels(), Circle(6, 4, 3), 0.5),
            Case(scattered, Circle(24.3, 19.6, 11.2), 0.7),
            _realistic("polar_edgels"),
        ],
    )


@check.exercise(METHODS, step="boundary")
def refine_boundary(answer: Answer) -> None:
    four, circle = np.array([(-1.5, 9.0), (0.0, 11.0), (2.0, 10.0), (4.5, 8.0)]), Circle(30, 20, 10)
    angles = boundary.ANGLES[::3]
    wavy = np.c_[angles, 48 + 5 * np.cos(angles) + np.sin(5 * angles)]

    def unrefined(edgels: np.ndarray, circle: Circle) -> np.ndarray:
        return circle.points(boundary.ANGLES)

    compare(
        answer,
        boundary.refine_boundary,
        [
            Case(four[:3], circle),
            Case(four, circle),
            Case(wavy, Circle(201.5, 148.2, 50.0)),
            Case(np.empty((0, 2)), circle),
            _realistic("boundary"),
        ],
        mistakes={
            "Put x in the first column, and y in the second.": (
                lambda *given: boundary.refine_boundary(*given)[:, ::-1]
            ),
            "That is the circle, and not the cubic.": unrefined,
        },
    )


@check.exercise(METHODS)
def lid_edgels(answer: Answer) -> None:
    everywhere, opening = np.ones((13, 15), bool), np.full((13, 15), 0.9)
    opening[4:9], opening[3], opening[9] = 0.1, 0.5, 0.5
    noise = np.random.default_rng(2).random((30, 40))
    compare(
        answer,
        lids.lid_edgels,
        [
            Case(opening, everywhere, Circle(7, 6, 3), 1.0, 0.1),
            Case(opening, everywhere, Circle(7, 3, 3), 1.0, 0.1),  # an edge level with the centre
            Case(opening, everywhere, Circle(7, 8, 2), 1.0, 0.1),  # no upper lid
            Case(noise, Circle(19, 15, 13).mask(noise.shape), Circle(20.3, 14.6, 9.2), 1.0, 0.1),
            Case(*_realistic("lid_edgels").arguments[:2], Circle(50.3, 39.6, 27.2), 2.0, 0.025),
        ],
        mistakes={"Return the upper lid first.": lambda *given: lids.lid_edgels(*given)[::-1]},
    )


def _coefficients(edgels: np.ndarray) -> np.ndarray | None:
    return np.polyfit(edgels[:, 0], edgels[:, 1], 2) if len(edgels) > lids.DEGREE else None


def _with_lids(method: Method, answer: Answer) -> Method:
    def fit_lid(edgels: np.ndarray) -> Parabola | None:
        if (coefficients := answer(edgels)) is None:
            return None
        a, b, c = map(float, coefficients)
        x = float(edgels[:, 0].mean())  # a `Parabola` is written around its middle
        return Parabola(a, x, a * x**2 + b * x + c, slope=2 * a * x + b)

    return method.replace(upper_lid=fit_lid, lower_lid=fit_lid)


@check.exercise(METHODS, step=_with_lids)
def eyelid_coefficients(answer: Answer) -> None:
    three, x = np.array([(0.0, 5.0), (1.0, 3.0), (3.0, 11.0)]), np.arange(150.0, 250, 4)
    compare(
        answer,
        _coefficients,
        [
            Case(three),
            Case(three[:2]),
            Case(three[:0]),
            _realistic("upper_lid"),
            Case(np.c_[x, np.rint(110 + 0.01 * (x - 190) ** 2 + 3 * np.sin(x))]),
        ],
        tolerance=1e-5,
        mistakes={"Fit y from x, not x from y.": lambda edgels: _coefficients(edgels[:, ::-1])},
    )


@check.exercise(METHODS, step="disc")
def cut_at_lids(answer: Answer) -> None:
    refined = Circle(6, 4, 4.5).mask((9, 13))
    upper, lower = Parabola(0.25, 5, 1), Parabola(-0.125, 6, 7)  # both pass through pixels
    compare(
        answer,
        lids.visible_disc,
        [Case(refined, above, below) for above in (upper, None) for below in (lower, None)]
        + [_realistic("disc")],
        mistakes={
            "Keep only pixels of the refined mask.": (
                lambda mask, *both: lids.visible_disc(np.ones_like(mask), *both)
            )
        },
    )
