"""The methods and eye finders by name. Each is imported only when it is used."""

from collections.abc import Callable
from pathlib import Path
from pkgutil import iter_modules, resolve_name
from typing import TYPE_CHECKING, Any, TypeAlias

import lazy_loader

from iristeach.core.errors import InputError

if TYPE_CHECKING:
    from iristeach.core.method import Finder, Method

MethodLike: TypeAlias = "str | Method | Callable[..., Any]"

METHODS = {
    "cnn": "iristeach.cnn:CNN",
    "li2010": "iristeach.li2010:LI2010",
    "hough": "iristeach.hough:HOUGH",
    "tan2011": "iristeach.tan2011:TAN2011",
    "tan2011-svm": "iristeach.tan2011:TAN2011_SVM",
    "zernike": "iristeach.zernike:ZERNIKE",
    "zernike-svm": "iristeach.zernike:ZERNIKE_SVM",
}
FINDERS = {
    "adaboost": "iristeach.core.cascades:find_eyes",
    "cnn": "iristeach.cnn:find_eyes",
    "none": "iristeach.core.framing:whole_picture",
}
DEFAULT_METHOD = "cnn"
REGIONS = ("iris", "disc")


def method(which: MethodLike = DEFAULT_METHOD) -> "Method":
    """Return a method, whose steps can be read, run and replaced.

    Parameters
    ----------
    which : str, Method or function
        One of `METHODS`; a function from an RGB array to a boolean mask that is True on iris; or
        ``"file.py:name"``, which runs that file and takes its method or function.

    Examples
    --------
    >>> paper = method("tan2011")
    >>> paper.replace(tau=0.1).parameters.tau, paper.parameters.tau
    (0.1, 0.06)
    """
    from iristeach.core.method import Method

    found: Any = which
    if isinstance(which, str):
        found = resolve_name(METHODS[which]) if which in METHODS else from_file(which)
    if isinstance(found, Method):
        return found
    if not callable(found):
        raise InputError(f"{which!r:.80} is neither a method nor a function")
    from iristeach.core.plain import plain_method

    return plain_method(found)


def finder(name: "Finder") -> Callable[..., list[Any]]:
    """Return the function that gives a `Box` or a `Sighting` for each eye of a photograph."""
    if callable(name):
        return name
    if name not in FINDERS:
        raise InputError(f"the finder {name!r} is not one of {', '.join(FINDERS)}")
    return resolve_name(FINDERS[name])


def from_file(reference: str) -> Any:
    """Return the method or function that ``file.py:name`` refers to."""
    from iristeach.methods.scripts import loaded

    file, _, name = reference.rpartition(":")
    if not file.lower().endswith(".py"):
        raise InputError(f"{reference!r} is not one of {', '.join(METHODS)}, nor file.py:name")
    try:
        script = loaded(Path(file).expanduser().resolve())
    except Exception as error:
        raise InputError(f"{file}: {type(error).__name__}: {error}") from error
    if name not in script.names:
        raise InputError(f"{file}: defines no {name!r}")
    return script.export(name)[0]


_MODULES = [module.name for module in iter_modules(__path__)]
__getattr__, __dir__, _ = lazy_loader.attach(__name__, _MODULES)
