"""Reading the notebooks of an nbgrader course, and those that students hand in."""

import json
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from iristeach.core.errors import InputError

MAX_BYTES = 200 * 10**6
LEFT_OUT = re.compile(r"### BEGIN (SOLUTION|HIDDEN TESTS).*?### END \1", re.S)
CELL_TYPES = "code", "markdown", "raw"
STUB = "raise NotImplementedError()"


def source_notebooks(course: Path) -> list[Path]:
    """Return the lecturer's notebooks, which hold the solutions and the hidden tests."""
    if not (paths := sorted(course.glob("source/[!.]*/[!.]*.ipynb"))):
        raise InputError(f"{course}: not a course, as it has no source/NAME/NAME.ipynb")
    return paths


def read_notebook(path: Path, name: object = None) -> NotebookNode:
    """Read a notebook, whatever its file is called. An error calls it ``name``, if one is given."""
    name = name or path
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{name}: larger than the limit of {MAX_BYTES // 10**6} MB")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None
    try:
        notebook = nbformat.v4.to_notebook_json(json.loads(data))
        for cell in notebook.cells:
            (cell.source + grade_id(cell)).encode()  # fails unless both are proper text
            if cell.cell_type not in CELL_TYPES:
                raise ValueError(cell.cell_type)
    except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
        cause = "not a notebook (.ipynb)"
        if not data or b'"cell_type"' in data:
            cause = "the notebook is cut short or damaged" if data else "the file is empty"
        raise InputError(f"{name}: {cause}") from None
    return notebook


def grade_id(cell: NotebookNode) -> str:
    """Return nbgrader's name for a cell, or "" if it has none."""
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def is_answer(cell: NotebookNode) -> bool:
    """Tell whether this cell of a lecturer's notebook is for the student to fill in."""
    return cell.metadata.get("nbgrader", {}).get("solution", False)


def is_test(cell: NotebookNode) -> bool:
    """Tell whether this cell of a lecturer's notebook gives points by being run."""
    graded = cell.metadata.get("nbgrader", {}).get("grade", False)
    return graded and cell.cell_type == "code" and not is_answer(cell)


def gist(code: str) -> tuple[str, ...]:
    """Return the lines of code that say something: no comments, blanks or placeholders."""
    lines = (line.rstrip() for line in code.splitlines())
    return tuple(line for line in lines if line.lstrip()[:1] not in "#" and line.lstrip() != STUB)


def handed_out(cell: NotebookNode) -> tuple[str, ...]:
    """Return the `gist` of a lecturer's cell as the students got it."""
    return gist(LEFT_OUT.sub("", cell.source))


def defined(code: str) -> set[str]:
    """Return the names that this code gives a value, outside any function."""
    return set(re.findall(r"^(?:def +|(?=\w+ *=[^=]))(\w+)", code, re.M))
