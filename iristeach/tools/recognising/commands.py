"""The commands that compare irises. See `iristeach.tools.arguments` for the conventions."""

from pathlib import Path
from typing import Any

from iristeach.tools.arguments import Add, Commands, command, given, method_options, path


def add_commands(top: Commands) -> None:
    """Add ``match`` and ``recognise``."""
    add = command(top, "match", match)
    add("first", metavar="A", type=path)
    add("second", metavar="B", type=path)
    _recogniser_options(add)
    method_options(add, jobs=False)

    add = command(top, "recognise", recognise)
    add("folder", metavar="DIR", type=path, help="a folder for each person, as in 001/L/01.bmp")
    add("--out", metavar="DIR", type=path, help="for every pair's score, the curves and a picture")
    add("--layout", help='how other paths name people and eyes, as in "*/{person}_{eye}_*"')
    _recogniser_options(add)
    method_options(add)


def _recogniser_options(add: Add) -> None:
    add("--recogniser", metavar="NAME", help="default, daugman, or your own as file.py:name")
    add("--threshold", metavar="SCORE", type=float, help="the highest score that is a match")


def match(first: Path, second: Path, **options: Any) -> None:
    """Compare the irises in two photographs. For teaching, not for access control."""
    from iristeach import recognition

    print(recognition.match(first, second, **given(**options)))


def recognise(folder: Path, out: Path | None, **options: Any) -> list[str]:
    """Compare every picture of a data set with every other, and report the error rates."""
    from iristeach.tools.outputs import check_free
    from iristeach.tools.recognising import acquisition, report

    if out:
        check_free(out, report.FILES)
    experiment = acquisition.recognise(folder, progress=True, **given(**options))
    print(experiment, flush=True)
    if out:
        experiment.save(out)
    print(f"See {out}" if out else "Add --out DIR", "for every pair's score and the curves.")
    return experiment.problems
