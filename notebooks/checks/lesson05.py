"""Checks for lesson 5, on Hough voting and the integro-differential operator."""

from functools import cache

import numpy as np

from iristeach.core.flow import Flow
from iristeach.core.geometry import Circle, Ellipse
from iristeach.core.method import Method
from iristeach.course import eyes
from iristeach.course.exercises import Answer, Case, Checks, compare
from iristeach.li2010 import circles, voting

check = Checks()

DEGREES = "Convert eps to radians before you take its sine."
INWARDS = "Gradients that point inwards pass your test too. Test the dot product."


@cache
def _realistic() -> Flow:
    """Return the method at work on a realistic eye."""
    return eyes.flow("li2010", "synthetic")


def _angle(ix: np.ndarray, iy: np.ndarray, dx: np.ndarray, dy: np.ndarray) -> np.ndarray:
    """Return the angle between two vectors, in degrees."""
    return np.abs(np.angle((ix + 1j * iy) / (dx + 1j * dy), deg=True))


def _as_if_radians(eps: float) -> float:
    """Return the angle in degrees that someone tests who gives degrees to the sine."""
    return float(np.degrees(np.arcsin(abs(np.sin(eps)))))


@check.exercise()
def may_vote(answer: Answer) -> None:
    rng = np.random.default_rng(5)
    between = np.arange(-177.5, 180, 5)
    step = rng.uniform(5, 30, len(between)) * np.exp(1j * rng.uniform(0, 7, len(between)))
    gradient = step * rng.uniform(0.1, 3, len(between)) * np.exp(1j * np.radians(between))
    around = gradient.real, gradient.imag, step.real, step.imag
    four = np.array([[5.0, 5, 0, -5], [0, 2, 5, 0], [9, 9, 9, 9], [0, 0, 0, 0]])
    faint = np.array([[0.0, 0.01, 10], [0, 0, -1], [9, 9, 20], [0, 0, 1]])
    compare(
        answer,
        lambda ix, iy, dx, dy, eps: (_angle(ix, iy, dx, dy) <= eps) & (np.hypot(ix, iy) > 0),
        [Case(*four, 10), Case(*np.c_[four, faint], 10), Case(*around, 10), Case(*around, 35)],
        mistakes={
            INWARDS: lambda *given: np.abs(_angle(*given[:4]) - 90) >= 90 - given[4],
            DEGREES: lambda *given: _angle(*given[:4]) <= _as_if_radians(given[4]),
        },
    )


@cache
def _realistic_votes() -> Case:
    """Return one layer of a realistic eye, with an ε so far from every angle that none ties."""
    edges, gradient, *_ = _realistic().call("circle_votes").arguments
    radius = round(_realistic().a.best.circle.r / _realistic().parameters.shrink)
    steps = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    dx, dy = steps[:, np.rint(np.hypot(*steps)) == radius]
    ix, iy = gradient[:, edges, None].astype(float)
    angles = _angle(ix, iy, dx, dy)
    near = np.unique(angles[(angles > 5) & (angles < 7)])
    widest = np.diff(near).argmax()
    return Case(edges, gradient, np.array([radius]), float(near[widest : widest + 2].mean()))


@check.exercise("li2010")
def circle_votes(answer: Answer) -> None:
    rng = np.random.default_rng(5)
    one, rightwards = np.zeros((7, 9), bool), np.zeros((2, 7, 9))
    one[3, 6], rightwards[0] = True, 1
    edges, gradient = rng.random((13, 17)) < 0.6, rng.normal(size=(2, 13, 17))
    gradient[:, 5:8, 7:10] = 0
    compare(
        answer,
        voting.circle_votes,
        [
            Case(np.zeros_like(one), rightwards, np.array([3]), 25.0),
            Case(one, rightwards, np.array([3]), 25.0),
            Case(edges, gradient, np.array([2, 3, 5]), 20.0),
            Case(edges, gradient, np.array([4]), 55.0),
            _realistic_votes(),
        ],
        mistakes={
            DEGREES: lambda e, g, r, eps: voting.circle_votes(e, g, r, _as_if_radians(eps)),
            INWARDS: lambda e, g, r, eps: (
                voting.circle_votes(e, g, r, eps) + voting.circle_votes(e, -g, r, eps)
            ),
            "Your votes are on the bright side of the edgel. The centre is at x - dx, y - dy.": (
                lambda e, g, r, eps: voting.circle_votes(e, -g, r, eps)
            ),
        },
    )


