"""AdaBoost detection of faces and eyes."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from iristeach.core.cascades import find_eyes
from iristeach.core.geometry import Box, fit_circle
from iristeach.core.images import resize
from iristeach.data.crops import LIMBUS, SIDES

WITHOUT_CASCADES = """
import sys, cv2, numpy
{}
import iristeach, iristeach.core.cascades
try:
    iristeach.segment(numpy.zeros((300, 400, 3), "uint8"), "li2010")
except iristeach.InputError as error:
    print(error)
"""


@pytest.mark.parametrize(
    "lack",
    [
        "del cv2.CascadeClassifier",
        "sys.modules['cv2.data'] = None",
        "sys.modules['cv2.data'] = sys.modules['numpy']",
    ],
    ids=["no class", "no folder", "no files"],
)
def test_an_opencv_without_cascades_gets_the_cure(lack):
    command = [sys.executable, "-c", WITHOUT_CASCADES.format(lack)]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "lacks the AdaBoost detectors" in printed and "pip install" in printed


@pytest.mark.parametrize("scale", [0.5, 1, 2])
def test_each_eye_of_a_portrait_gets_a_window(scale, real_people):
    portrait = real_people[0]
    image = portrait.image()
    windows = sorted(find_eyes(resize(image, round(scale * max(image.shape)))))
    for box, side in zip(windows, SIDES, strict=True):
        x, y, r = fit_circle(portrait.landmarks()[LIMBUS[side]]).moved(scale, -box.x, -box.y)
        assert (x / box.width, y / box.height) == pytest.approx((0.5, 0.5), abs=0.12)
        assert r / box.width == pytest.approx(0.13, abs=0.03)


def test_two_people_give_four_windows_in_any_thread(real_people):
    image = np.hstack([resize(real_people[0].image(), 700)] * 2)
    with ThreadPoolExecutor(3) as pool:
        found = [sorted(windows) for windows in pool.map(find_eyes, [image] * 3)]
    assert len(found[0]) == 4
    assert found[0] == found[1] == found[2]


def test_a_close_up_stays_whole(real_eyes):
    for eye in real_eyes:
        assert find_eyes(eye.image) == [Box.whole((300, 400))]
