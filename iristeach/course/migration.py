"""Bring a student's folder up to today's lessons, and lose none of the work in it."""

import ast
import json
import os
import re
from collections.abc import Iterator
from datetime import date
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import NamedTuple

from iristeach.core.files import read_whole, write_whole
from iristeach.course import plans, progress
from iristeach.course.copies import CHECK, FOLDER, Notebook, edition, encoded, fingerprint, source

FIRST_RELEASE = json.loads(Path(__file__).with_name("first_release.json").read_bytes())
"""Copies made by 0.1.0 do not describe themselves, so this has their names and blank exercises."""

HEADING = "# Your answer, carried over from"
OPENING = (
    "The lessons have changed, so {} of your notebooks have given way to new ones. They are kept "
    "whole, with any notes and cells of your own, in the folder {}."
)


class Old(NamedTuple):
    """A copy of a lesson that has changed since.

    Attributes
    ----------
    path : Path
    data : bytes
    saved : float
        When the student last saved it.
    code : list of dict
        Its code cells: none, if the file is damaged.
    answers : dict
        For each exercise that the student has worked on, the place in ``code`` of its cell.
    untouched : bool
        Whether it is as it was handed out, and so holds nothing to keep.
    """

    path: Path
    data: bytes
    saved: float
    code: list[Notebook]
    answers: dict[str, int]
    untouched: bool


def update(folder: Path) -> list[str]:
    """Put the lessons of its plan and a start page in ``folder``, and say what became of old ones.

    A copy of today's lesson is left alone. A copy of an earlier one is moved whole into
    ``earlier/``, and its answers go to the exercises of the same names, wherever those now are.
    A lesson outside the plan is left alone if the student has used it, and is otherwise removed.
    """
    today = plans.of_folder(folder).copies()
    found = (_outdated(path, today) for path in sorted(folder.glob("[0-9][0-9]_*.ipynb")))
    olds = sorted(filter(None, found), key=lambda old: old.saved)
    replaced = {old.path.name for old in olds}
    fresh = {n: c for n, c in today.items() if n in replaced or not os.path.lexists(folder / n)}
    olds = [old for old in olds if not old.untouched]

    earlier = _new_folder(folder / "earlier")
    for old in olds:
        _write(earlier / old.path.name, old.data, old.saved)
    homes, saved = _carry_over(olds, fresh), dict[str, float]()
    for old in olds:  # the start page goes on from the lesson that was saved last
        saved |= dict.fromkeys((homes[name] for name in old.answers if name in homes), old.saved)
    # Old files go last, so that an interrupted update finds their answers again.
    for name in sorted(fresh, key=lambda name: name in replaced):
        _write(folder / name, encoded(fresh[name]), saved.get(name))
    for name in replaced - set(fresh):
        (folder / name).unlink()

    news = [line for old in sorted(olds) for line in _told(old, homes, today)]
    if olds:
        news.insert(0, OPENING.format(len(olds), earlier.relative_to(folder)))
        write_whole(earlier / progress.NEWS, "\n".join(news).encode())
    progress.write_start(folder)
    return news


def _outdated(path: Path, today: dict[str, Notebook]) -> Old | None:
    """Read a file if it is a student's copy of a lesson that has changed."""
    if not path.is_file():
        return None
    data = read_whole(path)
    try:
        notebook = json.loads(data)
        stamp = dict(notebook["metadata"].get("iristeach", {}))
        code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
        unchanged = edition(notebook["cells"]) == stamp.get("edition")
    except (ValueError, KeyError, TypeError, AttributeError):
        stamp, code, unchanged = {}, [], False
    if stamp.get("file") != path.name:
        if path.name not in today and path.name not in FIRST_RELEASE:
            return None  # the student's own file
        stamp = stamp or FIRST_RELEASE.get(path.name, {})
    texts = [source(cell) for cell in code]
    worked = any("### BEGIN SOLUTION" in text for text in texts)
    if worked or (path.name in today and stamp == today[path.name]["metadata"]["iristeach"]):
        return None
    untouched = unchanged and not any(cell.get("outputs") for cell in code)
    if not untouched and path.name not in today and (FOLDER / path.name).exists():
        return None  # a lesson outside the plan, to which the student may come back
    known = [stamp] if stamp else [copy["metadata"]["iristeach"] for copy in today.values()]
    exercises = {name for each in known for name in each.get("exercises", ())}
    blanks = {blank for each in known for blank in each.get("blanks", ())}
    answers = {
        name: place
        for place, text in enumerate(texts)
        for name in re.findall(r"(?m)^def +(\w+) *\(", text)
        if name in exercises and fingerprint(text) not in blanks
    }
    return Old(path, data, path.stat().st_mtime, code, answers, untouched)


def _carry_over(olds: list[Old], fresh: dict[str, Notebook]) -> dict[str, str]:
    """Put answers into the ``fresh`` copies, in place, and return the file of each by name."""
    latest = {name: old for old in olds for name in old.answers}
    homes = {}
    for file, notebook in fresh.items():
        code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
        for place, cell in enumerate(code):
            for name in set(CHECK.findall(cell["source"])) & set(latest):
                above = [source(each) for each in code[: place + 1]]
                cell["source"], homes[name] = _answered(name, above, latest[name]), file
    return homes


def _answered(name: str, above: list[str], old: Old) -> str:
    """Return today's exercise, the last of the cells ``above``, with the student's cell in it."""
    from iristeach.course import slicing  # which imports IPython

    place, today = old.answers[name], slicing.statements(above)
    given, written = {n for each in today for n in each.binds}, {each.source for each in today}
    parts = []
    for each in slicing.needed([source(cell) for cell in old.code], name):
        from_lesson = old.code[each.cell].get("id", "").startswith("cell-")
        if each.cell == place or each.source in written or (from_lesson and each.binds <= given):
            continue
        parts.append(each.source)
    own = re.sub(rf"(?m)^(check\({name}\)[ \t]*|{HEADING}.*)$", "", source(old.code[place]))
    own = slicing.WRAPPERS.sub("", own)  # a cell's magic works only on its first line
    answer = re.sub(r"(?<=from iristeach\.)\w+", _moved, "\n\n\n".join([*parts, own.strip()]))
    blank = next(n for n in ast.parse(above[-1]).body if getattr(n, "name", "") == name)
    lines = above[-1].split("\n")
    lines[blank.lineno - 1 : blank.end_lineno] = [f"{HEADING} {old.path.name}.", answer]
    return "\n".join(lines)


def _moved(module: re.Match[str]) -> str:
    """Return today's name for a module that an answer imports."""
    return f"core.{module[0]}" if find_spec(f"iristeach.core.{module[0]}") else module[0]


def _told(old: Old, homes: dict[str, str], today: dict[str, Notebook]) -> Iterator[str]:
    name = old.path.name
    if not old.code:
        yield f"  {name}: it could not be read as a lesson, so nothing was carried over."
    for answer in old.answers:
        if answer in homes:
            yield f"  {name}: your answer to {answer} was carried over into {homes[answer]}."
        elif any(answer in copy["metadata"]["iristeach"]["exercises"] for copy in today.values()):
            yield f"  {name}: your answer to {answer} stays there, as you already have its lesson."
        else:
            yield f"  {name}: your answer to {answer} stays there, as your course no longer has it."


def _new_folder(parent: Path) -> Path:
    names = (f"{date.today()}" + f"-{n}" * (n > 1) for n in count(1))
    return next(parent / name for name in names if not os.path.lexists(parent / name))


def _write(path: Path, data: bytes, saved: float | None) -> None:
    write_whole(path, data)
    if saved:
        os.utime(path, (saved, saved))
