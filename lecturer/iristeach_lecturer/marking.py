"""Marking a class's notebooks: whose each file is, what it answers, and what it earns."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from nbformat import NotebookNode
from tqdm import tqdm

from iristeach.core.errors import InputError
from iristeach.tools.outputs import check_free
from iristeach_lecturer import handins
from iristeach_lecturer.autograder import Autograder, Run
from iristeach_lecturer.marks import FEEDBACK, TABLE, Mark, Marks
from iristeach_lecturer.notebooks import (
    defined,
    grade_id,
    is_answer,
    is_test,
    read_notebook,
    source_notebooks,
)
from iristeach_lecturer.restoring import own_code
from iristeach_lecturer.upgrade import upgraded

NOBODYS_WORDS = re.compile(
    r"copy( of|\d*)|untitled\d*|upgraded|submi(tted|ssions?)|assignments?[ _]?\d?|\(\d+\)|\W|_",
    re.I,
)
"""What a file's name may hold, beside the assignment's, without telling whose it is."""


@dataclass
class _Work:
    """One student's notebooks, by assignment and file, and a line for each of their other files."""

    notebooks: dict[str, dict[str, NotebookNode]] = field(default_factory=lambda: defaultdict(dict))
    unusable: list[str] = field(default_factory=list)


def mark(
    course: Path, submissions: Path, out: Path, only: Sequence[str] = (), progress: bool = False
) -> Marks:
    """Mark every student's work afresh, and write ``marks.csv`` and ``feedback/`` to ``out``.

    Work that cannot be marked gets its cause in place of a mark. This runs the students' code.

    Parameters
    ----------
    course : path
        What ``iristeach assignments`` wrote. It is not changed.
    submissions : path
        A folder or a zip, with a folder, zip or notebook for each student, under any names.
    out : path
    only : names of assignments
        By default, every assignment that somebody has handed in.
    progress : bool
        Whether to show a progress bar.
    """
    paths = {path.stem: path for path in source_notebooks(course)}
    if unknown := set(only) - set(paths):
        raise InputError(f"no assignment {min(unknown)!r}; choose from {', '.join(paths)}")
    for taken in submissions, course / "source", course / "release":
        if out.resolve().is_relative_to(taken.resolve()):
            raise InputError(f"{out}: lies within {taken}; choose another folder")
    sources = {name: upgraded(read_notebook(path)) for name, path in paths.items()}
    with handins.opened(submissions) as files:
        students = {
            student: _sorted_out(its_files, sources)
            for student, its_files in by_student(files, sources).items()
        }
    if not students:
        raise InputError(f"{submissions}: holds no submissions")
    check_free(out, [TABLE])
    (out / FEEDBACK).mkdir(parents=True, exist_ok=True)  # find out now if it cannot be written

    marks = []
    handed_in = {name for work in students.values() for name in work.notebooks}
    for name in sorted(set(only) or handed_in) or [""]:
        with TemporaryDirectory(prefix="iristeach-", ignore_cleanup_errors=True) as scratch:
            grader = (
                Autograder(paths[name], sources[name], Path(scratch)) if name in handed_in else None
            )
            for student, work in tqdm(students.items(), name, unit="student", disable=not progress):
                if grader and name in work.notebooks:
                    marks.append(_marked(Mark(student, name), work, grader))
                else:
                    marks.append(Mark(student, name, remark=_why_nothing(work)))
    (result := Marks(marks)).save(out)
    return result


def by_student(
    files: list[handins.File], assignments: Iterable[str]
) -> dict[str, list[handins.File]]:
    """Group files by the name that a platform gave them, or by their outermost telling name."""
    title = re.compile("|".join(map(re.escape, assignments)), re.I)

    def telling(name: PurePosixPath) -> list[str]:
        """Return what in a path may be a student's name: "eve" of 1_measures_eve.ipynb."""
        parts = (title.sub("", _stem(part)).strip(" _-.") for part in name.parts)
        return [part for part in parts if NOBODYS_WORDS.sub("", part)]

    files = [file for file in files if not _is_a_list(file.name)]
    names = [telling(file.name) for file in files]
    # Look inside a folder that holds everything, if it holds several students' notebooks.
    notebooks = [n for n, file in zip(names, files, strict=True) if file.name.suffix == ".ipynb"]
    depths = range(handins.MAX_DEPTH if len({parts[0] for parts in names if parts}) == 1 else 0)
    depth = next((d for d in depths if len({n[d] for n in notebooks if n[d:]}) > 1), 0)
    students = defaultdict(list)
    for file, parts in zip(files, names, strict=True):
        plain = parts[depth] if parts[depth:] else _unnamed(file.name, len(parts))
        students[handins.named_by_platform(file.name) or plain].append(file)
    return dict(sorted(students.items(), key=lambda item: item[0].casefold()))


def _is_a_list(name: PurePosixPath) -> bool:
    """Say whether a file is a platform's index, or a table that lies beside the students' work."""
    table = len(name.parts) == 1 and name.suffix.lower() in (".csv", ".xlsx", ".yml")
    return name.name == "index.html" or (table and not handins.named_by_platform(name))


