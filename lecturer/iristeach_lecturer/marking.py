"""Marking a class's notebooks: whose each file is, what it answers, and what it earns."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode

from iristeach.core.errors import InputError
from iristeach.core.progress import progress_bar
from iristeach.tools.outputs import check_free
from iristeach_lecturer.autograder import Autograder, Run
from iristeach_lecturer.classlist import roll_call
from iristeach_lecturer.handins import File, opened
from iristeach_lecturer.marks import FEEDBACK, TABLE, Mark, Marks
from iristeach_lecturer.notebooks import (
    defined,
    grade_id,
    is_answer,
    is_test,
    read_notebook,
    source_notebooks,
)
from iristeach_lecturer.owners import NO_PLATFORM, Export, identify, latest
from iristeach_lecturer.restoring import own_code
from iristeach_lecturer.templating import printable
from iristeach_lecturer.upgrade import upgraded

TIMESTAMP = "timestamp.txt"
"""nbgrader puts this beside each notebook that it collects, so it cannot be a student's work."""


@dataclass
class Pile:
    """An export's files, each read once.

    Attributes
    ----------
    sources : dict
        The lecturer's notebook for each assignment.
    notebooks : dict
        For each file's path, the assignment that it answers and its contents.
    unusable : dict
        For each other file's path, why it cannot be marked.
    """

    sources: dict[str, NotebookNode]
    notebooks: dict[Path, tuple[str, NotebookNode]] = field(default_factory=dict)
    unusable: dict[Path, str] = field(default_factory=dict)

    def read(self, file: File) -> None:
        """Put a file among the `notebooks` or the `unusable`."""
        try:
            if file.problem:
                raise InputError(f"{file.name}: {file.problem}")
            notebook = upgraded(read_notebook(file.path, file.name))
            for cell in notebook.cells:
                cell.pop("outputs", None)  # a whole class's pictures would fill the memory
            self.notebooks[file.path] = _assignment_of(notebook, self.sources, file.name), notebook
        except InputError as error:
            self.unusable[file.path] = str(error)

    def answers(self, files: list[File]) -> dict[str, list[File]]:
        """Return the notebooks among some files, by assignment."""
        found = defaultdict(list)
        for file in files:
            if file.path in self.notebooks:
                found[self.notebooks[file.path][0]].append(file)
        return dict(found)

    def code(self, file: File) -> tuple[str, ...]:
        """Return the cells of a notebook that the student wrote."""
        name, notebook = self.notebooks[file.path]
        return own_code(notebook, self.sources[name])

    def clash(self, files: list[File]) -> list[File]:
        """Return notebooks for one assignment that may be different students', if there are any.

        The hand-out itself, untouched and under its own name, is nobody's if it lies beside work.
        """
        for name, found in self.answers(files).items():
            if len({file.name.parent for file in found}) == 1:
                found = [file for file in found if file.name.stem != name or self.code(file)]
            if len(found) > 1:
                return found
        return []


