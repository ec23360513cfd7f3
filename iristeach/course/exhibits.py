"""Show the input on which an answer failed: as a picture where it is one, else as numbers."""

import base64
import html
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from iristeach.core.geometry import Box, Circle, Ellipse, Parabola
from iristeach.core.images import encode_png
from iristeach.course import plots
from iristeach.course.differences import differs, shown
from iristeach.course.page import Panel, compose

YOURS, RIGHT = "your result", "the right result"
SHAPES = Box, Circle, Ellipse, Parabola
READABLE = 64
"""An array with no more values than this is also printed."""


def as_html(values: Mapping[str, Any], tolerance: float) -> str:
    """Return the arguments of a call, and its two results, by name."""
    flat = dict(part for name, value in values.items() for part in _parts(name, value))
    marks = [plots.mark(value, name) for name, value in flat.items() if isinstance(value, SHAPES)]
    panels: list[Panel] = []
    lines = []
    for name, value in flat.items():
        panel = _panel(name, value, [] if panels else marks)
        panels += [panel] if panel else []
        if not panel or value.size <= READABLE:
            numbers = shown(value)
            if panel and value.ndim == 3:  # a line for each row of pixels
                numbers = re.sub(r"\n +(?=\[[^\[])", " ", numbers).replace("\n\n", "\n")
            numbers = numbers.replace("\n", "\n" + " " * (len(name) + 2))
            lines.append(f"{name}: {numbers}")
    mine, right = flat.get(YOURS, ()), flat.get(RIGHT, ())
    if _is_picture(mine) and _is_picture(right) and np.shape(mine) == np.shape(right):
        wrong = np.atleast_3d(differs(np.asarray(mine), np.asarray(right), tolerance)).any(axis=2)
        panels.append(plots.picture(np.asarray(wrong), "white where they differ"))
    numbers = html.escape("\n".join(lines))
    text = f'<pre style="margin: 0.5em 0; overflow-x: auto">{numbers}</pre>'
    if not panels:
        return text
    png = base64.b64encode(encode_png(compose(panels, columns=5))).decode()
    alt = html.escape(f"Pictures of {', '.join(panel.title for panel in panels)}")
    return f'<p><img src="data:image/png;base64,{png}" alt="{alt}"></p>{text}'


def _parts(name: str, value: Any) -> list[tuple[str, Any]]:
    """Take a short tuple that holds arrays apart."""
    if not (isinstance(value, tuple) and len(value) < 7 and any(map(_is_array, value))):
        return [(name, value)]
    fields = getattr(value, "_fields", [f"[{n}]" for n in range(len(value))])
    return [(f"{name} {field}", part) for field, part in zip(fields, value, strict=True)]


def _is_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.size > 0


def _is_picture(value: Any) -> bool:
    shape = value.shape if _is_array(value) else ()
    return (len(shape) == 2 and min(shape) > 2) or shape[2:] == (3,)


def _panel(name: str, value: Any, marks: list[plots.mark]) -> Panel | None:
    if _is_picture(value):
        if value.ndim == 3 and value.dtype != np.uint8:
            value = value / max(float(np.nanmax(value)), 1)
        return plots.picture(np.nan_to_num(value), name, *marks)
    if not _is_array(value) or value.size <= 12:
        return None
    if value.ndim == 1:
        return plots.chart(name, "index", "value", plots.line(np.arange(len(value)), value + 0.0))
    if value.shape[1:] == (2,):
        return plots.chart(name, "column 0", "column 1", plots.dots(*(value.T + 0.0)))
    return None
