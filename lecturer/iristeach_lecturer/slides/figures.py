"""Put a lesson's figure on a slide, as large as it fits.

Each panel is drawn again at its size on the slide. Its title and legend become text, and a flow
diagram becomes shapes, so that they are large and sharp, and a lecturer can edit them.
"""

import io
import re
from collections.abc import Sequence
from math import ceil
from textwrap import wrap
from typing import Any
from unittest.mock import patch

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PIL import Image
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from iristeach.core import drawing
from iristeach.core.images import encode_png
from iristeach.course import charts
from iristeach.course.page import Panel
from iristeach_lecturer.slides.lesson import Board, Shown
from iristeach_lecturer.slides.theme import Area

LETTERS, LINE, GAP = 20, 24, 14
"""The size of a caption's letters, the height of its lines, and the space between panels."""

CHART_SCALE, SHARPER = 1.3, 3
"""Points per pixel of a chart, which makes its lettering 18 points, and its extra resolution."""

TOP, LEFT, BOTTOM, RIGHT = range(4)
"""The places at which a connector can hold on to a box."""


def place(shapes: Any, parts: Sequence[Shown], area: Area) -> None:
    """Draw the parts of a figure in an area."""
    if isinstance(parts[0].thing, Board):
        _board(shapes, parts[0].thing, parts[0].alt, area)
    elif isinstance(parts[0].thing, Panel):
        _panels(shapes, parts, area)
    else:
        width = area.width / len(parts)
        for column, (thing, alt) in enumerate(parts):
            _picture(
                shapes, _png(thing), alt, area._replace(x=area.x + column * width, width=width)
            )


def is_narrow(parts: Sequence[Shown]) -> bool:
    """Whether a figure gains more from the slide's height than from its width."""
    if len(parts) != 1 or isinstance(thing := parts[0].thing, Board):
        return False
    if isinstance(thing, Panel):
        return (_aspect(thing) or 1) < 2
    width, height = Image.open(io.BytesIO(_png(thing))).size
    return width / height < 1.8


def cropped(panel: Panel, across: float, down: float) -> Panel:
    """Keep the middle of a picture: these shares of its width and height. A chart stays whole."""
    if (aspect := _aspect(panel)) is None:
        return panel

    def draw(width: int, height: int) -> np.ndarray:
        whole = min(width / across, aspect * height / down)
        pixels = panel.draw(round(whole), round(2 * whole / aspect))
        top, left = round(len(pixels) * (1 - down) / 2), round(whole * (1 - across) / 2)
        return pixels[top : len(pixels) - top, left : round(whole) - left]

    return panel._replace(draw=draw)


def describe(shape: Any, alt: str) -> None:
    """Give a shape its text for a screen reader."""
    shape.element.xpath(".//p:cNvPr")[0].set("descr", alt)


def write(shape: Any, text: str, size: int = LETTERS) -> Any:
    """Write centred black text into a shape, and return its paragraph."""
    frame = shape.text_frame
    frame.word_wrap = True
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    paragraph = frame.paragraphs[0]
    paragraph.alignment = PP_ALIGN.CENTER
    add_text(paragraph, text)
    for run in paragraph.runs:
        run.font.size, run.font.color.theme_color = Pt(size), MSO_THEME_COLOR.TEXT_1
    return paragraph


def add_text(paragraph: Any, text: str) -> None:
    """Add text, in which ``ε_iris`` has a subscript, and ``x^2`` or ``x^(a b)`` a superscript."""
    text = re.sub(r"\$(\w)_\{?(\w+)\}?\$", r"\1_\2", text)  # as matplotlib spells it
    for number, line in enumerate(text.split("\n")):
        if number:
            paragraph.add_line_break()
        for index, piece in enumerate(re.split(r"((?<=\b\w)_\w+|\^\(.+?\)|\^[\w.−]*\w)", line)):
            run = paragraph.add_run()
            run.text = piece[1:].strip("()") if index % 2 else piece
            if index % 2:
                run.font._element.set("baseline", "-25000" if piece[0] == "_" else "30000")


