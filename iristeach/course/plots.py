"""All that a lesson draws with. The same panels serve `show` and the explorers.

Examples
--------
>>> show(
...     picture(eye, "The limbus", mark(eye.limbus, "truth")),
...     chart("Red", "level (0 to 255)", "pixels (%)", histogram(red), cut(80, "threshold")),
...     alt="An eye with its limbus, and a histogram whose dark peak lies below the threshold.",
... )  # doctest: +SKIP
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from IPython.core.pylabtools import print_figure
from IPython.display import Image, Markdown, display

from iristeach.core.drawing import BLUE, GREEN, ORANGE, PINK, RED, YELLOW
from iristeach.core.images import encode_png
from iristeach.course.charts import (
    BLACK,
    GREY,
    NAVY,
    bars,
    chart,
    columns,
    cut,
    dots,
    histogram,
    level,
    line,
)
from iristeach.course.page import SHOWN, Panel, compose
from iristeach.course.pictures import errors, iou, mark, outcome, picture

__all__ = [
    "BLACK", "BLUE", "GREEN", "GREY", "NAVY", "ORANGE", "PINK", "RED", "YELLOW",
    "bars", "chart", "columns", "cut", "described", "dots", "errors", "histogram", "iou",
    "level", "line", "mark", "outcome", "picture", "show", "table",
]  # fmt: skip


def show(*panels: Panel, alt: str, columns: int | None = None) -> None:
    """Display panels three to a row, or with ``columns`` of them filling each row.

    ``alt`` tells a reader who cannot see the figure what it shows, in a sentence or two.
    """
    page = compose(panels, columns)
    _display(encode_png(page), alt, round(SHOWN * page.shape[1]))


def described(thing: Any, alt: str) -> None:
    """Display something that draws itself, such as a `Result` or a matplotlib figure."""
    _display(print_figure(thing) if hasattr(thing, "savefig") else thing._repr_png_(), alt)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Display a table. Floats get three significant figures."""
    cells = [
        [f"{c:.3g}" if isinstance(c, float | np.floating) else str(c) for c in row] for row in rows
    ]
    lines = [header, ["---"] * len(header), *cells]
    display(Markdown("\n".join(f"| {' | '.join(row)} |" for row in lines)))


def _display(png: bytes, alt: str, width: int | None = None) -> None:
    # As metadata, since the IPython of Colab has no argument for alt text.
    display(Image(png, width=width, metadata={"alt": alt}))
