"""Checks for lesson 4, on co-occurrence histograms and K-Means."""

import cv2
import numpy as np

from iristeach.course.exercises import Answer, Checks, expect

check = Checks()


@check.exercise(wrong=lambda p, q: np.sqrt(np.sum(p * q)))
def bhattacharyya(answer: Answer) -> None:
    p, q = np.random.default_rng(4).dirichlet(np.ones(9), 2).reshape(2, 3, 3)
    for case, other in {"two different tables": q, "a table and itself": p}.items():
        distance = cv2.compareHist(
            p.astype(np.float32), other.astype(np.float32), cv2.HISTCMP_BHATTACHARYYA
        )
        mistakes = {
            "Take the root of each product before you sum.": np.sqrt(np.sum(p * other)),
            "The square root is missing.": np.sum(p * other),
        }
        expect(answer(p, other), 1 - distance**2, case, 1e-4, mistakes)


@check.exercise(wrong=lambda c: (c != np.roll(c, -1, 0)) | (c != np.roll(c, -1, 1)))
def borders(answer: Answer) -> None:
    clusters = np.random.default_rng(4).integers(0, 4, (3, 4)).repeat(3, 0).repeat(2, 1)
    right = np.diff(clusters, axis=1, append=clusters[:, -1:]) != 0
    down = np.diff(clusters, axis=0, append=clusters[-1:]) != 0
    mistakes = {
        "The last row and column must not be compared with the first.": check.wrong["borders"](
            clusters
        ),
        "Compare with the lower neighbour too.": right,
        "Compare with the right neighbour too.": down,
        "One differing neighbour is enough.": right & down,
    }
    expect(answer(clusters), right | down, "a picture of blocks", mistakes=mistakes)