def mark(
    course: Path,
    submissions: Path,
    out: Path,
    only: Sequence[str] = (),
    progress: bool = False,
    *,
    platform: str | None = None,
    depth: int | None = None,
    class_list: Sequence[str] = (),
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
        Whether to print who was found, and then show a progress bar.
    platform, depth : optional
        They settle whose each file is, where that is unclear. See `owners.identify`.
    class_list : names or numbers of students
        Each gets a row, even if they handed in nothing.
    """
    paths = {path.stem: path for path in source_notebooks(course)}
    if unknown := set(only) - set(paths):
        raise InputError(f"no assignment {min(unknown)!r}; choose from {', '.join(paths)}")
    for taken in submissions, course / "source", course / "release":
        if out.resolve().is_relative_to(taken.resolve()):
            raise InputError(f"{out}: lies within {taken}; choose another folder")
    pile = Pile({name: upgraded(read_notebook(path)) for name, path in paths.items()})
    marks = []
    with opened(submissions) as files:
        export = find_students(files, pile, platform, depth)
        if not export.owners:
            raise InputError(f"{submissions}: holds no submissions")
        missing, unlisted = roll_call(class_list, export.owners) if class_list else ([], [])
        check_free(out, [TABLE])
        (out / FEEDBACK).mkdir(parents=True, exist_ok=True)  # find out now if it cannot be written
        if progress:
            notes = [f"On the class list, but not found: {student}" for student in missing]
            notes += [f"Found, but not on the class list: {label}" for label in unlisted]
            print(export, *map(printable, notes), sep="\n", flush=True)

        handed_in = pile.answers(files)
        for name in sorted(set(only) or handed_in) or [""]:
            grader = Autograder(paths[name], pile.sources[name]) if name in handed_in else None
            for owner in progress_bar(export.owners, "student", show=progress, desc=name):
                row = _marked(Mark(owner.label, name), owner.files, pile, grader)
                marks.append(
                    row.noting("not on the class list") if owner.label in unlisted else row
                )
            marks += [Mark(student, name, remark="nothing was handed in") for student in missing]
    (result := Marks(marks)).save(out)
    return result


def find_students(
    files: list[File], pile: Pile, platform: str | None = None, depth: int | None = None
) -> Export:
    """Read the files into the pile, and tell whose they are. No two students become one."""
    for file in files:
        pile.read(file)
    export = identify(files, pile.clash, platform, depth, titles=list(pile.sources))
    for owner in export.owners:
        if export.platform == "canvas" and not platform and (clash := pile.clash(owner.files)):
            raise InputError(
                f"{clash[0].name} and {clash[1].name} answer one assignment. Nobody was marked. "
                f"Add --platform canvas if both are the work of {owner.label!r}, or --platform "
                f"{NO_PLATFORM} if they only look as if Canvas had named them"
            )
        if export.platform == NO_PLATFORM and depth is None and (two := _apart(owner.files, pile)):
            raise InputError(
                f"{two[0].name} and {two[1].name} may be two students'. Nobody was marked. Add "
                f"--depth {export.depth} if both are the work of {owner.label!r}, or --depth "
                f"{export.depth + 1} if that is a group"
            )
    return export


def _apart(files: list[File], pile: Pile) -> list[File]:
    """Return files of one folder that may be several students', if there are any.

    They answer one assignment, or the folder holds nothing but other folders, as a group's does.
    """
    inner = {file.inside.parts[0]: file for file in files if len(file.inside.parts) > 1}
    is_group = all(len(file.inside.parts) > 1 for file in files)
    others = [file for name, file in inner.items() if name not in pile.sources]
    return pile.clash(files) or (others if is_group and len(others) > 1 else [])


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


def _marked(mark: Mark, files: list[File], pile: Pile, grader: Autograder | None) -> Mark:
    """Mark a student's notebooks for one assignment. Where they disagree, the lecturer decides."""
    answers = pile.answers(files)
    others = [f for f in files if f.path in pile.unusable and f.name.name != TIMESTAMP]
    if not grader or mark.assignment not in answers:
        return mark.noting(
            "no notebook for this assignment was handed in",
            *(pile.unusable[file.path] for file in others),
            *(f"{file.name}: is {name}" for name, found in answers.items() for file in found),
        )
    notebooks = answers[mark.assignment]
    versions = {pile.code(file): file for file in latest(notebooks)}
    if len(versions) > 1:
        versions.pop((), None)  # the notebook as it was handed out
    beside = sorted(files, key=lambda file: file.attempt)
    runs: dict[File, Run] = {}
    for file in versions.values():
        try:
            runs[file] = grader.run(pile.notebooks[file.path][1], beside, str(file.inside.parent))
        except InputError as error:
            return mark.noting(f"{file.name}: {error}")
    code, file = next(iter(versions.items()))
    if len({run.points for run in runs.values()}) > 1:
        each = ", ".join(f"{file.name} earns {run.points:g}" for file, run in runs.items())
        return mark.noting(f"several notebooks were handed in: {each}. Keep one")
    if others and not runs[file].points:
        cause = f"{file.name}: earns nothing, but the work may be in another file"
        if causes := [pile.unusable[other.path] for other in others if other.inside.parts]:
            return mark.noting(cause, *causes)

    remarks = _on_imports(runs[file])
    for other in notebooks:
        if other not in latest(notebooks):
            remarks.append(f"{other.name}: is an earlier attempt")
        elif other != file:
            fate = "earns the same" if other in runs else "is a copy, or untouched"
            remarks.append(f"{other.name}: {fate}")
    remarks += [pile.unusable[f.path] for f in others if f.problem or f.name.suffix == ".ipynb"]
    if not code:
        remarks.append("the notebook is as it was handed out")
    if any(_is_by_hand(cell) for cell in grader.source.cells):
        remarks.append("the tasks that are marked by hand are left out")
    return mark._replace(run=runs[file], file=str(file.name), code=code).noting(*remarks)


def _on_imports(run: Run) -> list[str]:
    """Point out a failed import that may have cost points. The lecturer may forgive it."""
    kinds = {"ModuleNotFoundError", "ImportError"}
    in_tests = [test.fault for test in run.tests if test.fault]
    imports = [fault for fault in in_tests + run.faults if fault.kind in kinds]
    if not imports or not {fault.kind for fault in in_tests} & {*kinds, "NameError"}:
        return []
    return [f"an import failed, and is mistyped or of a package not installed here ({imports[0]})"]


def _is_by_hand(cell: NotebookNode) -> bool:
    return bool(cell.metadata.get("nbgrader", {}).get("points")) and not is_test(cell)
