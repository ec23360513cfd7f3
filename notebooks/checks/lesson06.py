"""Checks for lesson 6, on closed eyes and skin."""

from functools import cache

import numpy as np

from iristeach.core.flow import Flow
from iristeach.core.geometry import Circle
from iristeach.core.method import Method
from iristeach.course import eyes
from iristeach.course.exercises import Answer, Case, Checks, compare
from iristeach.data import Label
from iristeach.li2010 import circles, closed, skin
from iristeach.li2010.circles import Candidate
from iristeach.li2010.model import load_model

check = Checks()


@cache
def _realistic() -> Flow:
    """Return the method at work on a realistic eye, which it doubts."""
    return eyes.flow("li2010", "synthetic", eps_iris=15)


@check.exercise("li2010")
def lash_mask(answer: Answer) -> None:
    rng = np.random.default_rng(6)
    tiny = np.full((6, 9), 180, np.uint8)
    tiny[2, 2:5], tiny[5, 7] = 20, 90

    # These greys are in order, so a threshold that is one grey off shows.
    greys = np.r_[rng.normal(12, 5, 150), rng.normal(34, 8, 400), rng.normal(150, 30, 350)]
    ramp = np.sort(greys).clip(0, 255).astype(np.uint8).reshape(-1, 5)
    black = np.array([[0, 0, 0, 5, 5, 9, 9, 9, 9], [9] * 9], np.uint8).repeat(4, axis=0)
    white = np.array([[250] * 9, [255] * 3 + [250] * 6], np.uint8).repeat(4, axis=0)
    compare(
        answer,
        closed.lash_mask,
        [
            Case(tiny, 2.0),
            Case(np.full((6, 9), 100, np.uint8), 2.0),
            Case(np.full((6, 9), 255, np.uint8), 2.0),
            Case(black, 0.7),
            Case(white, 2.0),
            *(Case(ramp, sigma) for sigma in (1.0, 2.0, 3.5)),
            Case(eyes.flow("li2010", "closed", detector_votes=30).small, 4.0),
        ],
    )


def _as_line(method: Method, answer: Answer) -> Method:
    return method.replace(lash_line=lambda lashes: np.asarray(answer(lashes), float))


@check.exercise("li2010", step=_as_line)
def trace_lashes(answer: Answer) -> None:
    two = np.array([[0, 0, 0, 0], [0, 1, 1, 0], [0, 0, 0, 0]], bool)
    arch = np.zeros((7, 10), bool)
    arch[0, 0] = True
    arch[[5, 4, 3, 3, 3, 4, 4, 5, 6], [2, 3, 4, 5, 6, 6, 7, 8, 9]] = True
    realistic = _realistic().lash_mask
    blots = np.random.default_rng(6).random((12, 16)) < 0.4
    compare(
        answer,
        closed.lash_line,
        [Case(two), Case(two & False), Case(two | True), Case(arch), Case(blots), Case(realistic)],
        mistakes={
            "Each point is x, y: the column comes first.": lambda m: closed.lash_line(m)[:, ::-1],
            "Add no frame round the mask: the picture's border is no edge.": lambda m: (
                closed.lash_line(np.pad(m, 1)) - 1
            ),
        },
    )


@check.exercise("li2010")
def is_closed(answer: Answer) -> None:
    x = np.arange(10.0, 17)
    lines = [np.c_[x, a * (x - 12) ** 2 + 40] for a in (-0.004, 0.004, -0.009, -0.015, -0.2)]
    compare(
        answer,
        closed.is_closed,
        [
            *(Case(line, 0.02) for line in (*lines, lines[0][:3], lines[0][:2], np.empty((0, 2)))),
            Case(lines[3], 0.05),
            Case(_realistic().lash_line, 0.02),
            Case(np.c_[x, np.zeros_like(x)], 0.02),
        ],
    )


def _as_table(method: Method, answer: Answer) -> Method:
    """Look each pixel's colour up in the table that the answer makes from the model's counts."""

    def likelihood(image: np.ndarray) -> np.ndarray:
        return np.take(answer(*load_model(method.model).counts.copy()), skin.colour_bins(image))

    return method.replace(likelihood=likelihood)


@check.exercise("li2010", step=_as_table)
def likelihood_ratio(answer: Answer) -> None:
    compare(
        answer,
        lambda *counts: skin.likelihood_ratios(np.array(counts)),
        [
            Case(np.array([5, 3]), np.array([0, 3])),
            Case(np.array([90, 400, 7, 0, 31, 0]), np.array([3, 0, 12, 25, 9, 0])),
            Case(*load_model(None).counts),
        ],
        mistakes={
            "Divide each histogram by its own total.": lambda s, o: (s + 1) / (o + 1),
            "Take the totals after adding 1.": lambda s, o: (s + 1) / (o + 1) * o.sum() / s.sum(),
            "Skin goes on top.": lambda s, o: skin.likelihood_ratios(np.array([o, s])),
        },
    )


def _rates(called: np.ndarray, is_skin: np.ndarray) -> tuple[float, float]:
    return np.sum(called & is_skin) / is_skin.sum(), np.sum(called & ~is_skin) / np.sum(~is_skin)


@check.exercise()
def roc_point(answer: Answer) -> None:
    rng = np.random.default_rng(6)
    is_skin = rng.random(200) < 0.8
    ratios = rng.lognormal(np.where(is_skin, 1, -1))
    realistic = Case(_realistic().likelihood, eyes.get("synthetic").labels == Label.SKIN, 2.0)
    few = np.array([9, 4, 1, 0.5, 2, 0.1]), np.arange(6) < 4
    compare(
        answer,
        lambda ratios, truth, eps: _rates(skin.skin(ratios, eps), truth),
        [
            Case(*few, 0.3),
            Case(*few, 1),
            Case(ratios, is_skin, 0.7),
            Case(ratios, is_skin, 0),
            realistic,
        ],
        mistakes={
            "Divide by the size of each class, not by all the pixels.": lambda r, truth, eps: (
                np.mean((r > eps) & truth),
                np.mean((r > eps) & ~truth),
            ),
            "The detection rate comes first.": lambda r, truth, eps: _rates(r > eps, ~truth),
            "A ratio equal to the threshold is not skin.": lambda r, t, eps: _rates(r >= eps, t),
        },
    )


@check.exercise("li2010", step="limbus")
def choose_limbus(answer: Answer) -> None:
    first, second = Circle(200.0, 150.0, 50.0), Circle(180.0, 140.0, 60.0)
    a = Candidate(first, 1.5)
    compare(
        answer,
        circles.limbus,
        [
            Case(a, None, 0.0, 0.1),
            *(
                Case(a, Candidate(second, cid), share, 0.1)
                for cid in (3.0, 1.5, -1.0)
                for share in (0.05, 0.1, 0.4)
            ),
            Case(Candidate(first, 0.0), None, 0.0, 0.1),
            Case(Candidate(first, 0.0), Candidate(second, 3.0), 0.0, 0.1),
            Case(*_realistic().call("limbus").arguments),
        ],
    )
