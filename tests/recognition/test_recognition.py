"""Iris codes, against known geometry, plain loops and scikit-learn."""

import numpy as np
import pytest
from scipy.stats import norm
from skimage import data

from iristeach import Eye, InputError, Status, segment
from iristeach import recognition as rec
from iristeach.core.geometry import Circle, Ellipse
from iristeach.core.images import encode_png
from iristeach.data.synthetic import Controls, random_eye, render

SHAPE = (2, rec.BANDS, rec.ANGLES)
ALL = np.ones(SHAPE, bool)


def true_code(eye):
    limbus, pupil = eye.limbus_ellipse or eye.limbus, eye.pupil_ellipse or eye.pupil
    return rec.encode(*rec.rubber_sheet(eye.image, eye.iris, limbus, pupil))


def test_the_rubber_sheet_reads_between_circles_that_are_not_concentric():
    ramp = np.tile(np.arange(200, dtype=np.uint8)[:, None], (150, 1, 3))  # grey level = x
    limbus, pupil = Circle(100, 100, 60), Circle(108, 95, 20)
    sheet, usable = rec.rubber_sheet(ramp, ramp[..., 0] < 130, limbus, pupil)
    rho = (np.arange(rec.ROWS)[:, None] + 0.5) / rec.ROWS
    theta = np.linspace(0, 2 * np.pi, rec.COLUMNS, endpoint=False)
    x = 108 - 8 * rho + (20 + 40 * rho) * np.cos(theta)
    y = 95 + 5 * rho + (20 + 40 * rho) * np.sin(theta)
    assert np.allclose(rec.rubber_sheet(ramp, ramp[..., 0] >= 0, limbus, pupil)[0], x, atol=0.1)
    assert np.allclose(sheet, x, atol=0.5)  # at the mask's edge the blur is one-sided
    assert usable[(x < 129) & (y < 149)].all()
    assert not usable[(x > 129.1) | (y > 149.1)].any()  # masked, or off the picture


def test_a_grey_array_gives_the_sheet_of_its_rgb_copy():
    grey = np.random.default_rng(0).integers(256, size=(90, 90), dtype=np.uint8)
    rest = grey > 0, Circle(45, 45, 40), Circle(45, 45, 12)
    assert np.array_equal(
        rec.rubber_sheet(grey, *rest), rec.rubber_sheet(np.dstack([grey] * 3), *rest)
    )


def test_a_squeezed_and_rolled_iris_unrolls_as_if_seen_from_the_front():
    # The pattern is a function of the angle on the iris itself, before the roll and the squeeze.
    roll, axis, (y, x) = 2.0, 0.4, np.indices((240, 260))
    squeezed = (x - 140 + 1j * (y - 120)) * np.exp(-1j * axis)
    angle = np.angle(squeezed.real + 1j * squeezed.imag / 0.7) + axis - roll
    image = np.uint8(128.5 + 100 * np.sin(3 * angle))
    limbus, pupil = Ellipse(140, 120, 100, 70, axis), Ellipse(140, 120, 40, 28, axis)
    ring = (limbus.mask(image.shape) & ~pupil.mask(image.shape))[10:, 30:]
    eye = Eye(
        Status.OK, ring, ring, origin=(30, 10), roll=roll,
        limbus=Circle(140, 120, 100), limbus_ellipse=limbus, pupil_ellipse=pupil,
    )  # fmt: skip
    portrait = np.pad(image, ((0, 0), (0, 1200)))
    strip, mask = rec.normalise(portrait, eye, (64, 512))
    assert (strip.shape, strip.dtype, mask.dtype) == ((64, 512), np.uint8, bool)
    assert np.abs(strip - 128.0 - 100 * np.sin(3 * np.arange(512) * np.pi / 256)).max() < 3
    assert mask[3:-3].all()
    as_it_stands = rec.normalise(image, eye, (64, 512))[0]  # a close-up's roll is not trusted
    assert np.abs(np.roll(as_it_stands, -round(roll * 256 / np.pi), 1) - 1.0 * strip).max() < 4


def test_a_method_that_gives_only_a_mask_gets_its_circles_from_it():
    eye = render(Controls(reflections=0, lashes=0))
    limbus, pupil = rec.outlines(segment(eye.image, lambda image: eye.iris).eyes[0])
    assert limbus == pytest.approx(eye.limbus, abs=1.5)
    assert pupil == pytest.approx(eye.pupil, abs=1.5)
    whole = segment(eye.image, lambda image: eye.limbus.mask(image.shape))
    with pytest.raises(InputError, match="no pupil"):
        rec.normalise(eye.image, whole.eyes[0])


