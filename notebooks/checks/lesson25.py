"""Checks for lesson 25, on iris recognition and people."""

from itertools import count

from iristeach.course.exercises import Answer, Case, Checks, compare

check = Checks()


def _needed(rate: float, confidence: float) -> int:
    return next(people for people in count(1) if 1 - (1 - rate) ** people >= confidence)


@check.exercise()
def people_needed(answer: Answer) -> None:
    compare(
        answer,
        _needed,
        [Case(0.5, 0.9), Case(0.2, 0.95), Case(0.01, 0.8), Case(0.9, 0.5)],
        mistakes={
            "With so few people the chance is still a little too low. Round up.": (
                lambda rate, confidence: _needed(rate, confidence) - 1
            ),
        },
    )
