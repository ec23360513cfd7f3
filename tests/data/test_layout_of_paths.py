import re

import pytest

from iristeach import InputError
from iristeach.data.layout import how_read, identify


def irises(paths, layout=None):
    found = identify([f"{path}.png" for path in paths.split()], layout)
    return " ".join("/".join(filter(None, who)) or "-" for who in found)


@pytest.mark.parametrize(
    ("paths", "right"),
    [
        ("001/L/01 001/R/01 002/L/01 preview", "001/L 001/R 002/L -"),
        ("CASIA/1/left/a CASIA/2/Right/a", "1/L 2/R"),
        ("001/L/S1001L01 002/R/S1002R01", "001/L 002/R"),
        ("001/L/01 001/R/01", "001/L 001/R"),
        ("001/01_L 001/02_R 002/01_left", "001/L 001/R 002/L"),
        ("ann/1 Zoë/IMG_0412", "ann Zoë"),
        ("p0_L_1 p0_R_1 3_Right_160", "p0/L p0/R 3/R"),
        ("Part1/C1_S1_I1 Part2/C261_S2_I3", "C1 C261"),
        ("001_L/a 001_R/a 002_left/a", "001/L 001/R 002/L"),
    ],
)
def test_plain_forms_are_read(paths, right):
    assert irises(paths) == right


@pytest.mark.parametrize(
    ("form", "layout"),
    [
        ("{n}/{word}{shot}", "{person}/{eye}*"),
        ("{n}/{n}_{digit}_{shot}", "*/{person}_{eye}_*"),
        ("week{shot}/{n}_{side}_1", "*/{person}_{eye}_*"),
        ("{n}_session{shot}_{side}_1", "{person}_*_{eye}_*"),
        ("{n}/{side}/s{shot}/1", "{person}/{eye}/*"),
        ("{n}/{digit}/{shot}", "{person}/{eye}/*"),
        ("S{shot}/{n}/{side}/1", "*/{person}/{eye}/*"),
    ],
)
def test_any_other_form_is_not_guessed_and_the_first_advice_is_right(form, layout):
    sides = ("L", "left", 1), ("R", "right", 2)
    paths, right = [], []
    for n in "001", "002", "013":
        for side, word, digit in sides:
            for shot in 1, 2:
                paths.append(form.format(n=n, side=side, word=word, digit=digit, shot=shot))
                right.append(f"{n}/{digit if 'digit' in form else side}")
    assert set(irises(" ".join(paths)).split()) == {"-"}
    names = [f"{path}.png" for path in paths]
    offers = re.findall(r'--layout "(.*)"', how_read(names, identify(names)))
    assert offers[0] == layout
    assert irises(" ".join(paths), layout).split() == right


@pytest.mark.parametrize(
    "paths",
    [
        "neutral_front/001_03 smiling_front/001_08 neutral_front/002_03",
        "neutral_front/001 smiling_front/001",
        "week1/001_L week2/001_L",
        "before/001 after/001",
        "before/001_L after/001_L",
        "2026/L/001 2027/L/001",
        "left/001 right/001",
        "gallery/001 probe/001",
        "001/L 001/R 002/L",
        "001/L/01 002/01",
        "Anna_L/a Anna_R/a",
        "r137 IMG_0001 holiday",
    ],
)
def test_names_that_say_something_more_are_not_read(paths):
    assert set(irises(paths).split()) == {"-"}


def test_the_first_advice_for_our_own_portraits_is_right():
    names = ["neutral_front/001_03.jpg", "smiling_front/001_08.jpg", "neutral_front/002_03.jpg"]
    names.append("neutral_front/003_03.jpg")
    assert (
        '"*/{person}_*" if it shows person 001' in how_read(names, identify(names)).split("\n")[1]
    )


def test_both_readings_of_a_long_number_are_offered():
    names = [f"{when}/{number}.png" for when in ("before", "after") for number in ("001", "002")]
    said = how_read(names, identify(names))
    assert '"{person}/*" if it shows person before' in said
    assert '"*/{person}.*" if it shows person 001' in said


def test_a_stated_layout_is_checked():
    assert irises("s1/07_0_a s2/07_1_b cover", "*\\{person}_{eye}_*") == "07/0 07/1 -"
    assert irises("img012_a img112_a", "*{person}_*") == "012 112"
    for layout, cause in [
        ("{person}/*", "1/L/s1/1.png and 1/R/s1/1.png for one iris"),
        ("{person}_*", "no path fits"),
        ("{name}/*", "needs {person} once"),
    ]:
        with pytest.raises(InputError, match=cause):
            irises("1/L/s1/1 1/R/s1/1", layout)


def test_it_says_how_one_path_was_read():
    names = ["cover.png", "7/left/1.png", "8/left/1.png"]
    assert how_read(names, identify(names)).startswith("Read 7/left/1.png as person 7, eye L.")
