"""Render an explorer at some settings of its controls, so that it works with no kernel.

This runs in the lesson's kernel. frames.toml says which settings the questions need, and
theme/site.js shows the frames.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from html import escape
from itertools import product
from pathlib import Path
from typing import Any

import comm
import ipywidgets as widgets
from figures import LOSSY, Figures
from IPython import get_ipython
from IPython.display import HTML, Image, display

from iristeach.course import diagrams, eyes, page, plots
from iristeach.course.controls import in_words, positions
from iristeach.course.explorer import Explorer

POSITIONS, EVERY_POSITION = 7, 30
"""A slider is rendered at 7 positions. The steps of a workbench are all rendered, up to 30."""

CROSSED_BOXES = 2
"""Up to this many tick boxes are rendered together with each other control."""


@dataclass
class Needs:
    """What the questions about an explorer need. frames.toml explains all but ``quoted``.

    ``quoted`` are the words in quotation marks round the explorer, among which are eyes' names.
    """

    quoted: Sequence[str] = ()
    eyes: int = 3
    at: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    together: Sequence[Sequence[str]] = ()


coming: list[Needs] = []
"""The needs of the next explorer. conf.py puts a hidden cell before it, which fills this."""


def install(folder: str) -> None:
    """Make this kernel display figures and explorers as the site needs them."""
    figures = Figures(Path(folder))
    vars(plots).update(show=figures.show, described=figures.described)
    vars(diagrams).update(board=figures.board)
    comm.create_comm = comm.DummyComm  # no browser listens, so the widgets need send nothing

    def show(explorer: Explorer) -> None:
        display(HTML(rendered(explorer, coming.pop() if coming else Needs(), figures)))

    shell: Any = get_ipython()
    shell.display_formatter.ipython_display_formatter.for_type(Explorer, show)
    shell.display_formatter.ipython_display_formatter.for_type(Image, figures.image)


def rendered(explorer: Explorer, needs: Needs, figures: Figures) -> str:
    """Write an explorer's frames, and return its HTML. Its controls end where they began."""
    check(explorer, needs)
    view, start = explorer.view, _values(explorer)
    # The explorer draws each panel for its own page, and the site need not draw it again.
    explorer.view = lambda *arguments, **controls: [
        panel._replace(draw=cache(panel.draw)) for panel in view(*arguments, **controls)
    ]
    try:
        frames = list(_frames(explorer, needs, figures))
    finally:
        explorer.view = view
        explorer.set(**start)

    # Frames share most of their panels, so each text is given once and then named by its place.
    texts = list(dict.fromkeys(text for frame in frames for text in (frame.credit, *frame.panels)))
    place = {text: number for number, text in enumerate(texts)}
    controls = [_described(explorer, name, frames) for name in explorer.controls]
    description = {
        "controls": controls,
        "texts": texts,
        "frames": [
            {
                "at": [c["words"].index(in_words(frame.values[c["name"]])) for c in controls],
                "panels": [place[panel] for panel in frame.panels],
                "across": frame.across,
                "credit": place[frame.credit],
            }
            for frame in frames
        ],
    }
    first = frames[0]
    return (
        f'<figure class="explorer" data-explorer="{escape(json.dumps(description))}">'
        f"{figures.grid(first.panels, first.across, explorer.columns, explorer.alt)}"
        f"<figcaption>{escape(first.credit)}</figcaption></figure>"
    )


def check(explorer: Explorer, needs: Needs) -> None:
    """Refuse needs that the explorer cannot meet, which fails the build."""
    for name in [*needs.at, *(name for group in needs.together for name in group)]:
        if name not in explorer.controls:
            known = ", ".join(explorer.controls)
            raise ValueError(f"docs/frames.toml names the control {name!r}; there are: {known}")
    for name, values in needs.at.items():
        if _is_slider(control := explorer.controls[name]):
            ends = control.min, control.max
            if isinstance(control, widgets.FloatLogSlider):
                ends = 10**control.min, 10**control.max
            low, high = (float(in_words(end)) for end in ends)
            absent = [value for value in values if not low <= value <= high]
        else:
            absent = [value for value in values if value not in positions(control)]
        if absent:
            raise ValueError(f"docs/frames.toml puts {name!r} at {absent}, which it cannot reach")
    for name in needs.quoted:
        if explorer.eyes and name in {*eyes.NAMES, *eyes.CLOSEUPS} - {*explorer.eyes}:
            raise ValueError(f"a question names the eye {name!r}, which its explorer lacks")


