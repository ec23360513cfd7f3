"""Doing the same work on many files, in worker processes that end when their parent does."""

import inspect
import io
import os
import pickle
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from importlib import import_module
from operator import length_hint
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle

from iristeach.core.errors import InputError
from iristeach.core.progress import progress_bar
from iristeach.methods.sources import is_users, source_digests, users_modules

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

WARNINGS_SHOWN = 3
WATCH_SECONDS = 0.2


def each(
    work: Callable[[Item], Outcome],
    items: Iterable[Item],
    jobs: int | None = None,
    progress: bool = False,
) -> Iterator[Outcome]:
    """Yield ``work(item)`` for each item, in order.

    Parameters
    ----------
    work : function
        It may hold lambdas, closures and models, wherever they were defined.
    items : iterable
    jobs : int, optional
        Worker processes, -1 for one per core. By default `joblib.parallel_config` decides.
    progress : bool
        Show a progress bar.
    """
    check_jobs(jobs)
    here = map(partial(_with_warnings, work), items)
    outcomes = here if _alone(jobs) else _in_workers(work, items, jobs)
    seen: set[str] = set()
    for outcome, raised in progress_bar(outcomes, "image", progress, total=length_hint(items)):
        for warning in raised:
            if str(warning) not in seen and len(seen) < WARNINGS_SHOWN:
                warnings.warn(warning, stacklevel=2)
            seen.add(str(warning))
        yield outcome
    if len(seen) > WARNINGS_SHOWN:
        warnings.warn(f"and {len(seen) - WARNINGS_SHOWN} more warnings", stacklevel=2)


def check_jobs(jobs: int | None) -> None:
    """Refuse a number of worker processes that means nothing."""
    if jobs == 0 or not isinstance(jobs, int | None):
        raise InputError("jobs must be 1 or more, or -1 for one per core")


def cause(error: Exception) -> str:
    """Describe an error in one line, with the place in the user's own code where it arose."""
    if isinstance(error, InputError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    frame = ([f for f in frames if is_users(f.filename)] or frames)[-1]
    place = f"{Path(frame.filename).name}, line {frame.lineno}, in {frame.name}"
    return f"{type(error).__name__}: {' '.join(str(error).split())} ({place})"


class Packer(cloudpickle.Pickler):
    """Pickles a notebook's functions with their code, even those under `functools.cache`."""

    def reducer_override(self, thing: Any) -> Any:
        """Send a cached function without its cache. By itself it would go only by name."""
        if hasattr(type(thing), "cache_info") and is_users(inspect.getfile(thing.__wrapped__)):
            return lru_cache, (thing.__wrapped__,)
        return super().reducer_override(thing)


def _alone(jobs: int | None) -> bool:
    """Say whether there is just one job. A command that has only one does not wait for joblib."""
    return jobs == 1 or import_module("joblib").effective_n_jobs(jobs) == 1


def _in_workers(work: Callable[[Any], Any], items: Iterable[Any], jobs: int | None) -> Any:
    import joblib
    from joblib.externals.loky import BrokenProcessPool
    from joblib.parallel import LokyBackend, get_active_backend

    try:
        # Packed once, so that a worker does not load the model again for each item.
        Packer(packed := io.BytesIO()).dump(work)
    except (pickle.PicklingError, TypeError) as why:
        raise InputError(
            f"the method cannot be sent to other processes ({why}); run it as one job"
        ) from None
    # joblib keeps its workers only while their arguments, and so what they inherit, stay the same.
    inherited = Path.cwd(), *sys.path, source_digests(users_modules(), [])
    local = {"initializer": _start_worker, "initargs": (os.getpid(), inherited)}
    options = local if isinstance(get_active_backend()[0], LokyBackend) else {}
    tasks = (joblib.delayed(_run_packed)(packed.getvalue(), item) for item in items)
    try:
        yield from joblib.Parallel(jobs, return_as="generator", **options)(tasks)
    except BrokenProcessPool as error:
        raise InputError(
            "a worker process crashed or ran out of memory; run it as one job"
        ) from error


def _start_worker(parent_id: int, inherited: object) -> None:
    threading.Thread(target=_end_with, args=[parent_id], daemon=True).start()
    import cv2

    cv2.setNumThreads(1)  # the workers have a core each


def _end_with(parent_id: int) -> None:
    """Wait for the parent's end. One that is killed cannot tell its workers."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(WATCH_SECONDS)
    os._exit(1)


_unpack = lru_cache(maxsize=1)(pickle.loads)
"""Only our own parent's bytes come here."""


def _run_packed(packed: bytes, item: Any) -> tuple[Any, list[Any]]:
    return _with_warnings(_unpack(packed), item)


def _with_warnings(work: Callable[[Any], Any], item: Any) -> tuple[Any, list[Any]]:
    with warnings.catch_warnings(record=True) as raised:
        return work(item), [warning.message for warning in raised]
