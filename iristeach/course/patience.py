"""Stop a student's function that runs on and on, on any system.

Windows has no alarm signal. So a second thread watches the clock, and raises an exception in the
first. Python takes it between two of its own instructions, so one call into NumPy runs to its end.
"""

import ctypes
import linecache
import time
import traceback
from collections.abc import Callable
from functools import wraps
from threading import Event, Thread, get_ident
from typing import Any

from iristeach.core.errors import InputError

SECONDS = 5.0
"""How long one call may compute. Time in which a busy machine does other work is not counted."""

AGAIN = 0.05
"""Seconds between two attempts to stop it, as a bare ``except:`` in the loop may catch one."""


class EndlessError(InputError):
    """A student's function was stopped. The message names the line."""


class _Stop(BaseException):
    """Passes through a student's ``except Exception``."""


def limited(function: Callable[..., Any], factor: float = 1) -> Callable[..., Any]:
    """Return a function that raises `EndlessError` after ``factor`` times `SECONDS`."""

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        done, seconds = Event(), factor * SECONDS
        Thread(target=_watch, args=(get_ident(), done, seconds), daemon=True).start()
        try:
            return function(*arguments, **keywords)
        except _Stop as stop:
            raise EndlessError(
                f"After {seconds:g} seconds your code was still running{line_of(stop)}, so it was "
                "stopped. Does a loop never end? If it is only slow, let NumPy do the loop's work."
            ) from None
        finally:
            done.set()

    return call


def line_of(error: BaseException) -> str:
    """Return " at `code`" for the last line of the student's that led to an error, or ""."""
    where = ""
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__") == "__main__":  # as in a notebook, and in no library
            line = linecache.getline(frame.f_code.co_filename, number).strip()
            where = f" at `{line}`" if line else f" at line {number} (not counting a %% line)"
    return where


def _watch(thread: int, done: Event, seconds: float) -> None:
    start, pause = time.process_time(), seconds
    while not done.wait(pause):
        pause = AGAIN
        if time.process_time() - start > seconds:
            raise_in_thread = ctypes.pythonapi.PyThreadState_SetAsyncExc
            raise_in_thread(ctypes.c_ulong(thread), ctypes.py_object(_Stop))