def _panels(shapes: Any, parts: Sequence[Shown], area: Area) -> None:
    """Lay panels out in the grid that makes them largest. A legend that all share stands once."""
    panels = [part.thing for part in parts]
    legends = [_legend_text(panel) for panel in panels]
    shared = len(panels) > 1 and len({panel.legend for panel in panels}) == 1 and bool(legends[0])
    aspects = [_aspect(panel) for panel in panels]

    def sizes(columns: int) -> tuple[float, float, float, float]:
        """Return the width of a panel, and the heights of its caption, picture and legend."""
        width, rows = area.width / columns - GAP, ceil(len(panels) / columns)
        above = LINE * max(_lines(panel.title, width) for panel in panels) + 4
        below = 0 if shared else LINE * max(_lines(legend, width) for legend in legends)
        room = (area.height - LINE * shared) / rows - above - below - 4
        return width, above, min(room, max(width / (aspect or 0.95) for aspect in aspects)), below

    def smallest(columns: int) -> float:
        width, _, height, _ = sizes(columns)
        return min(min(width, height * (aspect or 1.3)) for aspect in aspects)

    columns = max(range(1, len(panels) + 1), key=smallest)
    width, above, height, below = sizes(columns)
    step, rows = above + height + below + 4, ceil(len(panels) / columns)
    top = area.y + (area.height - rows * step - LINE * shared) / 2
    for number, (panel, alt) in enumerate(parts):
        row, column = divmod(number, columns)
        x, y = area.x + GAP / 2 + column * (width + GAP), top + row * step
        if panel.title:
            caption = shapes.add_textbox(*Area(x, y, width, above - 4).lengths())
            write(caption, panel.title)
            caption.text_frame.vertical_anchor = MSO_ANCHOR.BOTTOM
        pixels = _bold(panel, width, height) if aspects[number] else _chart(panel, width, height)
        about = f"{' '.join(panel.title.split())}. " * bool(panel.title)
        about += f"The whole figure: {alt}" if about else alt
        _picture(shapes, encode_png(pixels), about, Area(x, y + above, width, height), drop=0)
        if panel.legend and not shared:
            _legend(shapes, panel, Area(x, y + above + height + 2, width, below))
    if shared:
        _legend(shapes, panels[0], Area(area.x, top + rows * step, area.width, LINE))


def _aspect(panel: Panel) -> float | None:
    """Return a picture's width over its height. A chart has none, for it fills any shape."""
    if panel.draw.__module__ == charts.__name__:
        return None
    return 300 / len(panel.draw(300, 3000))


def _bold(panel: Panel, width: float, height: float) -> np.ndarray:
    """Draw a picture with thicker curves, which can be seen from the back of a room."""
    curve = drawing.curve

    def thicker(picture: np.ndarray, points: np.ndarray, colour: Any, width: int = 1) -> None:
        curve(picture, points, colour, width + 1)

    with patch.object(drawing, "curve", thicker):
        return panel.draw(round(width), round(height))


def _chart(panel: Panel, width: float, height: float) -> np.ndarray:
    """Draw a chart small, which makes its lettering large, but with many dots to the inch."""

    def sharper(size: tuple[float, float], dpi: int, **options: Any) -> Figure:
        # A margin in inches, without which the last tick's label is cut off.
        options["layout"] = ConstrainedLayoutEngine(w_pad=0.14)
        return Figure(size, dpi=SHARPER * dpi, **options)

    scale = CHART_SCALE * min(1, 0.7 + width / 2000)  # a little less where charts share a row
    with (
        patch.object(charts, "Figure", sharper),
        patch.object(charts, "_axes", charts._axes.__wrapped__),  # not into the lessons' cache
    ):
        return panel.draw(round(width / scale), round(height / scale))


def _legend_text(panel: Panel) -> str:
    return "  ".join(f"■ {label}" for label, _ in panel.legend)


