"""The command that opens the course. See `iristeach.tools.arguments` for the conventions."""

from collections.abc import Sequence
from pathlib import Path

from iristeach.tools.arguments import Commands, command, path


def add_commands(top: Commands) -> None:
    """Add ``lab``."""
    add = command(top, "lab", lab)
    add("folder", metavar="DIR", type=path, nargs="?", default=Path("iristeach-course"))
    add("--copy-only", action="store_true", help="where JupyterLab already runs, as on a hub")


def lab(folder: Path, copy_only: bool, jupyter: Sequence[str] = ()) -> None:
    """Put the lessons in DIR and open them in JupyterLab.

    DIR is iristeach-course unless you name another. When a lesson has changed, your copy is kept
    whole in DIR/earlier, and your answers are carried over into the new one.
    Arguments after -- go to JupyterLab.
    """
    from iristeach.course.lab import open_lab
    from iristeach.course.migration import update

    for line in update(folder):
        print(line)
    print(f"Your lessons are in {folder.resolve()}. Delete one to get a fresh copy.", flush=True)
    if not copy_only:
        open_lab(folder, list(jupyter))
