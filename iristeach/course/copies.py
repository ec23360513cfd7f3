"""The worked lessons, and the student's copy of each."""

import json
import re
from pathlib import Path
from typing import Any

from iristeach.core.files import digest

Notebook = dict[str, Any]

PACKAGED = Path(__file__).with_name("notebooks")
FOLDER = PACKAGED if PACKAGED.is_dir() else Path(__file__).parents[2] / "notebooks"
"""Holds the worked lessons and their checks. A wheel has it inside the package."""

SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION\n(.*?)^ *### END SOLUTION$", re.M | re.S)
CHECK = re.compile(r"^check\((\w+)\)[ \t]*$", re.M)
FOLDED = "<details><summary>Solution</summary>\n\n```python\n{}\n```\n\n</details>"
BLANK = r"\1raise NotImplementedError  # replace this line with your code"
GRADED = {"grade": True, "solution": False, "locked": False, "points": 1, "schema_version": 3}
"""What makes nbgrader's Validate button look at a cell. Without it, a blank lesson passes."""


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
    return digest(text.strip().encode())[:12]


def edition(cells: list[Notebook]) -> str:
    """Return the `fingerprint` of all the text in a notebook."""
    return fingerprint("\n".join(map(source, cells)))


def saved_cells(notebook: Path) -> list[Notebook]:
    """Return a file's cells, but for empty ones. A missing or damaged file has none."""
    try:
        return [cell for cell in json.loads(notebook.read_bytes())["cells"] if source(cell)]
    except (OSError, ValueError, KeyError, TypeError):
        return []


def encoded(notebook: Notebook) -> bytes:
    """Return the file of a notebook."""
    return json.dumps(notebook, indent=1).encode()


def student_copy(lesson: Path, solutions: bool = True) -> Notebook:
    """Blank a lesson's solutions, fold each away after its hints, and drop its regression checks.

    A solution has a cell of its own, since a double-click shows the whole source of a cell.
    The metadata says what the copy was made from, for `iristeach.course.migration`.
    """
    notebook = json.loads(lesson.read_bytes())
    cells: list[Notebook] = []
    blanks: dict[str, str] = {}
    waiting: list[Notebook] = []  # a solution, until its hints have gone by
    for cell in notebook["cells"]:
        if "hint" not in tags(cell):
            cells, waiting = cells + waiting, []
        if "regression" in tags(cell):
            continue
        cell["source"] = text = source(cell)
        if cell["cell_type"] == "code" and SOLUTION.search(text):
            cell["source"] = SOLUTION.sub(BLANK, text)
            cell["metadata"]["nbgrader"] = GRADED | {"grade_id": cell["id"]}
            waiting = [_solution(cell["id"], text)] if solutions else []
            blanks |= dict.fromkeys(CHECK.findall(text), fingerprint(cell["source"]))
        elif cell["metadata"].get("jupyter", {}).get("source_hidden"):
            # Colab folds a cell that is a "form", and shows its title.
            cell["source"] = re.sub("^# ", "# @title ", text)
            cell["metadata"]["cellView"] = "form"
        cells.append(cell)
    notebook["cells"] = cells + waiting
    notebook["metadata"]["iristeach"] = {
        "file": lesson.name,
        "edition": edition(notebook["cells"]),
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
