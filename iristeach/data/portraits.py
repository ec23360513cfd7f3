"""The CC BY portraits of DeBruine and Jones: who is in them, and fetching their files."""

import csv
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np

from iristeach.core.errors import InputError
from iristeach.core.images import read_image
from iristeach.data.downloads import Remote, fetch

COMMIT = "fa8b78fda2d659bb74ce62fcd99c4407551d2a77"
URL = f"https://raw.githubusercontent.com/debruine/webmorphR.stim/{COMMIT}/"
TABLE = Path(__file__).with_name("portraits.csv")
SPLITS = ("train", "dev", "test")
CREDITS = {
    "london": "Face Research Lab London Set, DeBruine and Jones 2017, CC BY 4.0",
    "canada": "Young Adult White Faces, DeBruine and Jones 2017, CC BY 4.0",
}


class Portrait(NamedTuple):
    """One photograph. Its files are fetched when its pixels or landmarks are first asked for."""

    photo: str
    person: str
    collection: str
    ethnicity: str
    split: str
    photo_sha256: str
    landmarks_sha256: str

    @property
    def name(self) -> str:
        """The file's stem. A person's first photograph has the person's name."""
        return PurePosixPath(self.photo).stem

    @property
    def credit(self) -> str:
        """The line to print wherever the photograph is shown."""
        return CREDITS[self.collection]

    def files(self) -> list[Remote]:
        """Return the photograph's file, and its landmarks' if it has any. Nothing is downloaded."""
        hashes = {
            self.photo: self.photo_sha256,
            self.photo.removesuffix(".jpg") + ".tem": self.landmarks_sha256,
        }
        return [Remote(name, URL + name, sha256) for name, sha256 in hashes.items() if sha256]

    def path(self) -> Path:
        """Return the photograph's file."""
        return fetch(self.files()[0])

    def image(self) -> np.ndarray:
        """Return the photograph as RGB."""
        return read_image(self.path())

    def landmarks(self) -> np.ndarray:
        """Return the authors' (189, 2) landmarks x, y. Only first photographs have them."""
        if not self.landmarks_sha256:
            raise InputError(f"{self.photo} has no landmarks")
        path = fetch(self.files()[1])
        return np.loadtxt(path, skiprows=1, max_rows=189, usecols=(0, 1), encoding="utf-8")


@cache
def catalogue() -> dict[str, Portrait]:
    """Return every photograph by name. Nothing is downloaded."""
    with TABLE.open(encoding="utf-8", newline="") as file:
        return {(portrait := Portrait(**row)).name: portrait for row in csv.DictReader(file)}


def people(split: str) -> list[Portrait]:
    """Return the first photograph of each person of the train, dev or test split."""
    if split not in SPLITS:
        raise InputError(f"no split {split!r}; choose from {', '.join(SPLITS)}")
    return [p for p in catalogue().values() if p.split == split and p.name == p.person]


def pairs(split: str = "test") -> list[tuple[Portrait, Portrait]]:
    """Return both photographs of the 21 dev or 30 test people who have two, from one sitting."""
    second = {p.person: p for p in catalogue().values() if p.name != p.person}
    return [(first, second[first.person]) for first in people(split) if first.person in second]
