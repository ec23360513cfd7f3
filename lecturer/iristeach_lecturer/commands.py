"""The lecturer's commands. See `iristeach.tools.arguments` for the conventions."""

from pathlib import Path

from iristeach.core.errors import InputError
from iristeach.tools.arguments import Commands, command, natural, path

BASELINES = ["li2010", "hough", "tan2011", "zernike", "cnn"]
"""Each paper as published and as improved, and the default. The SVMs would take minutes."""


def add_commands(top: Commands) -> None:
    """Add ``assignments``, ``mark`` and ``challenge``."""
    add = command(top, "assignments", assignments)
    add("folder", metavar="DIR", type=path)
    add("--seed", metavar="N", type=natural, help="sets the tasks (default: a secret random one)")
    add("--upgrade", action="store_true", help="bring a course or notebook of 0.1.0 up to date")

    add = command(top, "mark", mark)
    add("course", metavar="COURSE", type=path, help="what `iristeach assignments` wrote")
    add("submissions", metavar="SUBMISSIONS", type=path, help="a folder or zip, as exported")
    add("--out", metavar="DIR", type=path, required=True, help="for the marks and the feedback")
    add("--only", metavar="ASSIGNMENT", nargs="+", default=[], help="default: all handed in")

    about = "Set a class challenge in the manner of NICE.I, or judge it."
    challenge = top.add_parser("challenge", help=about, description=about)
    steps = challenge.add_subparsers(required=True, metavar="STEP")
    add = command(steps, "make", challenge_make)
    add("folder", metavar="DIR", type=path)
    add("--count", metavar="N", type=natural, default=100, help="test images (default: 100)")
    add("--seed", metavar="N", type=natural, help="default: a secret random one")
    add = command(steps, "judge", challenge_judge)
    add("folder", metavar="DIR", type=path, help="what `challenge make` wrote")
    add("submissions", metavar="SUBMISSIONS", type=path, help="holds a folder or zip per team")
    add("--out", metavar="DIR", type=path, required=True, help="for the table and the report")
    add(
        "--baselines",
        metavar="METHOD",
        nargs="*",
        default=BASELINES,
        help=f"default: {' '.join(BASELINES)}",
    )


def assignments(folder: Path, seed: int | None, upgrade: bool) -> None:
    """Write an nbgrader course with three graded assignments."""
    from iristeach_lecturer.assignments import CONFIG, write_assignments

    if upgrade:
        if seed is not None:
            raise InputError("--upgrade keeps the tasks as they are, so it takes no --seed")
        _upgrade(folder)
        return
    write_assignments(folder, seed)
    print(
        f"Wrote the course to {folder}. Keep it secret: source/ holds the solutions, and {CONFIG} "
        "the seed.\nFor the students' copy, run this there: nbgrader generate_assignment 1_measures"
    )


def _upgrade(old: Path) -> None:
    from iristeach_lecturer.upgrade import BACKUP, upgrade_course, upgrade_notebook

    if old.is_file() and (copy := upgrade_notebook(old)):
        print(f"Wrote {copy}, with your answers. Go on working in that.")
    elif not old.is_file() and upgrade_course(old):
        print(
            f"Upgraded {old}; the old files are in {old / BACKUP}.\nFor new students' copies, run "
            'this there: nbgrader generate_assignment "*" --force'
        )
    else:
        print(f"{old} is up to date.")


def mark(course: Path, submissions: Path, out: Path, only: list[str]) -> list[str]:
    """Mark the notebooks that a class has handed in, and write each student's feedback.

    This runs the students' code with your rights.
    """
    from iristeach_lecturer import marking

    marks = marking.mark(course, submissions, out, only, progress=True)
    print(f"{marks}\nThe marks and the feedback are in {out}.")
    return marks.problems


def challenge_make(folder: Path, count: int, seed: int | None) -> None:
    """Make a test set to hand out, and its truth to keep."""
    from iristeach_lecturer.challenge import make_challenge

    make_challenge(folder, count, seed)
    print(f"Hand out {folder / 'handout'}, and keep {folder / 'secret'} to yourself.")


def challenge_judge(folder: Path, submissions: Path, out: Path, baselines: list[str]) -> None:
    """Rank the teams' masks, beside the built-in methods."""
    from iristeach_lecturer.challenge import judge

    print(judge(folder, submissions, out, baselines))
    print(f"The table and the report are in {out}.")
