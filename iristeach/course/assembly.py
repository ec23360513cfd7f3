"""Run a student's own steps inside a whole method: one at a time, and then all together."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any, NamedTuple

import numpy as np
from IPython.display import Markdown, display

from iristeach import methods
from iristeach.core.method import Method
from iristeach.course import answers, checks, plots
from iristeach.course import eyes as lesson_eyes
from iristeach.course.exercises import Answer, Checks, Exercise
from iristeach.course.page import Panel
from iristeach.course.patience import EndlessError
from iristeach.course.pictures import masks
from iristeach.data import Sample
from iristeach.methods import MethodLike
from iristeach.tools.intervals import paired_difference

LAST = "lesson16"
"""The last lesson that builds a method. The later ones have no steps, and are not imported."""

SOLVED = "`{method}` ran twice: with your `{name}`, and with the library's."
UNSOLVED = (
    "Your `{name}` does not pass its check yet, so this is only the library's `{method}`. "
    "Run this cell again when it passes, and your result will join it."
)


def try_out(
    check: Checks,
    answer: Answer,
    *eyes: str | Sample,
    inside: "MethodLike | None" = None,
    view: Callable[[Sample, Any], Panel] | None = None,
    **parameters: Any,
) -> None:
    """Run the answer to a main exercise inside the whole method, beside the library's step.

    An answer that does not pass its check is not run; the library's result is shown alone.

    Parameters
    ----------
    check : Checks
    answer : function
    *eyes : names or Samples
        By default "blue", "dark" and "lashes".
    inside : str or Method, optional
        The method, if not the published one that the exercise names.
    view : function, optional
        ``view(eye, flow)`` returns the panel of one run. By default it shows the mask.
    **parameters
        For both runs.
    """
    exercise = check.exercises[answer.__name__]
    library = methods.method(inside or exercise.methods[0]).replace(**parameters)
    verdict = exercise.verdict(answer)
    solved = verdict.state == "right"
    if verdict.state == "error":
        display(verdict)
    mine = exercise.placed(library, answer) if solved else library
    steps = _steps_of(exercise, library)
    notes = [(SOLVED if solved else UNSOLVED).format(method=library.name, name=exercise.name), ""]
    yours, theirs = [], []
    for eye in map(lesson_eyes.sample, eyes or ("blue", "dark", "lashes")):
        try:
            right, found = lesson_eyes.outcomes(eye, library, mine)
        except Exception as error:  # a step that passed its check can still fail on a real eye
            right = lesson_eyes.outcomes(eye, library, library)[0]
            notes.append(f"- {eye.name}: your step stopped: `` {type(error).__name__}: {error} ``")
            yours.append(plots.picture(eye, f"Yours, {eye.name}: stopped"))
        else:
            if solved:
                notes.append(f"- {eye.name}: {_agreement(eye, right, found, steps)}.")
                yours.append(_panel(eye, found, f"Yours, {eye.name}", view))
        theirs.append(_panel(eye, right, f"The library's, {eye.name}", view))
    display(Markdown("\n".join(notes)))
    alt = f"What {library.name} finds in each picture with the library's {', '.join(steps)}"
    alt += ", below what it finds with yours." if solved else "."
    plots.show(*yours, *theirs, alt=alt, columns=len(theirs) if len(theirs) > 1 else 3)


class Scores(NamedTuple):
    """The IoU of the published method and of some others on the same eyes. It displays itself."""

    eyes: Sequence[Sample]
    iou: dict[str, np.ndarray]
    problems: list[str]

    def _repr_markdown_(self) -> str:
        people = np.array([eye.person for eye in self.eyes])
        (name, published), *others = self.iou.items()
        lines = [
            f"| Method | Mean IoU on {len(people)} eyes of {len(set(people))} people "
            "| Difference (95% interval over people) | Eyes better, the same, worse |",
            "|---|---|---|---|",
            f"| {name} | {published.mean():.3f} | | |",
        ]
        for name, iou in others:
            gain, low, high, _ = paired_difference(published, iou, people)
            counts = (np.sum(np.sign(np.round(iou - published, 3)) == sign) for sign in (1, 0, -1))
            lines.append(
                f"| {name} | {iou.mean():.3f} | {gain:+.3f} ({low:+.3f} to {high:+.3f}) "
                f"| {', '.join(map(str, counts))} |"
            )
        return "\n".join([*lines, "", *self.problems])


class Assembly(NamedTuple):
    """A published method with the student's steps in it. It displays whose each step is.

    Attributes
    ----------
    method, published : Method
    authors : dict of str
        For each step, whose it is and why.
    yours : list of str
        The exercises whose answers are in use.
    """

    method: Method
    published: Method
    authors: dict[str, str]
    yours: list[str]

    def score(self, people: int = 12, **others: MethodLike) -> Scores:
        """Score it, and any ``others`` by name, against the published method on dev people.

        There are 29 of them, and each is two small downloads.
        """
        rivals = {"yours": self.method} | {k: methods.method(v) for k, v in others.items()}
        eyes, problems = lesson_eyes.dev(people), []
        iou = {name: np.zeros(len(eyes)) for name in (self.published.name, *rivals)}
        for place, eye in enumerate(eyes):
            flow = lesson_eyes.flow(self.published, eye)
            iou[self.published.name][place] = plots.iou(flow.eye, eye)
            for name, rival in rivals.items():
                try:
                    iou[name][place] = plots.iou(flow.using(rival).eye, eye)
                except EndlessError as error:  # it might take minutes to stop on every eye
                    raise EndlessError(f"No score for {name}, on {eye.name}: {error}") from None
                except Exception as error:
                    problems.append(f"- {name} stopped on {eye.name}, which scores 0: `{error!r}`")
        return Scores(eyes, iou, problems)

    def _repr_markdown_(self) -> str:
        rows = [f"| `{step}` | {author} |" for step, author in self.authors.items()]
        count = sum("**" in author for author in self.authors.values())
        summary = f"{count} of these {len(rows)} parts use an exercise's answer.\n"
        heading = f"| Part of `{self.published.name}` | Written by |\n|---|---|"
        return "\n".join([summary, heading, *rows])


def assemble(name: str) -> Assembly:
    """Put the student's answers from the earlier lessons into a published method.

    Each answer is checked again. Where there is none that passes, the library's step stays. An
    answer that stops, or has to be stopped, gets its verdict at once.
    """
    published = method = methods.method(name)
    authors: dict[str, list[str]] = {step: [] for step in published.steps}
    yours = []
    for exercise in main_exercises(name):
        answer, author = _answer_to(exercise)
        if answer:
            method = exercise.placed(method, answer)
            yours.append(exercise.name)
        for step in _steps_of(exercise, published):
            authors.setdefault(step, []).append(author)
    told = {step: "<br>".join(said) or "the library" for step, said in authors.items()}
    return Assembly(method.replace(name=f"your {name}"), published, told, yours)


def main_exercises(method: str) -> list[Exercise]:
    """Return the exercises of all lessons that are steps of a published method, in order."""
    found = sorted(module.name for module in iter_modules(checks.__path__))
    modules = [import_module(f"{checks.__name__}.{name}") for name in found if name <= LAST]
    return [e for module in modules for e in module.check.exercises.values() if method in e.methods]


def _answer_to(exercise: Exercise) -> tuple[Answer | None, str]:
    """Return the student's answer if it passes, and the words that say whose the step is."""
    which = f"`{exercise.name}` in lesson {int(exercise.lesson)}"
    for kept in answers.versions(exercise.lesson, exercise.name):
        verdict, answer = exercise.verdict_of(kept)
        if answer and answers.WORKED in kept.code:
            return answer, f"**the worked solution** of {which}"
        if answer:
            return answer, f"**you**: {which}, from `{kept.origin}`"
        if verdict.state == "error":
            display(verdict._replace(message=f"{which}: {verdict.message}"))
        if verdict.state != "blank":
            return None, f"the library: your latest {which} (`{kept.origin}`) fails its check"
    if not any(Path().glob(f"{exercise.lesson}_*.ipynb")):
        return None, f"the library: {which} is not in your folder"
    return None, f"the library: you have not yet solved {which}"


def _steps_of(exercise: Exercise, method: Method) -> list[str]:
    """Return the names of what an exercise replaces."""

    def blank(*arguments: Any, **keywords: Any) -> None:
        raise NotImplementedError

    with suppress(NotImplementedError):  # raised where the answer trains a model
        other = exercise.placed(method, blank)
        steps = [name for name, step in other.steps.items() if step is not method.steps[name]]
        return steps + ["finder"] * (other.finder != method.finder) or [exercise.name]
    return [exercise.name]


def _panel(eye: Sample, found: Any, title: str, view: Callable[..., Panel] | None) -> Panel:
    if not view:
        return plots.outcome(found, eye, title)
    panel = view(eye, getattr(found, "flow", found))
    return panel._replace(title=f"{title}\n{panel.title}".strip())


def _agreement(eye: Sample, right: Any, found: Any, steps: list[str]) -> str:
    flow = getattr(found, "flow", None)
    if flow and {*steps} <= {*flow.method.steps} - {call.step for call in flow.calls}:
        return "the method did not need your step for this eye"
    count = np.sum(masks(found, eye)[0] != masks(right, eye)[0])
    return f"the two masks differ in {count} pixels" if count else "the two masks are the same"
