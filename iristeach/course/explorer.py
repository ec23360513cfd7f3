"""Sliders beside the panels that they change. One mechanism serves every explorer."""

import html
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import ipywidgets as widgets

from iristeach import methods
from iristeach.core.errors import check_choice
from iristeach.core.flow import Flow
from iristeach.core.method import Method
from iristeach.core.parameters import Spec
from iristeach.course import eyes as lesson_eyes
from iristeach.course import frontend, plots
from iristeach.course.controls import Control, control, labels, wrapping
from iristeach.course.page import SHOWN, Panel, compose, jpeg, text
from iristeach.course.screen import Screen
from iristeach.data import Sample
from iristeach.methods import METHODS, MethodLike

COLUMNS = "minmax(6em, 22em) minmax(14em, 24em) 14em"
WORKING = '<b class="iristeach-stale iristeach-working">Working…</b>'
FAILED = '<b class="iristeach-stale">Not redrawn.</b> {}'
"""While either of these is shown, frontend.html hides the picture, which is out of date."""


class Explorer:
    """Controls, and panels that are drawn again when one of them moves.

    A widget sends no new value until the kernel has dealt with the last, so dragging builds up
    no backlog.

    Parameters
    ----------
    view : function
        Returns the list of panels. It is called as ``view(eye, flow, **controls)``, without
        ``flow`` if there is no method, and without ``eye`` if there are no eyes.
    method : str, Method or function, optional
        A move reruns only those of its steps that depend on the slider.
    *parameters : str
        The method's parameters that get a slider.
    alt : str
        What the panels show, for a reader who cannot see them.
    switches : sequence of str
        Replacements of an improved method that get a tick box. They start switched off, so the
        explorer starts on the published method.
    others : bool
        Whether the replacements that have no tick box are made.
    eyes : names, Samples, a labelled folder, "portraits" or "synthetic"
        The choice of eye, of which the first is shown. The closed eye and those of
        IRISTEACH_EYES are added, unless it is empty.
    columns : int, optional
        As for `plots.show`.
    **controls
        A `Spec` makes a slider, a bool a tick box, and a list of strings a menu. One that is
        named after a parameter of the method sets that parameter.
    """

    def __init__(
        self,
        view: Callable[..., Sequence[Panel]],
        method: "MethodLike | None" = None,
        /,
        *parameters: str,
        alt: str = "",
        switches: Sequence[str] = (),
        others: bool = False,
        eyes: lesson_eyes.Choice = lesson_eyes.NAMES,
        columns: int | None = None,
        **controls: Control,
    ) -> None:
        self.view, self.alt, self.columns = view, alt, columns
        self.method = None if method is None else methods.method(method)
        self.switches, self._others = tuple(switches), others
        self._replacements = {rung.name: rung for rung in getattr(self.method, "ladder", ())}
        self.kinds = self._sliders(parameters) | controls | dict.fromkeys(switches, False)
        self.eyes = lesson_eyes.choice(eyes)
        if self.eyes:
            self.eyes = self.eyes | {"closed": "closed"} | lesson_eyes.own()
            self.kinds = {"eye": list(self.eyes)} | self.kinds
        self.controls = {name: control(kind) for name, kind in self.kinds.items()}
        self.defaults = {name: c.value for name, c in self.controls.items() if name != "eye"}
        self.flows: dict[str, Flow] = {}
        self.picture: Any = Screen(alt=alt) if self._is_private() else widgets.Image(format="jpeg")
        self.picture.layout.max_width, self.problem = "100%", widgets.HTML()
        self.widget = self._laid_out()
        self._held = False
        self.redraw()
        public = not self.eyes or lesson_eyes.is_public(next(iter(self.eyes.values())))
        self._saved_page = self.page if public else text("Your own pictures are not saved.", 400)
        for name, each in self.controls.items():
            each.observe(lambda _, name=name: self._moved(name), "value")

    @property
    def eye(self) -> Sample:
        """The chosen eye. A lesson eye is loaded only now."""
        return lesson_eyes.sample(self.eyes[self.controls["eye"].value])

    def set(self, **values: Any) -> None:
        """Move several controls, and redraw once."""
        self._put(values)
        self.problem.value = WORKING
        self.redraw()

    def redraw(self) -> None:
        """Draw the panels for the controls as they stand."""
        try:
            self.panels, self.credit = self._panels()
            self.page = compose(self.panels, self.columns, self.credit)
        except BaseException as error:  # JupyterLab would only put it in a log that nobody opens
            self.problem.value = FAILED.format(html.escape(repr(error)))
            raise
        self.picture.layout.width = f"{SHOWN * self.page.shape[1]:.0f}px"
        self.picture.value = jpeg(self.page)
        self.problem.value = ""

    def labels(self, name: str) -> tuple[str, str]:
        """Return the HTML that stands to the left and to the right of a control."""
        if name in self.switches:
            rung = self._replacements[name]
            does, cures = html.escape(rung.does or name), html.escape(rung.cures)
            return f"<b>Our improvement:</b> {does}", f"The fault that it cures: {cures}"
        parameter = self.method is not None and name in self.method.parameters.specs()
        return labels(name, self.kinds[name], parameter)

    def _is_private(self) -> bool:
        """Whether it may show a user's own pictures. If not, it needs only plain ipywidgets."""
        return not all(map(lesson_eyes.is_public, self.eyes.values()))

    def _variant(self, ticked: Sequence[str]) -> Method:
        """Return the method with these of its switches on."""
        assert self.method
        if not self.switches:
            return self.method
        self.method.only(*self.switches)  # which refuses an unknown name
        rest = [name for name in self._replacements if self._others and name not in self.switches]
        return self.method.only(*ticked, *rest)

    def _sliders(self, parameters: Sequence[str]) -> dict[str, Control]:
        """Describe the parameters' sliders. A value that is the paper's is said to be so."""
        if not self.method:
            return {}
        values, paper = self._variant(()).parameters, (self.method.published or self.method)
        specs, sliders = values.specs(), dict[str, Control]()
        for name in parameters:
            check_choice("a slider", name, list(specs))
            value, spec = getattr(values, name), paper.parameters.specs().get(name)
            spec = spec if spec and spec.default == value else specs[name]
            chosen = replace(spec, default=type(spec.default)(value), source="chosen")
            sliders[name] = spec if spec.default == value else chosen
        return sliders

    def _moved(self, name: str) -> None:
        """Redraw. The old picture stays only under a slider, which would flicker without it."""
        if name in self.switches:
            self._follow(name)
        if self._held:
            return
        if not isinstance(self.kinds[name], Spec):
            self.problem.value = WORKING
        self.redraw()

    def _follow(self, switch: str) -> None:
        """Move the sliders of the parameters that a replacement changes."""
        values = self._variant([s for s in self.switches if self.controls[s].value]).parameters
        names = self._replacements[switch].parameters
        self._put({name: getattr(values, name) for name in names if name in self.kinds})

    def _put(self, values: Mapping[str, Any]) -> None:
        """Move controls without redrawing: the switches first, as they may move sliders."""
        held, self._held = self._held, True
        try:
            for name in sorted(values, key=lambda name: name not in self.switches):
                self.controls[name].value = values[name]
        finally:
            self._held = held

    def _panels(self) -> tuple[Sequence[Panel], str]:
        values = {name: control.value for name, control in self.controls.items()}
        if not self.eyes:
            return self.view(**values), ""
        name, eye = values.pop("eye"), self.eye
        if not self.method:
            return self.view(eye, **values), eye.credit
        method = self._variant([switch for switch in self.switches if values.pop(switch)])
        specs: Mapping[str, Spec] = method.parameters.specs()
        changes: dict[str, Any] = {
            key: min(max(values.pop(key), spec.low), spec.high)  # a logarithm can overshoot
            for key, spec in specs.items()
            if key in values
        }
        earlier = self.flows.get(name) or lesson_eyes.flow(method, eye)
        self.flows[name] = earlier.using(method.replace(**changes))
        return self.view(eye, self.flows[name], **values), eye.credit

    def _laid_out(self) -> widgets.Widget:
        reset = widgets.Button(description="Reset", icon="undo", tooltip="Back to the defaults")
        reset.on_click(lambda _: self.set(**self.defaults))
        cells = []
        for name, each in self.controls.items():
            left, right = map(wrapping, self.labels(name))
            each.layout.width = "auto"
            if name in self.switches:
                each.layout.width = each.layout.min_width = "2em"
                box = widgets.HBox([each, right], layout={"align_items": "center"})
                cells += [left, box, wrapping("")]
            else:
                cells += [left, each, reset if name == "eye" else right]
        layout = {"grid_template_columns": COLUMNS, "align_items": "center"}
        grid = widgets.GridBox(cells if self.eyes else [*cells, reset], layout=layout)
        return widgets.VBox([grid, self.problem, self.picture])

    def _ipython_display_(self) -> None:
        if os.environ.get("IRISTEACH_STILL"):
            plots.show(*self.panels, alt=self.alt, columns=self.columns)
        else:
            frontend.show_live(self.widget, self._saved_page, self.alt)


