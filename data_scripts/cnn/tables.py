"""The tables of model-made labels: each row holds a picture's name and the numbers of one eye."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from iristeach.core.files import write_whole
from iristeach.tools.table import csv_bytes


def rows_of(name: str) -> list[list[str]]:
    """Return the rows, without the header, of a table that lies beside this file."""
    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def read_table(name: str) -> dict[str, list[list[float]]]:
    """Return the numbers of each eye, by picture."""
    eyes: dict[str, list[list[float]]] = {}
    for photo, *numbers in rows_of(name):
        eyes.setdefault(photo, []).append([float(number) for number in numbers])
    return eyes


def write_table(
    path: Path, columns: Sequence[str], eyes: Iterable[tuple[str, Sequence[float]]]
) -> None:
    """Write a row for each picture's name and numbers."""
    rows = ([photo, *np.round(numbers, 2).tolist()] for photo, numbers in eyes)
    write_whole(path, csv_bytes(["photo", *columns], rows))
