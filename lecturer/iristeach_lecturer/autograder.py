"""Running one assignment's tests through nbgrader, in a scratch course that remembers nothing."""

import logging
import re
import shutil
import warnings
from itertools import takewhile
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbformat import NotebookNode
from traitlets.config import Config, LoggingConfigurable, PyFileConfigLoader

from iristeach.core.errors import InputError
from iristeach.core.files import write_whole
from iristeach_lecturer.assignments import CONFIG, KERNEL, SECONDS
from iristeach_lecturer.notebooks import grade_id, is_answer, is_test
from iristeach_lecturer.restoring import restored

ASSIGNMENT, STUDENT = "assignment", "student"
"""Names in the scratch course. nbgrader puts them into patterns, so no user's name will do."""


class Fault(NamedTuple):
    """An exception's name and message."""

    kind: str
    message: str


class Outcome(NamedTuple):
    """The points that one test cell gave, and the exception that it met if it failed."""

    name: str
    points: float
    out_of: float
    fault: Fault | None


class Run(NamedTuple):
    """Each test's outcome, and each of the student's cells that failed with its exception."""

    tests: list[Outcome]
    failed_cells: list[tuple[str, Fault]]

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
    scratch : path
        An empty folder.
    """

    def __init__(self, path: Path, source: NotebookNode, scratch: Path) -> None:
        self.source, self.scratch = _for_marking(source), scratch
        self.config = _config(path.parents[2], scratch)
        folder = scratch / "source" / ASSIGNMENT
        shutil.copytree(path.parent, folder, ignore=shutil.ignore_patterns("*.ipynb", ".*"))
        try:
            solutions = self._write(self.source, folder)
            self._nbgrader("GenerateAssignment")
            solutions.unlink()
            trial = self.run(self.source)
            for test in trial.tests:
                if test.points < test.out_of:
                    faults = [fault for _, fault in trial.failed_cells] + [test.fault or ()]
                    raise InputError(f"its solution fails {test.name} ({': '.join(faults[0])})")
        except InputError as error:
            raise InputError(f"{path}: {error}. Nothing was marked") from None

    def run(self, submission: NotebookNode) -> Run:
        """Run a student's `upgraded` notebook to its end, or raise `InputError`."""
        from nbgrader.utils import determine_grade

        inside = Path(STUDENT, ASSIGNMENT)
        path = self._write(restored(submission, self.source), self.scratch / "submitted" / inside)
        self._nbgrader("Autograde")
        cells = nbformat.read(self.scratch / "autograded" / inside / path.name, 4).cells
        for cell in takewhile(_is_given, cells):  # no student's code has run yet
            if fault := _fault(cell):
                raise InputError(f"the given cell {grade_id(cell)} failed ({': '.join(fault)})")
        tests = {grade_id(cell): cell for cell in cells if is_test(cell)}
        outcomes = []
        for name in map(grade_id, filter(is_test, self.source.cells)):
            points, out_of = determine_grade(tests[name])
            outcomes.append(Outcome(name, points, out_of, _fault(tests[name])))
        failed = [(c.source, fault) for c in cells if not is_test(c) and (fault := _fault(c))]
        return Run(outcomes, failed)

    def _write(self, notebook: NotebookNode, folder: Path) -> Path:
        write_whole(path := folder / f"{ASSIGNMENT}.ipynb", nbformat.writes(notebook).encode())
        return path

    def _nbgrader(self, step: str) -> None:
        from nbgrader import converters
        from nbgrader.coursedir import CourseDirectory

        # nbgrader logs what went wrong, and raises an error that only points to the log.
        log, errors = logging.Logger("nbgrader", logging.ERROR), BufferingHandler(capacity=100)
        log.addHandler(errors)
        course = CourseDirectory(config=self.config)
        parent = LoggingConfigurable(config=self.config, log=log)
        try:
            with warnings.catch_warnings(action="ignore"):  # its use of SQLAlchemy draws some
                getattr(converters, step)(course, parent=parent, log=log, force=True).start()
        except converters.NbGraderException as error:
            logged = [record.getMessage() for record in errors.buffer]
            traces = [text for text in logged if text.startswith("Traceback")]
            cause = traces[0].strip().splitlines()[-1] if traces else str(error)
            if "DeadKernelError" in cause:
                cause = "the kernel died, as it does on exit() or when memory runs out"
            raise InputError(f"could not be run to its end: {cause}") from None


class _OwnKernel(AsyncKernelManager):
    """Starts this very Python, even if the user's "python3" kernel is another."""

    def _kernel_spec_manager_default(self) -> KernelSpecManager:
        return KernelSpecManager(kernel_dirs=[])


def _config(course: Path, scratch: Path) -> Config:
    """Return the course's settings, such as the time limit, but for its folders and gradebook."""
    from nbgrader import preprocessors

    class Execute(preprocessors.Execute):
        def __init__(self, **options: Any) -> None:
            super().__init__(
                kernel_manager_class=_OwnKernel, extra_arguments=["--log-level=ERROR"], **options
            )

    config = Config({"ExecutePreprocessor": {"timeout": SECONDS}})
    try:
        if (course / CONFIG).is_file():
            config.merge(PyFileConfigLoader(str(course / CONFIG)).load_config())
    except Exception as error:
        raise InputError(f"{course / CONFIG}: {type(error).__name__}: {error}") from None
    config.CourseDirectory = Config({"root": str(scratch), "assignment_id": ASSIGNMENT})
    config.Autograde = Config({"autograde_preprocessors": [Execute, preprocessors.LimitOutput]})
    config.OverwriteCells = Config()
    return config


def _for_marking(source: NotebookNode) -> NotebookNode:
    """Return the lecturer's notebook for our kernel, with the pictures at its end switched off."""
    source = nbformat.from_dict(source)
    source.metadata.kernelspec = KERNEL
    for cell in reversed(source.cells):
        if is_test(cell) or is_answer(cell):
            break
        cell.metadata.tags = ["skip-execution"]
    return source


def _is_given(cell: NotebookNode) -> bool:
    return bool(grade_id(cell)) and not (is_answer(cell) or is_test(cell))


def _fault(cell: NotebookNode) -> Fault | None:
    errors = [out for out in cell.get("outputs", []) if out.output_type == "error"]
    if any(error.ename in ("CellTimeoutError", "KeyboardInterrupt") for error in errors):
        return Fault("Timeout", "the cell took longer than is allowed, and was stopped")
    return (
        Fault(errors[0].ename, re.sub(r"\x1b\[[\d;]*m", "", errors[0].evalue)) if errors else None
    )
