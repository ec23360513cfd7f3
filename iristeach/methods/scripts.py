"""A method from a user's ``file.py:name``, kept apart from every other file's.

Python imports a module once, and by name alone. Two versions of a method, each with its own
``helpers.py``, would share the first that was imported, and an edit would not be seen.
"""

import dataclasses
import importlib
import runpy
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from iristeach.core.errors import InputError
from iristeach.core.files import file_digest
from iristeach.core.method import Method, is_ours, name_of
from iristeach.methods.sources import source_digests, users_modules

_SCRIPTS: dict[Path, "Script"] = {}
_ONE_AT_A_TIME = threading.RLock()


class Script:
    """A file that has been run, with the ``names`` that it defined and its ``files``' digests."""

    def __init__(self, path: Path) -> None:
        self.path, self.search_path = path, [str(path.parent), *sys.path]
        self.modules: dict[str, ModuleType] = {}
        importlib.invalidate_caches()
        with self.alone():
            self.names = runpy.run_path(str(path))
            added = [Path(entry).resolve() for entry in sys.path if entry not in self.search_path]
            self.files = source_digests(users_modules(), [path.parent, *added])

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Let imports find this script's neighbours, and no one else's.

        No bytecode is written, as Python would trust it after an edit within the same second.
        """
        with _ONE_AT_A_TIME:
            outer = _install(self.modules, self.search_path, True)
            try:
                yield
            finally:
                self.modules, self.search_path, _ = _install(*outer)

    def export(self, name: str) -> tuple[Any, list["Part"]]:
        """Return what the script calls ``name``, and the `Part` for each function of the user's."""
        parts: list[Part] = []

        def wrapped(value: Any) -> Any:
            if isinstance(value, Method):
                fields = "diagram", "originals", "replaced", "finder"
                return dataclasses.replace(value, **{f: wrapped(vars(value)[f]) for f in fields})
            if isinstance(value, Mapping):
                return {key: wrapped(item) for key, item in value.items()}
            if isinstance(value, tuple):
                return tuple(map(wrapped, value))
            if callable(value) and not is_ours(value):
                parts.append(value := Part(value, self, name, len(parts)))
            return value

        return wrapped(self.names[name]), parts


class Part:
    """A script's function, which is called among that script's own modules.

    A worker process gets it by running the script, which may hold what no pickle can.
    """

    def __init__(self, function: Callable[..., Any], script: Script, *place: Any) -> None:
        self.__wrapped__, self.__name__ = function, name_of(function)
        self.script, self.place = script, place

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """Call the function."""
        with self.script.alone():
            return self.__wrapped__(*arguments, **keywords)

    def __reduce__(self) -> tuple[Any, ...]:
        return _part, (self.script.path, self.script.files, *self.place)


def loaded(path: Path) -> Script:
    """Run a file, unless that has been done and neither it nor a neighbour has changed since."""
    if path not in _SCRIPTS or _changed(_SCRIPTS[path].files):
        _SCRIPTS[path] = Script(path)
    return _SCRIPTS[path]


def _changed(files: dict[str, str]) -> list[str]:
    return [file for file, digest in files.items() if file_digest(Path(file)) != digest]


def _part(path: Path, files: dict[str, str], name: str, number: int) -> Part:
    if changed := _changed(files):
        raise InputError(f"{changed[0]}: has changed since {path.name} was loaded; load it again")
    return loaded(path).export(name)[1][number]


def _install(
    modules: dict[str, ModuleType], search_path: list[str], no_bytecode: bool
) -> tuple[dict[str, ModuleType], list[str], bool]:
    """Put these in the place of the user's modules and of the settings, and return the old."""
    old = users_modules(), sys.path.copy(), sys.dont_write_bytecode
    for name in old[0]:
        del sys.modules[name]
    sys.modules.update(modules)
    sys.path[:], sys.dont_write_bytecode = search_path, no_bytecode
    return old
