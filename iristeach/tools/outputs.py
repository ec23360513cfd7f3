"""Telling iristeach's own output from the user's files.

Only its own may be replaced, and its own is never taken for a photograph or for truth.
"""

import json
import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from iristeach.core import files
from iristeach.core.errors import InputError
from iristeach.data import listing
from iristeach.data.folders import REPORTS, TRUTH_FOLDERS
from iristeach.tools.journal import Journal

TABLE = "results.csv"
TRUTH_ENDING = re.compile(r"[ _.-](gt|labels?|mask|seg|truth)$", re.IGNORECASE)


class OnlyOutput(InputError):
    """A folder holds what iristeach wrote, and no photographs."""


class Found(NamedTuple):
    """A folder's photographs, and a line for the user on each kind of file that is not one."""

    photographs: list[Path]
    notes: list[str]


def photographs_in(folder: str | PathLike[str]) -> Found:
    """Search a folder and its subfolders for photographs.

    Earlier output is passed over, and so is truth that lies beside a folder called ``images``,
    or as ``7_mask.png`` beside ``7.jpg``.
    """
    folder = files.expanded(folder)
    found = sorted(listing.find_files(folder), key=listing.natural)
    parents = {path.parent.relative_to(folder) for path in found}
    folders = {folder / up for parent in parents for up in (parent, *parent.parents)}
    ours = written_in(folders)
    holds_images = {inner.parent for inner in folders if inner.name.lower() == "images"}
    truth = [f for f in folders if f.name.lower() in TRUTH_FOLDERS and f.parent in holds_images]
    kept = [p for p in found if p not in ours and not any(map(p.is_relative_to, truth))]
    photographs = [path for path in kept if listing.is_image(path)]
    others = [path for path in kept if not listing.is_image(path)]
    if not photographs and ours:
        raise OnlyOutput(f"{folder}: holds only iristeach's own output, and no photographs")
    if not photographs:
        raise listing.no_images(folder, others)
    notes = [f"Passed over {inner}, which holds truth." for inner in sorted(truth)]
    if masks := _named_as_truth(photographs):
        notes.append(f"Passed over as truth: {len(masks)}, as {min(masks)}")
        photographs = [path for path in photographs if path not in masks]
    if others:
        notes.append(f"Passed over in {folder}, as not images: {listing.by_kind(others)}.")
    return Found(photographs, notes)


def _named_as_truth(pictures: list[Path]) -> set[Path]:
    """Return the pictures that have another's name, and then a `TRUTH_ENDING`."""
    stems = {(path.parent, path.stem) for path in pictures}
    endings = ((path, TRUTH_ENDING.search(path.stem)) for path in pictures)
    return {
        path for path, end in endings if end and (path.parent, path.stem[: end.start()]) in stems
    }


def written_in(folders: Iterable[Path]) -> set[Path]:
    """Return the files that batches and reports have recorded in these folders."""
    ours = set()
    for folder in folders:
        journal = Journal(folder)
        names = [name for entry in journal for name in entry["files"]]
        names += [TABLE] * journal.path.exists()
        ours |= {folder / name for name in [*names, *_record(folder)]}
    return ours


def check_free(folder: str | PathLike[str], names: Iterable[str]) -> None:
    """Raise `InputError` if `write_report` would. Call it before work that takes long."""
    folder = files.expanded(folder)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file, so cannot be written to as a folder")
    for name in names:
        if not is_free(folder, name):
            raise in_the_way(folder / name)


def is_free(folder: Path, name: str) -> bool:
    """Say whether there is no such file, or only one that a report left and nobody changed."""
    path = folder / name
    return not path.exists() or files.file_digest(path) == _record(folder).get(name)


def write_report(
    folder: str | PathLike[str], contents: Mapping[str, bytes | Iterable[bytes]]
) -> None:
    """Write some files, by name, replacing only what an earlier report left and nobody changed."""
    folder = files.expanded(folder)
    check_free(folder, contents)
    for name, data in contents.items():
        files.write_whole(folder / name, data)
        record = _record(folder) | {name: files.file_digest(folder / name)}
        files.write_whole(folder / REPORTS, json.dumps(record, indent=1).encode())


def in_the_way(path: Path) -> InputError:
    """Return the error for a file that may not be replaced."""
    return InputError(
        f"{path}: would be overwritten, and is an input, has been edited or is not iristeach's "
        "own output. Move it, or choose another output folder"
    )


def _record(folder: Path) -> dict[str, str]:
    """Read the digest of each file that `write_report` left in a folder.

    Without a sound one, no file there counts as ours.
    """
    try:
        return dict(json.loads((folder / REPORTS).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
