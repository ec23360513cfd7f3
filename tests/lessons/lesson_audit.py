"""Checks that run in a lesson's kernel. Each is given the lesson's globals."""

import gc
import re
from dataclasses import replace

from IPython import get_ipython

from iristeach.course import eyes
from iristeach.course.controls import positions
from iristeach.course.explorer import Explorer

INSIDE_THE_DISC = ("tau", "alpha", "lash")
CODE_NAME = re.compile(r"\w_\w|\de[+-]\d")


def is_description(alt):
    return len(alt.split()) >= 8


def demand_alt_text(lesson):
    """From now on, fail a cell that displays a picture without saying what it shows."""
    formatter = get_ipython().display_formatter
    usual, lesson["_undescribed"] = formatter.format, []

    def format(thing, *arguments, **options):
        data, metadata = usual(thing, *arguments, **options)
        for kind in {"image/png", "image/jpeg"} & set(data):
            if not is_description(alt := metadata.get(kind, {}).get("alt", "")):
                lesson["_undescribed"].append(f"{type(thing).__name__} {alt!r}")
        return data, metadata

    formatter.format = format


def every_figure_is_described(lesson):
    bare = lesson["_undescribed"] + [
        each.view.__name__ for each in explorers() if not is_description(each.alt)
    ]
    assert not bare, f"these need alt text of 8 words or more (see plots.described): {bare}"


def only_solutions_pass(lesson):
    for name, exercise in lesson["check"].exercises.items():
        assert (verdict := exercise.verdict(lesson[name])).state == "right", (name, verdict)
        assert exercise.verdict(lambda *args, **kwargs: None).state != "right", name


def nothing_is_solved(lesson):
    for name, exercise in lesson["check"].exercises.items():
        assert exercise.verdict(lesson[name]).state == "blank", name


def controls_are_in_words(lesson):
    for explorer in explorers():
        assert all(map(eyes.is_public, explorer.eyes.values())), "a lesson's eye needs its credit"
        for name in explorer.controls:
            label = " ".join(explorer.labels(name))
            assert not CODE_NAME.search(label), f"a code name or an exponent in {label!r}"


def any_eye_can_be_chosen(lesson):
    """A lecturer's own eyes, which join the choice, come with no pupil and no lids."""
    own = replace(eyes.get("synthetic"), name="own", pupil=None, lids=None)
    for explorer in explorers():
        if explorer.eyes:
            explorer.eyes["own"] = own
            explorer.controls["eye"].options = list(explorer.eyes)
            for name in explorer.eyes:
                explorer.set(eye=name)
                assert explorer.panels


def explorers():
    return [thing for thing in gc.get_objects() if issubclass(type(thing), Explorer)]


def pixels(explorer):
    """Return what the panels show. Titles are left out, as they often repeat a slider's value."""
    return [panel.draw(400, 300).tobytes() for panel in explorer.panels]


def every_control_matters(lesson):
    assert explorers(), "the lesson has no explorer"
    for explorer in explorers():
        names = list(explorer.eyes)
        swept = dict.fromkeys([names[0], "closed"]) if names else [None]
        idle = {name for name in explorer.defaults if len(positions(explorer.controls[name])) > 1}
        for eye in swept:
            idle -= sweep(explorer, eye, explorer.defaults)
        for eye in names:  # a control may matter only on a harder eye
            if idle and eye not in swept:
                idle -= sweep(explorer, eye, idle)
        for switch in explorer.switches:  # or only with a replacement
            if idle:
                idle -= sweep(explorer, next(iter(swept)), idle, {switch: True})
        stand_ins = eyes.get("amber").exact  # a control may matter only on a photograph
        assert stand_ins or not idle, f"{idle} changed nothing in {explorer.view.__name__}"


def sweep(explorer, eye, controls, ticked=None):
    """Move each control to its ends on one eye, and return those that changed the picture."""
    start = explorer.defaults | ({"eye": eye} if eye else {}) | (ticked or {})
    explorer.set(**start)
    before, moved = pixels(explorer), set()
    if eye and any(name.startswith(INSIDE_THE_DISC) for name in explorer.defaults):
        scored = any("E1" in panel.title for panel in explorer.panels)
        assert explorer.eye.exact or not scored, "a portrait's truth cannot score these steps"
    for name in controls:
        for value in set(positions(explorer.controls[name])) - {start[name]}:
            explorer._put(start)
            explorer.set(**{name: value})
            if name not in moved and pixels(explorer) != before:
                moved.add(name)
    explorer.set(**start)
    assert pixels(explorer) == before, f"{explorer.view.__name__} is not the same after a reset"
    return moved
