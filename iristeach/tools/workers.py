"""Doing the same work on many files, in worker processes that end when their parent does."""

import os
import sys
import sysconfig
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from operator import length_hint
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

from iristeach.core.errors import InputError
from iristeach.core.files import file_digest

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
    total = length_hint(items) or None
    if _alone(jobs):
        outcomes = map(partial(_with_warnings, work), items)
    else:
        outcomes = _in_workers(work, items, jobs)
    seen: set[str] = set()
    for outcome, raised in tqdm(outcomes, total=total, unit="image", disable=not progress):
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


@cache
def is_users(file: str) -> bool:
    """Say whether a source file is neither iristeach's nor that of Python or a library."""
    ours = Path(__file__).resolve().parents[1]
    path = Path(file).resolve()
    installed = {"site-packages", "dist-packages"} & set(path.parts)
    python = path.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())
    return not (installed or python or path.is_relative_to(ours) or file.startswith("<frozen"))


def _alone(jobs: int | None) -> bool:
    """Say whether there is just one job. A command that has only one does not wait for joblib."""
    if jobs == 1:
        return True
    import joblib

    return joblib.effective_n_jobs(jobs) == 1


def _in_workers(work: Callable[[Any], Any], items: Iterable[Any], jobs: int | None) -> Any:
    import joblib
    from joblib.externals.loky import BrokenProcessPool
    from joblib.parallel import LokyBackend, get_active_backend

    from iristeach.tools.packing import pack

    packed = pack(work)
    local = {"initializer": _start_worker, "initargs": (os.getpid(), _surroundings())}
    options = local if isinstance(get_active_backend()[0], LokyBackend) else {}
    try:
        yield from joblib.Parallel(jobs, return_as="generator", **options)(
            joblib.delayed(_run_packed)(packed, item) for item in items
        )
    except BrokenProcessPool as error:
        raise InputError(
            "a worker process crashed, ran out of memory or could not load the method; "
            "run it as one job to see which"
        ) from error


def _surroundings() -> tuple[object, ...]:
    """Return what workers inherit. joblib keeps its workers only while this stays the same."""
    modules = [getattr(module, "__dict__", {}) for module in list(sys.modules.values())]
    files = [module["__file__"] for module in modules if isinstance(module.get("__file__"), str)]
    return Path.cwd(), *sys.path, *(file_digest(Path(file)) for file in files if is_users(file))


def _start_worker(parent_id: int, surroundings: object) -> None:
    threading.Thread(target=_end_with, args=[parent_id], daemon=True).start()
    import cv2

    cv2.setNumThreads(1)  # the workers have a core each


def _end_with(parent_id: int) -> None:
    """Wait for the parent's end. One that is killed cannot tell its workers."""
    import psutil

    try:
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(WATCH_SECONDS)
    except psutil.NoSuchProcess:
        pass
    os._exit(1)


def _run_packed(packed: bytes, item: Any) -> tuple[Any, list[Any]]:
    from iristeach.tools.packing import unpack

    return _with_warnings(unpack(packed), item)


def _with_warnings(work: Callable[[Any], Any], item: Any) -> tuple[Any, list[Any]]:
    with warnings.catch_warnings(record=True) as raised:
        return work(item), [warning.message for warning in raised]
