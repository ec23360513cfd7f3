"""Run some cells of a worked lesson, and catch what they draw before it becomes one small picture.

The cells run in this process, with the lessons' ways of showing things replaced by recorders.
"""

import ast
import builtins
import io
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any, NamedTuple
from unittest.mock import patch

from iristeach.course import copies, diagrams, plots, slicing
from iristeach.course.explorer import Explorer
from iristeach.course.page import Panel


class Board(NamedTuple):
    """A flow diagram: the arguments of `iristeach.course.diagrams.board`."""

    boxes: Mapping[str, Sequence]
    arrows: Iterable[Sequence[str]]
    marked: Collection[str] = ()
    title: str = ""


class Shown(NamedTuple):
    """One part of what a cell shows: a `Panel`, a `Board`, or something that draws itself."""

    thing: Any
    alt: str


class Lesson:
    """The code cells of a worked lesson, by id."""

    def __init__(self, number: int) -> None:
        (path,) = (path for path in copies.lessons() if int(path.name[:2]) == number)
        self.number = number
        self.cells = {
            cell["id"]: copies.source(cell)
            for cell in copies.saved_cells(path)
            if cell["cell_type"] == "code" and not {"setup", "regression"} & {*copies.tags(cell)}
        }
        self.ids = list(self.cells)
        self._statements = slicing.statements(list(self.cells.values()))
        self.shown: dict[str, list[Shown]] = defaultdict(list)
        self.explorers: dict[str, Explorer] = {}
        self._names: dict[str, Any] = {}
        self._after: dict[str, dict[str, Any]] = {}

    def moment(self, figure: str, expressions: Iterable[str]) -> str:
        """Return the cell after which a slide is filled in.

        That is its figure's, or a later one if only that defines a name of the expressions.
        """
        places = [self.ids.index(figure) if figure else 0]
        for name in reads(expressions):
            makers = [each.cell for each in self._statements if name in each.binds]
            if not makers and not hasattr(builtins, name):
                raise NameError(f"lesson {self.number} has no variable {name!r}")
            places += makers[:1]
        return self.ids[max(places)]

    def needs(self, figure: str, expressions: Sequence[str]) -> set[str]:
        """Return the cells that must run for a figure and for some expressions."""
        moment = self.ids.index(self.moment(figure, expressions))
        waiting = {moment} | self._sources(reads(expressions), moment + 1)
        waiting |= {self.ids.index(figure)} if figure else set()
        chosen = set()
        while waiting:
            chosen.add(place := waiting.pop())
            waiting |= self._sources(self._taken_from_above(place), place) - chosen
        return {self.ids[place] for place in chosen}

    def run(self, cells: Collection[str]) -> None:
        """Run these cells in the lesson's order."""
        self._names["__name__"] = "__main__"
        for cell in filter(cells.__contains__, self.ids):
            with self._recording(cell):
                exec(
                    compile(self.cells[cell], f"<lesson {self.number} {cell}>", "exec"), self._names
                )
            self._after[cell] = dict(self._names)

    def back_to(self, cell: str) -> dict[str, Any]:
        """Give the variables the values that they had after a cell, and return them."""
        self._names.clear()
        self._names.update(self._after[cell])
        return self._names

    def _taken_from_above(self, place: int) -> set[str]:
        """Return the names that a cell reads before it has bound them itself."""
        bound, taken = set[str](), set[str]()
        for statement in (each for each in self._statements if each.cell == place):
            taken |= statement.reads - bound
            bound |= statement.binds
        return taken

    def _sources(self, names: set[str], before: int) -> set[int]:
        """Return the cells that last bound these names, and those that have altered them since."""
        places = set()
        for name in names:
            for statement in reversed(self._statements):
                if statement.cell < before and name in statement.binds | statement.alters:
                    if name in statement.binds:
                        places.add(statement.cell)
                        break
                    if not self._is_module(name):
                        places.add(statement.cell)
        return places

    def _is_module(self, name: str) -> bool:
        """Whether a name is imported. A call such as ``plots.show()`` does not alter it."""
        imports = ast.Import, ast.ImportFrom
        return any(name in s.binds and isinstance(s.node, imports) for s in self._statements)

    @contextmanager
    def _recording(self, cell: str) -> Iterator[None]:
        shown, start = self.shown[cell], Explorer.__init__

        def show(*panels: Panel, alt: str, columns: int | None = None) -> None:
            shown.extend(Shown(panel, alt) for panel in panels)

        def explore(explorer: Explorer, *arguments: Any, **options: Any) -> None:
            start(explorer, *arguments, **options)
            self.explorers[cell] = explorer

        with (
            patch.object(plots, "show", show),
            patch.object(plots, "described", lambda thing, alt: shown.append(Shown(thing, alt))),
            patch.object(diagrams, "board", Board),
            patch.object(Explorer, "__init__", explore),
            redirect_stdout(io.StringIO()),
        ):
            yield


def reads(expressions: Iterable[str]) -> set[str]:
    """Return the names that some expressions use."""
    return {name for each in slicing.statements(list(expressions)) for name in each.reads}
