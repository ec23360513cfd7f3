"""Checks for lesson 3, on finding eyes."""

import cv2
import numpy as np

from iristeach.course.exercises import Answer, Checks, Wrong, expect

check = Checks()


@check.exercise(wrong=lambda s, top, left, bottom, right: s[bottom, right] - s[top, left])
def rectangle_sum(answer: Answer) -> None:
    picture = np.random.default_rng(3).integers(0, 256, (30, 30), np.uint8)
    integral = cv2.integral(picture).astype(int)
    for top, left, bottom, right in [(4, 9, 11, 25), (0, 0, 30, 30), (17, 2, 18, 3)]:
        total, corner = int(picture[top:bottom, left:right].sum()), integral[top, left]
        mistakes = {
            "The top left block was taken off twice: add it back.": total - corner,
            "You need all four corners, not two.": integral[bottom, right] - corner,
            "The row comes first in an index.": picture[left:right, top:bottom].sum(),
        }
        case = f"rows {top} to {bottom} and columns {left} to {right}"
        expect(answer(integral, top, left, bottom, right), total, case, 1e-9, mistakes)


@check.exercise(wrong=lambda weights, wrong: (np.log(1 / wrong.mean() - 1) / 2, weights))
def boost(answer: Answer) -> None:
    rng = np.random.default_rng(3)
    for count in (5, 12):
        weights, wrong = rng.dirichlet(np.ones(count)), np.arange(count) % 4 == 1
        result = answer(weights, wrong)
        if not isinstance(result, tuple) or len(result) != 2:
            raise Wrong("Return two things: alpha, and then the new weights.")
        error = weights[wrong].sum()
        alpha = np.arctanh(1 - 2 * error)
        mistakes = {
            "Weigh the mistakes; do not count them.": np.arctanh(1 - 2 * wrong.mean()),
            "The formula has a factor of one half.": 2 * alpha,
        }
        expect(result[0], alpha, f"the alpha of {count} examples", mistakes=mistakes)
        halves = weights / np.where(wrong, 2 * error, 2 * (1 - error))
        lighter = weights * np.where(wrong, error, 1 - error)
        mistakes = {
            "Scale them to sum to 1.": halves / np.cosh(alpha),
            "Mistakes should get heavier, not lighter.": lighter / lighter.sum(),
        }
        expect(result[1], halves, f"the weights of {count} examples", mistakes=mistakes)
