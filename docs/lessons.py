"""Turn a worked lesson into the notebook that the site runs and shows."""

import re
import tomllib
from itertools import takewhile
from pathlib import Path
from typing import Any

from iristeach.course.copies import Notebook, source, student_copy

HERE = Path(__file__).resolve().parent
EXPLORER = re.compile(r"\bExplorer\(\s*(\w+)|\b(workbench)\(")
QUESTION_OR_ANSWER = re.compile(r"<details>|[^#]*\*\*(Question|Predict)")
QUOTED = re.compile(r'["“]([\w ]+)["”]')

# `import` would leave a name among the lesson's own.
FRAMES = "__import__('frames')"


def for_site(path: Path, folder: Path, note: str) -> Notebook:
    """Return the student's copy, with a note under its title and the hidden cells for frames.py.

    As the needs are written into cells, a lesson runs again when its needs have changed.
    """
    lesson, needs = student_copy(path), table().get(path.name[:2], {})
    cells = lesson["cells"]
    if gone := needs.keys() - {view(cell) for cell in cells}:
        raise ValueError(f"docs/frames.toml names {sorted(gone)}, not explorers of {path.name}")
    cells[0]["source"] += "\n" + note
    start = f"__import__('sys').path.append({str(HERE)!r})\n{FRAMES}.install({str(folder)!r})"
    lesson["cells"] = [_hidden("site", start)]
    for place, cell in enumerate(cells):
        cell["source"] = cell["source"].replace("# @title ", "# ")  # for Colab alone
        if name := view(cell):
            wanted = needs.get(name, {}) | {"quoted": QUOTED.findall(questions(cells, place))}
            code = f"{FRAMES}.coming[:] = [{FRAMES}.Needs(**{wanted!r})]"
            lesson["cells"].append(_hidden(f"site-{place}", code))
        lesson["cells"].append(cell)
    return lesson


def table() -> dict[str, dict[str, dict[str, Any]]]:
    """Return the needs in frames.toml, by the lesson's number and the explorer's view."""
    return tomllib.loads((HERE / "frames.toml").read_text("utf-8"))


def view(cell: Notebook) -> str | None:
    """Return the name of the view of a cell's explorer, or "workbench", if it has one."""
    found = EXPLORER.search(source(cell)) if cell["cell_type"] == "code" else None
    return found and (found[1] or found[2])


def questions(cells: list[Notebook], place: int) -> str:
    """Return the text cell before an explorer, and the questions and answers that follow it."""
    before = [cell for cell in cells[:place] if cell["cell_type"] == "markdown"][-1:]
    after = takewhile(lambda cell: QUESTION_OR_ANSWER.match(source(cell)), cells[place + 1 :])
    return "\n".join(map(source, [*before, *after]))


def _hidden(name: str, code: str) -> Notebook:
    cell: Notebook = {"cell_type": "code", "id": name, "source": code}
    return cell | {"metadata": {"tags": ["remove-cell"]}, "execution_count": None, "outputs": []}
