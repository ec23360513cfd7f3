"""Checks for lesson 7, on the eyelids."""

from itertools import count
from typing import Any

import numpy as np
import scipy

from iristeach.core.eyelids import column_edgels
from iristeach.core.geometry import Circle, Parabola, fit_parabola
from iristeach.core.kinds import described
from iristeach.core.method import Method
from iristeach.course.exercises import Answer, Case, Checks, Wrong, compare, expect
from iristeach.li2010 import lids

check = Checks()


def _edgels(gradient: np.ndarray, threshold: float) -> np.ndarray:
    return column_edgels(gradient, np.ones(gradient.shape, bool), threshold)


@check.exercise("li2010", step="lid_gradient")
def column_gradient(answer: Answer) -> None:
    band = np.repeat(np.array([[40, 40, 40, 200, 200, 90, 90]], np.uint8).T, 3, axis=1)
    noise = np.random.default_rng(7).integers(0, 256, (20, 9), np.uint8)
    compare(
        answer,
        lids.lid_gradient,
        [Case(band, Circle(1.0, 3.0, 5.0), 0.2), Case(noise, Circle(4.0, 9.0, 12.0), 0.15)],
        tolerance=1e-3,
        mistakes={
            "Work down the columns.": lambda grey, limbus, sigma: (
                lids.lid_gradient(grey.T, limbus, sigma).T
            ),
            "sigma is in iris radii, but the filter needs pixels.": lambda grey, limbus, sigma: (
                lids.lid_gradient(grey, limbus, sigma / limbus.r)
            ),
        },
    )


@check.exercise()
def strongest_edgels(answer: Answer) -> None:
    small = np.array([[0.0, 1, 2, -7], [5, 0, 3, 0], [1, 2, 3, 1]])
    noise = np.random.default_rng(7).normal(size=(9, 14))
    compare(
        answer,
        _edgels,
        [Case(small, 2.0), Case(noise, 1.2), Case(noise, 0.4), Case(noise, 9.0)],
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
        ],
    )


def _close_contest() -> list[Case]:
    """Return cases in which a flat lid just beats a steep one, and just loses: ds decides."""
    limbus, rows = Circle(20.0, 10.0, 6.0), np.array([[0.0001, 20, 1], [0.08, 20, 6]])

    def case(top: float) -> Case:
        gradient = np.abs(np.indices((36, 41), np.float32)[1] - 20)
        gradient[:4] = top
        return Case(gradient, limbus, rows, 3.0)

    tie = scipy.optimize.bisect(lambda top: case(top)(lids.upper_lid).c - 3, 0, 20, xtol=1e-3)
    return [case(tie - 0.02), case(tie + 0.02)]


@check.exercise("li2010")
def upper_lid(answer: Answer) -> None:
    small, two = Circle(4.0, 3.0, 2.0), np.array([[0.1, 4, 0], [0.1, 4, 3]])
    band = np.zeros((7, 9), np.float32)
    band[3:6] = 1
    cases = [Case(band, small, two, 2.0), Case(0 * band, small, two, 2.0)]
    cases += [Case(band, small, two[:0], 2.0), *_close_contest()]
    rng = np.random.default_rng(7)
    for reach in np.linspace(1.3, 3, 12).tolist():
        noise = scipy.ndimage.gaussian_filter(rng.normal(0, 5, (60, 90)), 0.7).astype(np.float32)
        rows = rng.uniform((0.004, 38, 2), (0.04, 52, 30), (40, 3))
        cases.append(Case(noise - np.float32(2), Circle(45.5, 30.0, 13.0), rows, reach))
    compare(
        answer,
        lids.upper_lid,
        cases,
        mistakes={"That is the smallest f.": lambda g, *others: lids.upper_lid(-g, *others)},
    )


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
