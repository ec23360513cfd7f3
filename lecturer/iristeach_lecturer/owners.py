"""Telling whose each file of an export is: a student's, or a team's.

The top level of the export decides, once, and no name below it is read. Either a platform has
named all that lies there, and its identifier joins one owner's files, or each file or folder there
is one owner's.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import count
from pathlib import PurePosixPath
from typing import NamedTuple

from iristeach.core.errors import InputError
from iristeach_lecturer.handins import EMPTY, OTHER_ARCHIVE, File
from iristeach_lecturer.platforms import PATTERNS, Named, read_name
from iristeach_lecturer.templating import printable

NO_PLATFORM = "none"
LISTS = re.compile(r"index\.html|timestamp\.txt|.*\.(csv|xlsx|yml)", re.I)
"""What a platform or a lecturer keeps beside the hand-ins."""
ENDING = re.compile(r"(\.(ipynb|zip|json|txt|py|pdf|html|docx|7z|rar|tar|gz))+$", re.I)
RECEIPT = re.compile(rb"[^\n:]*:[^\n]*\(([^()\n]+)\)\s*\n")
"""The first line of Blackboard's note on an attempt, as in "Name: Ann Li (a_li)"."""

Clash = Callable[[list[File]], object]
"""Says whether some files hold two pieces of work for one task."""


@dataclass
class Owner:
    """A student or a team, and its files. A class list may use its label, name or number."""

    label: str
    name: str
    number: str = ""
    files: list[File] = field(default_factory=list)


class Export(NamedTuple):
    """Who has handed in, by which platform's names, at what depth, and what is nobody's."""

    owners: list[Owner]
    platform: str
    depth: int
    passed_over: list[File]

    def __str__(self) -> str:
        how = "files and folders" if self.platform == NO_PLATFORM else self.platform.title()
        lines = [f"Found {len(self.owners)}, by the names of {how}:"]
        for owner in self.owners:
            more = f" and {len(owner.files) - 1} more" * (len(owner.files) > 1)
            lines.append(f"  {owner.label}: {owner.files[0].name}{more}")
        lines += [f"Passed over {file.name}" for file in self.passed_over]
        return "\n".join(map(printable, lines))


class _Entry(NamedTuple):
    """A file, zip or folder at the level of the owners."""

    path: PurePosixPath
    is_folder: bool
    files: list[File]

    def named_by(self, platform: str) -> Named | None:
        if platform == NO_PLATFORM:
            return None
        return read_name(platform, self.path.name, self.is_folder)

    @property
    def platform(self) -> str:
        return next(filter(self.named_by, PATTERNS), NO_PLATFORM)

    @property
    def stem(self) -> str:
        name = self.path.name
        return name if self.is_folder else ENDING.sub("", name) or name

    @property
    def holds_files(self) -> bool:
        packed = self.path.suffix.lower() == ".zip" or OTHER_ARCHIVE.search(self.path.name)
        return self.is_folder or bool(packed)


def identify(
    files: list[File],
    clash: Clash,
    platform: str | None = None,
    depth: int | None = None,
    *,
    loose: bool = True,
    titles: Iterable[str] = (),
) -> Export:
    """Share out an export's files among their owners, or raise `InputError` if that is unclear.

    Parameters
    ----------
    files : list of File
    clash : function
        It tells a folder that holds a whole class from one owner's folder.
    platform : str, optional
        One of `platforms.PATTERNS`, or "none". What it did not name has an owner of its own.
    depth : int, optional
        1 if the owners are at the top, 2 if they lie within folders such as tutorial groups.
        A folder that wraps everything does not count, so 0 makes that folder the only owner.
    loose : bool
        Whether a single file that no platform named can be a hand-in.
    titles : names of assignments
        They are left out of a label: ``1_measures_eve.ipynb`` is "eve".
    """
    wrappers = _wrappers(files, loose)
    depth = _depth(files, wrappers, clash, loose) if depth is None else depth
    if wrappers + depth < 1:
        raise InputError(f"--depth cannot be {depth}, as no one folder holds everything")
    entries = _entries(files, wrappers + depth, loose)
    if depth > 1:
        _refuse_uneven(entries)
    platform = platform or _platform(entries)
    groups: dict[tuple[str, str], list[File]] = defaultdict(list)
    for entry in entries:
        named = entry.named_by(platform)
        key = (named.name, named.number) if named else (str(entry.path.parent / entry.stem), "")
        groups[key] += [_placed(file, entry, named) for file in entry.files]

    # A short name serves only as a label, and only if it is nobody else's: it joins nothing.
    short = {key: _short_name(key[0], groups[key], platform, titles) for key in groups}
    uses = Counter([*short.values(), *(name for name, _ in groups)])
    owners = []
    for (name, number), its_files in groups.items():
        name = short[name, number] if uses[short[name, number]] == 1 else name
        label = f"{name} ({number})" if name and number else name or number
        owners.append(Owner(label, name, number, its_files))
    owners.sort(key=lambda owner: owner.label.casefold())
    taken = {file for entry in entries for file in entry.files}
    return Export(owners, platform, depth, [file for file in files if file not in taken])


