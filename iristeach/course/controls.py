"""An explorer's sliders, tick boxes and menus, and the words beside them."""

import html
import re
from collections.abc import Sequence
from typing import Any

import ipywidgets as widgets
import numpy as np

from iristeach.core.parameters import Spec

Control = Spec | bool | Sequence[str]
SOURCES = {"paper": "the paper's", "calibrated": "calibrated", "chosen": "our choice"}


def control(kind: Control) -> widgets.Widget:
    """Return a slider for a `Spec`, a tick box for a bool, and a menu for strings."""
    if isinstance(kind, bool):
        return widgets.Checkbox(kind, indent=False)
    if not isinstance(kind, Spec):
        return widgets.Dropdown(options=kind)
    if kind.whole:
        return widgets.IntSlider(kind.default, kind.low, kind.high)
    if 0 < 100 * kind.low <= kind.high:
        low, start, high = np.log10([kind.low, kind.default, kind.high])
        reach = start - low or high - low  # a whole number of steps, or the browser would round
        step = reach / np.ceil(100 * reach / (high - low))
        return widgets.FloatLogSlider(
            kind.default, min=low, max=high, step=step, readout_format=".3r"
        )
    step = _step(kind)
    digits = f".{max(0, -int(np.floor(np.log10(step))))}f"
    return widgets.FloatSlider(
        kind.default, min=kind.low, max=kind.high, step=step, readout_format=digits
    )


def _step(spec: Spec) -> float:
    """Return a round step, near a hundredth of the range, that lands on the default if it can."""
    steps = np.outer(10.0 ** np.arange(-8, 8), (1, 2, 5)).ravel()
    nearest = np.searchsorted(steps, (spec.high - spec.low) / 101)
    choices = steps[[nearest, nearest - 1, nearest - 2]]
    counts = (spec.default - spec.low) / choices
    return float(choices[np.isclose(counts, counts.round()).argmax()])


def labels(name: str, kind: Control, parameter: bool) -> tuple[str, str]:
    """Return the HTML that stands to the left and to the right of a control.

    Only a ``parameter`` of the method, or a value that has a source, is said to have a default.
    """
    if not isinstance(kind, Spec):
        return html.escape(name.replace("_", " ")), ""
    symbol = re.sub(r"_(\w+)", r"<sub>\1</sub>", html.escape(kind.symbol))
    default = f"default {in_words(kind.default)} ({SOURCES[kind.source]})"
    if kind.source == "chosen" and not parameter:
        default = f"starts at {in_words(kind.default)}"
    return f"<b>{symbol}</b> " * bool(symbol) + html.escape(kind.meaning), default


def in_words(value: Any) -> str:
    """Write a control's value as a student would: 1000 and 0.00003, never with an exponent."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return np.format_float_positional(value, 3, fractional=False, trim="-")
    return str(value)


def positions(widget: widgets.Widget, count: int = 2) -> list[Any]:
    """Return up to ``count`` evenly spaced values of a slider, or all of another control."""
    if isinstance(widget, widgets.Checkbox):
        return [False, True]
    if isinstance(widget, widgets.Dropdown):
        return list(widget.options)
    steps = np.linspace(0, (widget.max - widget.min) / widget.step, count).round()
    values = np.minimum(widget.min + np.unique(steps) * widget.step, widget.max)
    if isinstance(widget, widgets.FloatLogSlider):
        return (10**values).tolist()
    return values.astype(type(widget.value)).tolist()


def wrapping(words: str) -> widgets.HTML:
    """Return a label that takes as many lines as it needs."""
    return widgets.HTML(f'<div style="line-height: 1.3; padding: 5px 0">{words}</div>')
