"""Which code is the user's own, and whether its files have changed."""

import sys
import sysconfig
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from types import ModuleType

from iristeach.core.files import file_digest

STANDARD = Path(sysconfig.get_path("stdlib")).resolve()
NOT_USERS = Path(__file__).resolve().parents[1], STANDARD, STANDARD.with_name("DLLs")
"""iristeach, Python's own modules, and those of them that Windows keeps apart."""


@cache
def is_users(file: str) -> bool:
    """Say whether a file or folder is neither iristeach's nor that of Python or a library."""
    path = Path(file).resolve()
    libraries = filter(None, map(_libraries_in, sys.path))
    installed = any(map(path.is_relative_to, (*NOT_USERS, *libraries)))
    return not installed and not file.startswith("<frozen")


@cache
def _libraries_in(entry: str) -> Path | None:
    """Return a folder of the search path if an installer has put packages in it."""
    folder = Path(entry).resolve()
    installed = folder.name in ("site-packages", "dist-packages") or any(folder.glob("*.dist-info"))
    return folder if installed else None


def users_modules() -> dict[str, ModuleType]:
    """Return the user's modules and packages that are imported now, but for ``__main__``."""
    modules = sys.modules.copy()
    tops = {name for name in modules if "." not in name and not name.startswith("__")}
    tops = {name for name in tops if any(map(is_users, _places(modules[name])))}
    return {name: module for name, module in modules.items() if name.partition(".")[0] in tops}


def _places(module: ModuleType) -> list[str]:
    """Return a module's file, or the folders of a package that has no ``__init__.py``."""
    facts = getattr(module, "__dict__", {})
    return [facts["__file__"]] if facts.get("__file__") else list(facts.get("__path__", ()))


def source_digests(modules: Mapping[str, ModuleType], folders: Iterable[Path]) -> dict[str, str]:
    """Return the digest of each of these modules, and of all that could be imported from folders.

    A function may import a neighbour only when it is called, so the imported ones are not enough.
    """
    files = {Path(place) for module in modules.values() for place in _places(module)}
    for folder in folders:
        files.update(folder.glob("*.py"), folder.glob("*/*.py"))
        for package in folder.glob("*/__init__.py"):
            files.update(package.parent.rglob("*.py"))
    return {str(file): file_digest(file) for file in sorted(files) if is_users(str(file))}
