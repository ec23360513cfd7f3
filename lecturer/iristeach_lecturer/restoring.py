"""Putting a student's code and the lecturer's cells together into the notebook that is marked.

Students delete, copy, move and edit cells, and some editors drop the metadata by which nbgrader
knows them. So we keep all the code that the student wrote, in its order, and take each given cell
and each test afresh from the lecturer's notebook.
"""

import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from iristeach_lecturer.notebooks import (
    defined,
    gist,
    grade_id,
    handed_out,
    is_answer,
    is_test,
    read_notebook,
)
from iristeach_lecturer.upgrade import upgraded

# What a student needed on Colab must not change the lecturer's own installation.
INSTALLING = re.compile(
    r"^([ \t]*)(?:[%!].*\b)?(?:pip3?|conda|mamba) +(?:un)?install\b(?:.*\\\n)*.*", re.M
)


def restored(submission: NotebookNode, source: NotebookNode) -> NotebookNode:
    """Return the notebook to run for a submission. Both must be `upgraded`.

    A test stays where the student has it, if its answer comes before. Otherwise it goes last.
    """
    ours = {grade_id(cell): cell for cell in source.cells if grade_id(cell)}
    untouched = {handed_out(cell): name for name, cell in ours.items() if handed_out(cell)}
    functions = _functions_asked_for(source)
    waiting, written = dict(ours), set[str]()
    cells: list[NotebookNode] = []

    def put(name: str) -> None:
        if name in waiting:
            cells.append(nbformat.from_dict(waiting.pop(name)))

    for name in ours:
        if is_answer(ours[name]) or is_test(ours[name]):
            break
        put(name)  # the imports and data at the top
    for cell in submission.cells:
        name = untouched.get(gist(cell.source), grade_id(cell))
        original, asked = ours.get(name, cell), functions.get(name, set())
        edited = gist(cell.source) not in untouched
        if name in ours and is_answer(original):
            if not edited and asked & written:
                continue  # a placeholder must not undo an answer above it
            own = _students(cell, original.cell_type)
            own.metadata = waiting.pop(name).metadata if name in waiting else {}
            cells.append(own)
        else:
            own = _students(cell, cell.cell_type)
            if not is_test(original):
                put(name)
            if edited:
                cells.append(own)
        if edited and own.cell_type == "code":
            written |= defined(own.source)
        if name in ours and is_test(original) and (asked & written or not asked):
            put(name)
    for name in [name for name in waiting if not is_answer(ours[name])]:
        put(name)
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return new_notebook(cells=cells, metadata=source.metadata)


def own_code(submission: NotebookNode, source: NotebookNode) -> tuple[str, ...]:
    """Return the cells of code that the student has written or changed."""
    given = {handed_out(cell) for cell in source.cells} | {()}
    cells = restored(submission, source).cells
    code = [
        cell
        for cell in cells
        if cell.cell_type == "code" and (is_answer(cell) or not grade_id(cell))
    ]
    return tuple(cell.source for cell in code if gist(cell.source) not in given)


def for_nbgrader(notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
    """Be the preprocessor that a course's ``nbgrader_config.py`` puts before nbgrader's own."""
    names = resources["nbgrader"]
    source = read_notebook(Path("source", names["assignment"], names["notebook"] + ".ipynb"))
    return restored(upgraded(notebook), upgraded(source)), resources


def _functions_asked_for(source: NotebookNode) -> dict[str, set[str]]:
    """Return, for each answer and each test, the names that its answer must define."""
    functions, latest = {}, set[str]()
    for cell in source.cells:
        if is_answer(cell):
            latest = defined("\n".join(handed_out(cell)))
        if is_answer(cell) or is_test(cell):
            functions[grade_id(cell)] = latest
    return functions


def _students(cell: NotebookNode, cell_type: str) -> NotebookNode:
    """Return a student's cell without its outputs, and without tags such as "skip-execution"."""
    if cell_type != "code":
        return new_markdown_cell(cell.source)
    return new_code_cell(INSTALLING.sub(r"\1pass  # nothing is installed in marking", cell.source))
