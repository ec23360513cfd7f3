"""A short text that changes when a method does, so that ``resume`` keeps no stale mask."""

import io
import sys
from pathlib import Path
from types import FunctionType
from typing import Any

import cloudpickle
import cv2
import numpy as np

from iristeach import __version__
from iristeach.core.files import digest
from iristeach.methods.scripts import Part
from iristeach.methods.sources import is_users, source_digests, users_modules
from iristeach.tools.workers import Packer


def fingerprint(thing: object) -> str:
    """Return a text that is the same only if ``thing`` would work the same, or "" when unsure.

    It covers the versions of iristeach, NumPy and OpenCV, and all that a worker would be sent:
    numbers, models, and the user's functions with their globals. If there are such functions, it
    covers the files that they could import too. It cannot see a file that they open as they run.
    """
    registered = cloudpickle.list_registry_pickle_by_value()
    modules = [module for name, module in users_modules().items() if name not in registered]
    describer = _Describer(description := io.BytesIO())
    try:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        describer.dump((__version__, np.__version__, cv2.__version__, thing))
        if describer.can_import:
            folders = [Path(entry).resolve() for entry in sys.path if is_users(entry)]
            describer.dump(source_digests({}, folders))
    except Exception:  # an object's own __reduce__ may raise anything
        return ""
    finally:
        for name in cloudpickle.list_registry_pickle_by_value() - registered:
            cloudpickle.unregister_pickle_by_value(sys.modules[name])
    return digest(description.getvalue())


class _Describer(Packer):
    """Leaves out of a pickle what differs from one session to the next. Nothing loads it."""

    can_import = False

    def persistent_id(self, thing: Any) -> Any:
        if isinstance(thing, set | frozenset):
            return sorted(thing, key=repr)
        # Whether two equal texts are one object must not matter.
        return ascii(thing).encode() if isinstance(thing, str) else None

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, Part):
            return tuple, ([thing.script.files, thing.__wrapped__],)
        if isinstance(thing, FunctionType):
            self.can_import |= is_users(thing.__code__.co_filename)
        reduced = super().reducer_override(thing)
        if isinstance(thing, type) and reduced is not NotImplemented:
            make, arguments, *state = reduced
            return make, arguments[:-2] or arguments, *state  # without the class's random number
        return reduced
