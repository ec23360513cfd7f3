"""The look of a deck, kept in its master and layouts, so that a lecturer can change it there.

All lengths are in points, on a slide of 960 by 540.
"""

import re
from copy import deepcopy
from typing import Any, NamedTuple

import pptx
from pptx.enum.text import MSO_ANCHOR
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt


class Area(NamedTuple):
    """A rectangle on a slide."""

    x: float
    y: float
    width: float
    height: float

    def lengths(self) -> list[int]:
        """Return the four numbers in the file's own unit."""
        return [Pt(value) for value in self]


TITLE = Area(30, 22, 900, 56)
BODY = Area(30, 84, 900, 418)
BELOW, BESIDE = Area(30, 428, 900, 76), Area(650, 84, 280, 418)
"""The two places for a few words that go with a picture."""
BANNER, CREDIT, NUMBER = Area(0, 0, 960, 26), Area(30, 504, 850, 32), Area(880, 504, 50, 32)

COVER, WORDS, WORDS_BELOW, WORDS_BESIDE = "Title", "Words", "Words below", "Words beside"
COLOURS = {"dk2": "0B3C5D", "accent1": "0B3C5D", "accent2": "FFD98A", "accent3": "BFE5D4"}
STYLE = (
    '<a:lstStyle {namespaces}><a:lvl1pPr marL="0" indent="0" algn="{align}"><a:spcBef>'
    '<a:spcPts val="{gap}00"/></a:spcBef><a:buNone/><a:defRPr sz="{size}00" b="{bold:d}">'
    '<a:solidFill><a:schemeClr val="{colour}"/></a:solidFill></a:defRPr></a:lvl1pPr></a:lstStyle>'
)


def blank_deck() -> Any:
    """Return a presentation of 16:9 that has our four layouts, and no slides."""
    deck = pptx.Presentation()
    deck.slide_width, deck.slide_height = Pt(960), Pt(540)
    del deck.element.sldSz.attrib["type"]  # which says 4:3
    theme = deck.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    for name, colour in COLOURS.items():  # python-pptx has no interface to a theme
        pattern = rf'(<a:{name}>\s*<a:srgbClr val=")\w+'.encode()
        theme._blob = re.sub(pattern, rb"\g<1>" + colour.encode(), theme.blob)

    title, body, date, credit, number = deck.slide_master.placeholders
    _style(title, TITLE, 34, colour="tx2", bold=True)
    _style(body, BODY, 30, gap=22)
    _style(credit, CREDIT, 11)
    _style(number, NUMBER, 12, align="r")
    remove(date)

    layouts = list(deck.slide_layouts)
    for layout in layouts[4:]:
        deck.slide_layouts.remove(layout)
    cover, words, below, beside = layouts[:4]
    for layout in below, beside:  # they start as copies of the plain one
        for shape in list(layout.shapes):
            remove(shape)
        layout.shapes._spTree.extend(deepcopy(shape.element) for shape in words.shapes)
        del layout.element.attrib["type"]
    for layout, name in zip(layouts, (COVER, WORDS, WORDS_BELOW, WORDS_BESIDE), strict=False):
        layout.name = name
        remove(layout.placeholders[2])  # the date
    _style(cover.placeholders[0], Area(70, 130, 820, 150), 54, colour="tx2", bold=True)
    _style(cover.placeholders[1], Area(70, 280, 820, 210), 28, gap=8)
    _style(words.placeholders[1], BODY, 30, gap=22)
    _style(below.placeholders[1], BELOW, 26, align="ctr", gap=2)
    _style(beside.placeholders[1], BESIDE, 26, gap=18)
    return deck


def remove(shape: Any) -> None:
    """Take a shape off its slide, layout or master."""
    shape.element.getparent().remove(shape.element)


def _style(
    placeholder: Any,
    area: Area,
    size: int,
    align: str = "l",
    colour: str = "tx1",
    bold: bool = False,
    gap: int = 0,
) -> None:
    placeholder.left, placeholder.top, placeholder.width, placeholder.height = area.lengths()
    placeholder.text_frame.vertical_anchor = MSO_ANCHOR.MIDDLE
    values = {"size": size, "align": align, "colour": colour, "bold": bold, "gap": gap}
    (old,) = placeholder.element.xpath(".//a:lstStyle")
    old.getparent().replace(old, parse_xml(STYLE.format(namespaces=nsdecls("a"), **values)))