def workbench(*chosen: MethodLike, eyes: lesson_eyes.Choice = lesson_eyes.NAMES) -> Explorer:
    """Return an explorer that steps through every stage of some methods, by default all."""
    named = {methods.method(each).name: each for each in chosen} or {name: name for name in METHODS}

    @cache
    def stages(eye: Sample, method: str) -> tuple[list[Panel], Panel]:
        flow = lesson_eyes.flow(named[method], eye)
        keys = flow.keys if "keys" in flow.method.extras else {}
        panels = [
            plots.picture(pixels, title)._replace(legend=tuple(keys.get(title, {}).items()))
            for title, pixels in flow.pictures().items()
        ]
        return panels, plots.outcome(flow.eye, eye, "Result")

    def view(eye: Sample, method: str, step: int) -> list[Panel]:
        steps, result = stages(eye, method)
        step = min(step, len(steps))
        before = steps[step - 2] if step > 1 else plots.picture(eye, "The photograph")
        now = steps[step - 1]
        return [
            before._replace(title=f"Before\n{before.title}"),
            now._replace(title=f"Step {step} of {len(steps)}\n{now.title}"),
            result,
        ]

    def fit_slider(_: object = None) -> None:
        bench.controls["step"].max = len(stages(bench.eye, bench.controls["method"].value)[0])

    def show_anew(_: object) -> None:
        """Make the slider's row again, as its End key would keep the maximum that it began with."""
        grid = bench.widget.children[0]
        cells, grid.children = grid.children, grid.children[:-3]
        grid.children = cells

    alt = "One step of the chosen method, between the step before it and the final mask."
    step = Spec(1, 1, 2, "step of the method")
    bench = Explorer(view, eyes=eyes, alt=alt, method=list(named), step=step)
    bench.picture.observe(fit_slider, "value")
    bench.controls["step"].observe(show_anew, "max")
    fit_slider()
    return bench
