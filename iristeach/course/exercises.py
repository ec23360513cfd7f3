"""Exercises that check themselves, and show the smallest input on which an answer fails."""

import html
import inspect
import os
import re
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np
from IPython.display import display

from iristeach.core.errors import InputError
from iristeach.core.method import Method
from iristeach.course import answers, exhibits, progress
from iristeach.course.differences import difference
from iristeach.course.patience import EndlessError, limited, line_of

Answer = Callable[..., Any]
Test = Callable[[Answer], None]
Place = str | Sequence[str] | Callable[[Method, Answer], Method]

WHOLE_PICTURE = 2
"""On a whole picture, an answer may take this many times as long as on a check's input."""


class Wrong(Exception):
    """Raised by a check, with the sentence that the student will read, and any right result."""

    def __init__(self, message: str, right: Any = None, tolerance: float = 0.0) -> None:
        super().__init__(message)
        self.right, self.tolerance = right, tolerance


class Verdict(NamedTuple):
    """The outcome of a check. In a notebook it displays itself, with the failing input."""

    state: Literal["right", "blank", "wrong", "error"]
    message: str
    evidence: Mapping[str, Any] = {}
    tolerance: float = 0.0

    def __repr__(self) -> str:
        return f"{self.state}: {self.message}"

    def _repr_html_(self) -> str:
        heading, colour = {
            "right": ("✓ Right.", "#009e73"),
            "blank": ("✎ Your turn.", "#56b4e9"),
            "wrong": ("✗ Not yet.", "#e69f00"),
            "error": ("✗ Your code stopped.", "#d55e00"),
        }[self.state]
        style = f"border-left: 5px solid {colour}; background: {colour}22; padding: 0.6em 1em"
        shown = exhibits.as_html(self.evidence, self.tolerance) if self.evidence else ""
        return f'<div style="{style}"><b>{heading}</b> {html.escape(self.message)}{shown}</div>'


class Shown(Verdict):
    """A verdict that is on the screen already, and is not shown again as the value of its cell."""

    def _ipython_display_(self) -> None:
        """Show nothing."""


class Exercise(NamedTuple):
    """One function for the student to write. See `Checks.exercise` for the attributes."""

    test: Test
    methods: tuple[str, ...]
    step: Place

    @property
    def name(self) -> str:
        """The function's name, which is also its check's."""
        return self.test.__name__

    @property
    def lesson(self) -> str:
        """The lesson's number in two digits, from the name of the check's module."""
        return self.test.__module__[-2:]

    def placed(self, method: Method, answer: Answer) -> Method:
        """Return a method with the answer in its place. An endless loop in it is stopped."""
        answer = limited(answer, WHOLE_PICTURE)
        if callable(self.step):
            return self.step(method, answer)
        steps: Any = dict.fromkeys([self.step] if isinstance(self.step, str) else self.step, answer)
        return method.replace(**steps)

    def verdict(self, answer: Answer) -> Verdict:
        """Try an answer. Whatever it does, the notebook runs on."""
        seen: dict[str, Any] = {}
        try:
            self.test(_watched(answer, seen))
        except NotImplementedError as error:
            blank = traceback.extract_tb(error.__traceback__)[-1].name
            return Verdict("blank", f"Write the body of {blank}, then run its cell again.")
        except Wrong as wrong:
            right = {} if wrong.right is None else {exhibits.RIGHT: wrong.right}
            return Verdict("wrong", str(wrong), seen | right, wrong.tolerance)
        except EndlessError as error:
            return Verdict("error", str(error), seen)
        except Exception as error:
            where = line_of(error) or " in its arguments or in what it returns"
            return Verdict("error", f"The fault is{where}: {type(error).__name__}: {error}", seen)
        return Verdict("right", f"{self.name} works on inputs that you have not seen.")

    def verdict_of(self, kept: answers.Kept) -> tuple[Verdict, Answer | None]:
        """Try an answer that was kept as text. Return it too, if it is right."""
        try:
            answer = limited(kept.function)()
        except Exception as error:
            return Verdict("error", f"{type(error).__name__}: {error}"), None
        verdict = self.verdict(answer)
        return verdict, answer if verdict.state == "right" else None


class Checks:
    """One lesson's checks. Call it with a student's function, which is known by its name.

    Examples
    --------
    >>> check = Checks()
    >>> @check.exercise()
    ... def double(answer):
    ...     compare(answer, lambda x: 2 * x, [Case(3), Case(-1.5)])
    >>> check(lambda x: x + 2, "double").message
    'For the input below, you returned 5, but it should be 6.'
    """

    def __init__(self) -> None:
        self.exercises: dict[str, Exercise] = {}

    def exercise(
        self, method: str | Sequence[str] = (), step: Place = ""
    ) -> Callable[[Test], Test]:
        """Register a check.

        Parameters
        ----------
        method : str or sequence of str
            For a main exercise, the published method or methods of which it is a step.
        step : str, sequence of str or function
            The step or steps that it replaces, if not the one of its own name. A function
            ``step(method, answer)`` returns the method with the answer in its place.
        """

        def register(test: Test) -> Test:
            names = (method,) if isinstance(method, str) else tuple(method)
            self.exercises[test.__name__] = Exercise(test, names, step or test.__name__)
            return test

        return register

    def __call__(self, answer: Answer, name: str = "") -> Verdict:
        """Try an answer, and show the verdict wherever in its cell the call stands.

        The start page gets the verdict, and later lessons get the answer to a main exercise.
        With a ``name``, any function is tried as that exercise, and nothing is shown or kept.
        """
        if exercise := self.exercises.get(name or getattr(answer, "__name__", "")):
            verdict = exercise.verdict(answer)
        else:
            names = " or ".join(self.exercises)
            verdict = Verdict("error", f"Give check the function itself: {names}.")
        if name or not (cells := answers.history()):
            return verdict
        if exercise:
            verdict = verdict._replace(message=verdict.message + _keep(exercise, verdict))
        if re.search(r"\bcheck\(\w+\)\.", cells[-1]):  # a cell that only asks for check(f).state
            return verdict
        if verdict.state != "right" and os.environ.get("NBGRADER_VALIDATING"):
            raise Wrong(verdict.message)  # nbgrader's Validate button sees nothing but errors
        display(verdict)
        return Shown(*verdict)