def _stem(part: str) -> str:
    return re.sub(
        r"(\.(ipynb|zip|json|txt|py|pdf|html|docx|7z|rar|tar|gz))+$", "", part, flags=re.I
    )


def _unnamed(name: PurePosixPath, wrappers: int) -> str:
    """A file that bears no name, such as "1_measures (2).ipynb", goes by its own."""
    return _stem(name.parts[min(wrappers, len(name.parts) - 1)])


def _sorted_out(files: list[handins.File], sources: dict[str, NotebookNode]) -> _Work:
    work = _Work()
    for file in files:
        if handins.RECEIPT.fullmatch(file.name.name):
            continue
        try:
            if file.problem:
                raise InputError(f"{file.name}: {file.problem}")
            notebook = upgraded(read_notebook(file.path, file.name))
            for cell in notebook.cells:
                cell.pop("outputs", None)  # a whole class's pictures would fill the memory
            work.notebooks[_assignment_of(notebook, sources, file.name)][str(file.name)] = notebook
        except InputError as error:
            work.unusable.append(str(error))
    return work


def _assignment_of(notebook: NotebookNode, sources: dict[str, NotebookNode], file: object) -> str:
    """Tell from its contents which assignment a notebook answers."""
    cells = {grade_id(cell) for cell in notebook.cells}
    functions = {name for cell in notebook.cells for name in defined(cell.source)}
    evidence = {}
    for name, source in sources.items():
        tasks = [cell for cell in source.cells if is_answer(cell)]
        evidence[name] = sum(
            2 * (grade_id(t) in cells) + bool(defined(t.source) & functions) for t in tasks
        )
    # One function's name, such as "fit", may be in any notebook.
    best = [name for name in evidence if evidence[name] == max(evidence.values()) > 1]
    if len(best) != 1:
        raise InputError(f"{file}: answers {' and '.join(best) or 'none of the assignments'}")
    theirs, ours = _seeds(notebook), _seeds(sources[best[0]])
    if theirs and ours and not theirs & ours:
        raise InputError(f"{file}: comes from another course, whose tasks have other numbers")
    return best[0]


def _seeds(notebook: NotebookNode) -> set[str]:
    """Return the long numbers of the given cells. They differ from course to course."""
    given = [cell.source for cell in notebook.cells if grade_id(cell).startswith("given_")]
    return set(re.findall(r"(?<![\w.])\d{5,}", "\n".join(given)))


def _why_nothing(work: _Work) -> str:
    others = [f"{file}: is {name}" for name, files in work.notebooks.items() for file in files]
    return "; ".join(["no notebook for this assignment was handed in", *work.unusable, *others])


def _marked(mark: Mark, work: _Work, grader: Autograder) -> Mark:
    """Mark a student's notebooks for one assignment. Where they disagree, the lecturer decides."""
    notebooks = work.notebooks[mark.assignment]
    versions = {own_code(notebook, grader.source): file for file, notebook in notebooks.items()}
    if len(versions) > 1:
        versions.pop((), None)  # the notebook as it was handed out
    runs: dict[str, Run] = {}
    for file in versions.values():
        try:
            runs[file] = grader.run(notebooks[file])
            _check_nothing_was_lacking(runs[file])
        except InputError as error:
            return mark._replace(remark=f"{file}: {error}")
    code, file = next(iter(versions.items()))
    if len({run.points for run in runs.values()}) > 1:
        each = ", ".join(f"{file} earns {run.points:g}" for file, run in runs.items())
        return mark._replace(remark=f"several notebooks were handed in: {each}. Keep one")
    if work.unusable and not runs[file].points:
        cause = f"{file}: earns nothing, but the work may be in another file"
        return mark._replace(remark="; ".join([cause, *work.unusable]))
    remarks = [f"{other}: earns the same" for other in runs if other != file]
    remarks += [f"{other}: is a copy, or untouched" for other in notebooks if other not in runs]
    if not code:
        remarks.append("the notebook is as it was handed out")
    if any(_is_by_hand(cell) for cell in grader.source.cells):
        remarks.append("the tasks that are marked by hand are left out")
    return mark._replace(
        run=runs[file], file=file, code=code, remark="; ".join(remarks + work.unusable)
    )


def _check_nothing_was_lacking(run: Run) -> None:
    """An answer may be right, and fail only because this machine lacks a package that it uses."""
    in_tests = [test.fault for test in run.tests if test.fault]
    faults = in_tests + [fault for _, fault in run.failed_cells]
    lacking = [fault for fault in faults if fault.kind in ("ModuleNotFoundError", "ImportError")]
    if lacking and any(fault in lacking or fault.kind == "NameError" for fault in in_tests):
        raise InputError(f"needs what is not installed here ({lacking[0].message})")


def _is_by_hand(cell: NotebookNode) -> bool:
    return bool(cell.metadata.get("nbgrader", {}).get("points")) and not is_test(cell)
