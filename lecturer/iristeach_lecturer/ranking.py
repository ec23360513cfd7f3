"""The outcome of a challenge: its table as text and CSV, and its report as one HTML file."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from iristeach.core.images import encode_png
from iristeach.core.metrics import Scores, interval
from iristeach.tools.outputs import write_report
from iristeach.tools.table import csv_bytes
from iristeach_lecturer.templating import fill, printable

FILES = "ranking.csv", "scores.csv", "report.html"


class Case(NamedTuple):
    """A test image's name, and the part of it on which a mask's errors are painted."""

    name: str
    picture: np.ndarray

    @property
    def url(self) -> str:
        """The picture as a data URL."""
        png = encode_png(self.picture)
        return f"data:image/png;base64,{base64.b64encode(png).decode()}"


@dataclass(eq=False)
class Entry:
    """How a team or a built-in method did.

    Attributes
    ----------
    scores : dict
        The `Scores` of each test image, by its name. A team that is not ranked has none.
    unusable : int
        How many masks were missing, unreadable or of the wrong size.
    problems : list of str
        A line for each of those, and for anything amiss with the folder.
    worst : list of Case
        The usable masks of highest E1.
    """

    name: str
    kind: Literal["team", "baseline"]
    scores: dict[str, Scores] = field(default_factory=dict, repr=False)
    unusable: int = 0
    problems: list[str] = field(default_factory=list)
    worst: list[Case] = field(default_factory=list, repr=False)


class Row(NamedTuple):
    """An entry's rank, which a baseline lacks, its mean scores, and the 95% interval of its E1."""

    rank: int | None
    entry: Entry
    mean: Scores
    low: float
    high: float


class Ranking:
    """The entries as ``rows``, by E1 and then by E2. Teams that are equal in both share a rank.

    The teams that could not be scored are ``unranked``.
    """

    def __init__(self, entries: Iterable[Entry]) -> None:
        entries = list(entries)
        self.unranked = [entry for entry in entries if not entry.scores]
        tables = {entry: np.array([*entry.scores.values()]) for entry in entries if entry.scores}
        means = {entry: Scores(*table.mean(axis=0).tolist()) for entry, table in tables.items()}
        merit = {entry: (round(mean.e1, 12), round(mean.e2, 12)) for entry, mean in means.items()}
        teams = sorted(merit[entry] for entry in merit if entry.kind == "team")
        self.rows = []
        for entry in sorted(merit, key=merit.__getitem__):
            rank = teams.index(merit[entry]) + 1 if entry.kind == "team" else None
            low, high = np.clip(interval(tables[entry][:, 0]), 0, 1)
            self.rows.append(Row(rank, entry, means[entry], float(low), float(high)))

    @property
    def problems(self) -> list[str]:
        """A line for each team that is not ranked."""
        lines = [f"{e.name}: not ranked: {_in_short(e.problems)}" for e in self.unranked]
        return list(map(printable, lines))

    def save(self, folder: Path) -> None:
        """Write ranking.csv, scores.csv with every image's scores, and report.html."""
        header = ["rank", "name", "kind", *Scores._fields, "e1_low", "e1_high", "unusable"]
        table, each = [], []
        for rank, entry, mean, *spread in self.rows:
            who, figures = [entry.name, entry.kind], np.round([*mean, *spread], 6)
            table.append([rank, *who, *figures, entry.unusable, _in_short(entry.problems)])
            each += [[*who, image, *np.round(one, 6)] for image, one in entry.scores.items()]
        for entry in self.unranked:
            blank = [""] * (len(header) - 3)
            table.append(["", entry.name, entry.kind, *blank, _in_short(entry.problems)])
        report = fill(
            "report.html", rows=self.rows, unranked=self.unranked, percent="{:.2%}".format
        )
        contents = (
            csv_bytes([*header, "problems"], table),
            csv_bytes(["name", "kind", "image", *Scores._fields], each),
            report.encode(errors="backslashreplace"),
        )
        write_report(folder, dict(zip(FILES, contents, strict=True)))

    def __str__(self) -> str:
        lines, problems = ["Rank       E1       E2  Unusable  Name"], []
        for rank, entry, mean, *_ in self.rows:
            name = entry.name + " (baseline)" * (rank is None)
            lines.append(f"{rank or '':4} {mean.e1:8.2%} {mean.e2:8.2%} {entry.unusable:9}  {name}")
            problems += [f"{name}: {_in_short(entry.problems)}"] * bool(entry.problems)
        lines += [f"{'not ranked':>32}  {entry.name}" for entry in self.unranked]
        return "\n".join(map(printable, lines + [""] * bool(problems) + problems))


def _in_short(problems: list[str], shown: int = 3) -> str:
    more = len(problems) - shown
    return "; ".join(problems[:shown] + [f"and {more} more in the report"] * (more > 0))
