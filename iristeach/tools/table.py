"""Tables that spreadsheets open rightly, and keeping a table that someone has edited."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from iristeach.core.files import read_whole, write_whole


def set_aside(path: Path, word: str) -> Path:
    """Copy a file to the first free name such as ``results-edited-1.csv``, and return that."""
    names = (path.with_stem(f"{path.stem}-{word}-{number}") for number in count(1))
    copy = next(name for name in names if not name.exists())
    write_whole(copy, read_whole(path))
    return copy


def csv_bytes(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """Return a table that spreadsheets open rightly: UTF-8, and no text taken for a formula."""
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(header)
    table.writerows(map(inert, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def inert(cell: object) -> object:
    """Put a ``'`` before text that a spreadsheet would take for a formula."""
    formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if formula else cell
