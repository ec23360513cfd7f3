"""Checks that run in a lesson's kernel after its last cell. Each is given the lesson's globals."""

import gc
from dataclasses import replace

import ipywidgets as widgets

from iristeach.course import eyes
from iristeach.course.explorer import Explorer

INSIDE_THE_DISC = ("tau", "alpha", "lash")


def only_solutions_pass(lesson):
    check = lesson["check"]
    assert len(check.tests) >= 2
    for name in check.tests:
        solution, wrong = check(lesson[name]), check(check.wrong[name], name)
        assert solution.state == "right", (name, solution)
        assert wrong.state == "wrong", f"the wrong answer to {name} needs feedback, but got {wrong}"
        assert check(lambda *args, **kwargs: None, name).state != "right", name


def nothing_is_solved(lesson):
    check = lesson["check"]
    for name in check.tests:
        assert check(lesson[name]).state == "blank", name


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


def positions(control):
    """Return both ends of a slider, or all that another control can be."""
    if isinstance(control, widgets.FloatLogSlider):
        return 10**control.min, 10**control.max
    if isinstance(control, widgets.Checkbox):
        return (not control.value,)
    if isinstance(control, widgets.Dropdown):
        return [option for option in control.options if option != control.value]
    return control.min, control.max


def pixels(explorer):
    """Return what the panels show. Titles are left out, as they often repeat a slider's value."""
    return [panel.draw(400, 300).tobytes() for panel in explorer.panels]


def every_control_matters(lesson):
    assert explorers(), "the lesson has no explorer"
    for explorer in explorers():
        names = list(explorer.eyes)
        swept = (
            dict.fromkeys([*names[:1], *names[len(names) // 2 :][:1], "closed"])
            if names
            else [None]
        )
        idle = {name for name in explorer.defaults if positions(explorer.controls[name])}
        for eye in swept:
            idle -= sweep(explorer, eye, explorer.defaults)
        for eye in names:  # a control may matter only on a harder eye
            if idle and eye not in swept:
                idle -= sweep(explorer, eye, idle)
        assert not idle, f"{idle} changed nothing in {explorer.view.__name__}"


def sweep(explorer, eye, controls):
    """Move each control to its ends on one eye, and return those that changed the picture."""
    start = explorer.defaults | ({"eye": eye} if eye else {})
    explorer.set(**start)
    before, moved = pixels(explorer), set()
    if eye and any(name.startswith(INSIDE_THE_DISC) for name in explorer.defaults):
        scored = any("E1" in panel.title for panel in explorer.panels)
        assert explorer.eye.exact or not scored, "a portrait's truth cannot score these steps"
    for name in controls:
        for value in positions(explorer.controls[name]):
            explorer.set(**start | {name: value})
            if name not in moved and pixels(explorer) != before:
                moved.add(name)
    explorer.set(**start)
    assert pixels(explorer) == before, f"{explorer.view.__name__} is not the same after a reset"
    return moved
