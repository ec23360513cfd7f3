"""Checks for lesson 11, on Zernike moments and sclera proportions."""

import numpy as np

from iristeach.core.method import Method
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


def _moment(patch: np.ndarray, n: int) -> complex:
    radius = len(patch) // 2
    return complex(moments.zernike_moments(patch, n, n, radius)[radius, radius])


@check.exercise()
def moment_nn(answer: Answer) -> None:
    slope = np.arange(25.0).reshape(5, 5)
    compare(
        answer,
        _moment,
        [Case(slope, 1), Case(VALUES[:9, :9], 1), Case(VALUES[:, :13], 3)],
        tolerance=1e-4,
        mistakes={
            "Multiply by the conjugate of V.": lambda f, n: _moment(f, n).conjugate(),
            "A pixel's area is 1 / radius².": lambda f, n: _moment(f, n) * (len(f) // 2) ** 2,
            "The factor (n + 1) / π is missing.": lambda f, n: _moment(f, n) * np.pi / (n + 1),
            "Return the complex number, not its magnitude.": lambda f, n: abs(_moment(f, n)),
        },
    )


def _with_moments(method: Method, answer: Answer) -> Method:
    def local_moments(intensity: np.ndarray, radius: int) -> np.ndarray:
        return np.real(answer(intensity, iris.ORDER, iris.REPETITION, radius))

    return method.replace(moments=local_moments)


@check.exercise(METHODS, step=_with_moments)
def zernike_moments(answer: Answer) -> None:
    right = moments.zernike_moments
    spot = np.zeros((5, 6), np.float32)
    spot[2, 3] = 1
    noise = VALUES.astype(np.float32)
    compare(
        answer,
        right,
        [
            Case(spot, 0, 0, 1),
            Case(spot, 1, 1, 1),
            *(Case(noise, *rest) for rest in ((6, 0, 2), (6, 0, 5), (3, 1, 4), (4, -2, 3))),
        ],
        tolerance=1e-4,
        mistakes={
            "Use the conjugate of V once, and correlate. (ndimage.correlate conjugates complex "
            "weights by itself, and ndimage.convolve turns them round.)": lambda *a: right(
                *a
            ).conj(),
            "The factor (m + 1) / π is missing.": lambda *a: right(*a) * np.pi / (a[1] + 1),
            "A pixel's area is 1 / radius².": lambda *a: right(*a) * a[3] ** 2,
            "Return the complex numbers, not their magnitudes.": lambda *a: abs(right(*a)),
        },
    )


@check.exercise(METHODS, step="proportions")
def sclera_proportions(answer: Answer) -> None:
    right = iris.sclera_proportions
    compare(
        answer,
        right,
        [Case(np.array([[0.9, 0.1, 0.5], [0.2, 0.8, 0.7]])), Case(VALUES)],
        tolerance=1e-5,
        mistakes={
            "West is to the left, and comes first.": lambda s: right(s)[..., [1, 0, 2, 3]],
            "North is towards row 0, and comes third.": lambda s: right(s)[..., [0, 1, 3, 2]],
            "A score of exactly 0.5 is not sclera.": lambda s: right(s >= iris.IS_SCLERA),
        },
    )


@check.exercise(METHODS)
def iris_features(answer: Answer) -> None:
    right = iris.iris_features
    layers = np.random.default_rng(5).random((7, 4, 6)).astype(np.float32)
    compare(
        answer,
        right,
        [
            Case(red, [narrow, wide], np.dstack(shares))
            for red, narrow, wide, *shares in (layers[:, :2, :3], layers)
        ],
        tolerance=1e-5,
        mistakes={
            "x₁ comes from the column, and is first.": (
                lambda *given: right(*given)[..., [1, 0, *range(2, 9)]]
            ),
            "Keep the order of the two maps.": lambda *a: right(a[0], a[1][::-1], a[2]),
        },
    )
