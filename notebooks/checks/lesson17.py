"""Checks for lesson 17, on comparing methods."""

import numpy as np

from iristeach.course import people
from iristeach.course.exercises import Answer, Case, Checks, Wrong, compare, expect
from iristeach.data import Label

check = Checks()


def _errors_by_label(mask: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.array([np.sum((labels == k) & (mask != (k == Label.IRIS))) for k in Label])


@check.exercise()
def blame(answer: Answer) -> None:
    rng = np.random.default_rng(0)
    small = np.array([[0, 1, 2], [2, 2, 3]], np.uint8)
    compare(
        answer,
        _errors_by_label,
        [
            Case(np.array([[0, 1, 1], [1, 0, 1]], bool), small),
            Case(rng.random((7, 9)) < 0.6, rng.integers(len(Label), size=(7, 9), dtype=np.uint8)),
        ],
        mistakes={
            "Iris pixels in the mask are right. Count the iris pixels that it misses.": (
                lambda mask, labels: np.bincount(labels[mask], minlength=len(Label))
            ),
            "Return all six counts, also those that are 0.": (
                lambda mask, labels: np.trim_zeros(_errors_by_label(mask, labels), "b")
            ),
        },
    )


def _widened(values: np.ndarray, factor: float) -> np.ndarray:
    return values.mean() + factor * (np.array(people.t_interval(values)) - values.mean())


@check.exercise()
def interval(answer: Answer) -> None:
    compare(
        answer,
        people.t_interval,
        [Case(np.array([1.0, 2.0, 6.0])), Case(np.linspace(0.5, 0.95, 8) ** 2)],
        tolerance=1e-4,
        mistakes={
            "The factor 1.96 is right only for a large group. Use Student's t.": (
                lambda v: v.mean() + np.array([-1.96, 1.96]) * v.std(ddof=1) / np.sqrt(len(v))
            ),
            "Give np.std the argument ddof=1, so that it divides by n − 1.": (
                lambda v: _widened(v, np.sqrt(1 - 1 / len(v)))
            ),
            "Divide by √n, because the interval is for the mean.": (
                lambda v: _widened(v, np.sqrt(len(v)))
            ),
        },
    )


@check.exercise()
def paired_difference(answer: Answer) -> None:
    low, high = np.array([0.5, 0.7, 0.6, 0.8, 0.4]), np.array([0.6, 0.82, 0.74, 0.91, 0.55])
    mixed, persons = np.array([0.9, 0.6, 0.7, 0.7, 0.5]), np.array(["b", "a", "c", "b", "b"])
    cases = [
        (low[:2], high[:2], persons[:2]),
        (low[:2], high[:2], persons[3:]),
        (low, high, persons),
        (high, low, persons),
        (low, mixed, persons),
        (mixed, low, persons),
        (low, low, persons),
    ]
    for first, second, whose in cases:
        got, right = answer(first, second, whose), people.paired_difference(first, second, whose)
        if not isinstance(got, tuple | list) or len(got) != len(right):
            raise Wrong("Return four things: the mean, the low end, the high end and the verdict.")
        by_picture = people.paired_difference(first, second, np.arange(len(first)))
        swapped = people.paired_difference(second, first, whose)
        mistakes = {
            "You counted pictures. Take the mean for each person first.": by_picture[:3],
            "Take the mean of the people's values, so that every person counts equally.": (
                by_picture.mean,
                *right[1:3],
            ),
            "Subtract first from second, and not second from first.": swapped[:3],
        }
        # An interval that reaches past -1 or 1 says no more than one that ends there.
        ends = np.clip(got[1:3], -1, 1)
        expect((got[0], *ends), right[:3], tolerance=1e-4, mistakes=mistakes)
        expect(got[3], right.verdict, "the verdict on the input below")
