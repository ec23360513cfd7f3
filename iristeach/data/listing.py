"""Finding the image files in a folder, and comparing and sorting their names."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePath

from iristeach.core.errors import InputError

IMAGE_SUFFIX = re.compile(
    r"\.(a?png|avif|bmp|gif|hei[cf]|hif|j2[ck]|jfif|jp[2efx]|jpe?g|mpo|p[bgnp]m|tga|tiff?|webp)",
    re.IGNORECASE,
)
LITTER = ("__macosx", "desktop.ini", "thumbs.db")
"""What operating systems leave in a folder, besides files whose names start with a dot."""

NO_OUTLINES = "Outlines from LabelMe or a like tool are not read: export them as PNG masks"


def find_files(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield the files in a folder and below it, but for hidden ones.

    Links to folders are followed, unless they lead back to one of those ``above``.
    """
    try:
        with os.scandir(folder) as listing:
            entries = [e for e in listing if e.name[0] != "." and e.name.lower() not in LITTER]
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    above = (*above, folder.resolve())
    for entry in entries:
        path = folder / entry.name
        if not (path.is_dir() if entry.is_symlink() else entry.is_dir()):
            yield path
        elif not any(parent.is_relative_to(path.resolve()) for parent in above):
            yield from find_files(path, above)


def is_image(path: PurePath) -> bool:
    """Say whether a file's extension is that of a format which iristeach reads."""
    return bool(IMAGE_SUFFIX.fullmatch(path.suffix))


def find_images(folder: Path) -> list[Path]:
    """Return the image files in a folder and below it, in `natural` order."""
    return sorted(filter(is_image, find_files(folder)), key=natural)


def no_images(folder: Path, others: Sequence[Path]) -> InputError:
    """Return the error for a folder without images, which says what it holds instead."""
    message = f"{folder}: no image files in this folder"
    if others:
        message += f", only {by_kind(others)}"
    outlines = any(path.suffix.lower() in (".json", ".xml") for path in others)
    return InputError(message + f". {NO_OUTLINES}" * outlines)


def by_kind(files: Iterable[Path]) -> str:
    """Count files by their extension, as in "12 .json, 1 .mov"."""
    counts = Counter(path.suffix.lower() or "without extension" for path in files)
    return ", ".join(f"{count} {suffix}" for suffix, count in counts.most_common())


def natural(path: PurePath) -> tuple[list[str], str]:
    """Return a key that sorts C2 before C10."""
    padded = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts]
    return [folded(part) for part in padded], str(path)


def common_folder(paths: Iterable[Path]) -> Path:
    """Return the deepest folder that holds all these files."""
    return Path(*os.path.commonprefix([path.parent.parts for path in paths]))  # noqa: RUF071


def folded(name: str) -> str:
    """Return one spelling for all names that Windows or macOS take to be the same."""
    return unicodedata.normalize("NFC", name).casefold()
