"""The outcome of marking: its table as text and CSV, and a page of feedback for each student."""

import csv
import re
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import NamedTuple

from iristeach.data.listing import folded
from iristeach.tools.outputs import check_free, is_free, write_report
from iristeach.tools.table import csv_bytes, inert, set_aside
from iristeach_lecturer.autograder import Run
from iristeach_lecturer.templating import fill, printable

TABLE, FEEDBACK = "marks.csv", "feedback"
HEADER = "student", "assignment", "mark", "out_of", "remark", "file", "feedback"


class Mark(NamedTuple):
    """One student's result in one assignment.

    Attributes
    ----------
    run : Run or None
        None if the work could not be marked; ``remark`` then gives the cause.
    file : str
        The notebook that was marked.
    code : tuple of str
        The cells that the student wrote.
    """

    student: str
    assignment: str
    run: Run | None = None
    remark: str = ""
    file: str = ""
    code: tuple[str, ...] = ()

    def noting(self, *remarks: str) -> "Mark":
        """Return this mark with further remarks."""
        return self._replace(remark="; ".join(filter(None, [self.remark, *remarks])))


class Marks:
    """A `Mark` for each student and assignment, as ``rows``, and ``notes`` from saving them."""

    def __init__(self, rows: Iterable[Mark]) -> None:
        self.rows, self.notes = list(rows), list[str]()

    @property
    def problems(self) -> list[str]:
        """A line for each piece of work that could not be marked."""
        unmarked = [row for row in self.rows if not row.run]
        return [printable(f"{r.student}, {r.assignment}: not marked: {r.remark}") for r in unmarked]

    def save(self, folder: Path) -> None:
        """Write the pages and the table. Edited pages and earlier marks are set aside, not lost."""
        check_free(folder, [TABLE])
        table, pages, taken = [], {}, set[str]()
        for row in self.rows:
            page = f"{FEEDBACK}/{_file_name(row, taken)}"
            text = fill("feedback.html", mark=row, number="{:g}".format)
            if not is_free(folder, page):
                self.notes.append(f"Your edits are in {set_aside(folder / page, 'edited')}.")
                (folder / page).unlink()
            pages[page] = text.encode(errors="backslashreplace")
            points = [f"{row.run.points:g}", f"{row.run.out_of:g}"] if row.run else ["", ""]
            table.append([row.student, row.assignment, *points, row.remark, row.file, page])
        marked = {(inert(row.student), row.assignment) for row in self.rows if row.run}
        if _marked_in(folder / TABLE) - marked:
            copy = set_aside(folder / TABLE, "earlier")
            self.notes.append(f"Some earlier marks are not in the new table. They are in {copy}.")
        write_report(folder, pages | {TABLE: csv_bytes(HEADER, table)})

    def __str__(self) -> str:
        lines = [f"{'Mark':>10}  {'Assignment':13}  Student"]
        for row in self.rows:
            points = f"{row.run.points:g} / {row.run.out_of:g}" if row.run else "not marked"
            lines.append(f"{points:>10}  {row.assignment:13}  {row.student}")
        return "\n".join(map(printable, lines + self.notes))


def _marked_in(table: Path) -> set[tuple[object, str]]:
    """Return each student and assignment that has a mark in a table of ours, if there is one."""
    if not table.exists():
        return set()
    with table.open(encoding="utf-8-sig", newline="") as file:
        return {(row["student"], row["assignment"]) for row in csv.DictReader(file) if row["mark"]}


def _file_name(row: Mark, taken: set[str]) -> str:
    """Return a name that every system allows, and that no other student's page has."""
    stem = "_".join(re.findall(r"\w+", f"{row.student[:50]} {row.assignment}")) or "student"
    names = (f"{stem}{f'-{number}' * (number > 1)}.html" for number in count(1))
    name = next(name for name in names if folded(name) not in taken)
    taken.add(folded(name))
    return name
