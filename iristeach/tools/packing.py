"""Packing a user's method for a worker process, which cannot import a notebook or a script."""

import io
import pickle
import runpy
from functools import cache, lru_cache
from pathlib import Path
from types import FunctionType
from typing import Any

import cloudpickle

from iristeach.core.errors import InputError
from iristeach.core.files import file_digest

SCRIPT = "<run_path>"
"""The module name of what was loaded as ``file.py:name``."""


def pack(work: object) -> bytes:
    """Pickle ``work`` with the code of its functions.

    A script may hold what no pickle can, such as an OpenCV object. The worker then runs it again.
    """
    for rerun_scripts in False, True:
        try:
            _Packer(packed := io.BytesIO(), rerun_scripts).dump(work)
            return packed.getvalue()
        except (pickle.PicklingError, TypeError) as error:
            why = error
    raise InputError(f"the method cannot be sent to other processes ({why}); run it as one job")


@lru_cache(maxsize=1)
def unpack(packed: bytes) -> Any:
    """Undo `pack`, once for all the tasks of a batch. Only our own parent's bytes come here."""
    return pickle.loads(packed)


class _Packer(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, rerun_scripts: bool) -> None:
        super().__init__(file)
        self.rerun_scripts = rerun_scripts
        self.homes: dict[int, tuple[tuple[str, str], str]] = {}

    def reducer_override(self, thing: Any) -> Any:
        if self.rerun_scripts and isinstance(thing, FunctionType) and thing.__module__ == SCRIPT:
            file = thing.__code__.co_filename
            script = file, file_digest(Path(file))
            self.homes |= {id(value): (script, name) for name, value in thing.__globals__.items()}
        if id(thing) in self.homes:
            return _defined_in, self.homes[id(thing)]
        if hasattr(type(thing), "cache_info") and thing.__module__ in ("__main__", SCRIPT):
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        return super().reducer_override(thing)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _defined_in(script: tuple[str, str], name: str) -> Any:
    return _run(*script)[name]


@cache
def _run(file: str, digest: str) -> dict[str, Any]:
    """Run a script once for as long as its digest stays the same."""
    return runpy.run_path(file)
