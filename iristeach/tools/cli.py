"""The ``iristeach`` command: it gathers the packages' commands, and runs one."""

import argparse
import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec

from iristeach import __version__
from iristeach.core.errors import InputError
from iristeach.tools.commands import segment

PACKAGES = ("course", "tools", "tools.recognising")
"""Each has a module ``commands`` with a function ``add_commands``, and so has the `KIT`."""
KIT = "iristeach_lecturer"
KIT_COMMANDS = "assignments", "mark", "challenge", "questions", "slides"
NO_KIT = (
    f"{', '.join(KIT_COMMANDS)} are in the lecturer's kit, which is not installed. "
    "In the checkout, run: pip install . ./lecturer"
)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 if all went well, 1 if some files failed, 2 if refused."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments and arguments[0] in KIT_COMMANDS and not find_spec(KIT):
        return _report([NO_KIT], 2)
    split = arguments.index("--") if arguments[:1] == ["lab"] and "--" in arguments else None
    options = vars(_parser().parse_args(arguments[:split]))
    if split:
        options["jupyter"] = arguments[split + 1 :]
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")  # we name a damaged file ourselves
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Windows pipe lacks most letters
    run = options.pop("run")
    try:
        with _as_a_command():
            return _report(run(**options) or [], 1)
    except (InputError, OSError) as error:
        return _report([error], 2)
    except KeyboardInterrupt:
        return _report(["interrupted" + "; add --resume to go on" * (run is segment)], 130)


def _report(problems: Sequence[object], status: int) -> int:
    """Print each problem, and return ``status`` if there is any."""
    for problem in problems:
        print(f"iristeach: {problem}", file=sys.stderr)
    return status if problems else 0


@contextmanager
def _as_a_command() -> Iterator[None]:
    """Print a warning as one line, and end on a request to terminate as tidily as on Ctrl+C."""
    own_signals = threading.current_thread() is threading.main_thread()
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler) if own_signals else None
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            yield
    finally:
        if own_signals:
            signal.signal(signal.SIGTERM, earlier)


def _show_warning(message: Warning | str, *where: object, **more: object) -> None:
    print(f"iristeach: warning: {message}", file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    about = "Learn iris segmentation, and segment your own photographs."
    parser = argparse.ArgumentParser(prog="iristeach", description=about)
    parser.add_argument("--version", action="version", version=f"iristeach {__version__}")
    top = parser.add_subparsers(required=True, metavar="COMMAND")

    for package in PACKAGES:
        import_module(f"iristeach.{package}.commands").add_commands(top)
    if find_spec(KIT):
        import_module(f"{KIT}.commands").add_commands(top)
    else:
        parser.epilog = NO_KIT
    return parser