def test_the_code_is_the_phase_of_a_wave():
    columns = (np.arange(rec.COLUMNS) - 0.5) * rec.ANGLES / rec.COLUMNS
    sheet = np.tile(100 + 20 * np.cos(2 * np.pi * columns / rec.WAVELENGTH + 1), (rec.ROWS, 1))
    response, _ = rec.gabor_response(sheet, sheet > 0)
    phase = 2 * np.pi * np.arange(rec.ANGLES) / rec.WAVELENGTH + 1
    assert np.allclose(response / np.abs(response), np.exp(-1j * phase), atol=0.01)


def test_the_outward_wave_sees_a_spot_and_not_a_ring():
    sheet = np.full((rec.ROWS, rec.COLUMNS), 90.0)
    sheet[8:12] = 140
    assert np.allclose(rec.radial_response(sheet, sheet > 0)[0], 0)
    sheet[20:24, 98:104] = 120
    assert (rec.radial_response(sheet, sheet > 0)[0][4:7, 50] > 0).tolist() == [False, True, False]


@pytest.mark.parametrize("encode", [rec.encode, rec.phase_code])
def test_what_is_masked_has_no_effect_and_nor_has_brightness(encode):
    sheet = np.random.default_rng(0).uniform(40, 120, (rec.ROWS, rec.COLUMNS))
    usable = np.ones(sheet.shape, bool)
    usable[5:19, 30:71] = False
    code, glared = encode(sheet, usable), encode(np.where(usable, sheet + 50, 255), usable)
    assert np.array_equal(code.bits[code.usable], glared.bits[code.usable])
    assert not code.usable[:, 2:4, 18:33].any()


@pytest.mark.parametrize("name", ["default", "daugman"])
def test_no_pixel_outside_the_mask_reaches_the_code(name):
    eye = render(Controls(radius=120))
    noise = np.random.default_rng(0).integers(256, size=eye.image.shape, dtype=np.uint8)
    first, second = (
        rec.recogniser(name).code(image, eye.iris, eye.limbus, eye.pupil)
        for image in (eye.image, np.where(eye.iris[..., None], eye.image, noise))
    )
    assert np.array_equal(first.usable, second.usable)
    assert np.array_equal(first.bits[first.usable], second.bits[first.usable])


