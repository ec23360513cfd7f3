"""Checks for lesson 11, on Zernike moments and sclera proportions."""

from functools import partial

import numpy as np

from iristeach.core.method import Method
from iristeach.course import eyes
from iristeach.course.exercises import Answer, Case, Checks, compare
from iristeach.tan2011 import iris, moments

check = Checks()

METHODS = "tan2011", "tan2011-svm"
VALUES = np.random.default_rng(9).random((13, 21))


@check.exercise()
def radial_polynomial(answer: Answer) -> None:
    rho = np.array([0, 0.5, 1])
    cases = [Case(m, n, rho) for m, n in ((2, 0), (0, 0), (3, 1), (3, -1), (6, 0), (8, 4))]
    compare(answer, moments.radial_polynomial, [*cases, Case(5, 3, VALUES[:3, :4])])


def _with_moments(method: Method, answer: Answer) -> Method:
    def local_moments(intensity: np.ndarray, radius: int) -> np.ndarray:
        return np.real(answer(intensity, iris.ORDER, iris.REPETITION, radius))

    return method.replace(moments=local_moments)


@check.exercise(METHODS, step=_with_moments)
def localised_moments(answer: Answer) -> None:
    right = moments.zernike_moments
    spot = np.zeros((5, 6), np.float32)
    spot[2, 3] = 1
    eye = eyes.get("synthetic").image
    noise = VALUES.astype(np.float32)
    compare(
        answer,
        right,
        [
            Case(spot, 2, 0, 2),  # on which each mistake below gives another result
            Case(spot, 3, 1, 2),
            Case(eye[120:160, 130:190, 0] / np.float32(255), 6, 0, 5),
            *(Case(noise, *rest) for rest in ((6, 0, 2), (0, 0, 1), (4, -2, 3))),
        ],
        tolerance=1e-4,
        mistakes={
            "Use the conjugate of V once, and correlate. (ndimage.correlate conjugates complex "
            "weights by itself, and ndimage.convolve turns them round.)": lambda *a: right(
                *a
            ).conj(),
            "You took V at the centre of each pixel. Take its mean over 40 × 40 squares.": (
                partial(right, subpixels=1)
            ),
            "The factor (m + 1) / π is missing.": lambda *a: right(*a) * np.pi / (a[1] + 1),
            "A pixel's area is 1 / radius².": lambda *a: right(*a) * a[3] ** 2,
            "Return the complex numbers, not their magnitudes.": lambda *a: abs(right(*a)),
        },
    )


@check.exercise(METHODS, step="proportions")
def sclera_proportions(answer: Answer) -> None:
    right = iris.sclera_proportions
    white = eyes.get("synthetic").sclera[::4, ::4].astype(np.float32)
    compare(
        answer,
        right,
        [Case(np.array([[0.9, 0.1, 0.5], [0.2, 0.8, 0.7]])), Case(VALUES), Case(white)],
        tolerance=1e-5,
        mistakes={
            "West is to the left, and comes first.": lambda s: right(s)[..., [1, 0, 2, 3]],
            "North is towards row 0, and comes third.": lambda s: right(s)[..., [0, 1, 3, 2]],
            "A score of exactly 0.5 is not sclera.": lambda s: right(s >= iris.IS_SCLERA),
        },
    )
