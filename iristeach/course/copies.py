"""The worked lessons, and the student's copy of each."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

Notebook = dict[str, Any]

PACKAGED = Path(__file__).with_name("notebooks")
FOLDER = PACKAGED if PACKAGED.is_dir() else Path(__file__).parents[2] / "notebooks"
"""Holds the worked lessons and their checks. A wheel has it inside the package."""

SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION\n(.*?)^ *### END SOLUTION$", re.M | re.S)
CHECK = re.compile(r"^check\((\w+)\)[ \t]*$", re.M)
FOLDED = "<details><summary>Solution</summary>\n\n```python\n{}\n```\n\n</details>"
BLANK = r"\1raise NotImplementedError  # replace this line with your code"


def lessons() -> list[Path]:
    """Return the worked lessons in order."""
    return sorted(FOLDER.glob("[0-9][0-9]_*.ipynb"))


def source(cell: Notebook) -> str:
    """Return a cell's text, which a file may store as a list of lines."""
    return "".join(cell["source"])


def tags(cell: Notebook) -> list[str]:
    """Return a cell's tags."""
    return list(cell["metadata"].get("tags", []))


def fingerprint(text: str) -> str:
    """Return a short hash, by which a later release knows what has changed."""
    return hashlib.sha256(text.strip().encode()).hexdigest()[:12]


def student_copy(lesson: Path) -> Notebook:
    """Blank a lesson's solutions, fold each away after its hints, and drop its regression checks.

    A solution has a cell of its own, since a double-click shows the whole source of a cell.
    The metadata says what the copy was made from, for `iristeach.course.migration`.
    """
    notebook = json.loads(lesson.read_bytes())
    cells: list[Notebook] = []
    blanks: dict[str, str] = {}
    solution = None
    for cell in notebook["cells"]:
        if solution and "hint" not in tags(cell):
            cells, solution = [*cells, solution], None
        if "regression" in tags(cell):
            continue
        cell["source"] = text = source(cell)
        if cell["cell_type"] == "code" and SOLUTION.search(text):
            cell["source"], solution = SOLUTION.sub(BLANK, text), _solution(cell["id"], text)
            blanks |= dict.fromkeys(CHECK.findall(text), fingerprint(cell["source"]))
        cells.append(cell)
    notebook["cells"] = [*cells, solution] if solution else cells
    edition = fingerprint("\n".join(map(source, notebook["cells"])))
    notebook["metadata"]["iristeach"] = {
        "file": lesson.name,
        "edition": edition,
        "exercises": list(blanks),
        "blanks": list(blanks.values()),
    }
    return notebook


def _solution(exercise_id: str, code: str) -> Notebook:
    solved = re.sub(r"^ *### (BEGIN|END) SOLUTION\n?", "", CHECK.sub("", code), flags=re.M)
    return {
        "cell_type": "markdown",
        "id": f"{exercise_id}-solution",
        "metadata": {"editable": False, "tags": ["solution"]},
        "source": FOLDED.format(solved.strip()),
    }
