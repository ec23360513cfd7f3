"""Fetching the course's photographs: once, by their hash, and gently on a busy host."""

import hashlib
import os
import stat
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import platformdirs

from iristeach.core.errors import InputError
from iristeach.core.files import write_whole

CACHE = Path(platformdirs.user_cache_dir("iristeach"))
TIMEOUT = 3, 20
"""Seconds to connect, and seconds of silence while reading."""
TRIES_UNREACHED, TRIES_BUSY = 3, 7
"""A student with no network should hear so soon; a host that is only busy is worth waiting for."""
BUSY = {408, 429, 500, 502, 503, 504}
BACKOFF = 0.3
"""Seconds of pause, doubled at each try. As much is random, so a class does not ask all at once."""
PATIENCE, PATIENCE_FOR_ALL = 90, 900
"""Seconds that may be spent waiting for one file: in a lesson, and in ``iristeach data``."""
CURE = "set IRISTEACH_DATA to a copy of the folder that `iristeach data DIR` writes"


class Remote(NamedTuple):
    """A file that we know by its hash. ``name`` is its path within a data folder."""

    name: str
    url: str
    sha256: str

    def matches(self, contents: bytes) -> bool:
        """Tell whether these bytes are the file's."""
        return hashlib.sha256(contents).hexdigest() == self.sha256


def fetch(file: Remote) -> Path:
    """Return a file's path on this machine, checked against its SHA-256.

    If the environment variable ``IRISTEACH_DATA`` names a folder, the file is taken from there
    and nothing is downloaded. Otherwise it is downloaded once into `CACHE`.
    """
    if not (given := os.environ.get("IRISTEACH_DATA")):
        return _keep(file, CACHE, PATIENCE)
    folder = Path(given).expanduser()
    path = folder / file.name
    try:
        if file.matches(path.read_bytes()):
            return path
        cause = "damaged (its SHA-256 is wrong)"
    except (FileNotFoundError, NotADirectoryError):
        cause = "not in the folder that IRISTEACH_DATA names"
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
    raise InputError(f'{path}: {cause}. The folder\'s owner can mend it: iristeach data "{folder}"')


def share(files: Iterable[Remote], folder: Path) -> None:
    """Put files in a folder that every user can read, downloading those missing or damaged.

    Of the folders that exist already, only those within ``folder`` have their mode changed.
    """
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    for file in files:
        path = _keep(file, folder, PATIENCE_FOR_ALL)
        within = [folder / parent for parent in PurePosixPath(file.name).parents[:-1]]
        for entry in (path, *within, *made):
            _let_all_read(entry)


def _let_all_read(path: Path) -> None:
    wanted = stat.S_IMODE(path.stat().st_mode) | (0o555 if path.is_dir() else 0o444)
    # A memory stick has no modes to change, and another user's file is not ours to change.
    with suppress(PermissionError):
        path.chmod(wanted)


def _keep(file: Remote, folder: Path, patience: float) -> Path:
    path = folder / file.name
    with suppress(OSError):
        if file.matches(path.read_bytes()):
            return path
    contents = _download(file, patience)
    if not file.matches(contents):
        raise InputError(
            f"{file.name}: the download was corrupted (wrong SHA-256). If this network has a "
            "sign-in page, sign in; then try again"
        )
    write_whole(path, contents)
    return path


def _download(file: Remote, patience: float, tries: int = TRIES_UNREACHED) -> bytes:
    import requests

    try:
        with requests.Session() as session:
            for adapter in session.adapters.values():
                adapter.max_retries = _retries(file.name, patience)  # type: ignore[attr-defined]
            reply = session.get(file.url, timeout=TIMEOUT)
    except OSError as error:  # the errors of requests are among these
        # `Retry` has finished before the body is read, so it never sees one that is cut short.
        if tries > 1 and isinstance(error, requests.exceptions.ChunkedEncodingError):
            return _download(file, patience, tries - 1)
        raise _failed(file.name, type(error).__name__, "Check the connection") from None
    if not reply.ok:
        raise _failed(file.name, f"HTTP {reply.status_code} {reply.reason}", "Try again later")
    return reply.content


def _retries(name: str, patience: float) -> Any:
    """Return urllib3's plan for trying again, changed so that no wait is silent or endless."""
    from urllib3 import Retry
    from urllib3.exceptions import InvalidHeader

    class Patient(Retry):
        RETRY_AFTER_STATUS_CODES = frozenset({403, *BUSY})  # GitHub limits the rate with a 403

        def sleep(self, response: Any = None) -> None:
            asked, cause = 0.0, f"HTTP {response.status}" if response else "no connection"
            with suppress(InvalidHeader):
                asked = (response and self.get_retry_after(response)) or 0.0
            if asked * len(self.history) > patience:
                raise _failed(name, cause, f"The host asks for a wait of {asked:.0f} s. Try then")
            if (pause := asked + self.get_backoff_time()) > 1:
                print(f"{name}: {cause}; trying again in {pause:.0f} s.", file=sys.stderr)
            time.sleep(pause)

    limits: Any = dict.fromkeys(["connect", "read", "other"], TRIES_UNREACHED - 1)
    limits |= {"backoff_factor": BACKOFF, "backoff_jitter": BACKOFF}
    return Patient(TRIES_BUSY - 1, status_forcelist=BUSY, raise_on_status=False, **limits)


def _failed(name: str, cause: str, advice: str) -> InputError:
    return InputError(f"{name}: could not be downloaded ({cause}). {advice}, or {CURE}")
