"""Fill in a lecture's slides with the lessons' figures and numbers."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from contextlib import chdir
from copy import deepcopy
from dataclasses import replace
from string import Formatter
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from iristeach.core.files import expanded
from iristeach.core.parameters import Spec
from iristeach.core.progress import progress_bar
from iristeach.course import eyes
from iristeach.course.controls import in_words
from iristeach.course.explorer import Explorer
from iristeach.course.page import Panel
from iristeach_lecturer.slides.figures import cropped
from iristeach_lecturer.slides.lesson import Lesson, Shown
from iristeach_lecturer.slides.source import Slide


class Content(NamedTuple):
    """A slide whose texts are filled in, the parts of its figure, and the line above its title."""

    slide: Slide
    parts: list[Shown]
    banner: str


def run_lessons(slides: Iterable[Slide], progress: bool = False) -> dict[int, Lesson]:
    """Run the cells that some slides need, in an empty folder, where no student's answer lies."""
    wanted = defaultdict(list)
    for slide in slides:
        if slide.figure or slide.expressions():
            wanted[slide.lesson].append(slide)
    lessons = {number: Lesson(number) for number in wanted}
    folders = {
        name: str(expanded(os.environ[name]).absolute())
        for name in ("IRISTEACH_DATA", "IRISTEACH_EYES")
        if os.environ.get(name)
    }
    os.environ.update(folders)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty, chdir(empty):
        for number in progress_bar(list(lessons), "lesson", show=progress):
            needs = (lessons[number].needs(s.figure, s.expressions()) for s in wanted[number])
            lessons[number].run(set().union(*needs))
    return lessons


def stand_ins_were_used() -> bool:
    """Whether a photograph could not be had, so that a lesson took a synthetic eye."""
    return bool(eyes._failures)


def content(slide: Slide, lessons: dict[int, Lesson]) -> Content:
    """Return what a slide shows and says."""
    parts, names = list[Shown](), dict[str, Any]()
    if slide.figure or slide.expressions():
        lesson = lessons[slide.lesson]
        parts = _parts(slide, lesson) if slide.figure else []
        names = lesson.back_to(lesson.moment(slide.figure, slide.expressions()))
        parts += [Shown(eval(code, names), slide.alt) for code in slide.draw]
    if slide.crop:
        parts = [part._replace(thing=cropped(part.thing, *slide.crop)) for part in parts]

    def filled(text: str) -> str:
        return "".join(
            literal + (format(eval(code, names), style or "") if code else "")
            for literal, code, style, _ in Formatter().parse(text)
        )

    words, notes = [*map(filled, slide.words)], filled(slide.notes).strip()
    banner = "Question for the room" if slide.kind == "question" else ""
    if slide.kind == "live":
        banner, move = _instruction(slide, lessons[slide.lesson])
        words.append(move)
    panels = [part.thing for part in parts if isinstance(part.thing, Panel)]
    credits = [credit for panel in panels for credit in panel.credit.split(" · ")]
    origin = f"iristeach, lesson {slide.lesson}" if slide.lesson else "iristeach"
    credit = " · ".join(
        dict.fromkeys(filter(None, [*credits, *filled(slide.credit).split(" · "), origin]))
    )
    captions = [*map(filled, slide.captions)]
    if captions and isinstance(parts[0].thing, Panel):
        parts = [
            part._replace(thing=part.thing._replace(title=caption.replace("*", part.thing.title)))
            for part, caption in zip(parts, captions, strict=True)
        ]
    table = [[*map(filled, row)] for row in slide.table]
    done = replace(slide, title=filled(slide.title), notes=notes, words=words, credit=credit)
    return Content(replace(done, table=table), parts, banner)


def _parts(slide: Slide, lesson: Lesson) -> list[Shown]:
    """Return the chosen panels of a figure, or of an explorer at each of the slide's settings."""
    lesson.back_to(slide.figure)
    if explorer := lesson.explorers.get(slide.figure):
        figures = [_explored(explorer, values) for values in slide.settings or [{}]]
    else:
        figures = [lesson.shown[slide.figure]]
    parts = []
    for figure in figures:
        if isinstance(drawn := figure[0].thing, Figure):
            drawn = deepcopy(drawn)
            drawn.set_size_inches(drawn.get_size_inches() / slide.lettering)
            figure = [figure[0]._replace(thing=drawn), *figure[1:]]
            if len(figure) == 1 and slide.panels:
                figure = [figure[0]._replace(thing=axes) for axes in drawn.axes]
        # A panel that shows a photograph's bare pixels has no credit, but its neighbours have.
        credits = (part.thing.credit for part in figure if isinstance(part.thing, Panel))
        credit = " · ".join(dict.fromkeys(filter(None, credits)))
        for part in [figure[number - 1] for number in slide.panels] or figure:
            if isinstance(part.thing, Panel) and not part.thing.credit:
                part = part._replace(thing=part.thing._replace(credit=credit))
            parts.append(part)
    return parts


def _explored(explorer: Explorer, values: dict[str, Any]) -> list[Shown]:
    """Return an explorer's panels, with some controls moved from where they start."""
    start = {"eye": next(iter(explorer.eyes))} if explorer.eyes else {}
    explorer.set(**start | explorer.defaults | values)
    return [
        Shown(panel._replace(credit=panel.credit or explorer.credit), explorer.alt)
        for panel in explorer.panels
    ]


def _instruction(slide: Slide, lesson: Lesson) -> tuple[str, str]:
    """Say which explorer to open and what to move, in the words that the lesson shows."""
    explorer = lesson.explorers[slide.figure]
    name = lesson.cells[slide.figure].splitlines()[0].removeprefix("# Explorer: ")
    moves = []
    for control, value in slide.settings[-1].items():
        kind = explorer.kinds[control]
        label = f"“{control.replace('_', ' ')}”"
        if isinstance(kind, Spec):
            label = kind.symbol or f"“{kind.meaning}”"
        moves.append(f"{label} to {in_words(value)}")
    return f"Live: lesson {slide.lesson}, explorer “{name}”", f"Set {', and '.join(moves)}"