@check.exercise("li2010")
def eye_ellipse(answer: Answer) -> None:
    rng = np.random.default_rng(5)
    one, upwards = np.zeros((12, 12), bool), np.zeros((2, 12, 12))
    one[6, 9], upwards[1] = True, -1
    flat = np.array([[8.0, 4.5]])

    # Here a vote on the wrong side has a counter of its own, so it cannot pass for a lost vote.
    wrong_side = {"The centre is at x - dx, y - dy.": lambda e, g, s: voting.eye_ellipse(e, -g, s)}
    compare(answer, voting.eye_ellipse, [Case(one, upwards, flat)], mistakes=wrong_side)
    cases = [Case(one & False, upwards, flat), Case(*_realistic().call("eye_ellipse").arguments)]

    # One vote falls in the last counter. More fall just below the picture, and to its right.
    for height, width in [(8, 12), (9, 13)]:
        corner, inwards = np.zeros((height, width), bool), np.zeros((2, height, width))
        corner[height - 6, -1] = corner[-1, :2] = corner[:2, -5] = True
        inwards[1, 2:] = inwards[0, :2] = -1
        cases.append(Case(corner, inwards, np.array([[8.5, 4.5]])))
    for _ in range(6):
        edges, gradient = rng.random((22, 31)) < 0.5, rng.normal(size=(2, 22, 31))
        gradient[:, 5:9, 7:12] = 0
        cases.append(Case(edges, gradient, rng.uniform((5, 2), (12, 6), (3, 2))))
    compare(answer, voting.eye_ellipse, cases)


@check.exercise("li2010")
def fine_edges(answer: Answer) -> None:
    edges = np.random.default_rng(5).random((16, 24)) < 0.7
    compare(
        answer,
        voting.fine_edges,
        [
            Case(np.ones((7, 11), bool), Ellipse(5.0, 3.0, 2.5, 0.5), 1.0),
            Case(edges, Ellipse(14.0, 6.0, 5.2, 2.1), 2.0),
            Case(edges, Ellipse(2.0, 14.0, 6.3, 3.2), 0.0),
            Case(_realistic().edges, _realistic().eye_ellipse, 3.3),
        ],
        mistakes={
            "a and b are only half of the width and height.": lambda e, ellipse, margin: (
                voting.fine_edges(e, ellipse._replace(a=ellipse.a / 2, b=ellipse.b / 2), margin)
            ),
            "Add the margin on both sides.": lambda e, ellipse, margin: voting.fine_edges(
                e, ellipse, margin / 2
            ),
        },
    )


@check.exercise("li2010")
def top_circles(answer: Answer) -> None:
    rng = np.random.default_rng(5)
    compare(
        answer,
        voting.top_circles,
        [
            Case(np.array([[[1, 0, 7], [4, 2, 3]]]), np.array([9]), 2),
            Case(rng.integers(0, 4, (3, 5, 7)), np.array([10, 11, 14]), 10),
            Case(_realistic().circle_votes[12:15], _realistic().radii[12:15], 10),
        ],
    )


def _for_each_circle(method: Method, answer: Answer) -> Method:
    return method.replace(cid=lambda grey, top, sigma: [float(answer(grey, c, sigma)) for c in top])


def _cid(grey: np.ndarray, circle: Circle, sigma: float) -> float:
    return circles.cid(grey, [circle], sigma)[0]


@check.exercise("li2010", step=_for_each_circle)
def circle_cid(answer: Answer) -> None:
    y, x = np.indices((21, 25))
    disc = np.where(np.hypot(x - 13, y - 10) < 6, 50, 200).astype(np.uint8)
    noise = np.random.default_rng(5).integers(0, 256, (50, 80), np.uint8)
    compare(
        answer,
        _cid,
        [
            Case(disc, Circle(13.0, 10.0, 6.0), 1.0),
            Case(255 - disc, Circle(13.0, 10.0, 6.0), 1.0),
            Case(noise, Circle(45.3, 24.6, 17.5), 0.8),
            Case(noise, Circle(8.2, 40.7, 7.4), 2.2),
            Case(_realistic().grey, _realistic().a.best.circle, 1.5),
        ],
        tolerance=0.01,
        mistakes={
            "The CID is positive where the grey rises outwards.": lambda *given: -_cid(*given),
            "Take the mean of the points, not their sum.": lambda *given: 64 * _cid(*given),
        },
    )