def latest(files: list[File]) -> list[File]:
    """Return the files of the last attempt, or all if the platform has not dated them all."""
    times = {file.attempt for file in files}
    return [file for file in files if "" in times or file.attempt == max(times)]


def _entries(files: list[File], depth: int, loose: bool) -> list[_Entry]:
    """Return what lies at one depth, or ends above it, but for what is nobody's."""
    found = defaultdict(list)
    for file in files:
        found[PurePosixPath(*file.name.parts[:depth])].append(file)
    entries = []
    for path, inside in found.items():
        opens = inside[0].name != path or inside[0].problem == EMPTY
        entry = _Entry(path, opens and path.suffix.lower() != ".zip", inside)
        is_work = loose and not LISTS.fullmatch(path.name)
        if entry.holds_files or entry.platform != NO_PLATFORM or is_work:
            entries.append(entry)
    return entries


def _wrappers(files: list[File], loose: bool) -> int:
    """Count the folders that wrap everything. Most people's zips have one."""
    for depth in count(1):
        entries = _entries(files, depth, loose)
        if _all_named(entries) or len({entry.stem for entry in entries}) > 1:
            return depth - 1
        if not entries or all(len(file.name.parts) <= depth for file in files):
            break
    return 0


def _all_named(entries: list[_Entry]) -> bool:
    return bool(entries) and all(entry.platform != NO_PLATFORM for entry in entries)


def _depth(files: list[File], wrappers: int, clash: Clash, loose: bool) -> int:
    """Return 1, unless the folder that wraps everything is one owner's."""
    entries = _entries(files, wrappers + 1, loose)
    if not wrappers or _all_named(entries) or clash([f for entry in entries for f in entry.files]):
        return 1
    if len(folders := [entry.path for entry in entries if entry.holds_files]) > 1:
        raise InputError(
            f"{folders[0].parent}: is all that there is, and may be one hand-in or the whole "
            f"class. Add --depth 0 if it is one, or --depth 1 if {folders[0]} and {folders[1]} "
            "are two"
        )
    return 1 - wrappers


def _refuse_uneven(entries: list[_Entry]) -> None:
    """Refuse a folder of loose files beside a folder of folders: it may be one owner's."""
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.path.parent].append(entry)
    nested = [name for name, inside in groups.items() if all(e.holds_files for e in inside)]
    for name, inside in groups.items():
        if nested and len(inside) > 1 and not any(entry.holds_files for entry in inside):
            raise InputError(
                f"{name}: holds only files, while {nested[0]} holds folders, so it may be one "
                "hand-in. Give each hand-in a folder, and put all of these at the same depth"
            )


def _platform(entries: list[_Entry]) -> str:
    """Return the platform that has named every entry, or "none" if no platform has named any."""
    examples = {entry.platform: entry.path for entry in entries}
    platform = next((name for name in PATTERNS if name in examples), NO_PLATFORM)
    doubt = ""
    if others := examples.keys() - {platform}:
        doubt = f"{examples[min(others)]} is not"
    elif platform == "canvas":
        # People name files in this way too, as in comp_4500_2026_eve.ipynb.
        names = [named for entry in entries if (named := entry.named_by(platform))]
        uploads = [named.upload for named in names if named.upload]
        owners = {(named.name, named.number) for named in names}
        numbers = {named.number for named in names}
        if len(set(uploads)) < len(uploads) or len(numbers) < len(owners):
            doubt = "its numbers recur in other names"
        elif len(owners) == 1 < len(uploads):
            doubt = "all the files would be one owner's"
    if doubt:
        raise InputError(
            f"{examples[platform]}: is named as by {platform.title()}, but {doubt}. Add --platform "
            f"{platform} to read such names, or --platform {NO_PLATFORM} if each file or folder "
            "is one hand-in"
        )
    return platform


def _placed(file: File, entry: _Entry, named: Named | None) -> File:
    """Give a file the name by which its owner knows it, and the time of its attempt."""
    own_name = named.file if named else "" if entry.is_folder else entry.path.name
    inside = PurePosixPath(own_name, file.name.relative_to(entry.path))
    return file._replace(inside=inside, attempt=named.time if named else "")


def _short_name(name: str, files: list[File], platform: str, titles: Iterable[str]) -> str:
    """Return an owner's name without the folders and the assignment's title around it."""
    if platform == "blackboard":
        # A title and a user name may both hold "_", so only the receipt can part them.
        for file in files:
            receipt = not (file.inside.parts or file.problem) and file.path.read_bytes()
            if receipt and (match := RECEIPT.match(receipt)):
                user = match[1].decode(errors="replace")
                return user if name.endswith(f"_{user}") else name
        return name.partition("_")[2] or name
    if platform != NO_PLATFORM:
        return name
    short = name = PurePosixPath(name).name
    for title in titles:
        short = re.sub(re.escape(title), "", short, flags=re.I).strip(" _-")
    return short if short[:1].isalnum() else name
