"""What a widget needs in the browser: to keep its keys, and a picture for when it is asleep."""

import base64
import html
import os
from pathlib import Path

import numpy as np
from IPython.display import HTML, display
from ipywidgets import DOMWidget

from iristeach.course.page import SHOWN, jpeg
from iristeach.course.returning import RUN_TO_HERE, about_errors, go_on_after_errors

SCRIPT_AND_STYLE = Path(__file__).with_name("frontend.html").read_text("utf-8")
ASLEEP = """<div class="iristeach-asleep" hidden><p>{button} This is a saved picture. Press the
button, or choose Run ▸ Run All Cells, to get its sliders back.</p>{picture}</div>"""


def guard_keys() -> None:
    """Keep the keys that are pressed in any widget from acting on the notebook.

    Each lesson's first cell calls this, so it also keeps one faulty cell from stopping the rest.
    """
    go_on_after_errors()
    if not os.environ.get("IRISTEACH_STILL"):
        display(HTML(SCRIPT_AND_STYLE))


def show_live(widget: DOMWidget, page: np.ndarray, alt: str) -> None:
    """Display a widget, and ``page`` in its place whenever no kernel is behind it.

    ``page`` is saved with the notebook, so it must not show a user's own photograph.
    """
    data = base64.b64encode(jpeg(page, 80)).decode()
    picture = (
        f'<img src="data:image/jpeg;base64,{data}" alt="{html.escape(alt)}" '
        f'width="{SHOWN * page.shape[1]:.0f}">'
    )
    widget.add_class("iristeach-live")
    asleep = ASLEEP.format(button=RUN_TO_HERE, picture=picture)
    if errors := about_errors():
        display(HTML(errors))
    display(widget, HTML(asleep + SCRIPT_AND_STYLE))
