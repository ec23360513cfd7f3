"""What a question is, and the few things from which all questions are written.

All their text is plain: Unicode serves for formulas, so a page needs no script and prints as it is.
"""

import io
import random
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from iristeach.core.files import digest


class Task(NamedTuple):
    """A question with its numbers drawn.

    Attributes
    ----------
    text : str
    steps : sequence of str
        The worked answer. Each step earns one point.
    value : str
        The answer as it is printed, or "" for an argument.
    tolerance : float
        How far from that an answer may lie.
    picture : bytes
        A PNG file, or nothing.
    alt : str
        What the picture shows.
    """

    text: str
    steps: Sequence[str]
    value: str = ""
    tolerance: float = 0.0
    picture: bytes = b""
    alt: str = ""

    @property
    def points(self) -> int:
        """What the whole answer earns."""
        return len(self.steps)

    @property
    def file(self) -> str:
        """A name for the picture, which differs between two versions of an exam if it does."""
        return f"iris-{digest(self.picture)}.png"

    @property
    def limits(self) -> tuple[str, str]:
        """The lowest and the highest answer that are right."""
        value = float(self.value)
        return f"{value - self.tolerance:.10g}", f"{value + self.tolerance:.10g}"


Writer = Callable[[random.Random], Task]


class Question(NamedTuple):
    """An entry of the bank. Its name begins with the number of its lesson."""

    name: str
    lesson: int
    difficulty: str
    kind: str
    write: Writer

    def task(self, seed: int) -> Task:
        """Draw the numbers. They do not depend on which other questions are asked."""
        return self.write(random.Random(f"{self.name} {seed}"))


def question(lesson: int, difficulty: str, kind: str) -> Callable[[Writer], Question]:
    """Make a `Question` of a function that writes a `Task` with random numbers."""

    def entry(write: Writer) -> Question:
        name = f"{lesson:02}-{write.__name__.replace('_', '-')}"
        return Question(name, lesson, difficulty, kind, write)

    return entry


def numerical(
    text: str,
    *steps: str,
    value: float,
    decimals: int = 0,
    tolerance: float | None = None,
    figure: Axes | None = None,
) -> Task:
    """Return a task whose answer is one number.

    Parameters
    ----------
    text : str
    *steps : str
        The working, as a student would do it. The last one ends with its result, and a test checks
        that this agrees with ``value``.
    value : float
        From the package's own function, wherever it has one.
    decimals : int
    tolerance : float, optional
        By default one unit of the last decimal, and nothing for a whole number.
    figure : Axes, optional
        From `chart`.
    """
    if tolerance is None:
        tolerance = 10.0**-decimals if decimals else 0.0
    form = f"{decimals} decimal place{'s' * (decimals > 1)}" if decimals else "a whole number"
    task = Task(f"{text} Give {form}.", steps, f"{value:z.{decimals}f}", tolerance)
    if figure is None:
        return task
    png = io.BytesIO()
    figure.figure.canvas.print_figure(png, format="png", dpi=140)
    return task._replace(picture=png.getvalue(), alt=str(figure.get_label()))


def chart(alt: str, x: str = "", y: str = "", height: float = 2.8) -> Axes:
    """Return empty axes, with a grid if they have labels. Draw in black, for the photocopier."""
    axes = Figure((5.6, height), layout="constrained").add_subplot(label=alt, xlabel=x, ylabel=y)
    if x:
        axes.grid(color="0.8")
        axes.set_axisbelow(True)
    else:
        axes.set_axis_off()
    return axes


def squares(alt: str, shaded: np.ndarray) -> Axes:
    """Draw a small boolean picture, with a line round each pixel and the first row on top."""
    axes = chart(alt, height=2.2)
    axes.pcolormesh(shaded, cmap="Greys", vmin=0, vmax=3, edgecolors="0.3", linewidth=0.6)
    axes.set(aspect=1, xlim=(-0.1, shaded.shape[1] + 0.1), ylim=(len(shaded) + 0.1, -0.1))
    return axes


def listed(values: Iterable[object]) -> str:
    """Return values with commas between them."""
    return ", ".join(map(str, values))
