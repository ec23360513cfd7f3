"""Exercises that check themselves, and say what is wrong."""

import html
import traceback
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any, Literal, NamedTuple

import numpy as np

Answer = Callable[..., Any]
Test = Callable[[Answer], None]


class Wrong(Exception):
    """Raised by a check, with the sentence that the student will read."""


class Verdict(NamedTuple):
    """The outcome of a check. In a notebook it displays itself."""

    state: Literal["right", "blank", "wrong", "error"]
    message: str

    def _repr_html_(self) -> str:
        heading, colour = {
            "right": ("✓ Right.", "#009e73"),
            "blank": ("✎ Your turn.", "#56b4e9"),
            "wrong": ("✗ Not yet.", "#e69f00"),
            "error": ("✗ Your code stopped.", "#d55e00"),
        }[self.state]
        style = f"border-left: 5px solid {colour}; background: {colour}22; padding: 0.6em 1em"
        return f'<div style="{style}"><b>{heading}</b> {html.escape(self.message)}</div>'


class Checks:
    """One lesson's checks. Call it with a student's function, which is known by its name.

    Examples
    --------
    >>> check = Checks()
    >>> @check.exercise(wrong=lambda x: x + 2)
    ... def double(answer):
    ...     expect(answer(3), 6, "x = 3")
    >>> check(check.wrong["double"], "double").message
    'For x = 3, you returned 5, but it should be 6.'
    """

    def __init__(self) -> None:
        self.tests: dict[str, Test] = {}
        self.wrong: dict[str, Answer] = {}

    def exercise(self, wrong: Answer) -> Callable[[Test], Test]:
        """Register a check, with a plausible wrong answer that it must refuse."""

        def register(test: Test) -> Test:
            self.tests[test.__name__], self.wrong[test.__name__] = test, wrong
            return test

        return register

    def __call__(self, answer: Answer, name: str = "") -> Verdict:
        """Try an answer. Whatever it does, the notebook runs on."""
        name = name or getattr(answer, "__name__", "")
        if name not in self.tests:
            return Verdict("error", f"Give check the function itself: {' or '.join(self.tests)}.")
        try:
            # An answer gets copies, so that changing its input cannot change what is expected.
            self.tests[name](lambda *args, **kwargs: answer(*deepcopy(args), **deepcopy(kwargs)))
        except NotImplementedError:
            return Verdict("blank", f"Write the body of {name}, then run this cell again.")
        except Wrong as wrong:
            return Verdict("wrong", str(wrong))
        except Exception as error:
            cell = getattr(getattr(answer, "__code__", None), "co_filename", None)
            own = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == cell]
            where = f"At `{own[-1].line}`" if own else "Look at its arguments and what it returns"
            return Verdict("error", f"{where}: {type(error).__name__}: {error}")
        return Verdict("right", f"{name} works on inputs that you have not seen.")


def expect(
    got: Any,
    expected: Any,
    case: str,
    tolerance: float = 1e-6,
    mistakes: Mapping[str, Any] | None = None,
) -> None:
    """Raise `Wrong` unless a number, a tuple of numbers or an array is as expected.

    Parameters
    ----------
    got, expected
    case : str
        The input in words, to follow "For".
    tolerance : float
        The largest difference allowed: absolute, or relative for values above 1.
    mistakes : dict, optional
        What to say, and the result of the common mistake that calls for it.
    """
    if got is None and expected is not None:
        raise Wrong("Your function returned None. Is a return statement missing?")
    if _close(got, expected, tolerance):
        return
    advice = [say for say, value in (mistakes or {}).items() if _close(got, value, tolerance)]
    raise Wrong(" ".join([f"For {case}, {_difference(got, expected, tolerance)}.", *advice[:1]]))


def _numbers(value: Any) -> np.ndarray | None:
    try:
        return None if value is None else np.asarray(value) + 0.0
    except (TypeError, ValueError):
        return None


def _differs(got: np.ndarray, expected: np.ndarray, tolerance: float) -> np.ndarray:
    allowed = tolerance * np.nan_to_num(np.abs(expected), nan=1, posinf=1).clip(1)
    return ~np.isclose(got, expected, rtol=0, atol=allowed, equal_nan=True)


def _close(got: Any, expected: Any, tolerance: float) -> bool:
    mine, right = _numbers(got), _numbers(expected)
    if mine is None or right is None:
        return mine is right and got == expected
    return mine.shape == right.shape and not _differs(mine, right, tolerance).any()


def _difference(got: Any, expected: Any, tolerance: float) -> str:
    mine, right = _numbers(got), _numbers(expected)
    if mine is None or right is None:
        return f"you returned {got!r:.60}, but it should be {expected!r:.60}"
    if mine.shape != right.shape:
        shapes = [f"shape {a.shape}" if a.ndim else "a single value" for a in (mine, right)]
        return f"you returned {shapes[0]}, but it should be {shapes[1]}"
    if right.size <= 4:
        return f"you returned {_shown(got)}, but it should be {_shown(expected)}"
    differs = _differs(mine, right, tolerance)
    first = tuple(np.argwhere(differs)[0].tolist())
    return (
        f"{differs.sum()} of your {right.size} values differ: the one at {list(first)} is "
        f"{_shown(np.asarray(got)[first])}, but it should be {_shown(np.asarray(expected)[first])}"
    )


def _shown(value: Any) -> str:
    return np.array2string(
        np.asarray(value), separator=", ", formatter={"float_kind": "{:.5g}".format}
    )
