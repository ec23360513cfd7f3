"""A recogniser's steps, and its three verdicts."""

import cv2
import numpy as np
import pytest

import iristeach
from iristeach import InputError
from iristeach import recognition as rec
from iristeach.course.eyes import Unlabelled
from iristeach.data import infrared
from iristeach.data.synthetic import Controls, render
from iristeach.recognition.verdicts import verdict_numbers

DAUGMAN = rec.recogniser("daugman")


@pytest.fixture(scope="module")
def trio():
    """Two sharp pictures of one iris, and one of a stranger's."""
    shots = Controls(), Controls(shot=1, roll=4, dilation=0.4), Controls(identity=1)
    return [render(controls.replace(iris_colour=0.2, opening=0.9)) for controls in shots]


def code(recogniser, eye):
    return recogniser.code(eye.image, eye.iris, eye.limbus, eye.pupil)


def test_daugman_s_code_has_2048_bits_and_seven_rotations(trio):
    first = code(DAUGMAN, trio[0])
    assert (first.bits.dtype, first.bits.size) == (bool, 2048)
    found = [DAUGMAN.compare(first, rec.Code(*np.roll(first, shift, -1))) for shift in (-3, 3, 4)]
    assert [pair.distance < 1e-9 for pair in found] == [True, True, False]


def test_the_default_is_daugman_s_with_named_replacements(trio):
    default = rec.recogniser()
    assert default.published is DAUGMAN
    assert default.only().parameters == DAUGMAN.parameters
    for recogniser in default.rungs().values():
        a, again, stranger = (code(recogniser, eye) for eye in trio)
        assert recogniser.compare(a, again)
        assert not recogniser.compare(a, stranger)


def test_each_step_can_be_replaced(trio):
    def coarse(image, mask, limbus, pupil):
        return rec.rubber_sheet(image, mask, limbus, pupil, (16, 100))

    def slopes(sheet, usable):
        return np.gradient(sheet, axis=1), usable

    def unturned(first, second, *, threshold):
        both = first.usable & second.usable
        return threshold * (1 - np.corrcoef(first.bits[both], second.bits[both])[0, 1])

    mine = DAUGMAN.replace(normalise=coarse, encode=slopes, compare=unturned, threshold=0.1)
    assert code(mine, trio[0]).bits.shape == (16, 100)
    samples = [*trio, trio[0]]
    found = rec.recognise(samples, recogniser=mine)
    assert found.scores[0, 3] == 0
    assert found.scores[0, 2] == pytest.approx(0.1, abs=0.03)
    alone = rec.match(trio[0].image, trio[1].image, recogniser=mine)
    assert alone.score == pytest.approx(found.scores[0, 1], abs=1e-4)


@pytest.mark.parametrize(
    ("step", "says"),
    [
        ({"encode": lambda sheet: sheet}, r"must take the arguments \(sheet, usable\)"),
        ({"encode": lambda sheet, usable: sheet}, "tuple"),
        ({"encode": lambda sheet, usable: (sheet[::2], usable)}, "boolean mask of that shape"),
        ({"encode": lambda sheet, usable: (sheet * 1j, usable)}, "real numbers"),
        ({"compare": lambda first, second: 40.0}, "from 0 to 1"),
    ],
)
def test_a_step_that_does_not_fit_is_named(trio, step, says):
    with pytest.raises(InputError, match=says):
        rec.match(trio[0].image, trio[1].image, recogniser=DAUGMAN.replace(**step))


def test_a_recogniser_and_a_method_are_not_taken_for_each_other(trio):
    with pytest.raises(InputError, match="does not segment"):
        rec.match(trio[0].image, trio[1].image, DAUGMAN)
    with pytest.raises(InputError, match="is no recogniser"):
        rec.recogniser(iristeach.method("cnn"))


def test_the_poorer_the_picture_the_wider_the_doubt():
    scores, severity = [0.2, 0.33, 0.45, 0.55, np.nan], np.array([[0], [0.5], [1]])
    right = [[0, 1, 1, 1, 2], [0, 2, 1, 1, 2], [2, 2, 2, 2, 2]]
    assert verdict_numbers(scores, severity, 0.32).tolist() == right


def test_sharp_pictures_get_a_verdict(trio):
    a, again, stranger = (eye.image for eye in trio)
    assert [rec.match(a, other).verdict for other in (again, stranger)] == ["match", "no match"]


@pytest.mark.parametrize(
    ("poor", "says"),
    [({"blur": 4}, "blurred"), ({"radius": 11}, "too small"), ({"opening": 0.3}, "hidden")],
)
def test_a_poor_picture_of_the_same_iris_says_what_to_change(poor, says):
    dark = Controls(iris_colour=1.0, noise=0.02)
    found = rec.match(render(dark).image, render(dark.replace(shot=1, **poor)).image)
    assert found.verdict == "cannot tell"
    assert "second picture" in found.reason
    assert says in found.reason


def test_clear_infrared_frames_mostly_get_a_verdict_and_blurred_strangers_none():
    frames = [infrared.frame(who, n) for who in ("p01", "p04", "p06", "p13") for n in (1, 2, 3)]
    try:
        eyes = [Unlabelled.of(f.name, f.image(), person=f.person) for f in frames]
    except InputError:
        pytest.skip("the infrared frames are not at hand")
    genuine, impostor = rec.recognise(eyes).verdicts.values()
    assert genuine["match"] >= 9  # of 12
    assert impostor["match"] == 0
    assert impostor["no match"] >= 40  # of 54
    blurred = (cv2.GaussianBlur(eyes[i].image, (0, 0), 6) for i in (2, 11))
    assert rec.match(*blurred).verdict == "cannot tell"
