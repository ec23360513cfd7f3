"""Real near-infrared eyes from an eye tracker: 212 frames of 37 people. They have no truth.

The source's file names hold subject codes, which iristeach neither keeps nor shows. We know a
frame by its hash and by its line in the source's list of files, and a person by our own number.
"""

import csv
import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from iristeach.core.errors import InputError
from iristeach.core.images import read_image
from iristeach.data import downloads
from iristeach.data.portraits import SPLITS

COMMIT = "29217eab9ea431686fd200f08bddd6615c45d0d3"
URL = f"https://raw.githubusercontent.com/jmtyszka/mrgaze/{COMMIT}/training/"
LIST_SHA256 = "63729650d38a32408e7f24d17a6fbf07685ca577a9b2781f8a23cee319da0395"
TABLE = Path(__file__).with_name("infrared.csv")
CREDIT = "Infrared frames from MrGaze, © 2016 Mike Tyszka and Wolfgang Pauli, MIT licence"
"""The line to print wherever one is shown."""


class Frame(NamedTuple):
    """One picture of a person's eye. All the frames of a person show the same eye."""

    split: str
    person: str
    number: int
    line: int
    sha256: str

    @property
    def name(self) -> str:
        """Such as ``p13_1``."""
        return f"{self.person}_{self.number}"

    def file(self) -> downloads.Remote:
        """Return the frame's file. Nothing is downloaded."""
        name = f"infrared/{self.split}/{self.person}/{self.number}.jpg"
        return _Listed(name, str(self.line), self.sha256)

    def path(self) -> Path:
        """Return the file, from ``infrared/`` in the folder IRISTEACH_DATA, or else beside it."""
        file = self.file()
        if given := os.environ.get("IRISTEACH_DATA"):
            folder = Path(given).expanduser()
            if not (folder / file.name).exists() and (folder / ".." / file.name).exists():
                file = file._replace(name=f"../{file.name}")
        return downloads.fetch(file)

    def image(self) -> np.ndarray:
        """Return the frame as RGB, with three equal channels."""
        return read_image(self.path())


class _Listed(downloads.Remote):
    """A file with a line's number in place of its address, which is looked up only to download."""

    @property
    def url(self) -> str:
        listing = downloads.Remote("infrared/list.txt", URL + "Positive.txt", LIST_SHA256)
        lines = downloads._keep(listing, downloads.CACHE, downloads.PATIENCE).read_text("utf-8")
        return URL + lines.splitlines()[int(self[1]) - 1].split()[0]


@cache
def frames(split: str | None = None) -> tuple[Frame, ...]:
    """Return the frames of the 12 train, 12 dev or 13 test people, or all. None is downloaded."""
    if split not in (*SPLITS, None):
        raise InputError(f"no split {split!r}; choose from {', '.join(SPLITS)}")
    with TABLE.open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file)
    found = (Frame(part, who, int(n), int(line), sha256) for part, who, n, line, sha256 in rows)
    return tuple(frame for frame in found if split in (frame.split, None))


def frame(person: str, number: int = 1) -> Frame:
    """Return one frame of one of the people "p01" to "p37". Frames count from 1."""
    if found := [frame for frame in frames() if frame[1:3] == (person, number)]:
        return found[0]
    raise InputError(f"no frame {number} of {person!r}; each of p01 to p37 has frames 1 and 2")