def test_what_is_alike_on_both_sides_weighs_less():
    half = np.random.default_rng(0).uniform(40, 120, (rec.ROWS, rec.COLUMNS // 2))
    for sign, weight in ((1, 0.75), (-1, 1.25)):
        sheet = np.roll(np.hstack([half, sign * (half[:, ::-1] - 80) + 80]), rec.COLUMNS // 4, 1)
        code = rec.encode(sheet, sheet > 0)
        assert np.median(np.abs(code.bits[code.usable])) == pytest.approx(weight, abs=0.01)


def test_floats_are_compared_by_their_correlation():
    a, noise = np.random.default_rng(0).normal(size=(2, *SHAPE))
    b = 50 + 7 * (a + noise)
    distance = rec.hamming_distances([rec.Code(a, ALL)], [rec.Code(b, ALL)], 0)[0]
    assert distance.item() == pytest.approx((1 - np.corrcoef(a.ravel(), b.ravel())[0, 1]) / 2)


def test_hamming_distances_agree_with_xor():
    rng = np.random.default_rng(1)
    a, b = (rec.Code(rng.random(SHAPE) < 0.5, rng.random(SHAPE) < 0.7) for _ in range(2))
    distances, bits = rec.hamming_distances([a], [a, b])
    for index, shift in enumerate(range(-rec.MAX_SHIFT, rec.MAX_SHIFT + 1)):
        both = a.usable & np.roll(b.usable, -shift, -1)
        assert bits[index, 0, 1] == both.sum()
        differ = a.bits ^ np.roll(b.bits, -shift, -1)
        assert distances[index, 0, 1] == pytest.approx(differ[both].mean())


def test_a_turned_dilated_and_enlarged_iris_matches_and_its_turn_is_measured():
    first = true_code(render(Controls(roll=-10)))
    found = rec.compare(first, true_code(render(Controls(roll=12, dilation=0.5, radius=66))))
    assert found
    assert found.rotation == pytest.approx(22, abs=3)
    assert rec.compare(first, true_code(render(Controls(identity=1)))).verdict == "no match"


@pytest.mark.parametrize("count", [0, 1, rec.MIN_BITS - 1])
def test_too_few_bits_never_match_even_if_all_agree(count):
    code = rec.Code(ALL, (np.arange(ALL.size) < count).reshape(SHAPE))
    found = rec.compare(code, code)
    assert not found
    assert str(found).startswith(f"cannot tell: only {count} bits")


def test_a_distance_is_rescaled_to_daugman_s_911_bits():
    assert rec.normalised(0.3, 911 * np.array([0.25, 1, 4])) == pytest.approx([0.4, 0.3, 0.1])


def test_an_iris_without_texture_gives_no_bits():
    flat = np.full((rec.ROWS, rec.COLUMNS), 90.0)
    assert not rec.encode(flat, flat > 0).usable.any()


@pytest.mark.parametrize("hard", [{}, {"radius": 10}, {"opening": 0.4}, {"degraded": True}])
def test_strangers_do_not_match_however_poor_the_pictures(hard):
    codes = [true_code(random_eye(seed, **hard)) for seed in range(20)]
    genuine, impostor = rec.pair_scores(codes, range(20))
    assert (len(genuine), len(impostor)) == (0, 190)
    assert not (impostor <= rec.THRESHOLD).any()


def test_the_det_curve_agrees_with_counting():
    rng = np.random.default_rng(2)
    genuine, impostor = rng.normal(0.3, 0.1, 50).round(2), rng.normal(0.45, 0.03, 300).round(2)
    genuine[:3] = impostor[:7] = np.nan
    thresholds, fmr, fnmr = rec.det_curve(genuine, impostor)
    assert np.array_equal(thresholds, np.unique([-np.inf, *genuine[3:], *impostor[7:]]))
    assert np.allclose(fmr, [np.mean(impostor <= t) for t in thresholds])
    assert np.allclose(fnmr, [1 - np.mean(genuine <= t) for t in thresholds])


def test_eer_and_decidability_of_two_normal_distributions():
    genuine, impostor = np.random.default_rng(3).normal([[0], [2]], 1, (2, 20_000))
    assert rec.decidability(genuine, impostor) == pytest.approx(2, abs=0.03)
    assert rec.equal_error_rate(genuine, impostor) == pytest.approx(norm.cdf(-1), abs=0.005)


def test_cannot_tell_counts_as_a_missed_match():
    assert rec.equal_error_rate(np.array([0.1, np.nan]), np.array([0.4, np.nan])) == 0.5


def test_match_from_files_and_arrays(tmp_path):
    path = tmp_path / "œil.png"
    path.write_bytes(encode_png(render(Controls()).image))
    again = render(Controls(shot=1, roll=6, radius=62, x=20)).image
    assert rec.match(path, again).verdict == "match"
    assert rec.match(path, render(Controls(identity=1)).image).verdict == "no match"
    assert "not for access control" in str(rec.match(path, again, method="hough"))


def test_either_eye_of_a_portrait_can_match(real_people):
    first, second = (portrait.image() for portrait in real_people[:2])
    one_eye = first.copy()
    one_eye[:, : first.shape[1] // 2] = 128
    assert rec.match(first, one_eye)
    assert not rec.match(first, second)


@pytest.mark.parametrize("image", [render(Controls(opening=0)).image, np.zeros((90, 90), np.uint8)])
def test_no_iris_cannot_tell(image):
    found = rec.match(image, image)
    assert found.verdict == "cannot tell"
    assert "first picture" in found.reason


@pytest.mark.parametrize("method", ["cnn", "hough", "zernike"])
def test_a_coffee_cup_does_not_match_itself(method):
    assert rec.match(data.coffee(), data.coffee(), method).verdict == "cannot tell"


@pytest.mark.parametrize("roll", [14, -90, 170])
def test_a_photograph_matches_however_it_is_turned(roll):
    found = rec.match(render(Controls()).image, render(Controls(roll=roll, shot=1)).image)
    assert found
    assert found.rotation == pytest.approx(roll, abs=3)


def test_an_unreadable_file_is_named(tmp_path):
    with pytest.raises(InputError, match="absent"):
        rec.match(tmp_path / "absent.png", tmp_path / "absent.png")
