"""Checks for lesson 7, on the eyelids."""

from functools import cache
from itertools import count
from typing import Any

import numpy as np
import scipy

from iristeach.core.eyelids import column_edgels
from iristeach.core.flow import Flow
from iristeach.core.geometry import Circle, Parabola, fit_parabola
from iristeach.core.kinds import described
from iristeach.core.method import Method
from iristeach.core.sampling import sample
from iristeach.course import eyes
from iristeach.course.exercises import Answer, Case, Checks, Wrong, compare, expect
from iristeach.li2010 import lids

check = Checks()


@cache
def _realistic() -> Flow:
    """Return the method at work on a realistic eye."""
    return eyes.flow("li2010", "synthetic")


def _edgels(gradient: np.ndarray, threshold: float) -> np.ndarray:
    return column_edgels(gradient, np.ones(gradient.shape, bool), threshold)


@check.exercise()
def strongest_edgels(answer: Answer) -> None:
    small = np.array([[0.0, 1, 2, -7], [5, 0, 3, 0], [1, 2, 3, 1]])
    noise = np.random.default_rng(7).normal(size=(9, 14))
    compare(
        answer,
        _edgels,
        [
            Case(small, 2.0),
            Case(noise, 1.2),
            Case(noise, 0.4),
            Case(noise, 9.0),
            Case(_realistic().lid_gradient, 4.0),
        ],
        mistakes={
            "Leave out the columns whose best is too weak.": lambda g, _: _edgels(g + 99, 0),
            "Each point is x, y: the column comes first.": lambda g, t: _edgels(g, t)[:, ::-1],
            "Give one row for each point.": lambda g, t: _edgels(g, t).T,
            "Only a rise in grey counts, so keep the sign.": lambda g, t: _edgels(np.abs(g), t),
        },
    )


def _for_both_lids(method: Method, answer: Answer) -> Method:
    return method.replace(
        upper_edgels=lambda *given: np.asarray(answer(*given)[0], float),
        lower_edgels=lambda *given: np.asarray(answer(*given)[1], float),
    )


def _both(gradient: np.ndarray, limbus: Circle, threshold: float) -> tuple[np.ndarray, np.ndarray]:
    upper = lids.upper_edgels(gradient, limbus, threshold)
    return upper, lids.lower_edgels(gradient, limbus, threshold)


@check.exercise("li2010", step=_for_both_lids)
def both_lid_edgels(answer: Answer) -> None:
    # On a slope each edgel lies in the first row that is searched, or in the last.
    rows, small = np.indices((12, 17), float)[0], Circle(8.0, 6.0, 2.0)
    noise = np.random.default_rng(7).normal(size=(24, 40))
    compare(
        answer,
        _both,
        [
            Case(1 + rows, small, 0.0),
            Case(20 - rows, small, 0.0),
            Case(noise, Circle(14.3, 9.6, 7.2), 0.9),
            Case(noise, Circle(30.4, 18.2, 6.1), 0.2),
            Case(*_realistic().call("upper_edgels").arguments),
        ],
        mistakes={"The upper lid comes first.": lambda *given: _both(*given)[::-1]},
    )


def _as_parabolas(method: Method, answer: Answer) -> Method:
    return method.replace(parabolas=lambda *given: np.asarray(answer(*given)))


def _in_order(rows: Any) -> Any:
    """Sort rows a, b, c. Anything else is left for the comparison to describe."""
    if np.ndim(rows) != 2 or np.shape(rows)[1] != 3:
        return rows
    return np.asarray(rows)[np.lexsort(np.round(rows, 6).T)]


@check.exercise("li2010", step=_as_parabolas)
def short_list(answer: Answer) -> None:
    limbus, x = Circle(50.0, 40.0, 20.0), np.array([11.0, 17, 23, 29, 72, 78, 83, 90])
    lid = np.c_[x, 0.0113 * (x - 52.7) ** 2 + 24.1]
    astray = lid + np.c_[0 * x, [0, 9.3, 0, 0, -7.1, 0, 12.2, 0]]
    compare(
        lambda *given: _in_order(answer(*given)),
        lambda *given: _in_order(lids.parabolas(*given)),
        [
            Case(lid[:0], limbus, 0.1, 0.5),
            Case(lid, limbus, 0.07, 0.75),
            Case(astray, limbus, 0.11, 0.5),
            Case(astray, limbus, 0.19, 0.2),
            Case(_realistic().upper_edgels[::9], _realistic().limbus, 0.1013, 0.3),
        ],
    )


def _close_contest() -> list[Case]:
    """Return cases in which a flat lid just beats a steep one, and just loses: ds decides.

    A third lid has by far the smallest f, so that taking the loser is not taken for that mistake.
    """
    limbus = Circle(20.0, 10.0, 6.0)
    rows = np.array([[0.0001, 20, 1], [0.08, 20, 6], [0.0001, 20, 38]])

    def case(top: float) -> Case:
        gradient = np.abs(np.indices((40, 41), np.float32)[1] - 20)
        gradient[:4], gradient[36:] = top, -5
        return Case(gradient, limbus, rows, 3.0)

    tie = scipy.optimize.bisect(lambda top: case(top)(lids.upper_lid).c - 3, 0, 20, xtol=1e-3)
    return [case(tie - 0.02), case(tie + 0.02)]


