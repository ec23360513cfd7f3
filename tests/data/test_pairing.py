from pathlib import Path

import pytest

from iristeach import InputError
from iristeach.data.pairing import pair_files


def paired(first, second):
    files = ({Path(n): Path(f"{n}.png") for n in names.split()} for names in (first, second))
    return " ".join(f"{a.as_posix()}:{b.as_posix()}" for a, b in pair_files(*files).items())


@pytest.mark.parametrize(
    ("first", "second", "pairs"),
    [
        ("1 11", "gt11 gt1", "1:gt1 11:gt11"),
        ("Eye_A eye_b", "eye_a_mask EYE_B_mask", "Eye_A:eye_a_mask eye_b:EYE_B_mask"),
        ("img_01 img_02", "mask_02 mask_01", "img_01:mask_01 img_02:mask_02"),
        ("C1_S1_I1", "Op2_C1_S1_I1", "C1_S1_I1:Op2_C1_S1_I1"),
        ("p0_L_gt p0_R_gt", "p0_R", "p0_R_gt:p0_R"),
        ("1/L/01 2/L/01", "2/L/01_m 3/L/01_m", "2/L/01:2/L/01_m"),
        ("1/01 2/01", "set/1/01 set/2/01", "1/01:set/1/01 2/01:set/2/01"),
        ("a b", "1/a 2/b", "a:1/a b:2/b"),
        ("x", "xm", "x:xm"),
        ("a b c", "am cm", "a:am c:cm"),
        ("3_Left_1 3_Left_10", "3_Left_10m 3_Left_1m", "3_Left_1:3_Left_1m 3_Left_10:3_Left_10m"),
        ("a sub/a", "a", "a:a"),
        ("7_img 8_img", "7_gt 8_gt", "7_img:7_gt 8_img:8_gt"),
    ],
)
def test_what_a_whole_folder_shares_does_not_hinder_pairing(first, second, pairs):
    assert paired(first, second) == pairs


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("C1_S1_I1 C1_S1_I2", "C2_S1_I1 C2_S1_I2"),
        ("eye_1", "eye_2"),
        ("1", "11"),
        ("p0_L p1_L", "p0_R p1_R"),
        ("p0_L_mask", "p0_R"),
        ("left_1 left_2", "1_right 2_right"),
        ("p0_a p1_a", "p0_b p1_b"),
        ("anna_1 anna_2", "bert_1 bert_2"),
        ("1/L/01", "2/L/01"),
        ("1/L/01", "1/R/01"),
        ("01", "1/01 2/01"),
        ("7 8", "7_2 8_2"),
    ],
)
def test_names_that_may_be_of_another_eye_do_not_pair(first, second):
    for sides in (first, second), (second, first):
        with pytest.raises(InputError, match=r"no names pair|could go with"):
            paired(*sides)


def test_the_file_that_spoils_a_shared_suffix_is_named():
    with pytest.raises(InputError, match="xm would pair with x, but key has another form"):
        paired("x y", "xm ym key")
