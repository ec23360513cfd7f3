"""What the commands share: kinds of argument, and the options that choose a method.

A command is a function whose docstring is its help. One that can partly fail returns a line for
each problem. Its imports wait until it runs, so that ``--help`` loads no numerical library.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from iristeach.methods import DEFAULT_METHOD, FINDERS, METHODS, method

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Add: TypeAlias = Callable[..., object]

METHOD_HELP = f"{', '.join(METHODS)}, or your own as file.py:name (default: {DEFAULT_METHOD})"


def command(parent: Commands, name: str, run: Callable[..., object]) -> Add:
    """Add a command that its function's docstring describes, and return its ``add_argument``."""
    about = run.__doc__ or ""
    parser = parent.add_parser(name, help=about.split("\n")[0], description=about)
    parser.set_defaults(run=run)
    return parser.add_argument


def method_options(add: Add, jobs: bool = True) -> None:
    """Add --method, --finder, --model, --set and --jobs. `given` makes keywords of them."""
    add("--method", metavar="METHOD", help=METHOD_HELP)
    add("--finder", choices=FINDERS, help="how eyes are found (default: the method's own way)")
    add("--model", metavar="FILE", type=path, help="from `iristeach train`")
    repeated: dict[str, Any] = {"dest": "parameters", "action": "append", "default": []}
    about = "change a threshold, as in --set tau=0.1"
    add("--set", metavar="NAME=VALUE", type=setting, help=about, **repeated)
    if jobs:
        jobs_option(add)


def jobs_option(add: Add) -> None:
    """Add --jobs."""
    add("--jobs", metavar="N", type=int, default=1, help="worker processes; -1 for one per core")


def given(parameters: list[tuple[str, float]], **options: Any) -> dict[str, Any]:
    """Return the options that the user gave, and the thresholds once they are checked."""
    if parameters:
        method(options["method"] or DEFAULT_METHOD).parameters.replace(**dict(parameters))
    return {name: value for name, value in options.items() if value is not None} | dict(parameters)


def path(text: str) -> Path:
    """Read a path. Windows shells, and all shells after ``=``, leave ``~`` for us to expand."""
    from iristeach.core.files import expanded

    return expanded(text)


def natural(text: str) -> int:
    """Read a whole number from 0 up."""
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number from 0 up, not {text!r}")
    return int(text)


def setting(text: str) -> tuple[str, float]:
    """Read NAME=NUMBER."""
    name, _, value = text.partition("=")
    try:
        return name, int(value) if value.isdecimal() else float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected NAME=NUMBER, not {text!r}") from None
