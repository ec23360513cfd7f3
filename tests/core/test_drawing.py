import numpy as np
import pytest

from iristeach.core import drawing

PICTURE = np.zeros((60, 80, 3), np.uint8)


@pytest.mark.parametrize(
    ("one", "other"), [("Zoë", "Zoé"), ("τ", "α"), ("глаз", "глас"), ("眼", "目"), ("눈", "문")]
)
def test_captions_in_any_script_can_be_told_apart(one, other):
    assert not np.array_equal(drawing.caption(one, 200), drawing.caption(other, 200))


def test_a_name_looks_the_same_as_macos_spells_it():
    assert np.array_equal(drawing.caption("Zo\u00eb", 99), drawing.caption("Zoe\u0308", 99))


def test_a_character_in_no_font_is_written_as_its_code():
    undecodable = "eye\udcff"
    assert np.array_equal(drawing.caption(undecodable, 200), drawing.caption(r"eye\udcff", 200))


def test_a_long_caption_stays_above_its_own_picture():
    page = drawing.sheet([(PICTURE, "long " * 40), (PICTURE[..., 0] > 0, "")], columns=2, side=80)
    first, second = np.hsplit(page[: drawing.CAPTION_HEIGHT], 2)
    assert first.min() < 100
    assert (second == drawing.PAPER).all()
