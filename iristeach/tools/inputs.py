"""Which photographs a batch is given, and what it calls their masks."""

import glob
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from iristeach.core.errors import InputError
from iristeach.core.files import expanded, file_digest
from iristeach.data.listing import common_folder, folded, is_image, natural
from iristeach.tools.journal import Journal
from iristeach.tools.outputs import OnlyOutput, photographs_in, written_in

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]


def gather(paths: Paths, journal: Journal) -> tuple[dict[Path, str], list[str]]:
    """Return each photograph once, with the stem that mirrors its place, and notes for the user."""
    given = [paths] if isinstance(paths, str | PathLike) else paths
    found: dict[str, tuple[Path, Path]] = {}
    notes, twice = [], []
    places = [match for pattern in given for match in _matches(expanded(pattern))]
    for path in places:
        try:
            photographs, said = photographs_in(path) if path.is_dir() else ([path], [])
        except OnlyOutput as error:  # as when `*` takes in the output folder
            if not found and path == places[-1]:
                raise
            photographs, said = [], [f"Passed over {error}."]
        top = path if path.is_dir() else path.parent
        notes += said
        for photograph in photographs:
            if found.setdefault(journal.key(photograph), (photograph, top))[0] != photograph:
                twice.append(photograph)
    if twice:
        notes.append(f"Passed over as a second way to the same file: {len(twice)}, as {twice[0]}")
    return _mirrored(dict(found.values())), notes


def _mirrored(tops: dict[Path, Path]) -> dict[Path, str]:
    """Return each photograph's stem, from the folder in which it was found.

    If that would mix up several trees, or give files of two folders one name, all are mirrored
    from the folder that holds them all.
    """
    stems = {path: _stem(path.relative_to(top)) for path, top in tops.items()}
    claims = {(folded(stems[path]), top) for path, top in tops.items()}
    clash = len(claims) > len({stem for stem, _ in claims})
    trees = {top for path, top in tops.items() if path.parent != top}
    if clash or len(trees) > 1:
        whole = {path: top.resolve() / path.relative_to(top) for path, top in tops.items()}
        if (root := common_folder(whole.values())).parts:  # else they are on several drives
            return {path: _stem(whole[path].relative_to(root)) for path in whole}
    return stems


def assign_stems(wished: dict[Path, str], journal: Journal) -> dict[Path, str]:
    """Let each photograph keep any stem from an earlier run, and take none from another.

    A photograph that has been moved, or whose folder was renamed, is known by its contents.
    """
    earlier = {entry["source"]: entry["stem"] for entry in journal}
    spelling = {folded(entry["stem"]): entry["stem"] for entry in journal}
    stems = {}
    for path, wish in wished.items():
        stem = stems[path] = earlier.get(journal.key(path)) or spelling.get(folded(wish), wish)
        holder, mask = journal.get(stem), journal.folder / f"{stem}.png"
        taken = holder and holder["source"] != journal.key(path) and mask.exists()
        if holder and taken and holder["photograph"] != file_digest(path):
            raise same_name(journal.source(holder), path, f"{stem}.png")
    return stems


def same_name(first: Path, second: Path, name: str) -> InputError:
    """Return the error for two photographs that would be written to one file."""
    return InputError(
        f"{first} and {second} would both give {name}. Rename one, or give each its own --out; "
        "a pattern such as photos/*.jpg picks one kind of file"
    )


def _matches(path: Path) -> list[Path]:
    """Expand a pattern such as ``photos/*.png``, which Windows shells leave as it is."""
    if path.exists() or not set("*?") & set(str(path)):
        return [path]
    pattern = str(path).replace("[", "[[]")
    found = sorted(map(Path, glob.glob(pattern, recursive=True)), key=natural)  # noqa: PTH207
    ours = written_in({up for match in found for up in match.parents})
    files = [match for match in found if is_image(match) and match not in ours]
    folders = [match for match in found if match.is_dir()]
    if not files and not folders:
        raise InputError(f"{path}: no photograph matches this pattern")
    return folders + files


def _stem(relative: Path) -> str:
    return (relative.parent / relative.stem).as_posix()
