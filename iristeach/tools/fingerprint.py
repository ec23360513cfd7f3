"""A short text that changes when a method does, so that ``resume`` keeps no stale mask."""

import dis
import hashlib
import pickle
import sys
from collections.abc import Iterator
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType, SimpleNamespace
from typing import Any

from iristeach import __version__
from iristeach.core.files import file_digest
from iristeach.tools.workers import is_users

NOT_BEHAVIOUR = ("__doc__", "__dict__", "__weakref__", "__firstlineno__", "_abc_impl")
"""What a class holds besides its code and data."""


def fingerprint(thing: object) -> str:
    """Return the same text in every session for as long as ``thing`` would work the same.

    It covers numbers, arrays and models, and the user's own code with all that it refers to. Of a
    library's code it takes the name. It cannot see a file that the code opens as it runs. Where
    something cannot be looked into, the text is empty.
    """
    hashed = hashlib.sha256(__version__.encode())
    try:
        _Describer(SimpleNamespace(write=hashed.update)).dump(thing)
    except Exception:  # an object's own __reduce__ may raise anything
        return ""
    return hashed.hexdigest()[:16]


class _Describer(pickle.Pickler):
    """Pickles code by what it does, where pickle would take only its name. Nothing loads this."""

    def __init__(self, file: Any) -> None:
        super().__init__(file, protocol=4)
        self.fast = True  # whether two equal values are one object must not matter
        self.seen: dict[int, tuple[int, object]] = {}

    def persistent_id(self, thing: Any) -> Any:
        if isinstance(thing, set | frozenset):
            return sorted(thing, key=fingerprint)
        if isinstance(thing, MappingProxyType):
            return dict(thing)
        if isinstance(thing, CodeType):
            names = thing.co_names, thing.co_varnames
            return thing.co_code, thing.co_exceptiontable, thing.co_consts, names
        if isinstance(thing, staticmethod | classmethod):
            return [thing.__func__]
        if isinstance(thing, property | cached_property):
            return [thing.fget if isinstance(thing, property) else thing.func]
        if not isinstance(thing, FunctionType | ModuleType | type):
            cached = hasattr(type(thing), "cache_info")
            return [thing.__wrapped__] if cached else None
        if id(thing) in self.seen:
            return self.seen[id(thing)][0]
        self.seen[id(thing)] = len(self.seen), thing
        if isinstance(thing, FunctionType):
            return _function(thing)
        return _class(thing) if isinstance(thing, type) else _module(thing)


def _function(function: FunctionType) -> object:
    code, closed_over = function.__code__, [c.cell_contents for c in function.__closure__ or ()]
    if not is_users(code.co_filename):
        return function.__module__, function.__qualname__, closed_over
    steps = list(_instructions(code))
    loaded = [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    used = {name: function.__globals__.get(name) for name in loaded}
    imported = [_imported(step.argval) for step in steps if step.opname == "IMPORT_NAME"]
    given = function.__defaults__, function.__kwdefaults__, vars(function)
    return code, closed_over, used, imported, given


def _class(kind: type) -> object:
    home = sys.modules.get(kind.__module__)
    if home and kind.__module__ != "__main__" and not _is_users(home):
        return kind.__module__, kind.__qualname__
    members = {
        name: member
        for name, member in vars(kind).items()
        if name not in NOT_BEHAVIOUR and (not name.startswith("__") or callable(member))
    }
    return kind.__qualname__, kind.__bases__, members


def _module(module: ModuleType) -> object:
    if not _is_users(module):
        return module.__name__
    return {name: value for name, value in vars(module).items() if not name.startswith("__")}


def _is_users(module: ModuleType) -> bool:
    file = vars(module).get("__file__")
    return isinstance(file, str) and is_users(file)


def _imported(name: str) -> str:
    """Return the digest of a module of the user's that is imported inside a function."""
    try:
        spec = find_spec(name)
    except (ImportError, ValueError):
        return ""
    file = spec.origin if spec and spec.has_location else None
    return file_digest(Path(file)) if file and is_users(file) else ""


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)