@dataclass
class Frame:
    """The HTML of an explorer's panels, for some values of its controls."""

    values: dict[str, Any]
    panels: list[str]
    across: int
    credit: str


def _frames(explorer: Explorer, needs: Needs, figures: Figures) -> Iterator[Frame]:
    """Yield a frame for each setting, once. The first is the one that the explorer starts with."""
    start, seen = _values(explorer), set()

    def visit(values: dict[str, Any]) -> Iterator[Frame]:
        if (key := tuple(map(in_words, values.values()))) not in seen:
            seen.add(key)
            if values != _values(explorer):
                explorer.set(**values)
            panels = [figures.panel(panel, explorer.columns, LOSSY) for panel in explorer.panels]
            across = page.across(explorer.panels, explorer.columns)
            yield Frame(values, panels, across, page.credits(explorer.panels, explorer.credit))

    yield from visit(start)
    for group in _groups(explorer, needs):
        sliders = [name for name in group if _is_slider(explorer.controls[name])]
        for choice in _settings(explorer, needs, [name for name in group if name not in sliders]):
            # A tick box may move a slider, and a menu may change a slider's range.
            explorer._put(start)
            explorer.set(**choice)
            scene = _values(explorer)
            for moved in [{}, *_settings(explorer, needs, sliders)]:
                yield from visit(scene | moved)


def _groups(explorer: Explorer, needs: Needs) -> list[list[str]]:
    """Return the groups of controls that move together, while all others keep their defaults."""
    boxes = [name for name, c in explorer.controls.items() if isinstance(c, widgets.Checkbox)]
    always = ["eye"] * bool(explorer.eyes) + (boxes if len(boxes) <= CROSSED_BOXES else [])
    alone = [[name] for name in explorer.controls]
    groups = [{*always, *group} for group in [*needs.together, boxes, *alone]]
    wanted = [group for group in groups if not any(group < other for other in groups)]
    return [[name for name in explorer.controls if name in group] for group in wanted]


def _settings(explorer: Explorer, needs: Needs, names: Sequence[str]) -> list[dict[str, Any]]:
    """Return every combination of the positions of some controls."""
    choices = product(*(dict.fromkeys(_positions(explorer, needs, name)) for name in names))
    return [dict(zip(names, choice, strict=True)) for choice in choices]


def _positions(explorer: Explorer, needs: Needs, name: str) -> list[Any]:
    """Return the values at which a control is rendered."""
    control = explorer.controls[name]
    if name == "eye":
        named = {*needs.quoted, *needs.at.get(name, ())}
        return [eye for n, eye in enumerate(explorer.eyes) if n < needs.eyes or eye in named]
    default = explorer.defaults[name]
    if not _is_slider(control):
        return [default, *needs.at.get(name, positions(control))]
    if name in needs.at:
        values = [*map(type(default), needs.at[name])]
    elif name == "step":
        values = positions(control, EVERY_POSITION)
    else:
        values = positions(control, POSITIONS)
        nearest = min(values, key=lambda value: abs(value - default))
        if nearest in values[1:-1]:
            values.remove(nearest)  # the default takes its place
    return [default, control.value, *values]  # these two differ if a tick box has moved it


def _described(explorer: Explorer, name: str, frames: Sequence[Frame]) -> dict[str, Any]:
    """Return what site.js needs to make a control."""
    control = explorer.controls[name]
    values = {in_words(frame.values[name]): frame.values[name] for frame in frames}
    if _is_slider(control):
        kind, words = "slider", sorted(values, key=values.__getitem__)
    else:
        kind = "box" if isinstance(control, widgets.Checkbox) else "menu"
        words = [word for word in map(in_words, positions(control)) if word in values]
    described = {"name": name, "kind": kind, "label": explorer.labels(name)[0], "words": words}
    return described | {"sets": _set_by(explorer, name) if name in explorer.switches else {}}


def _set_by(explorer: Explorer, switch: str) -> dict[str, list[str]]:
    """Return the sliders that an improvement's tick box moves, with their values off and on."""
    off = _values(explorer)
    explorer._put({switch: True})
    on = _values(explorer)
    explorer._put(off)
    moved = [name for name in off if name != switch and in_words(on[name]) != in_words(off[name])]
    return {name: [in_words(off[name]), in_words(on[name])] for name in moved}


def _values(explorer: Explorer) -> dict[str, Any]:
    return {name: control.value for name, control in explorer.controls.items()}


def _is_slider(control: widgets.Widget) -> bool:
    return not isinstance(control, widgets.Dropdown | widgets.Checkbox)
