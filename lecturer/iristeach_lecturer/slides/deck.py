"""Write lectures as PowerPoint files."""

import io
from collections.abc import Iterator, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.text import MSO_ANCHOR
from pptx.util import Pt

from iristeach.tools.outputs import check_free, write_report
from iristeach_lecturer.slides import figures, theme
from iristeach_lecturer.slides.content import Content, content, run_lessons, stand_ins_were_used
from iristeach_lecturer.slides.lesson import Shown
from iristeach_lecturer.slides.source import Lecture, Slide
from iristeach_lecturer.slides.theme import Area

BANNERS = {"question": MSO_THEME_COLOR.ACCENT_2, "live": MSO_THEME_COLOR.ACCENT_3}
STAND_INS = (
    "The photographs were not at hand, so synthetic eyes stand in for them. Pictures and numbers "
    "that are called real are not, and the words may not fit them."
)
STAND_IN_CREDIT = "Synthetic eyes stand in for the photographs"
COVER_MINUTES = 1


def file_name(lecture: Lecture) -> str:
    """Return the name of a lecture's deck."""
    return f"{lecture.name}.pptx"


def write_decks(
    folder: Path, lectures: Sequence[Lecture], progress: bool = False
) -> Iterator[Path]:
    """Write a deck for each lecture, and yield its path. If one was edited, write none."""
    check_free(folder, map(file_name, lectures))
    for lecture in lectures:
        lessons = run_lessons(lecture.slides, progress)
        contents = [content(slide, lessons) for slide in lecture.slides]
        write_report(folder, {file_name(lecture): deck(lecture, contents, stand_ins_were_used())})
        yield folder / file_name(lecture)


def deck(lecture: Lecture, contents: Sequence[Content], stand_ins: bool) -> bytes:
    """Return the file of a lecture."""
    made = theme.blank_deck()
    about = made.core_properties
    about.title, about.author, about.last_modified_by = lecture.title, "iristeach", "iristeach"
    about.comments, about.language = "", "en-GB"
    words = [lecture.about, f"Iris recognition, lecture {lecture.number}", *[STAND_INS] * stand_ins]
    notes = f"Minutes 0 to {COVER_MINUTES}.\n{lecture.notes}"
    _slide(made, theme.COVER, lecture.title, words, lecture.credit or "iristeach", notes)
    clock: float = COVER_MINUTES
    for slide, parts, banner in contents:
        layout, area = _layout(slide, parts)
        credit = " · ".join(
            filter(None, (STAND_IN_CREDIT * stand_ins, lecture.credit, slide.credit))
        )
        notes = f"Minutes {clock:g} to {clock + slide.minutes:g}.\n{slide.notes}"
        clock += slide.minutes
        page = _slide(made, layout, slide.title, slide.words, credit, notes)
        if slide.kind:
            _banner(page, banner, BANNERS[slide.kind])
        if parts:
            figures.place(page.shapes, parts, area)
        elif slide.table:
            _table(page, slide.table, slide.title, area)
    file = io.BytesIO()
    made.save(file)
    return file.getvalue()


def _layout(slide: Slide, parts: list[Shown]) -> tuple[str, Area]:
    """Choose where the words go, and return the area that is left for the figure."""
    if not parts and not slide.table:
        return theme.WORDS, theme.BODY
    if not slide.words:
        return theme.WORDS_BELOW, theme.BODY
    if figures.is_narrow(parts):
        return theme.WORDS_BESIDE, theme.BODY._replace(width=theme.BESIDE.x - theme.BODY.x - 10)
    return theme.WORDS_BELOW, theme.BODY._replace(height=theme.BELOW.y - theme.BODY.y)


def _slide(made: Any, name: str, title: str, words: list[str], credit: str, notes: str) -> Any:
    """Add a slide, with all its text in the layout's placeholders."""
    layout = made.slide_layouts.get_by_name(name)
    page = made.slides.add_slide(layout)
    figures.add_text(page.shapes.title.text_frame.paragraphs[0], title)
    body = page.placeholders[1]
    for number, line in enumerate(words):
        frame = body.text_frame
        figures.add_text(frame.add_paragraph() if number else frame.paragraphs[0], line)
    if not words:
        theme.remove(body)
    # python-pptx leaves out a layout's footer and slide number.
    for shape in list(layout.placeholders)[2:]:
        copy = deepcopy(shape.element)
        copy.xpath(".//p:cNvPr")[0].set("id", str(page.shapes._next_shape_id))
        page.shapes._spTree.append(copy)
    footer = list(page.shapes)[-2]
    footer.text_frame.text = credit
    # LibreOffice ignores the style of a footer that has no place of its own.
    footer.left, footer.top, footer.width, footer.height = theme.CREDIT.lengths()
    page.notes_slide.notes_text_frame.text = notes.strip()
    return page


def _banner(page: Any, words: str, colour: MSO_THEME_COLOR) -> None:
    band = page.shapes.add_textbox(*theme.BANNER.lengths())
    band.fill.solid()
    band.fill.fore_color.theme_color = colour
    figures.write(band, words, 18)
    band.text_frame.vertical_anchor = MSO_ANCHOR.MIDDLE


def _table(page: Any, rows: list[list[str]], title: str, area: Area) -> None:
    """Add a table, whose columns share the width by the length of their texts."""
    height = min(area.height - 10, 72 * len(rows))
    area = area._replace(y=area.y + (area.height - height) / 2, height=height)
    shape = page.shapes.add_table(len(rows), len(rows[0]), *area.lengths())
    figures.describe(shape, f"A table: {title}")
    lengths = [min(max(map(len, column)), 45) + 6 for column in zip(*rows, strict=True)]
    for column, length in zip(shape.table.columns, lengths, strict=True):
        column.width = Pt(area.width * length / sum(lengths))
    for cell, text in zip(shape.table.iter_cells(), (t for row in rows for t in row), strict=True):
        cell.vertical_anchor, cell.margin_left = MSO_ANCHOR.MIDDLE, Pt(14)
        figures.add_text(paragraph := cell.text_frame.paragraphs[0], text)
        for run in paragraph.runs:
            run.font.size = Pt(28 if sum(lengths) < 75 else 24)