class Case:
    """The arguments of one call: ``Case(image, circle, tau=0.1)``."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        self.arguments, self.keywords = arguments, keywords

    def __call__(self, function: Answer) -> Any:
        """Return what a function makes of these arguments."""
        return function(*self.arguments, **self.keywords)


def compare(
    answer: Answer,
    reference: Answer,
    cases: Iterable[Case],
    tolerance: float = 1e-6,
    mistakes: Mapping[str, Answer] | None = None,
) -> None:
    """Raise `Wrong` for the smallest case on which an answer differs from a reference.

    ``mistakes`` has what to say, and the function with the common mistake that calls for it. It
    is said only if the answer does on every case what that function does, and no other does so.
    """
    cases = sorted(cases, key=lambda case: _size([*case.arguments, *case.keywords.values()]))
    outcome = cache(_outcome)

    def explains(mistake: Answer) -> bool:
        pairs = ((outcome(case, answer), outcome(case, mistake)) for case in cases)
        return not any(difference(mine, made, tolerance) for mine, made in pairs)

    for case in cases:
        got, right = case(answer), case(reference)
        if difference(got, right, tolerance):
            made = {say: got for say, mistake in (mistakes or {}).items() if explains(mistake)}
            case(answer)  # the verdict shows the input of the latest call
            expect(got, right, tolerance=tolerance, mistakes=made)


def expect(
    got: Any,
    right: Any,
    case: str = "the input below",
    tolerance: float = 1e-6,
    mistakes: Mapping[str, Any] | None = None,
) -> None:
    """Raise `Wrong` unless a result is the right one.

    Parameters
    ----------
    got, right
        Numbers, arrays, or tuples, lists and dicts of them.
    case : str
        The input in words, to follow "For".
    tolerance : float
        The largest difference allowed: absolute, or relative for values above 1.
    mistakes : dict, optional
        What to say, and the result of the common mistake that calls for it. A result that two
        mistakes would give calls for neither.
    """
    if not (found := difference(got, right, tolerance)):
        return
    advice = [say for say, made in (mistakes or {}).items() if not difference(got, made, tolerance)]
    hint = f" {advice[0]}" if len(advice) == 1 else ""
    if got is None and not hint:
        hint = " Is a return statement missing?"
    raise Wrong(f"For {case}, {found}.{hint}", right, tolerance)


def _outcome(case: Case, function: Answer) -> Any:
    """Return a function's result. Two functions that both stop on a case agree on it."""
    try:
        return case(function)
    except EndlessError:
        raise
    except Exception:
        return "stopped"


def _watched(answer: Answer, seen: dict[str, Any]) -> Answer:
    """Give an answer copies, refuse it if it changes them, and note its latest call in ``seen``."""

    def call(*arguments: Any, **keywords: Any) -> Any:
        copies, named = [*map(_copy, arguments)], {k: _copy(v) for k, v in keywords.items()}
        names = _argument_names(answer, len(arguments))
        seen.clear()
        seen.update(zip(names, arguments, strict=True), **keywords)
        result = limited(answer)(*copies, **named)
        for name, after in [*zip(names, copies, strict=True), *named.items()]:
            if _changed(seen[name], after):
                raise Wrong(
                    f"Your function changed its input {name}, which its caller may still need. "
                    f"Work on a copy, such as {name}.copy()."
                )
        seen[exhibits.YOURS] = result
        return result

    return call


def _argument_names(answer: Answer, count: int) -> list[str]:
    names = inspect.getfullargspec(answer).args if inspect.isfunction(answer) else []
    return [names[n] if n < len(names) else f"argument {n + 1}" for n in range(count)]


def _copy(value: Any) -> Any:
    return deepcopy(value) if isinstance(value, np.ndarray | tuple | list | dict) else value


def _changed(before: Any, after: Any) -> bool:
    same = isinstance(before, np.ndarray) and np.array_equal(before, after)  # which is quick
    return not same and bool(difference(after, before, 0))


def _size(value: Any) -> int:
    """Return the number of values in some arrays and lists."""
    return sum(map(_size, value)) if isinstance(value, tuple | list) else getattr(value, "size", 1)


def _keep(exercise: Exercise, verdict: Verdict) -> str:
    """Keep an answer, right or wrong, so that no older one is used. Return what else to tell."""
    is_step = exercise.methods and verdict.state != "blank"
    try:
        progress.record(exercise.name, verdict.state)
        kept = answers.keep(exercise.lesson, exercise.name) if is_step else None
    except InputError as error:
        return f" It could not be kept ({error}), so save this notebook."
    if kept is None or verdict.state != "right":
        return ""
    if (alone := exercise.verdict_of(kept)[0]).state == "right":
        return f" It is kept in {kept.origin}, for the lesson that builds the whole method."
    return (
        f" But a later lesson cannot use it, because its copy in {kept.origin} does not work "
        f"alone ({alone.message}). Put all that it needs in this cell, and run the cell again."
    )
