"""Checks for lesson 18, on learned features."""

import numpy as np
from scipy import ndimage

from iristeach.course.exercises import Answer, Case, Checks, compare

check = Checks()


def _summed(x: np.ndarray, weights: np.ndarray, bias: np.ndarray, stride: int) -> np.ndarray:
    """Return a layer's values before the ReLU."""
    sums = [
        sum(
            ndimage.correlate(plane, table, mode="constant")
            for plane, table in zip(x, tables, strict=True)
        )
        for tables in weights
    ]
    return np.array(sums)[:, ::stride, ::stride] + bias[:, None, None]


@check.exercise()
def convolution_layer(answer: Answer) -> None:
    rng = np.random.default_rng(18)
    ramp, edge = np.arange(6.0).reshape(1, 2, 3), np.array([[[[0, 0, 0], [-1, 0, 1], [0, 2.0, 0]]]])
    cases = [Case(ramp, edge, np.array([0.5]), 1)]
    for filters, shape, size, stride in (
        (2, (3, 3, 4), 1, 1),
        (2, (3, 4, 6), 3, 2),
        (4, (2, 7, 5), 3, 2),
        (3, (2, 6, 8), 5, 3),
    ):
        weights = rng.normal(size=(filters, shape[0], size, size))
        cases.append(Case(rng.normal(size=shape), weights, rng.normal(size=filters), stride))
    compare(
        answer,
        lambda *given: _summed(*given).clip(0),
        cases,
        tolerance=1e-4,
        mistakes={
            "The ReLU is missing: a negative value must become 0.": _summed,
            "The bias is missing.": lambda x, w, b, s: _summed(x, w, 0 * b, s).clip(0),
            "Do not flip the weights, as scipy's convolve does.": (
                lambda x, w, b, s: _summed(x, w[..., ::-1, ::-1], b, s).clip(0)
            ),
            "Add the bias once for each filter, and not once for each channel.": (
                lambda x, w, b, s: _summed(x, w, len(x) * b, s).clip(0)
            ),
        },
    )
