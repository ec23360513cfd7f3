"""A lesson's figures as HTML that suits any screen. This runs in the lesson's kernel.

Each panel is a picture of its own, with its title and legend as text, so that on a phone the
panels can stand in a pile. What is too wide for a phone is drawn a second time, narrower.
"""

import hashlib
import io
from collections.abc import Collection, Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import PIL.Image
from IPython.core.pylabtools import print_figure
from IPython.display import HTML, Image, display
from matplotlib.figure import Figure

from iristeach.core.files import write_whole
from iristeach.course import page
from iristeach.course.diagrams import board
from iristeach.course.page import Panel

PHONE, PHONE_WIDTH = "(max-width: 36em)", 440
"""The screens that get the narrow drawings, as in site.css, and a panel's width for them."""

PHONE_BOXES = 3
"""The most boxes of a flow diagram that can be read side by side on a phone."""

LOSSLESS = {"lossless": True, "quality": 0}
LOSSY = {"quality": 80}


class Figures:
    """Writes pictures into a folder beside the lessons' own, and returns the HTML for them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.upright: WeakKeyDictionary[Figure, Figure] = WeakKeyDictionary()

    def show(self, *panels: Panel, alt: str, columns: int | None = None) -> None:
        """Stand in for `plots.show`."""
        parts = [self.panel(panel, columns, LOSSLESS) for panel in panels]
        grid = self.grid(parts, page.across(panels, columns), columns, alt)
        credit = escape(page.credits(panels))
        display(HTML(f'<figure class="still">{grid}<figcaption>{credit}</figcaption></figure>'))

    def described(self, thing: Any, alt: str) -> None:
        """Stand in for `plots.described`."""
        if not isinstance(thing, Figure):
            self.drawing(thing._repr_png_(), alt)
            return
        upright = self.upright.get(thing)
        self.drawing(print_figure(thing), alt, print_figure(upright) if upright else None)

    def board(
        self,
        boxes: Mapping[str, Sequence],
        arrows: Iterable[Sequence[str]],
        marked: Collection[str] = (),
        title: str = "",
    ) -> Figure:
        """Stand in for `diagrams.board`, and draw a wide diagram from top to bottom as well."""
        arrows = list(arrows)
        figure = board(boxes, arrows, marked, title)
        columns, rows, _ = zip(*boxes.values(), strict=True)
        if max(rows) < PHONE_BOXES <= max(columns):
            turned = {name: (row, column, words) for name, (column, row, words) in boxes.items()}
            self.upright[figure] = board(turned, arrows, marked, title.replace(" (", "\n("))
        return figure

    def image(self, image: Image) -> None:
        """Display an image with its alt text, which MyST-NB would drop."""
        metadata: dict[str, str] = image.metadata or {}
        self.drawing(image.data, image.alt or metadata.get("alt", ""))

    def drawing(self, png: bytes, alt: str, for_phone: bytes | None = None) -> None:
        """Display a picture that cannot be taken apart. If it is wide, it scrolls on a phone."""
        pictures = [PIL.Image.open(io.BytesIO(each)) for each in filter(None, [png, for_phone])]
        picture = self.picture([np.asarray(each.convert("RGB")) for each in pictures], alt)
        width = pictures[-1].width
        display(HTML(f'<div class="drawing" style="--width: {width}px">{picture}</div>'))

    def panel(self, panel: Panel, columns: int | None, coding: Mapping[str, Any]) -> str:
        """Return a panel's title, picture and legend."""
        width = page.WIDTH // (columns or 3)
        widths = [width, PHONE_WIDTH] if width > PHONE_WIDTH else [width]
        drawn = [panel.draw(each, min(each * 3 // 4, 380)) for each in widths]
        legend = " ".join(
            f'<span><i style="background: #{bytes(map(int, colour)).hex()}"></i>'
            f"{escape(label)}</span>"
            for label, colour in panel.legend
        )
        picture = self.picture(drawn, "", coding)
        return f"<div><p>{escape(panel.title)}</p>{picture}<p>{legend}</p></div>"

    def grid(self, parts: Sequence[str], across: int, columns: int | None, alt: str) -> str:
        """Return panels in rows. ``across`` of them stand side by side, if there is room."""
        style = f"--across: {across}; --width: {page.WIDTH // (columns or 3)}px"
        role = f'role="group" aria-label="{escape(alt)}"'
        return f'<div class="panels" {role} style="{style}">{"".join(parts)}</div>'

    def picture(
        self, drawn: Sequence[np.ndarray], alt: str, coding: Mapping[str, Any] = LOSSLESS
    ) -> str:
        """Return a picture, which has a second drawing if phones need one."""
        usual, *narrow = (
            f'"{self.stored(pixels, coding)}" width="{pixels.shape[1]}" height="{len(pixels)}"'
            for pixels in drawn
        )
        source = "".join(f'<source media="{PHONE}" srcset={each}>' for each in narrow)
        return f'<picture>{source}<img loading="lazy" src={usual} alt="{escape(alt)}"></picture>'

    def stored(self, pixels: np.ndarray, coding: Mapping[str, Any]) -> str:
        """Write a picture under its hash, once, and return its address from a lesson's page."""
        digest = hashlib.sha256(f"{pixels.shape}{coding}".encode() + pixels.tobytes())
        path = self.folder / f"{digest.hexdigest()[:16]}.webp"
        if not path.exists():
            file = io.BytesIO()
            PIL.Image.fromarray(pixels).save(file, "WEBP", method=0, **coding)
            write_whole(path, file.getvalue())
        return f"../{self.folder.name}/{path.name}"
