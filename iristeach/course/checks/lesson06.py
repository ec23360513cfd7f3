"""Checks for lesson 6, on closed eyes and skin."""

import numpy as np

from iristeach.course.exercises import Answer, Checks, expect
from iristeach.hough import skin

check = Checks()


@check.exercise(wrong=lambda skin_counts, other_counts: (skin_counts + 1) / (other_counts + 1))
def likelihood_ratio(answer: Answer) -> None:
    counts = np.array([[90, 400, 7, 0, 31, 0], [3, 0, 12, 25, 9, 0]])
    early = (counts + 1) / counts.sum(axis=1, keepdims=True)
    right = skin.likelihood_ratios(counts)
    mistakes = {
        "Divide each histogram by its own total.": (counts[0] + 1) / (counts[1] + 1),
        "Take the totals after adding 1.": early[0] / early[1],
        "Skin goes on top.": 1 / right,
    }
    expect(answer(*counts), right, "six bins, some of them empty", mistakes=mistakes)


@check.exercise(wrong=lambda r, truth, t: (np.mean((r > t) & truth), np.mean((r > t) & ~truth)))
def roc_point(answer: Answer) -> None:
    rng = np.random.default_rng(6)
    is_skin = rng.random(200) < 0.8
    ratios = rng.lognormal(np.where(is_skin, 1, -1))
    for threshold in (0.7, 3, 0):
        right = skin.roc(ratios, np.array([is_skin, ~is_skin]), np.array([threshold])).ravel()
        mistakes = {
            "Divide by the size of each class, not by all the pixels.": right
            * [is_skin.mean(), 1 - is_skin.mean()],
            "The detection rate comes first.": right[::-1],
            "A pixel is called skin if its ratio is above the threshold.": 1 - right,
        }
        case = f"eps_skin = {threshold}"
        expect(answer(ratios, is_skin, threshold), right, case, mistakes=mistakes)
