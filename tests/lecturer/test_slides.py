"""Every lecture's source is checked against the lessons, and the first is built in full."""

import re
import shutil
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from iristeach import InputError
from iristeach.course import eyes, plots
from iristeach.tools.cli import main

pptx = pytest.importorskip("pptx")

from iristeach_lecturer.slides import content, deck, figures  # noqa: E402
from iristeach_lecturer.slides.lesson import Lesson  # noqa: E402
from iristeach_lecturer.slides.source import Slide, lectures  # noqa: E402

LECTURES = lectures()
DRAWS = re.compile(r"\b(plots\.show|plots\.described|diagrams\.paper|Explorer)\(")
NAME = "1_problem_and_measures.pptx"
each_lecture = pytest.mark.parametrize("lecture", LECTURES, ids=lambda each: each.name)
lesson_of = cache(Lesson)


def check_against_its_lesson(slide):
    lesson = lesson_of(slide.lesson)
    if slide.figure:
        assert slide.figure in lesson.cells, f"{slide.title}: its cell is gone"
        code = lesson.cells[slide.figure]
        assert DRAWS.search(code), f"{slide.title}: its cell is no figure"
        if slide.kind == "live":
            assert code.startswith("# Explorer: "), f"{slide.title}: its cell is no explorer"
        for control in {name for values in slide.settings for name in values} - {"eye"}:
            assert re.search(rf'"{control}"|\b{control}=', code), f"no control {control}"
    for expression in slide.expressions():
        compile(expression, slide.title, "eval")
    lesson.needs(slide.figure, slide.expressions())


@each_lecture
def test_the_lessons_have_all_that_the_slides_name(lecture):
    for slide in lecture.slides:
        if slide.lesson or slide.figure or slide.expressions():
            check_against_its_lesson(slide)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"figure": "cell-9999"}, "is gone"),
        ({"figure": "cell-02"}, "no figure"),
        ({"figure": "cell-26", "settings": [{"zoom": 1}]}, "no control zoom"),
        ({"notes": "{no_such_number:.2f}"}, "no variable 'no_such_number'"),
    ],
)
def test_a_slide_that_has_drifted_is_found(change, message):
    with pytest.raises((AssertionError, NameError), match=message):
        check_against_its_lesson(replace(Slide("A slide", 1, "", lesson=1), **change))


@each_lecture
def test_a_lecture_can_be_taught_in_fifty_minutes(lecture):
    assert deck.COVER_MINUTES + sum(slide.minutes for slide in lecture.slides) == 50
    assert 18 <= 1 + len(lecture.slides) <= 25
    assert {slide.kind for slide in lecture.slides} == {"", "question", "live"}
    for slide in lecture.slides:
        words = re.sub(r"\{.*?\}", "0", " ".join(slide.words)).split()
        assert len(words) <= (28 if slide.figure or slide.draw or slide.table else 45), slide.title
        assert len(slide.title) <= 50, slide.title
        assert len(slide.notes.split()) >= 20, slide.title
        assert bool(slide.draw) == bool(slide.alt), slide.title
        assert slide.settings or slide.kind != "live", slide.title


def test_only_the_cells_that_a_slide_needs_are_run():
    assert lesson_of(2).needs("cell-41", []) == {f"cell-{n:02}" for n in (2, 4, 10, 40, 41)}


def test_a_number_is_the_one_that_belongs_to_its_figure():
    """Lesson 1 gives `eye` a second meaning further down."""
    slides = [Slide("{eye.name}", 1, "", 1, figure) for figure in ("cell-12", "cell-31")]
    lessons = content.run_lessons(slides)
    titles = [content.content(slide, lessons).slide.title for slide in slides]
    assert titles == ["synthetic", "lashes"]


def test_one_axes_of_a_matplotlib_figure_can_be_chosen():
    whole = Slide("", 1, "", 19, "cell-09")
    lessons = content.run_lessons([whole])
    assert not figures.is_narrow(content.content(whole, lessons).parts)
    parts = content.content(replace(whole, panels=[2]), lessons).parts
    assert [part.thing.get_title() for part in parts] == ["From the front"]
    assert figures.is_narrow(parts)


def test_a_crop_keeps_the_middle():
    pixels = np.zeros((300, 400), np.uint8)
    pixels[70:230, 95:305] = 200
    middle = figures.cropped(plots.picture(pixels), 0.5, 0.5).draw(400, 400)
    assert middle.shape == (300, 400, 3)
    assert (middle == 200).all()


