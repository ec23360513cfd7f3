"""Running one assignment's tests on a notebook, in a scratch folder and with no gradebook."""

import logging
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from nbgrader.preprocessors import Execute
from nbgrader.utils import determine_grade, setenv
from traitlets.config import Config, PyFileConfigLoader

from iristeach.core.errors import InputError
from iristeach_lecturer.assignments import CONFIG, KERNEL, SECONDS
from iristeach_lecturer.handins import File
from iristeach_lecturer.notebooks import grade_id, handed_out, is_answer, is_test
from iristeach_lecturer.restoring import restored

KERNEL_OPTIONS = [
    "--log-level=ERROR",
    "--ext=iristeach_lecturer.kernel",
    "--InteractiveShellApp.reraise_ipython_extension_failures=True",
    "--InteractiveShell.xmode=Context",
]
COLOUR = re.compile(r"\x1b\[[\d;]*m")
FRAME = re.compile(r"^ *Cell In\[(\d+)\], line (\d+)", re.M)
"""How IPython's traceback names a line of the notebook."""


class Fault(NamedTuple):
    """An exception's name and message, the place where it arose, and the code that stands there."""

    kind: str
    message: str
    place: str = ""
    code: str = ""

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}" + f", at {self.place}" * bool(self.place)


class Outcome(NamedTuple):
    """The points that one test cell gave, and the exception that it met if it failed."""

    name: str
    points: float
    out_of: float
    fault: Fault | None


class Run(NamedTuple):
    """Each test's outcome, and the exceptions that arose in the other cells."""

    tests: list[Outcome]
    faults: list[Fault]

    @property
    def points(self) -> float:
        """The mark."""
        return sum(test.points for test in self.tests)

    @property
    def out_of(self) -> float:
        """The highest mark."""
        return sum(test.out_of for test in self.tests)


class Autograder:
    """Marks notebooks against a lecturer's notebook, once its own solutions have got full marks.

    Parameters
    ----------
    path : path
        The lecturer's notebook, in ``COURSE/source/NAME/``. Data files beside it are used too.
    source : notebook
        Its contents, `upgraded`.
    """

    def __init__(self, path: Path, source: NotebookNode) -> None:
        self.source, self.data = _for_marking(source), path.parent
        self.config = _config(path.parents[2] / CONFIG)
        try:
            tests = [cell for cell in source.cells if is_test(cell)]
            if any(re.search("###.*AUTOTEST", cell.source) for cell in tests):
                raise InputError("only nbgrader's own autograde runs AUTOTEST lines")
            if len({grade_id(cell) for cell in tests} - {""}) < len(tests):
                raise InputError("each test cell needs a grade_id of its own")
            trial = self.run(self.source)
            for test in trial.tests:
                if test.points < test.out_of:
                    cause = [*trial.faults, test.fault or "it gives only part of its points"][0]
                    raise InputError(f"its solution fails {test.name} ({cause})")
        except InputError as error:
            raise InputError(f"{path}: {error}. Nothing was marked") from None

    def run(self, submission: NotebookNode, files: Iterable[File] = (), folder: str = ".") -> Run:
        """Run a student's `upgraded` notebook to its end, or raise `InputError`.

        It runs among copies of the student's ``files``, in the ``folder`` where it lay among them.
        """
        notebook = restored(submission, self.source)
        with TemporaryDirectory(prefix="iristeach-", ignore_cleanup_errors=True) as scratch:
            for file in dict.fromkeys(file.seen_from(PurePosixPath(folder)) for file in files):
                with suppress(OSError):  # such as an empty folder, or a name that is forbidden here
                    copy = _within(Path(scratch), file.inside)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file.path, copy)
            here = _within(Path(scratch), PurePosixPath(folder))
            left_out = shutil.ignore_patterns("*.ipynb", ".*")
            shutil.copytree(self.data, here, ignore=left_out, dirs_exist_ok=True)
            self._execute(notebook, here)

        cells = notebook.cells
        for cell in takewhile(_is_given, cells):  # no student's code has run yet
            if faults := _faults(cell, cells):
                raise InputError(f"the given cell {grade_id(cell)} failed ({faults[0]})")
        tests = {grade_id(cell): cell for cell in cells if is_test(cell)}
        outcomes = [_outcome(tests[grade_id(c)], cells) for c in self.source.cells if is_test(c)]
        others = [cell for cell in cells if not is_test(cell)]
        return Run(outcomes, [fault for cell in others for fault in _faults(cell, cells)])

    def _execute(self, notebook: NotebookNode, folder: Path) -> None:
        execute = Execute(
            config=self.config,
            kernel_manager_class=_OwnKernel,
            extra_arguments=list(KERNEL_OPTIONS),
            log=logging.Logger("marking", logging.CRITICAL),
        )
        try:
            with setenv(NBGRADER_EXECUTION="autograde"):
                execute.preprocess(notebook, {"metadata": {"path": str(folder)}})
        except (RuntimeError, TimeoutError) as error:
            cause = str(error)
            if isinstance(error, DeadKernelError):
                cause = "the kernel died, as it does on exit() or when memory runs out"
            raise InputError(f"could not be run to its end: {cause}") from None


