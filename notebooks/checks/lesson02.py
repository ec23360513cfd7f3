"""Checks for lesson 2, on truth and measures."""

import numpy as np
from scipy import ndimage

from iristeach.core.geometry import Circle
from iristeach.core.metrics import score
from iristeach.course.exercises import Answer, Case, Checks, compare

check = Checks()

SHAPE = 30, 45
TRUTH = Circle(20, 15, 10).mask(SHAPE)
TINY = Case(np.array([[1, 1, 0, 0, 0]], bool), np.array([[0, 1, 1, 1, 0]], bool))
DISCS = [Case(circle.mask(SHAPE), TRUTH) for circle in (Circle(21, 16, 7), Circle(28, 14, 12))]
EMPTY = Case(np.zeros(SHAPE, bool), TRUTH)


@check.exercise()
def e2(answer: Answer) -> None:
    mistakes = {
        "Divide each count by the size of its own class, not of the picture.": (
            lambda mask, truth: score(mask, truth).e1 / 2
        ),
        "That is the sum of the two rates. E2 is their mean.": lambda *both: 2 * score(*both).e2,
        "Return a share from 0 to 1, and not a percentage.": lambda *both: 100 * score(*both).e2,
        "Have you swapped mask and truth?": lambda mask, truth: score(truth, mask).e2,
    }
    compare(answer, lambda *both: score(*both).e2, [TINY, *DISCS, EMPTY], mistakes=mistakes)


@check.exercise()
def iou(answer: Answer) -> None:
    mistakes = {
        "You divided by the truth alone, so a mask of everything would score 1.": (
            lambda *both: 1 - score(*both).fnr
        ),
        "Pixels that are in both masks count only once in the union.": (
            lambda *both: score(*both).f1 / 2
        ),
    }
    compare(answer, lambda *both: score(*both).iou, [TINY, *DISCS, EMPTY], mistakes=mistakes)


def _one_way(first: np.ndarray, second: np.ndarray, connectivity: int = 1) -> np.ndarray:
    """Return the distance from each boundary pixel of one mask to the boundary of another."""
    neighbours = ndimage.generate_binary_structure(2, connectivity)
    here, there = (mask & ~ndimage.binary_erosion(mask, neighbours) for mask in (first, second))
    return ndimage.distance_transform_edt(~there)[here]


def _summary(*distances: np.ndarray) -> tuple[float, float]:
    together = np.concatenate(distances)
    return float(together.mean()), float(together.max())


@check.exercise()
def boundary_distances(answer: Answer) -> None:
    dot, line = np.zeros((2, 6, 7), bool)
    dot[1, 1] = line[4, 1:6] = True
    mistakes = {
        "Measure in both directions.": lambda a, b: _summary(_one_way(a, b)),
        "Measure in both directions, and not only from the second mask.": (
            lambda a, b: _summary(_one_way(b, a))
        ),
        "Put all the distances in one list, and take the mean of that list.": lambda a, b: (
            (_one_way(a, b).mean() + _one_way(b, a).mean()) / 2,
            _summary(_one_way(a, b), _one_way(b, a))[1],
        ),
        "Only the four neighbours count, and not the diagonal ones.": (
            lambda a, b: _summary(_one_way(a, b, 2), _one_way(b, a, 2))
        ),
    }
    cases = [Case(dot, line), Case(line, dot), *DISCS]
    compare(answer, lambda a, b: _summary(_one_way(a, b), _one_way(b, a)), cases, 1e-4, mistakes)
