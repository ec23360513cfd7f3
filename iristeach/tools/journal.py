"""The record that a batch keeps in its output folder, of which file came from which input.

It lets a batch be continued, and tells iristeach's own files from those it must not replace.
"""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypedDict, cast

from iristeach.core.errors import InputError
from iristeach.core.files import write_whole
from iristeach.data.folders import JOURNAL

HEADERS = '{"format": 1}', '{"format": 2}'


class Entry(TypedDict):
    """What became of one input."""

    source: str  # the input's path from the output folder
    stem: str  # its mask's path from there, without ".png"
    photograph: str  # the digest of the input; empty in an entry from format 1
    settings: str  # the same for all masks of one release, method and set of options
    stamp: str  # of what was asked for besides the mask; empty after a failure
    files: dict[str, str]  # the digest of each output, by its path from the output folder
    digests: list[str]  # of all that was ever written under this stem
    rows: list[dict[str, object]]  # for results.csv


class Journal:
    """A file with a line of JSON for each result. The last line for a stem holds."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder.resolve(), folder / JOURNAL
        self._lines: dict[str, str] = {}  # left as text, which is far smaller
        self._places: dict[Path, Path] = {}
        if not self.path.is_file():
            return
        # What follows the last line break is empty, or a line that an interruption cut short.
        lines = self.path.read_text(encoding="utf-8-sig", errors="replace").split("\n")[:-1]
        try:
            if lines[0] not in HEADERS:
                raise ValueError(lines[0])
            for line in lines[1:]:
                self._remember(_upgraded(json.loads(line)))
        except (ValueError, LookupError, TypeError):
            raise InputError(
                f"{self.path}: damaged, or from a newer iristeach; move or remove its folder"
            ) from None

    def __iter__(self) -> Iterator[Entry]:
        return map(json.loads, self._lines.values())

    def key(self, source: Path) -> str:
        """Name an input so that the name holds when inputs and outputs are moved together."""
        if source.parent not in self._places:
            self._places[source.parent] = source.parent.resolve()
        source = self._places[source.parent] / source.name
        same_drive = source.anchor == self.folder.anchor
        return Path(os.path.relpath(source, self.folder) if same_drive else source).as_posix()

    def source(self, entry: Entry) -> Path:
        """Return where an input was. This undoes `key`."""
        return Path(os.path.normpath(self.folder / entry["source"]))

    def get(self, stem: str) -> Entry | None:
        """Return what was last recorded under a stem."""
        return json.loads(self._lines[stem]) if stem in self._lines else None

    def begin(self) -> None:
        """Write the file afresh, ready for `add`."""
        write_whole(self.path, "\n".join([HEADERS[-1], *self._lines.values(), ""]).encode())

    def add(self, entry: Entry) -> None:
        """Record an input. Done before its files are written, so no file goes unrecorded."""
        with self.path.open("a", encoding="utf-8") as file:
            file.write(self._remember(entry) + "\n")

    def _remember(self, entry: Entry) -> str:
        line = self._lines[entry["stem"]] = json.dumps(entry, separators=(",", ":"))
        return line


def _upgraded(entry: dict[str, Any]) -> Entry:
    """Fill in what release 0.1.0 did not record, and 0.2.0 left empty in the entries that it kept.

    Format 1 listed no files. Its digests began with the mask's and any overlay's.
    """
    names = f"{entry['stem']}.png", f"overlays/{entry['stem']}.png"
    entry = {"photograph": "", "files": dict(zip(names, entry["digests"], strict=False))} | entry
    entry["settings"] = entry.get("settings") or "0.1.0 {method} {region}".format(
        **entry["rows"][0]
    )
    return cast(Entry, {key: entry[key] for key in Entry.__annotations__})
