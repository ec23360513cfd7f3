"""The start page of a student's folder: what is solved, what comes next, and what has changed.

It is a notebook with one cell, which runs again whenever the student turns to it (progress.js).
So this module imports nothing that is slow.
"""

import json
import re
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import jinja2

from iristeach.core.files import read_whole, write_whole
from iristeach.course import plans
from iristeach.course.copies import CHECK, Notebook, encoded, saved_cells, source

VERDICTS, NEWS = Path(".progress"), "what_changed.txt"
OPTIONAL = "Going further"
HERE = Path(__file__).parent


class Task(NamedTuple):
    """An exercise under its heading. Its ``state`` is "solved", "started" or "open"."""

    title: str
    name: str
    state: str
    needed: bool


class Lesson(NamedTuple):
    """One lesson in a folder. ``used`` is when it was last worked on, or else 0."""

    file: str
    title: str
    sections: list[str]
    tasks: list[Task]
    used: float

    @property
    def waiting(self) -> list[Task]:
        """The exercises that are still to do, but for the optional ones."""
        return [task for task in self.tasks if task.needed and task.state != "solved"]

    @property
    def done(self) -> bool:
        """Whether nothing is left to do. A lesson without exercises must have been run."""
        return not self.waiting and bool(self.used)


def record(name: str, state: str) -> None:
    """Note an exercise's verdict, if this is a student's folder. The lesson may be saved later."""
    if Path(plans.START).exists():
        write_whole(VERDICTS / name, state.encode())


def lessons_in(folder: Path) -> list[Lesson]:
    """Return how far the student is in each lesson of the folder's plan."""
    return [_lesson(folder, *each) for each in plans.of_folder(folder).copies().items()]


def next_lesson(lessons: list[Lesson]) -> Lesson | None:
    """Return the first lesson that is not done, looking on from the one that was used last."""
    latest = lessons.index(max(lessons, key=lambda lesson: lesson.used))
    return next((each for each in lessons[latest:] + lessons[:latest] if not each.done), None)


def page(folder: Path) -> str:
    """Return the HTML of a folder's start page."""
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(HERE), autoescape=True)
    template = templates.get_template("progress.html")
    upgrades = sorted(folder.glob(f"earlier/*/{NEWS}"), key=lambda file: -file.stat().st_mtime)
    news = {file.parent.name: file.read_text("utf-8", "replace") for file in upgrades}
    lessons, plan = lessons_in(folder), plans.of_folder(folder)
    return template.render(plan=plan, lessons=lessons, next=next_lesson(lessons), news=news)


def show() -> None:
    """Display the start page of the present folder."""
    from IPython.display import HTML, display

    display(HTML(page(Path())))


def write_start(folder: Path) -> None:
    """Write a folder's start page, with its output, so that it can be read before it is run."""
    path, notebook = folder / plans.START, json.loads((HERE / "start.json").read_bytes())
    (cell,) = notebook["cells"]
    if path.exists() and list(map(source, saved_cells(path))) != [source(cell)]:
        kept = f"start_page_{datetime.now():%Y-%m-%d_%H%M%S}.ipynb"  # it has the student's notes
        write_whole(folder / "earlier" / kept, read_whole(path))
    cell["outputs"][0]["data"]["text/html"] = page(folder)
    write_whole(path, encoded(notebook))


def _lesson(folder: Path, file: str, copy: Notebook) -> Lesson:
    saved, tasks = saved_cells(folder / file), []
    sections = re.findall(rf"(?m)^###? (.*){plans.STAR}$", "\n".join(map(source, copy["cells"])))
    section = title = ""
    for cell in copy["cells"]:
        for line in plans.HEADING.finditer(source(cell)):
            title = line[1]
            section = title if line[0].startswith("## ") else section
        if "nbgrader" in cell["metadata"]:
            name = CHECK.findall(source(cell))[0]
            state = _state(name, folder / VERDICTS / name, source(cell), saved)
            needed = plans.STAR in section + title if sections else section != OPTIONAL
            tasks.append(Task(title.removesuffix(plans.STAR), name, state, needed))
    traces = [folder / VERDICTS / task.name for task in tasks]
    if any(cell.get("outputs") for cell in saved) or any(task.state != "open" for task in tasks):
        traces.append(folder / file)
    used = max((path.stat().st_mtime for path in traces if path.exists()), default=0)
    heading = source(copy["cells"][0]).splitlines()[0]
    return Lesson(file, heading.removeprefix("# "), sections, tasks, used)


def _state(name: str, verdict: Path, blank: str, saved: list[Notebook]) -> str:
    """Take the latest verdict. If there is none, as after Colab, look into the saved notebook."""
    if verdict.is_file():
        return {b"right": "solved", b"blank": "open"}.get(verdict.read_bytes(), "started")
    cells = [cell for cell in saved if "outputs" in cell and f"def {name}(" in source(cell)]
    if cells and f"right: {name} " in str(cells[-1]["outputs"]):
        return "solved"
    return "started" if cells and source(cells[-1]) != blank else "open"
