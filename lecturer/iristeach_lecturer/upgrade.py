"""Bringing an assignment that iristeach 0.1.0 wrote up to date, with all edits and answers kept."""

import ast
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from iristeach.core.errors import InputError
from iristeach.core.files import write_whole
from iristeach_lecturer.assignments import CONFIG, SCOPE, scoped
from iristeach_lecturer.notebooks import grade_id, read_notebook, source_notebooks
from iristeach_lecturer.templating import fill

BACKUP = "before-upgrade"
MOVED = {
    "core": "drawing errors eyelids files geometry histograms images metrics quality result",
    "tools": "batch evaluation",
}
OLD_RESTORING = """\
# Put back a test cell that a student has deleted, so that their answer is still marked.
c.OverwriteCells.add_missing_cells = True
"""
# These tests took names from the first cell, and among them an eye whose pixels have changed.
OWN_INPUTS = {
    "assert np.isclose(boundary_score(swollen, eye.disc), 1)": (
        "y, x = np.indices((81, 81)) - 40\n"
        "disc, swollen = np.hypot(x, y) <= 30, np.hypot(x, y) <= 31\n"
        "bitten = disc & (y < 15)\n"
        "assert np.isclose(boundary_score(swollen, disc), 1)"
    ),
    "boundary_score(bitten, eye.disc)": "boundary_score(bitten, disc)",
    "nothing = np.zeros_like(eye.disc)": "nothing = np.zeros((20, 20), bool)",
    "boundary_score(nothing, eye.disc) == boundary_score(eye.disc, nothing)": (
        "boundary_score(nothing, ~nothing) == boundary_score(~nothing, nothing)"
    ),
    "other = random_eye(": "from iristeach.data.synthetic import random_eye\nother = random_eye(",
    "found = features(np.full(": (
        "from iristeach.core.geometry import Circle\nfound = features(np.full("
    ),
}
OUR_TESTS = re.compile(
    r"test_(outline|boundary_score(_limits)?|cheapest_threshold|p_value|edge_strength"
    r"|best_path(_sizes)?|best_loop|bridged|features|fit|label_costs|settle(_order)?)"
)


def upgraded(notebook: NotebookNode) -> NotebookNode:
    """Return a lecturer's or a student's notebook with today's imports, and its tests scoped.

    A notebook that is up to date comes back equal.
    """
    notebook = nbformat.from_dict(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.source = _with_moved_modules(cell.source)
            if OUR_TESTS.fullmatch(grade_id(cell)) and _can_be_scoped(cell.source):
                for old, new in OWN_INPUTS.items():
                    cell.source = cell.source.replace(old, new)
                cell.source = scoped(cell.source)
    return notebook


def upgrade_notebook(path: Path) -> Path | None:
    """Write an upgraded copy beside a notebook and return its path, or None if none is needed."""
    notebook, copy = read_notebook(path), path.with_name(f"{path.stem}-upgraded.ipynb")
    if (new := upgraded(notebook)) == notebook:
        return None
    if copy.exists():
        raise InputError(f"{copy}: already exists. Nothing was written")
    write_whole(copy, nbformat.writes(new).encode())
    return copy


def upgrade_course(folder: Path) -> list[Path]:
    """Upgrade a course in place, and return the files changed. The old ones go to `BACKUP`."""
    changes = {}
    for path in source_notebooks(folder):
        if (new := upgraded(notebook := read_notebook(path))) != notebook:
            changes[path] = nbformat.writes(new)
    config = folder / CONFIG
    if config.is_file() and OLD_RESTORING in (text := config.read_text("utf-8")):
        changes[config] = text.replace(OLD_RESTORING, fill("restoring.py.jinja"))
    # Not beside the notebooks: nbgrader hands out every other file that it finds in source/.
    backups = {path: folder / BACKUP / path.relative_to(folder) for path in changes}
    for path, backup in backups.items():
        if backup.exists() and backup.read_bytes() != path.read_bytes():
            raise InputError(f"{backup}: already exists. Nothing was written")
    for path, text in changes.items():
        write_whole(backups[path], path.read_bytes())
        write_whole(path, text.encode())
    return list(changes)


def _with_moved_modules(code: str) -> str:
    for package, modules in MOVED.items():
        module = f"({modules.replace(' ', '|')})"
        code = re.sub(rf"\biristeach\.{module}\b", rf"iristeach.{package}.\1", code)
        alone = rf"from iristeach import {module}\b(?!\s*,)"
        code = re.sub(alone, rf"from iristeach.{package} import \1", code)
    return code


def _can_be_scoped(code: str) -> bool:
    """A cell that ends in a value may be giving part of its points, which a function would lose."""
    try:
        return SCOPE not in code and not isinstance(ast.parse(code).body[-1], ast.Expr)
    except (SyntaxError, ValueError, IndexError):
        return False
