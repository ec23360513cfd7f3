"""Checks for lesson 21, on the iris code."""

from functools import partial

import numpy as np
from scipy import ndimage

from iristeach.core.geometry import Circle
from iristeach.course.exercises import Answer, Case, Checks, compare
from iristeach.recognition.coding import Code

check = Checks()


def _unroll(
    grey: np.ndarray,
    limbus: Circle,
    pupil: Circle,
    rows: int,
    columns: int,
    start: float = 0.5,
    whole: Answer = np.rint,
) -> np.ndarray:
    theta = 2 * np.pi * np.arange(columns) / columns
    rho = (np.arange(rows)[:, None, None] + start) / rows
    points = whole((1 - rho) * pupil.points(theta) + rho * limbus.points(theta)).astype(int)
    return grey[points[..., 1], points[..., 0]]


@check.exercise()
def unroll(answer: Answer) -> None:
    small = np.arange(13.0 * 14).reshape(13, 14)
    large = np.random.default_rng(21).integers(256, size=(50, 60)).astype(float)
    cases = [
        Case(small, Circle(6.1, 5.8, 4.9), Circle(6.1, 5.8, 1.2), 2, 4),
        Case(large, Circle(28.13, 24.31, 20.17), Circle(30.71, 22.23, 6.37), 5, 12),
    ]
    mistakes: dict[str, Answer] = {
        "Row i is read at (i + 0.5) / rows.": partial(_unroll, start=0),
        "Take the nearest pixel with round(). int() rounds down.": partial(_unroll, whole=np.floor),
        "The pupil belongs at the top.": lambda *given: _unroll(*given)[::-1],
        "The pupil has a centre of its own.": (
            lambda grey, limbus, pupil, *size: _unroll(
                grey, limbus, limbus._replace(r=pupil.r), *size
            )
        ),
    }
    compare(answer, _unroll, cases, mistakes=mistakes)


def _iris_code(
    bands: np.ndarray,
    visible: np.ndarray,
    wavelength: float,
    sigma: float,
    ends: str = "wrap",
    centred: bool = True,
) -> tuple[np.ndarray, np.ndarray]:
    k = np.arange(-8, 9)
    window = np.exp(-0.5 * (k / sigma) ** 2)
    along, weights = partial(ndimage.correlate1d, mode=ends), visible.astype(float)
    in_view = along(weights, window)
    mean = along(weights * bands, window) / np.maximum(in_view, 1e-12) if centred else 0
    waves = [window * wave(2 * np.pi * k / wavelength) for wave in (np.cos, np.sin)]
    parts = np.array([along(weights * bands, w) - mean * along(weights, w) for w in waves])
    usable = np.array([in_view >= window.sum() / 2] * 2)
    return (parts > 0) & usable, usable


@check.exercise()
def iris_code(answer: Answer) -> None:
    rng = np.random.default_rng(21)
    small, large = rng.integers(40, 200, (1, 18)) + 0.0, rng.uniform(40, 200, (6, 90))
    clear, hidden = np.ones(small.shape, bool), rng.random(large.shape) < 0.3
    hidden[2:, 30:50] = True
    cases = [
        Case(small, clear, 6.4, 2.5),
        Case(small, clear & (np.arange(18) > 6), 6.4, 2.5),
        Case(np.zeros((1, 20)), np.ones((1, 20), bool), 6.4, 2.5),
        Case(np.where(hidden, 255, large), ~hidden, 9.3, 5.0),
    ]
    mistakes: dict[str, Answer] = {
        "The band is a ring, so its columns must wrap round.": partial(_iris_code, ends="nearest"),
        "Subtract the weighted mean m from the grey levels.": partial(_iris_code, centred=False),
        "The cosine's bit comes first.": lambda *given: [p[::-1] for p in _iris_code(*given)],
        "Multiply the weights by the mask.": (
            lambda bands, visible, *rest: _iris_code(bands, np.ones_like(visible), *rest)
        ),
    }
    compare(answer, _iris_code, cases, mistakes=mistakes)


@check.exercise()
def masked_distance(answer: Answer) -> None:
    def right(a: Code, b: Code) -> float:
        return float((a.bits != b.bits)[a.usable & b.usable].mean())

    rng = np.random.default_rng(21)
    cases = [
        Case(*(Code(rng.random(shape) < 0.5, rng.random(shape) < 0.7) for _ in range(2)))
        for shape in [(2, 1, 7), (2, 8, 128)]
    ]
    mistakes: dict[str, Answer] = {
        "Divide by the number of shared bits, not of all bits.": (
            lambda a, b: right(a, b) * np.mean(a.usable & b.usable)
        ),
        "You counted the masked bits too.": lambda a, b: np.mean(a.bits != b.bits),
        "A bit must be usable in both codes.": (
            lambda a, b: (a.bits != b.bits)[a.usable | b.usable].mean()
        ),
        "That is the share that agrees.": lambda a, b: 1 - right(a, b),
    }
    compare(answer, right, cases, mistakes=mistakes)
