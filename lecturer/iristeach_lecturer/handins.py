"""What a class hands in, as a learning platform exports it: folders and zips, at any depth."""

import re
import shutil
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from iristeach.core.errors import InputError

MAX_BYTES, MAX_FILES, MAX_DEPTH = 4 * 10**9, 200_000, 16
"""For all that is unpacked from zips together, and for how deep folders and zips may lie."""
CLUTTER = re.compile(
    r"\._.*|(?!.*_assignsubmission_)\.\S*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini", re.I
)
"""What programs leave behind. A student with one name may be ". Ayu", so a dot is not enough."""
OTHER_ARCHIVE = re.compile(r"(\.tar)?\.(7z|rar|tar|t?gz|bz2|xz)$", re.I)
EMPTY = "is empty"


class File(NamedTuple):
    """One file of the export.

    Attributes
    ----------
    name : path
        Where it lies in the export, with a zip taken as a folder: ``eve.zip/masks/eye_001.png``.
    path : path
        Where it can be read.
    problem : str
        Set for an empty folder, and for what could not be unpacked.
    inside : path
        Its name as its owner knows it: ``masks/eye_001.png``. `owners.identify` sets this.
    attempt : str
        When it was handed in, as ``2026-10-03-09-15``, if the platform says so.
    zips : tuple of File
        Those that it was unpacked from, the outermost first.
    """

    name: PurePosixPath
    path: Path
    problem: str = ""
    inside: PurePosixPath = PurePosixPath()
    attempt: str = ""
    zips: tuple["File", ...] = ()

    def seen_from(self, folder: PurePosixPath) -> "File":
        """Return this file or, if a notebook in ``folder`` sees only a zip that holds it, that."""
        for packed in self.zips:
            below = len(self.name.parts) - len(packed.name.parts)
            inside = PurePosixPath(*self.inside.parts[:-below])
            if not folder.is_relative_to(inside):
                return packed._replace(inside=inside)
        return self


@contextmanager
def opened(export: Path) -> Iterator[list[File]]:
    """Give the files of a folder, a zip or a single file. The export itself is never changed."""
    if not export.exists():
        raise InputError(f"{export}: no such folder or zip")
    with TemporaryDirectory(prefix="iristeach-") as scratch:
        whole = export.is_dir() or export.suffix.lower() == ".zip"
        name = PurePosixPath("" if whole else export.name)
        files = list(_Walk(Path(scratch)).files(export, name))
        if files and not files[0].name.parts:
            if export.is_dir() and files[0].problem == EMPTY:
                files = []
            else:
                raise InputError(f"{export}: {files[0].problem}")
        yield files


class _Walk:
    """Goes through folders and zips, and keeps count of what has been unpacked."""

    def __init__(self, scratch: Path) -> None:
        self.scratch, self.numbers = scratch, count()
        self.bytes_left, self.files_left = MAX_BYTES, MAX_FILES

    def files(self, path: Path, name: PurePosixPath) -> Iterator[File]:
        try:
            if len(name.parts) > MAX_DEPTH:
                raise InputError(f"lies more than {MAX_DEPTH} folders deep")
            if path.is_dir():
                inside = [(entry, name / _composed(entry.name)) for entry in _entries(path)]
            elif path.suffix.lower() == ".zip":
                inside = [(entry, name / within) for entry, within in self._unpacked(path)]
            elif OTHER_ARCHIVE.search(name.name):
                raise InputError("is not a zip, so it must be unpacked into a folder")
            else:
                yield File(name, path)
                return
        except (InputError, OSError) as error:
            yield File(name, path, getattr(error, "strerror", None) or str(error))
            return
        if not inside:
            yield File(name, path, EMPTY)
        zips = () if path.is_dir() else (File(name, path),)
        for entry, its_name in inside:
            for file in self.files(entry, its_name):
                yield file._replace(zips=zips + file.zips)

    def _unpacked(self, path: Path) -> list[tuple[Path, PurePosixPath]]:
        """Unpack a zip under names of our own, so that none can be refused or lead elsewhere."""
        try:
            with zipfile.ZipFile(path) as archive:
                members = [(member, _name_in_zip(member)) for member in archive.infolist()]
                members = [(m, name) for m, name in members if _is_wanted(name)]
                self._make_room([member for member, _ in members])
                parents = {parent for _, name in members for parent in name.parents}
                return [
                    (self._extracted(archive, member, name), name)
                    for member, name in sorted(members, key=lambda pair: pair[1])
                    if name not in parents
                ]
        except (zipfile.BadZipFile, zlib.error, EOFError, UnicodeError):
            raise InputError("is a damaged zip") from None
        except RuntimeError:
            raise InputError("has a password or unusual compression; unpack it by hand") from None

    def _make_room(self, members: list[zipfile.ZipInfo]) -> None:
        size = sum(member.file_size for member in members)
        if size > self.bytes_left or len(members) > self.files_left:
            raise InputError(f"unpacks to more than {MAX_BYTES // 10**9} GB or {MAX_FILES} files")
        self.bytes_left -= size
        self.files_left -= len(members)

    def _extracted(
        self, archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: PurePosixPath
    ) -> Path:
        suffix = name.suffix if re.fullmatch(r"\.\w{1,8}", name.suffix) else ""
        target = self.scratch / f"{next(self.numbers)}{suffix}"
        if member.filename.endswith(("/", "\\")):
            target.mkdir()
        else:
            with archive.open(member) as packed, target.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
        return target


def _entries(folder: Path) -> list[Path]:
    """Return what a folder holds, but for clutter and links that lead back to it."""
    wanted = [path for path in sorted(folder.iterdir()) if not CLUTTER.fullmatch(path.name)]
    here = folder.resolve()
    return [path for path in wanted if not (path.is_dir() and here.is_relative_to(path.resolve()))]


def _name_in_zip(member: zipfile.ZipInfo) -> PurePosixPath:
    name = member.filename
    with suppress(UnicodeError):
        name = name.encode("cp437").decode()  # macOS writes UTF-8 and does not say so
    return PurePosixPath(_composed(name).replace("\\", "/").lstrip("/"))


def _is_wanted(name: PurePosixPath) -> bool:
    return bool(name.parts) and not any(map(CLUTTER.fullmatch, name.parts))


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)
