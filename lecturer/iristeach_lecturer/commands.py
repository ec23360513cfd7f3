"""The lecturer's commands. See `iristeach.tools.arguments` for the conventions."""

import secrets
from pathlib import Path
from typing import Any

from iristeach.core.errors import InputError
from iristeach.tools.arguments import Add, Commands, command, natural, path
from iristeach_lecturer.platforms import PATTERNS

BASELINES = ["li2010", "hough", "tan2011", "zernike", "cnn"]
"""Each paper as published and as improved, and the default. The SVMs would take minutes."""


def add_commands(top: Commands) -> None:
    """Add ``assignments``, ``mark``, ``challenge``, ``questions`` and ``slides``."""
    add = command(top, "assignments", assignments)
    add("folder", metavar="DIR", type=path)
    add("--seed", metavar="N", type=natural, help="sets the tasks (default: a secret random one)")
    add("--add", metavar="ASSIGNMENT", help="put one more, such as 4_recognition, into a course")
    add("--upgrade", action="store_true", help="bring a course or notebook of 0.1.0 up to date")

    add = command(top, "mark", mark)
    add("course", metavar="COURSE", type=path, help="what `iristeach assignments` wrote")
    add("submissions", metavar="SUBMISSIONS", type=path, help="a folder or zip, as exported")
    add("--out", metavar="DIR", type=path, required=True, help="for the marks and the feedback")
    add("--only", metavar="ASSIGNMENT", nargs="+", default=[], help="default: all handed in")
    add("--class-list", metavar="FILE", type=path, help="a CSV file; gives each student a row")
    add("--column", metavar="HEADING", default="student", help="of that list (default: student)")
    _export_options(add)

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
    add("--white", metavar="TEAM", nargs="+", default=[], help="teams whose irises are white")
    _export_options(add)

    add = command(top, "questions", questions)
    add("--out", metavar="DIR", type=path, help="for the exam, its key and the quizzes")
    add("--list", dest="show", action="store_true", help="only show the questions' names")
    add("--plan", metavar="PLAN", help="ask about the lessons of a plan, such as two-weeks")
    several = {"nargs": "+", "action": "extend", "default": []}
    add("--lessons", metavar="N", type=natural, help="or about these (default: all)", **several)
    add("--difficulty", choices=("easy", "medium", "hard"), **several)
    add("--kind", choices=("calculation", "reading", "argument"), **several)
    add("--only", metavar="NAME", help="the questions to ask, as --list names them", **several)
    add("--count", metavar="N", type=natural, help="how many to draw (default: all)")
    add("--seed", metavar="N", type=natural, help="sets the numbers (default: a secret random one)")
    add("--title", metavar="TEXT", default="Iris segmentation and recognition")

    add = command(top, "slides", slides)
    add("folder", metavar="DIR", type=path, help="for the PowerPoint files")
    about = "build only these, from 1 to 6 (default: all)"
    add("--lecture", metavar="N", type=natural, choices=range(1, 7), help=about, **several)


def _export_options(add: Add) -> None:
    about = "whose names the export has (default: told from its top level)"
    add("--platform", choices=[*PATTERNS, "none"], type=str.lower, help=about)
    about = "where the hand-ins lie: 1 at the top, 2 within groups. A wrapping folder is 0"
    add("--depth", metavar="N", type=natural, help=about)


def assignments(folder: Path, seed: int | None, add: str | None, upgrade: bool) -> None:
    """Write an nbgrader course with four graded assignments."""
    from iristeach_lecturer.assignments import CONFIG, add_assignment, write_assignments

    if upgrade:
        if seed is not None or add:
            raise InputError(
                "--upgrade keeps the tasks as they are, so it takes no --seed or --add"
            )
        _upgrade(folder)
        return
    if add:
        print(
            f"Wrote {add_assignment(folder, add, seed)}.\nFor the students' copy, run this in "
            f"{folder}: nbgrader generate_assignment {add}"
        )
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


def mark(out: Path, class_list: Path | None, column: str, **options: Any) -> list[str]:
    """Mark the notebooks that a class has handed in, and write each student's feedback.

    This runs the students' code with your rights.
    """
    from iristeach_lecturer import marking
    from iristeach_lecturer.classlist import read_class_list

    students = read_class_list(class_list, column) if class_list else []
    marks = marking.mark(out=out, progress=True, class_list=students, **options)
    print(f"{marks}\nThe marks and the feedback are in {out}.")
    return marks.problems


def challenge_make(folder: Path, count: int, seed: int | None) -> None:
    """Make a test set to hand out, and its truth to keep."""
    from iristeach_lecturer.challenge import make_challenge

    make_challenge(folder, count, seed)
    print(f"Hand out {folder / 'handout'}, and keep {folder / 'secret'} to yourself.")


def challenge_judge(out: Path, **options: Any) -> list[str]:
    """Rank the teams' masks, beside the built-in methods."""
    from iristeach_lecturer.challenge import judge

    ranking = judge(out=out, progress=True, **options)
    print(f"{ranking}\nThe table and the report are in {out}.")
    return ranking.problems


def questions(
    out: Path | None, show: bool, plan: str | None, seed: int | None, title: str, **wanted: Any
) -> None:
    """Write an exam from the question bank: to print, with its key, and for Moodle and Canvas."""
    from iristeach.course.plans import read as read_plan
    from iristeach_lecturer.questions.bank import choose
    from iristeach_lecturer.questions.exports import write_exam

    if show == bool(out):
        raise InputError("give either --out DIR, to write an exam, or --list")
    if plan:
        wanted["plan"] = read_plan(plan).lessons
    seed = secrets.randbits(64) if seed is None else seed
    chosen = choose(seed, **wanted)
    total = write_exam(out, chosen, seed, title) if out else 0
    print(f"{'Question':30}{'Difficulty':12}{'Kind':13}Points")
    for one in chosen:
        print(f"{one.name:30}{one.difficulty:12}{one.kind:13}{one.task(seed).points:6}")
    if out:
        print(
            f"Wrote {len(chosen)} questions for {total} points to {out}, with --seed {seed}.\n"
            "Print exam.html. The answers are in key.html, moodle.xml and canvas.zip."
        )


def slides(folder: Path, lecture: list[int]) -> list[str]:
    """Build six lectures as PowerPoint files, from the lessons' own figures."""
    from iristeach_lecturer.slides.content import stand_ins_were_used
    from iristeach_lecturer.slides.deck import STAND_INS, write_decks
    from iristeach_lecturer.slides.source import lectures

    chosen = [each for each in lectures() if each.number in lecture or not lecture]
    for deck in write_decks(folder, chosen, progress=True):
        print(f"Wrote {deck}", flush=True)
    advice = "Run `iristeach data`, and then build the slides again."
    return [f"{STAND_INS} {advice}"] if stand_ins_were_used() else []
