"""Checks for lesson 16, in which the student writes the block diagram of Tan and Kumar."""

from dataclasses import replace
from functools import cache, partial
from typing import Any

from iristeach.core.flow import Call, Flow
from iristeach.core.method import arguments_of
from iristeach.core.result import Status
from iristeach.course import eyes
from iristeach.course.differences import difference
from iristeach.course.exercises import Answer, Checks, Wrong, expect
from iristeach.tan2011.method import STEPS

check = Checks()


class _Replay:
    """Stands in for the steps. It answers the calls that the library made, and refuses others."""

    def __init__(self, situation: str, calls: list[Call]) -> None:
        self._situation, self._calls = situation, calls
        self.missing = dict(enumerate(call.step for call in calls))

    def __repr__(self) -> str:
        return "the steps"

    def __getattr__(self, step: str) -> Any:
        if step not in STEPS:
            raise AttributeError(f"there is no step named {step}")
        return partial(self._call, step)

    def _call(self, step: str, *given: Any, **named: Any) -> Any:
        names, fault = arguments_of(STEPS[step]), "should not be called"
        if named or len(given) != len(names):
            raise Wrong(f"Give steps.{step} {len(names)} argument(s), in order and without names.")
        for place, call in enumerate(self._calls):
            if call.step == step:
                wrong = list(map(bool, map(difference, given, call.arguments)))
                if not any(wrong):
                    self.missing.pop(place, None)
                    return call.result
                number = wrong.index(True)
                fault = f"got a wrong value for its argument {number + 1} ({names[number]})"
        raise Wrong(f"For {self._situation}, steps.{step} {fault}.")


def _follows(answer: Answer, situation: str, flow: Flow, stage: str) -> None:
    """Raise `Wrong` unless an answer reaches a stage by the same calls as the library's diagram."""
    calls = flow.calls
    if stage != "eye":
        calls = calls[: [call.step for call in calls].index(stage) + 1]
    steps = _Replay(situation, calls)
    found = answer(flow.image, steps, flow.parameters, flow.model)
    for step in steps.missing.values():
        raise Wrong(f"For {situation}, steps.{step} should be called, but it was not.")
    expect(found, getattr(flow, stage), situation)


@cache
def _situations() -> dict[str, Flow]:
    """Return a flow for each way through the diagram. No two parameters have the same value."""
    usual = eyes.flow("tan2011", "synthetic glare", tau=0.2, alpha=0.45, lash_band=0.35)
    return {
        "an open eye": usual,
        "an empty region": usual.replace(region=lambda scores, _: scores > 1),
        "an eye whose status is not OK": usual.replace(status=lambda _: Status.CLOSED),
        "an empty mask": usual.replace(reflections=lambda _, disc, __: disc),
    }


@check.exercise()
def classify_pixels(answer: Answer) -> None:
    _follows(answer, "an open eye", _situations()["an open eye"], "region")


@check.exercise(
    ["tan2011", "tan2011-svm"], step=lambda method, answer: replace(method, diagram=answer)
)
def tan_diagram(answer: Answer) -> None:
    for situation, flow in _situations().items():
        _follows(answer, situation, flow, "eye")
