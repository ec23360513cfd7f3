"""Checks for lesson 9, in which the student writes the flow diagram of Li et al."""

from dataclasses import replace
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np

from iristeach.core.flow import Flow, Steps
from iristeach.core.method import Method, arguments_of
from iristeach.core.result import Eye
from iristeach.course import eyes
from iristeach.course.differences import difference
from iristeach.course.exercises import Answer, Checks, Wrong, expect

check = Checks()


class _NamedSteps(SimpleNamespace):
    """The steps as plain attributes, so that a misspelt one is an AttributeError."""

    def __repr__(self) -> str:
        return "the method's steps"


def _as_diagram(method: Method, answer: Answer) -> Method:
    """Make the answer the method's diagram."""

    def diagram(image: np.ndarray, steps: Steps, p: Any, model: None) -> Eye:
        named = _NamedSteps(**{name: getattr(steps, name) for name in (*method.steps, "keep")})
        return answer(image, named, p)

    return replace(method, diagram=diagram)


@cache
def _ways() -> dict[str, Flow]:
    """Return the library's flow along each way through the diagram, by its description."""
    sure = eyes.flow("li2010", "synthetic glare", eps_iris=0)
    cid = sure.a.best.cid
    doubt = sure.replace(eps_iris=cid + 1)
    return {
        "an eye on which algorithm A is sure": sure,
        "a CID that is exactly eps_iris": sure.replace(eps_iris=cid),
        "a low CID and a closed eye": doubt.replace(is_closed=lambda *_: True),
        "a low CID and an open eye": doubt.replace(is_closed=lambda *_: False),
        "a picture on which steps.limbus returns None": sure.replace(limbus=lambda *_: None),
        "an eye of which no pixel is left": sure.replace(reflections=lambda _, ring, __: ring),
    }


@check.exercise("li2010", step=_as_diagram)
def li_diagram(answer: Answer) -> None:
    for way, right in _ways().items():
        wanted = {call.step: call.arguments for call in right.calls}
        mine = right.using(_as_diagram(right.method, answer))
        made = {call.step: call.arguments for call in mine.calls}
        if extra := [step for step in made if step not in wanted]:
            raise Wrong(f"For {way}, steps.{extra[0]} ran, but it should not.")
        for step, arguments in wanted.items():
            if step not in made:
                raise Wrong(f"For {way}, steps.{step} should run, but it did not.")
            names = arguments_of(right.method.originals[step])
            for name, got, given in zip(names, made[step], arguments, strict=False):
                if difference(got, given):
                    raise Wrong(f"For {way}, steps.{step} got a wrong value for {name}.")
        expect(mine.eye, right.eye, way)
