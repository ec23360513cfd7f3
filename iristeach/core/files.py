"""Reading files, and writing them so that none is ever left half written."""

import hashlib
import os
import uuid
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from iristeach.core.errors import InputError


def expanded(path: str | PathLike[str]) -> Path:
    """Return a user's path with a leading ``~`` as their home. A name like ``~1.jpg`` is kept."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises on that name)


def digest(data: bytes) -> str:
    """Return a short fingerprint."""
    return hashlib.sha256(data).hexdigest()[:16]


def file_digest(path: Path) -> str:
    """Return the `digest` of a file, or "" if it cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError:
        return ""


def read_whole(path: str | PathLike[str]) -> bytes:
    """Return a file's contents, or raise `InputError`."""
    try:
        return expanded(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except MemoryError:
        raise InputError(f"{path}: too large for the memory that is free") from None


def write_whole(path: str | PathLike[str], data: bytes | Iterable[bytes]) -> None:
    """Write a file, and its folder if need be. An interruption leaves the old file in place."""
    path = expanded(path)
    partial = path.parent / f".{uuid.uuid4().hex}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.writelines([data] if isinstance(data, bytes) else data)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror})") from None