class _OwnKernel(AsyncKernelManager):
    """Starts this very Python, even if the user's "python3" kernel is another."""

    def _kernel_spec_manager_default(self) -> KernelSpecManager:
        return KernelSpecManager(kernel_dirs=[])


def _config(path: Path) -> Config:
    """Return the course's settings, such as the time limit."""
    config = Config({"ExecutePreprocessor": {"timeout": SECONDS}})
    try:
        if path.is_file():
            config.merge(PyFileConfigLoader(str(path)).load_config())
    except Exception as error:
        raise InputError(f"{path}: {type(error).__name__}: {error}") from None
    return config


def _within(scratch: Path, name: PurePosixPath) -> Path:
    """Return a place for a student's file, even if Windows would take its name for a drive's."""
    return scratch.joinpath(*(re.sub(r'[:\\*?"<>|]', "_", part) for part in name.parts))


def _for_marking(source: NotebookNode) -> NotebookNode:
    """Return the lecturer's notebook for our kernel, with the pictures at its end switched off."""
    source = nbformat.from_dict(source)
    source.metadata.kernelspec = KERNEL
    for cell in filter(lambda cell: cell.cell_type == "code", source.cells):
        cell.outputs, cell.execution_count = [], None
    for cell in reversed(source.cells):
        if is_test(cell) or is_answer(cell):
            break
        cell.metadata.tags = ["skip-execution"]
    return source


def _is_given(cell: NotebookNode) -> bool:
    return bool(grade_id(cell)) and not (is_answer(cell) or is_test(cell))


def _outcome(test: NotebookNode, cells: list[NotebookNode]) -> Outcome:
    """Count as nbgrader does, but take nothing for what the answer prints, logs or warns of."""
    test.outputs = [output for output in test.outputs if output.output_type != "stream"]
    faults = _faults(test, cells)
    points, out_of = determine_grade(test)
    return Outcome(grade_id(test), 0 if faults else points, out_of, faults[0] if faults else None)


def _faults(cell: NotebookNode, cells: list[NotebookNode]) -> list[Fault]:
    """Return a cell's exceptions, each at the student's innermost line if it passed through one."""
    by_count = {str(other.get("execution_count")): other for other in cells}
    faults = []
    for error in (out for out in cell.get("outputs", []) if out.output_type == "error"):
        kind, message = error.ename, COLOUR.sub("", error.evalue)
        if kind == "ImportError":
            message = re.sub(r" \(.*\)$", "", message)  # a path on the lecturer's machine
        if kind in ("CellTimeoutError", "KeyboardInterrupt"):
            kind, message = "Timeout", "the cell took longer than is allowed, and was stopped"
        found = FRAME.findall(COLOUR.sub("", "\n".join(error.traceback)))
        frames = [(by_count[count], int(line)) for count, line in found if count in by_count]
        own = [frame for frame in frames if not (is_test(frame[0]) or _is_given(frame[0]))]
        faults.append(Fault(kind, message, *_place(*(own or frames or [(cell, 0)])[-1])))
    return faults


def _place(cell: NotebookNode, number: int) -> tuple[str, str]:
    """Name a line of a cell, or with 0 the whole cell, and quote it unless it is a hidden test."""
    lines = re.sub(r"\A\s*\n", "", cell.source).split("\n")  # IPython counts from the first text
    code = lines[number - 1].rstrip() if 0 < number <= len(lines) else ""
    kind, _, task = grade_id(cell).partition("_")
    if is_test(cell):
        name = f"the tests of {task or kind}"
        if code and code not in handed_out(cell):
            return f"line {number} of the hidden tests of {task or kind}", ""
    elif grade_id(cell):
        name = f"your answer to {task or kind}" if is_answer(cell) else "a given cell"
    else:
        name = f"your cell that begins {lines[0][:40]!r}"
    return f"line {number} of {name}" if code else name, code.strip()
