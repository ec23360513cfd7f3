"""The command that opens the course. See `iristeach.tools.arguments` for the conventions."""

from argparse import BooleanOptionalAction
from collections.abc import Sequence
from pathlib import Path

from iristeach.tools.arguments import Commands, command, path


def add_commands(top: Commands) -> None:
    """Add ``lab``."""
    add = command(top, "lab", lab)
    add("folder", metavar="DIR", type=path, nargs="?", default=Path("iristeach-course"))
    add("--plan", help="one-lab, one-week, two-weeks, a plan's .toml file, or all (the default)")
    add("--solutions", action=BooleanOptionalAction, help="fold a solution under each exercise")
    add("--copy-only", action="store_true", help="write DIR, and do not open JupyterLab")


def lab(
    folder: Path,
    plan: str | None,
    solutions: bool | None,
    copy_only: bool,
    jupyter: Sequence[str] = (),
) -> None:
    """Put the lessons in DIR and open them in JupyterLab.

    DIR is iristeach-course unless you name another. When a lesson has changed, your copy is kept
    whole in DIR/earlier, and your answers are carried over into the new one.
    DIR remembers --plan and --no-solutions. Arguments after -- go to JupyterLab.
    """
    from iristeach.course.lab import open_lab
    from iristeach.course.migration import update
    from iristeach.course.plans import START, choose

    choose(folder, plan, solutions)
    for line in update(folder):
        print(line)
    print(f"Your lessons are in {folder.resolve()}. Begin with {START}.", flush=True)
    if not copy_only:
        open_lab(folder, list(jupyter))
