"""Four graded assignments, written out as an nbgrader course.

Each is a Markdown template. It draws its own numbers with ``choose`` and ``new_seed``, and its
code cells are fenced as ``python given NAME``, ``python answer NAME`` or ``python test NAME
POINTS``. A test makes its own inputs, and sees only ``np`` and the student's answers.
"""

import random
import re
import secrets
import textwrap
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from iristeach.core.errors import InputError
from iristeach.core.files import write_whole
from iristeach_lecturer.notebooks import source_notebooks
from iristeach_lecturer.templating import fill

ASSIGNMENTS = ("1_measures", "2_outlines", "3_pixels", "4_recognition")
CODE = re.compile(r"^```python (given|answer|test) (\w+) ?(\d*)\n(.*?)\n```$", re.M | re.S)
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
SECONDS = 60
"""The time that one cell may take when it is marked."""
SCOPE = (
    "from iristeach.teaching.scope import run_tests as _run_tests\n\n\n@_run_tests\ndef _tests():\n"
)
CONFIG = "nbgrader_config.py"
NOTED_SEED = re.compile(rb"--seed (\d+)")


def write_assignments(folder: Path, seed: int | None = None) -> None:
    """Write ``nbgrader_config.py`` and ``source/``, with solutions, points and hidden tests.

    The seed decides the numbers in the tasks and the eyes that they use. By default it is 128
    random bits, as a student who guesses it can write out the solutions. If any of the files
    exists and differs, nothing is written.
    """
    seed = secrets.randbits(128) if seed is None else seed
    texts = {folder / CONFIG: fill("nbgrader_config.py.jinja", seed=seed, seconds=SECONDS)}
    for name in ASSIGNMENTS:
        texts[folder / "source" / name / f"{name}.ipynb"] = nbformat.writes(assignment(name, seed))
    for path, text in texts.items():
        if path.exists() and path.read_bytes() != text.encode():
            raise InputError(
                f"{path}: already exists. Nothing was written; choose another folder, or put one "
                f"more assignment into this course, as with --add {ASSIGNMENTS[-1]}"
            )
    for path, text in texts.items():
        write_whole(path, text.encode())


def add_assignment(folder: Path, name: str, seed: int | None = None) -> Path:
    """Write one more of the `ASSIGNMENTS` into a course of any release, and change nothing else.

    By default it takes the seed that is noted in the course's ``nbgrader_config.py``.
    """
    if name not in ASSIGNMENTS:
        raise InputError(f"no assignment {name!r}; choose from {', '.join(ASSIGNMENTS)}")
    source_notebooks(folder)  # refuses a folder that is no course
    path = folder / "source" / name / f"{name}.ipynb"
    if any(path.parent.glob("*.ipynb")):
        raise InputError(f"{path.parent}: already exists. Nothing was written")
    if seed is None:
        noted = (folder / CONFIG).is_file() and NOTED_SEED.search((folder / CONFIG).read_bytes())
        if not noted:
            raise InputError(f"{folder / CONFIG}: notes no seed. Give a long, secret one as --seed")
        seed = int(noted[1])
    write_whole(path, nbformat.writes(assignment(name, seed)).encode())
    return path


def assignment(name: str, seed: int) -> nbformat.NotebookNode:
    """Return the lecturer's version of one of the `ASSIGNMENTS`."""
    rng = random.Random(f"{name} {seed}")
    text = fill(
        f"source/{name}.md.jinja",
        name=name,
        seconds=SECONDS,
        choose=rng.choice,
        new_seed=lambda: rng.randrange(10**8),
    )
    cells, end = [], 0
    for code in CODE.finditer(text):
        cells += [new_markdown_cell(text[end : code.start()].strip()), _code_cell(*code.groups())]
        end = code.end()
    cells = [cell for cell in (*cells, new_markdown_cell(text[end:].strip())) if cell.source]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # in place of a random one
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


def scoped(tests: str) -> str:
    """Return a test cell's code as the body of a function, which `scope.run_tests` then runs."""
    return SCOPE + textwrap.indent(tests, "    ")


def _code_cell(kind: str, name: str, points: str, source: str) -> nbformat.NotebookNode:
    grading = {
        "schema_version": 3,
        "grade_id": f"{kind}_{name}",
        "solution": kind == "answer",
        "locked": kind != "answer",
        "grade": kind == "test",
        "task": False,
    }
    if kind == "test":
        source, grading["points"] = scoped(source), int(points)
    return new_code_cell(source, metadata={"nbgrader": grading})
