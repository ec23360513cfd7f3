"""Help a student who runs a cell in the middle of a lesson, in a kernel that has just started.

`iristeach lab` has each kernel import this as it starts, so it imports nothing that is slow.
"""

import html
import sys
from functools import cache
from typing import Any

RUN_TO_HERE = """<button class="jp-mod-styled jp-mod-accept" style="padding: 0 1em; cursor: pointer"
data-commandlinker-command="apputils:run-all-enabled"
data-commandlinker-args='{"commands": ["notebook:run-all-above", "notebook:run-cell"]}'
>▶ Run the lesson up to here</button>"""
NOT_STARTED = (
    "This cell needs the cells above it, and they have not been run since the notebook was opened. "
    "Your answers are safe. Press the button, or choose Run ▸ Run All Cells."
)
SKIPPED = "If this name comes from a cell above, that cell has not been run yet."
STOPPED = '<p role="alert"><b>✗ Another cell stopped with an error:</b> <code>{}</code></p>'

_errors: dict[str, str] = {}
"""By a cell's id, the error with which it stopped when it was last run."""


@cache
def go_on_after_errors() -> None:
    """Run the cells that wait behind a faulty one, whose error is still shown.

    JupyterLab empties each cell that it is about to run. If an error then cancelled them, they
    would have lost their pictures. The stop button still cancels them, and so does any error under
    a program such as nbconvert, which sends no cell's id.
    """
    from IPython import get_ipython

    def after(result: Any) -> None:
        request = getattr(shell, "parent_header", {}).get("metadata", {})
        for cell in request.get("cellId"), *request.get("deletedCells", ()):
            _errors.pop(cell, None)
        error = result and (result.error_before_exec or result.error_in_exec)
        if "cellId" in request and isinstance(error, Exception):
            start = result.info.raw_cell.strip().splitlines()[0]
            _errors[request["cellId"]] = f"{start} … {type(error).__name__}: {error}"
            result.error_before_exec = result.error_in_exec = None

    if shell := get_ipython():
        shell.events.register("post_run_cell", after)


def about_errors() -> str:
    """Return HTML that names the first cell which stopped and has not been put right, or ""."""
    return next((STOPPED.format(html.escape(error)) for error in _errors.values()), "")


def explain_missing_names() -> None:
    """Add the likely cure to a NameError. Until a lesson's first cell has run, show it alone."""
    if not (shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython()):
        return
    from IPython.display import HTML, display

    def explain(shell: Any, *error: Any, **options: Any) -> None:
        if started := "iristeach.course.frontend" in sys.modules:
            shell.showtraceback(error, **options)
        words = SKIPPED if started else f"{NOT_STARTED} (Python says: {error[1]}.)"
        display(HTML(f"<p>{RUN_TO_HERE} {html.escape(words)}</p>{about_errors()}"))

    shell.set_custom_exc((NameError,), explain)
