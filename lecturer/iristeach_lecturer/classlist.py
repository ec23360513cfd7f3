"""Reading a class list, and finding on it the students who have handed in."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from iristeach.core.errors import InputError
from iristeach.data.listing import folded
from iristeach_lecturer.owners import Owner

COLUMN = "student"
SEPARATORS = ",;\t"


def read_class_list(path: Path, column: str = COLUMN) -> list[str]:
    """Return the students in one column of a CSV file, which is found by its heading."""
    try:
        text = path.read_text("utf-8-sig")
        rows, place = _below_heading(text, column)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f'{path}: is not UTF-8 text. Save it as "CSV UTF-8"') from None
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None
    students: dict[str, str] = {}
    for line, row in rows:
        student = row[place] if place < len(row) else ""
        if not _plain(student):
            raise InputError(f"{path}: line {line} has nothing under {column!r}")
        if _plain(student) in students:
            raise InputError(
                f"{path}: line {line} lists {student!r} again. If they are two students, list the "
                "platform's numbers or user names"
            )
        students[_plain(student)] = student
    if not students:
        raise InputError(f"{path}: lists nobody under {column!r}")
    return list(students.values())


def roll_call(students: Sequence[str], owners: list[Owner]) -> tuple[list[str], list[str]]:
    """Return the listed students who handed in nothing, and the labels that are not listed."""
    known_as = defaultdict(set)
    for owner in owners:
        for alias in owner.label, owner.name, owner.number:
            known_as[_plain(alias)].add(owner.label)
    missing, found = [], dict[str, str]()
    for student in students:
        labels = sorted(known_as[_plain(student)])
        if len(labels) > 1:
            raise InputError(
                f"{student!r} of the class list may be {labels[0]!r} or {labels[1]!r}. "
                "List them in that form"
            )
        if not labels:
            missing.append(student)
        elif found.setdefault(labels[0], student) != student:
            raise InputError(
                f"{labels[0]!r} may be {found[labels[0]]!r} or {student!r} of the class list"
            )
    return missing, [owner.label for owner in owners if owner.label not in found]


def _below_heading(text: str, column: str) -> tuple[list[tuple[int, list[str]]], int]:
    """Return the numbered rows below the heading, without the empty ones, and its place."""
    for separator in SEPARATORS:
        table = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        rows = [(table.line_num, [cell.strip() for cell in row]) for row in table]
        for number, (_, row) in enumerate(rows):
            if folded(column) in (headings := list(map(folded, row))):
                below = [(line, cells) for line, cells in rows[number + 1 :] if any(cells)]
                for line, cells in below:
                    if any(cells[len(headings) :]):
                        raise ValueError(f"line {line} has more cells than the heading has")
                return below, headings.index(folded(column))
    first = text.strip().partition("\n")[0][:80]
    raise ValueError(
        f"has no column headed {column!r}; it begins {first!r}. Add that heading, or name "
        "another with --column"
    )


def _plain(name: str) -> str:
    """Leave out case, spaces and punctuation, as Canvas does: "Li, Eve" is its "lieve"."""
    name = re.sub(r"^(\d+)\.0+$", r"\1", name)  # a number, as a spreadsheet may write it
    return re.sub(r"[\s,.'’()-]", "", folded(name))