def _legend(shapes: Any, panel: Panel, area: Area) -> None:
    paragraph = write(shapes.add_textbox(*area.lengths()), "")
    for label, colour in panel.legend:
        swatch = paragraph.add_run()
        swatch.text, swatch.font.color.rgb = "■\N{NO-BREAK SPACE}", RGBColor(*map(int, colour))
        add_text(paragraph, f"{label}  ")
    for run in paragraph.runs:
        run.font.size = Pt(LETTERS - 2)


def _lines(text: str, width: float) -> int:
    """Estimate how many lines a caption takes. A letter is a little under half as wide as high."""
    return sum(len(wrap(line, int(width / (0.46 * LETTERS)))) for line in text.splitlines())


def _png(thing: Any) -> bytes:
    """Draw a matplotlib figure, one of its axes, or a `Result`."""
    if not isinstance(thing, Figure | Axes):
        return thing._repr_png_()
    file, figure = io.BytesIO(), thing.figure
    box: Any = "tight"
    assert isinstance(figure, Figure)
    if isinstance(thing, Axes):
        figure.draw_without_rendering()
        box = thing.get_tightbbox()
        box = box.transformed(figure.dpi_scale_trans.inverted()).padded(0.03)
    figure.savefig(file, format="png", dpi=200, bbox_inches=box)
    return file.getvalue()


def _picture(shapes: Any, png: bytes, alt: str, area: Area, drop: float = 0.5) -> None:
    """Fit a picture into an area. ``drop`` is the share of the spare height that lies above it."""
    across, down = Image.open(io.BytesIO(png)).size
    scale = min(area.width / across, area.height / down)
    width, height = scale * across, scale * down
    x, y = area.x + (area.width - width) / 2, area.y + drop * (area.height - height)
    describe(shapes.add_picture(io.BytesIO(png), *Area(x, y, width, height).lengths()), alt)


def _board(shapes: Any, board: Board, alt: str, area: Area) -> None:
    """Draw a flow diagram as a group of boxes, with arrows that follow them when they are moved."""
    columns, rows, _ = zip(*board.boxes.values(), strict=True)
    across, down = area.width / (max(columns) + 1), min(area.height / (max(rows) + 1), 175)
    top = area.y + (area.height - down * (max(rows) + 1)) / 2
    width, height = across - 32, min(110, down - 36)
    size = 24 if width > 170 else LETTERS
    group, boxes = shapes.add_group_shape(), {}
    describe(group, alt)
    for name, (column, row, words) in board.boxes.items():
        x, y = area.x + (column + 0.5) * across, top + (row + 0.5) * down
        place = Area(x - width / 2, y - height / 2, width, height)
        box = boxes[name] = group.shapes.add_shape(MSO_SHAPE.ROUNDED_RECTANGLE, *place.lengths())
        box.shadow.inherit, box.adjustments[0] = False, 0.08
        box.fill.solid()
        box.fill.fore_color.rgb = RGBColor(242, 242, 242)
        if name in board.marked:
            box.fill.fore_color.theme_color, box.line.width = MSO_THEME_COLOR.ACCENT_2, Pt(3.5)
        write(box, words, size)
    for first, second, *words in board.arrows:
        right, lower = np.subtract(board.boxes[second][:2], board.boxes[first][:2])
        if abs(right) >= 1:
            leaves, enters = (RIGHT, LEFT) if right > 0 else (LEFT, RIGHT)
        else:
            leaves, enters = (BOTTOM, TOP) if lower > 0 else (TOP, BOTTOM)
        corner = boxes[first].left, boxes[first].top
        arrow = group.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, *corner, *corner)
        arrow.begin_connect(boxes[first], leaves)
        arrow.end_connect(boxes[second], enters)
        arrow.shadow.inherit, arrow.line.width = False, Pt(2.5)
        arrow.line._ln.append(parse_xml(f'<a:tailEnd {nsdecls("a")} type="triangle"/>'))
        if words:
            x, y = arrow.left + arrow.width // 2, arrow.top + arrow.height // 2
            x, y = (x - Pt(20), y - Pt(28)) if leaves in (LEFT, RIGHT) else (x, y - Pt(12))
            write(group.shapes.add_textbox(x, y, Pt(40), Pt(LINE)), words[0], LETTERS - 2)
