"""Keep a student's answer to a main exercise, and find it again from a later lesson.

An answer is kept as plain Python in ``my_steps/``, beside the notebooks, each time it is checked.
The lesson's saved notebook holds it too. The later of the two counts, so an answer that was run
but not saved is found, and so is one that was changed and saved but not run.
"""

import linecache
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from IPython import get_ipython

from iristeach.core.files import write_whole
from iristeach.course import slicing
from iristeach.course.copies import saved_cells, source

FOLDER = Path("my_steps")
WORKED = "### BEGIN SOLUTION"
HEADING = "# Your answer from lesson {}. Each check of it writes this file again.\n\n"


class Kept(NamedTuple):
    """The code of an answer, which runs by itself, and the file that it came from."""

    name: str
    code: str
    origin: Path

    def function(self) -> Callable[..., Any]:
        """Run the code, and return the function that it defines."""
        label, names = f"<{self.name} in {self.origin}>", dict[str, Any](__name__="__main__")
        linecache.cache[label] = len(self.code), None, self.code.splitlines(True), label
        exec(compile(self.code, label, "exec"), names)
        return names[self.name]


def history() -> list[str]:
    """Return the cells that this kernel has run, up to the present one. Python alone has none."""
    shell = get_ipython()
    return shell.history_manager.input_hist_raw if shell else []


def keep(lesson: str, name: str) -> Kept | None:
    """Write out the function ``name`` as this kernel last ran it, unless it is a worked one."""
    code = slicing.program(history(), name)
    if not code or WORKED in code:
        return None
    file = FOLDER / f"lesson{lesson}_{name}.py"
    kept = Kept(name, HEADING.format(int(lesson)) + code, file)
    write_whole(kept.origin, kept.code.encode())
    return kept


def versions(lesson: str, name: str) -> Iterator[Kept]:
    """Yield what each file holds of an answer, right, wrong or blank, from the newest file on.

    The exercise may have been in another lesson when its answer was kept.
    """
    files = [*Path().glob(f"{lesson}_*.ipynb"), *FOLDER.glob(f"lesson??_{name}.py")]
    for file in sorted(filter(Path.is_file, files), key=lambda file: -file.stat().st_mtime_ns):
        if file.suffix == ".py":
            yield Kept(name, file.read_text("utf-8-sig"), file)
        elif code := slicing.program(cells := code_cells(file), name):
            yield Kept(name, code, file)
        else:  # a cell with a syntax error defines nothing, but it is still the latest attempt
            yield from (Kept(name, cell, file) for cell in cells if f"def {name}(" in cell)


def code_cells(notebook: Path) -> list[str]:
    """Return the code of a saved notebook, cell by cell. A damaged file has none."""
    return [source(cell) for cell in saved_cells(notebook) if cell.get("cell_type") == "code"]