def _unweighted(gradient: np.ndarray, limbus: Circle, rows: np.ndarray, reach: float) -> Parabola:
    x = limbus.x + limbus.r * np.outer([-1, 1], np.linspace(1, reach, lids.ARC_POINTS))
    means = [sample(gradient, x, Parabola(*row)(x)).mean() for row in rows]
    return Parabola(*rows[np.argmax(means)])


@check.exercise("li2010")
def upper_lid(answer: Answer) -> None:
    # Each hint has cases in which only its own mistake leads to its candidate.
    small, four = Circle(4.0, 3.0, 2.0), np.array([[0.01, 4, c] for c in (1, 4, 7, 10)])
    bands = np.outer(np.repeat([1, 3, -1, 2], 3), np.ones(9)).astype(np.float32)
    smallest = {"That is the smallest f.": lambda g, *others: lids.upper_lid(-g, *others)}
    compare(answer, lids.upper_lid, [Case(bands, small, four, 2.0)], mistakes=smallest)
    signed = {"Keep the sign of the gradient.": lambda g, *others: lids.upper_lid(abs(g), *others)}
    compare(answer, lids.upper_lid, [Case(bands - 1.5, small, four, 2.0)], mistakes=signed)
    compare(answer, lids.upper_lid, [Case(0 * bands, small, r, 2.0) for r in (four, four[:0])])
    plain = {
        "A plain mean gives that lid. Check the weights ds, and divide by their sum.": _unweighted
    }
    compare(answer, lids.upper_lid, _close_contest(), mistakes=plain)

    gradient, limbus, rows, reach = _realistic().call("upper_lid").arguments
    cases, rng = [Case(gradient, limbus, rows[::13], reach)], np.random.default_rng(7)
    for reach in np.linspace(1.3, 3, 12).tolist():
        noise = scipy.ndimage.gaussian_filter(rng.normal(0, 5, (60, 90)), 0.7).astype(np.float32)
        rows = rng.uniform((0.004, 38, 2), (0.04, 52, 30), (40, 3))
        cases.append(Case(noise - np.float32(2), Circle(45.5, 30.0, 13.0), rows, reach))
    compare(answer, lids.upper_lid, cases)


def _trials(lucky: float, risk: float) -> int:
    return next(n for n in count(1) if (1 - lucky) ** n <= risk)


@check.exercise()
def trials_needed(answer: Answer) -> None:
    compare(
        answer,
        lambda w, risk: _trials(w**3, risk),
        [Case(0.6, 0.02), Case(0.3, 0.001), Case(0.9, 0.05)],
        mistakes={
            "All three points of a trial must be good.": _trials,
            "Round up, or the risk is still too high.": lambda w, risk: _trials(w**3, risk) - 1,
        },
    )


@check.exercise("li2010")
def lower_lid(answer: Answer) -> None:
    """The draws are the student's own, so each case has just one set of inliers that can win."""
    limbus, eps_distance = Circle(50.0, 20.0, 25.0), 0.08
    three = np.array([[40.0, 38], [50, 40], [60, 39]])
    for few in (three[:0], three[:2]):
        expect(answer(few, limbus, eps_distance), None)

    x, rng = np.arange(30.0, 70), np.random.default_rng(7)
    lid = np.c_[x, 42 - 0.01 * (x - 53) ** 2 + rng.uniform(-0.3, 0.3, len(x))]
    cases = [(three, np.ones(3, bool))]
    for share in (0.2, 0.4, 0.5):
        good = rng.permutation(len(x)) >= share * len(x)
        astray = rng.choice([-1, 1], len(x)) * rng.uniform(8, 20, len(x))
        cases.append((lid + np.c_[0 * x, np.where(good, 0, astray)], good))

    for edgels, good in cases:
        got = answer(edgels, limbus, eps_distance)
        if not isinstance(got, Parabola):
            raise Wrong(f"You returned {described(got)}, but it should be a Parabola.")
        at = np.array([40, 50, 60])
        right, to_all = fit_parabola(edgels[good]), fit_parabola(edgels)
        if not np.allclose(got(at), right(at), rtol=0, atol=1e-3):
            advice = "Did you keep the trial with most inliers, and fit again to those inliers?"
            if np.allclose(got(at), to_all(at)):
                advice = "You fitted to all the edgels, but the outliers must be left out."
            raise Wrong(
                f"Your parabola is not the fit to the {good.sum()} inliers. {advice}", right
            )

    # On a realistic eye several sets of inliers are equally good, so only their number is judged.
    edgels, limbus, eps_distance = given = _realistic().call("lower_lid").arguments
    x, y = edgels.T
    yours, enough = (
        np.sum(np.abs(lid(x) - y) < eps_distance * limbus.r)
        for lid in (answer(*given), _realistic().lower_lid)
    )
    if yours < 0.8 * enough:
        raise Wrong(f"On a realistic eye your lid has {yours} inliers, but {enough} are possible.")