def test_a_slide_leaves_the_charts_of_the_lessons_as_they_were():
    chart = plots.chart("", "x", "y", plots.line([0, 1], [0, 1]))
    assert figures._chart(chart, 650, 390).shape == (900, 1500, 3)  # sharp on a projector
    assert chart.draw(500, 300).shape == (300, 500, 3)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("décks")
    status = main(["slides", str(folder), "--lecture", "1"])
    assert status == content.stand_ins_were_used()
    assert [path.name for path in folder.glob("*.pptx")] == [NAME]
    return folder


def test_the_deck_is_editable_and_described(built):
    made = pptx.Presentation(built / NAME)
    assert made.slide_width / made.slide_height == pytest.approx(16 / 9)
    assert len(made.slides) == 1 + len(LECTURES[0].slides)
    for page, slide in zip(list(made.slides)[1:], LECTURES[0].slides, strict=True):
        holders = {shape.placeholder_format.type.name: shape for shape in page.placeholders}
        assert holders["TITLE"].text == slide.title
        assert ("OBJECT" in holders) == bool(slide.words or slide.kind == "live")
        assert "iristeach" in holders["FOOTER"].text
        assert re.match(r"Minutes \d+ to \d+\.\n\w", page.notes_slide.notes_text_frame.text)
        drawn = [shape for shape in page.shapes if not shape.has_text_frame]
        assert bool(drawn) == bool(slide.figure or slide.draw or slide.table)
        assert all(len(shape.element.xpath(".//p:cNvPr/@descr")[0]) > 20 for shape in drawn)
        ids = page.element.xpath(".//p:cNvPr/@id")
        assert len(set(ids)) == len(ids)
    assert page.notes_slide.notes_text_frame.text.startswith("Minutes 48 to 50.")


def test_nothing_leaves_its_slide_and_no_picture_is_covered(built):
    made = pptx.Presentation(built / NAME)
    for page in made.slides:
        for shape in page.shapes:
            assert 0 <= shape.left <= made.slide_width - shape.width
            assert 0 <= shape.top <= made.slide_height - shape.height
        for a, b in combinations(page.shapes, 2):
            across = min(a.left + a.width, b.left + b.width) - max(a.left, b.left)
            down = min(a.top + a.height, b.top + b.height) - max(a.top, b.top)
            assert min(across, down) <= 1 or (a.has_text_frame and b.has_text_frame)


def test_numbers_credits_and_the_live_slider_come_from_the_lessons(built):
    pages = {page.shapes.title.text: page for page in pptx.Presentation(built / NAME).slides}

    def text(title):
        return " ".join(shape.text for shape in pages[title].shapes if shape.has_text_frame)

    notes = pages["Which mask is best?"].notes_slide.notes_text_frame.text
    assert f"The answer is {1 - eyes.get('grey').disc.mean():.1%}." in notes
    assert eyes.sharp("amber").credit in text("A brown iris shows its pattern in red light")
    live = text("E2 forgives a mask that is too large")
    assert "lesson 2, explorer “your own circle”" in live
    assert "Set “radius, in true radii” to 1.3" in live


@pytest.fixture
def quick(monkeypatch):
    """Every lecture has only its last slide, which needs no lesson."""
    short = [replace(each, slides=each.slides[-1:]) for each in LECTURES]
    monkeypatch.setattr("iristeach_lecturer.slides.source.lectures", lambda: short)
    monkeypatch.setattr(eyes, "_failures", [])


def test_an_edited_deck_is_never_overwritten(built, tmp_path, quick, capsys):
    folder = shutil.copytree(built, tmp_path / "decks")
    assert main(["slides", str(folder), "--lecture", "1"]) == 0  # an untouched one is
    made = pptx.Presentation(folder / NAME)
    assert len(made.slides) == 2
    made.slides[0].shapes.title.text = "My own title"
    made.save(folder / NAME)
    edited = (folder / NAME).read_bytes()
    assert main(["slides", str(folder)]) == 2
    assert f"{NAME}: would be overwritten" in capsys.readouterr().err
    assert main(["slides", str(folder), "--lecture", "4", "6"]) == 0
    assert (folder / NAME).read_bytes() == edited
    assert sorted(path.name[0] for path in folder.glob("*.pptx")) == ["1", "4", "6"]


def test_stand_ins_are_announced_on_every_slide(tmp_path, quick, capsys):
    eyes._failures.append(InputError("no network"))
    assert main(["slides", str(tmp_path), "--lecture", "1"]) == 1
    assert "iristeach data" in capsys.readouterr().err
    for page in pptx.Presentation(tmp_path / NAME).slides:
        assert any("eyes stand in" in shape.text for shape in page.placeholders)
