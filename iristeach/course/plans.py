"""A plan: the lessons that a student's folder holds, and the sections of them to do.

docs/plans.md describes a plan's file. A folder remembers its plan, so a student needs no such file.
"""

import json
import re
import tomllib
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from iristeach.core.errors import InputError
from iristeach.core.files import read_whole, write_whole
from iristeach.course.copies import (
    FOLDER,
    Notebook,
    edition,
    lessons,
    saved_cells,
    source,
    student_copy,
)

START, CHOICES = "00_start_here.ipynb", "course.json"
WORKED = {str(int(lesson.name[:2])): lesson for lesson in lessons()}
HEADING = re.compile(r"^###? (.+)$", re.M)
LINK = re.compile(r"\[([^\]]+)\]\((\d\d_\w+\.ipynb)[^)]*\)")
NEXT = re.compile(r"^\*\*Next:\*\* .*(\n.+)*", re.M)
STAR = " ★"
ALONE = (
    f"\n\n> **Your course has only some of the lessons:** see [the start page]({START}). Where "
    "this lesson mentions one that you do not have, you can go on without it."
)
STARRED = (
    f" **Do the sections marked{STAR}**, and skip the others. First choose **Run ▸ Run All "
    "Cells**, because a section may need the cells above it."
)


class Plan(NamedTuple):
    """What a folder is given. By default, that is the whole course.

    Attributes
    ----------
    title, about : str
        For the start page.
    lessons : dict
        For the number of each lesson, the headings of the sections to do.
        An empty list is its main path.
    solutions : bool
        Whether the copies have the folded solutions.
    """

    title: str = ""
    about: str = ""
    lessons: Mapping[str, list[str]] = {}
    solutions: bool = True

    def copies(self) -> dict[str, Notebook]:
        """Return the student's copy of each lesson by its file's name, in the plan's order."""
        numbers = [number for number in self.lessons or WORKED if number in WORKED]
        copies = {WORKED[n].name: student_copy(WORKED[n], self.solutions) for n in numbers}
        files = [*copies, START]
        for place, number in enumerate(numbers if self.lessons else ()):
            _fit(copies[files[place]], self.lessons[number], files, files[place + 1])
        return copies


def of_folder(folder: Path) -> Plan:
    """Return the plan that a folder was last given."""
    if not (folder / CHOICES).exists():
        return Plan()
    try:
        return Plan(**json.loads(read_whole(folder / CHOICES))["plan"])
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{folder / CHOICES}: damaged. Delete it, and give --plan again") from None


def choose(folder: Path, name: str | None, solutions: bool | None) -> None:
    """Make a folder remember a plan, and whether it gets solutions. None leaves either as it is."""
    old = of_folder(folder)
    plan = read(name) if name else old
    plan = plan._replace(solutions=old.solutions if solutions is None else solutions)
    if plan != old:
        write_whole(folder / CHOICES, json.dumps({"version": 1, "plan": plan._asdict()}).encode())


def read(name: str) -> Plan:
    """Read a plan's file, or one of the lecturer's kit by its name. "all" is the whole course."""
    if name == "all":
        return Plan()
    kit = find_spec("iristeach_lecturer")
    home = Path(kit.origin or "").parent if kit else FOLDER.parent / "lecturer/iristeach_lecturer"
    file = name if name.endswith(".toml") else home / "plans" / f"{name}.toml"
    if file != name and not Path(file).is_file():
        raise InputError(f"no plan {name!r}: give a .toml file, or a plan of the lecturer's kit")
    data = read_whole(file)
    try:
        plan = Plan(**tomllib.loads(data.decode("utf-8-sig")))
        _check(plan)
    except (ValueError, TypeError) as error:
        raise InputError(f"{name}: not a plan: {error}") from None
    return plan


def _check(plan: Plan) -> None:
    """Refuse a plan that names a lesson or a section which the course does not have."""
    if not (plan.lessons and isinstance(plan.lessons, dict)) or not plan.solutions:
        raise ValueError("it needs a table [lessons]. Only --no-solutions leaves solutions out")
    for number, sections in plan.lessons.items():
        if number not in WORKED or not isinstance(sections, list):
            raise ValueError(f"write NUMBER = [sections], with a number from 1 to {len(WORKED)}")
        headings = HEADING.findall("\n".join(map(source, saved_cells(WORKED[number]))))
        if unknown := [s for s in sections if s not in headings]:
            raise ValueError(f"lesson {number} has no section {unknown[0]!r}, only {headings}")


def _fit(copy: Notebook, sections: list[str], files: list[str], following: str) -> None:
    """Mark a copy's sections, and make its links lead only to ``files``. This changes the copy."""
    name = "the start page" if following == START else f"lesson {int(following[:2])}"
    prose = [cell for cell in copy["cells"] if cell["cell_type"] == "markdown"]
    for cell in prose:
        text = HEADING.sub(lambda line: line[0] + STAR * (line[1] in sections), cell["source"])
        text = NEXT.sub("", text)
        cell["source"] = LINK.sub(lambda link: link[0] if link[2] in files else link[1], text)
    starred = any(STAR in cell["source"] for cell in prose)
    prose[0]["source"] = prose[0]["source"].replace("\n", ALONE + STARRED * starred + "\n", 1)
    prose[-1]["source"] += f"\n\n**Next:** [{name}]({following})"
    copy["metadata"]["iristeach"]["edition"] = edition(copy["cells"])
