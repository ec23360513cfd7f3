"""Boxes and arrows, as a teacher would draw them on the board."""

import tomllib
from collections.abc import Collection, Iterable, Mapping, Sequence

from matplotlib.figure import Figure

from iristeach.core.errors import check_choice
from iristeach.course import plots
from iristeach.course.copies import FOLDER

COLUMN, ROW = 2.1, 1.15
"""The size of a cell of the grid, in inches."""

PLAIN = {"boxstyle": "round,pad=0.4", "facecolor": "#f2f2f2", "edgecolor": "#777777"}
MARKED = PLAIN | {"facecolor": "#ffd98a", "edgecolor": "black", "linewidth": 3}


def board(
    boxes: Mapping[str, Sequence],
    arrows: Iterable[Sequence[str]],
    marked: Collection[str] = (),
    title: str = "",
) -> Figure:
    """Draw a flow diagram, for `plots.described`.

    Parameters
    ----------
    boxes : dict
        For each name, the box's column, its row from the top, and its words.
    arrows : list
        Each has the names of two boxes, and may then have some words.
    marked : collection of str
        The boxes that stand out.
    title : str
    """
    columns, rows, _ = zip(*boxes.values(), strict=True)
    figure = Figure((COLUMN * (max(columns) + 1), ROW * (max(rows) + 1)))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set(xlim=(-0.5, max(columns) + 0.5), ylim=(max(rows) + 0.5, -0.5))
    axes.set_axis_off()
    axes.set_title(title, size=14)
    drawn = {}
    for name, (column, row, words) in boxes.items():
        style = MARKED if name in marked else PLAIN
        drawn[name] = axes.text(column, row, words, ha="center", va="center", size=12, bbox=style)
    for first, second, *words in arrows:
        start, end = drawn[first], drawn[second]
        ends = {"patchA": start.get_bbox_patch(), "patchB": end.get_bbox_patch()}
        style = {"arrowstyle": "-|>", "color": "black", "mutation_scale": 18} | ends
        arrow = axes.annotate("", end.get_position(), start.get_position(), arrowprops=style)
        place: dict = {"xycoords": arrow.arrow_patch, "textcoords": "offset points"}
        axes.annotate("".join(words), (0.5, 0.5), (12, 12), ha="center", va="center", **place)
    return figure


def paper(method: str, *marked: str) -> None:
    """Display the flow diagram of "li2010" or "tan2011", with a lesson's steps marked.

    The boxes' names are in ``diagrams.toml``, beside the lessons.
    """
    diagram = tomllib.loads((FOLDER / "diagrams.toml").read_text(encoding="utf-8"))[method]
    for name in marked:
        check_choice("a box", name, list(diagram["boxes"]))
    words = {name: box[-1].replace("\n", " ") for name, box in diagram["boxes"].items()}
    alt = f"A flow diagram. {diagram['title']}: {'; '.join(words.values())}."
    if marked:
        alt += f" Marked for this lesson: {'; '.join(words[name] for name in marked)}."
    plots.described(board(marked=marked, **diagram), alt)
