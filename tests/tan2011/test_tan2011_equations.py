"""Each equation of Tan and Kumar, against a plain loop or an independent implementation."""

import math
import statistics

import numpy as np
import pytest
from scipy.special import eval_jacobi
from skimage.color import rgb2hsv

from iristeach import InputError
from iristeach.core.geometry import Circle, Parabola, between_lids
from iristeach.data.synthetic import Controls, render
from iristeach.tan2011 import TAN2011, boundary, centre, cleaning, iris, sclera
from iristeach.tan2011.moments import radial_polynomial, zernike_moments

STEPS = TAN2011.steps
SHAPE, LIMBUS = (300, 400), Circle(210.0, 140.0, 55.0)
GREY = np.random.default_rng(0).random((31, 41))
ORDERS = [(0, 0), (1, 1), (2, 0), (3, -1), (4, 2), (6, 0), (7, 3), (8, -8)]


@pytest.mark.parametrize(("order", "repetition"), ORDERS)
@pytest.mark.parametrize("radius", [2, 5, 9])
def test_a_moment_is_the_integral_over_its_disc(order, repetition, radius):
    n, k = abs(repetition), (order - abs(repetition)) // 2
    rho, theta = (np.arange(500)[:, None] + 0.5) / 500, (np.arange(720) + 0.5) * np.pi / 360
    dy, dx = (np.rint(radius * rho * wave(theta)).astype(int) for wave in (np.sin, np.cos))
    radial = (-1) ** k * rho**n * eval_jacobi(k, n, 0, 1 - 2 * rho**2)
    integrand = GREY[14 + dy, 22 + dx] * radial * np.exp(-1j * repetition * theta) * rho
    expected = (order + 1) / np.pi * integrand.mean() * 2 * np.pi
    found = zernike_moments(GREY, order, repetition, radius)[14, 22]
    assert found == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("radius", iris.RADII)
def test_the_papers_moments_are_no_copy_of_the_red_channel(radius):
    red = render(Controls()).image[..., 0] / 255
    assert abs(STEPS["moments"](np.ones((12, 12)), radius)).max() < 0.001
    assert abs(np.corrcoef(red.ravel(), STEPS["moments"](red, radius).ravel())[0, 1]) < 0.3


def test_the_moments_at_the_pixels_centres_agree_with_mahotas():
    mahotas = pytest.importorskip("mahotas")
    theirs = mahotas.features.zernike_moments(GREY, 9, degree=8, cm=(14, 22))
    pairs = [(m, n) for m in range(9) for n in range(m % 2, m + 1, 2)]
    ours = np.abs([zernike_moments(GREY, m, n, 9, subpixels=1)[14, 22] for m, n in pairs])
    np.testing.assert_allclose(ours / ours[0] / np.pi, theirs, atol=1e-5)  # theirs divide by mass


def test_the_papers_radial_polynomial():
    rho = np.linspace(0, 1, 9)
    expected = 20 * rho**6 - 30 * rho**4 + 12 * rho**2 - 1
    np.testing.assert_allclose(radial_polynomial(6, 0, rho), expected, atol=1e-12)


@pytest.mark.parametrize("arguments", [(6, 1, 5), (2, 4, 5), (-2, 0, 5), (6, 0, 0)])
def test_an_impossible_moment_is_refused(arguments):
    with pytest.raises(InputError, match="Zernike"):
        zernike_moments(GREY, *arguments)


def test_the_sclera_features_of_one_pixel():
    rgb = np.random.default_rng(1).uniform(0.05, 1, (20, 25, 3)).astype(np.float32)
    r, g, b = rgb.transpose(2, 0, 1)
    luma = 0.299 * r + 0.587 * g + 0.114 * b
    saturation, blue = rgb2hsv(rgb)[..., 1], b / (r + g + b)
    maps = (
        saturation - saturation.mean(),
        blue - blue.mean(),
        0.713 * (r - luma) - 0.564 * (b - luma),
    )
    windows = [each[9 - k : 10 + k, 12 - k : 13 + k] for each in maps for k in (0, 2, 4)]
    local = [value for window in windows for value in (window.mean(), window.std())]
    expected = [12.5 / 25, 9.5 / 20, *local, (2 * r - g - b)[9, 12], rgb[9, 12].mean()]
    assert len(expected) == 22
    np.testing.assert_allclose(
        sclera.sclera_features(sclera.colour_maps(rgb))[9, 12], expected, atol=1e-4
    )


def test_the_proportions_run_to_the_border_and_count_classified_pixels():
    shares = STEPS["proportions"](GREY)
    for y, x in [(15, 20), (3, 38), (0, 0), (30, 5)]:
        rays = GREY[y, : x + 1], GREY[y, x:], GREY[: y + 1, x], GREY[y:, x]
        expected = [sum(score > 0.5 for score in ray) / len(ray) for ray in rays]
        np.testing.assert_allclose(shares[y, x], expected, atol=1e-6)


def test_the_iris_features_of_one_pixel():
    red = STEPS["intensity"](np.dstack([GREY, 0 * GREY, 1 - GREY]))
    moments, shares = [STEPS["moments"](red, r) for r in iris.RADII], STEPS["proportions"](GREY)
    z = [zernike_moments(GREY, 6, 0, radius)[14, 22] for radius in (2, 5)]
    expected = [22.5 / 41, 14.5 / 31, GREY[14, 22], *z, *shares[14, 22]]
    found = STEPS["iris_features"](red, moments, shares)[14, 22]
    np.testing.assert_allclose(found, expected, atol=1e-6)


def edges_of(region, min_edge=50):
    return STEPS["edges"](np.zeros(SHAPE, np.float32), region, 2.0, 0.1, min_edge)


def test_the_edge_map_adds_both_maps_and_drops_short_edges():
    region, pupil, speck = LIMBUS.mask(SHAPE), Circle(210, 150, 20), Circle(200, 110, 4)
    grey = (pupil.mask(SHAPE) | speck.mask(SHAPE)).astype(np.float32)
    every, long = (STEPS["edges"](grey, region, 1.0, 0.1, length) for length in (0, 60))
    assert every[102:118, 192:208].any() and not long[102:118, 192:208].any()
    assert long[150, 228:232].any() and long[140, 263:267].any()


def test_one_round_moves_to_the_circumcentre_of_the_first_edges():
    edges = np.zeros(SHAPE, bool)
    edges[140, [100, 170, 262, 300]] = edges[[120, 171, 200], 210] = True
    (ax, ay), (bx, by), (cx, cy) = (170, 140), (262, 140), (210, 171)
    a, b, c = ax**2 + ay**2, bx**2 + by**2, cx**2 + cy**2
    d = 2 * (ax * (by - cy) + bx * (cy - ay) + cx * (ay - by))
    x = (a * (by - cy) + b * (cy - ay) + c * (ay - by)) / d
    y = (a * (cx - bx) + b * (ax - cx) + c * (bx - ax)) / d
    found = STEPS["centre"](edges, LIMBUS.mask(SHAPE), 1)
    assert found == pytest.approx((x, y, math.hypot(x - ax, y - ay)))


def test_noise_in_the_last_bit_does_not_move_the_control_points():
    edges = edges_of(LIMBUS.mask(SHAPE))
    first, second = (centre.control_points(edges, 210.5 + noise, 140) for noise in (-1e-12, 1e-12))
    assert np.array_equal(first, second)


def test_the_circumcentre_is_not_misled_by_the_upper_lid():
    region = LIMBUS.mask(SHAPE) & Parabola(0.003, 200, 120).below(SHAPE)
    search = centre.centre_steps(edges_of(region), region, 10)
    assert search[0].circle.y > LIMBUS.y + 10
    assert search[-1].circle == pytest.approx(LIMBUS, abs=1.5)
    assert len(search) < 6


def test_the_cubic_follows_an_outline_that_is_no_circle_and_whose_ends_do_not_meet():
    def radius(angle):
        t = angle / np.pi - 0.5
        return 55 + 14 * t**3 - 8 * t - 5 * t**2

    y, x = np.indices(SHAPE) - np.array([LIMBUS.y, LIMBUS.x])[:, None, None]
    angle = (np.arctan2(y, x) + np.pi / 2) % (2 * np.pi) - np.pi / 2
    edges = np.abs(np.hypot(x, y) - radius(angle)) < 0.6
    edges |= np.abs(np.hypot(x, y) - 35) < 0.6  # further from r, so never chosen
    edgels = STEPS["polar_edgels"](edges, LIMBUS, 0.5)
    outline = STEPS["boundary"](edgels, LIMBUS)
    found = np.hypot(*(outline - LIMBUS[:2]).T)
    assert len(edgels) == len(boundary.ANGLES)
    np.testing.assert_allclose(found, radius(boundary.ANGLES), atol=1.6)
    np.testing.assert_allclose(found, np.polyval(np.polyfit(*edgels.T, 3), boundary.ANGLES))


def test_each_lid_is_the_least_squares_parabola_through_one_edge_per_column():
    lids = Parabola(0.003, 200, 105), Parabola(-0.002, 215, 180)
    grey = (between_lids(SHAPE, *lids) & ~Circle(210, 140, 15).mask(SHAPE)).astype(np.float32)
    points = STEPS["lid_edgels"](grey, LIMBUS.mask(SHAPE), LIMBUS, 2.0, 0.1)
    for lid, edgels, step in zip(lids, points, ("upper_lid", "lower_lid"), strict=True):
        x = edgels[:, 0]
        assert len(set(x)) == len(x) > 100
        np.testing.assert_allclose(STEPS[step](edgels)(x), lid(x), atol=1.5)
        edgels[::5, 1] += 30  # a robust fit would ignore these
        expected = np.polyval(np.polyfit(*edgels.T, 2), x)
        np.testing.assert_allclose(STEPS[step](edgels)(x), expected, atol=1e-6)


def plain_g(levels, bins):
    """Equation 7, from the bin of each pixel."""
    indices = [int((level + 0.5) * bins / 256) for level in levels]
    mean, variance = statistics.fmean(indices), statistics.pvariance(indices)
    return [math.exp(-((i - mean) ** 2) / (2 * variance)) for i in range(bins)]


def middle_of(index, bins):
    return statistics.fmean(range(index * 256 // bins, (index + 1) * 256 // bins))


def random_levels(seed, count=6000):
    rng = np.random.default_rng(seed)
    levels = rng.normal(rng.uniform(90, 150), rng.uniform(6, 25), count).clip(30 + seed, 255)
    levels[: 200 * (seed % 2)] = 255  # a burnt-out reflection
    return levels.astype(np.uint8)


@pytest.mark.parametrize("bins", [10, 16, 32, 256])
@pytest.mark.parametrize("tau", [0.01, 0.06, 0.3, 1.0])
def test_tau_scans_the_whole_of_g_from_the_right(bins, tau):
    for seed in range(4):
        H, G = np.bincount(random_levels(seed), minlength=256), plain_g(random_levels(seed), bins)
        steps = [i for i in range(1, bins) if abs(G[i] - G[i - 1]) > tau]
        np.testing.assert_allclose(cleaning.transform_histogram(cleaning.in_bins(H, bins)[0]), G)
        found = STEPS["reflection_threshold"](H, tau, bins=bins)
        assert found == pytest.approx(max(steps, default=bins) * 256 / bins)


def test_a_burnt_out_lamp_is_masked_and_the_iris_is_not():
    levels = random_levels(1)
    threshold = STEPS["reflection_threshold"](np.bincount(levels), 0.06)
    assert np.percentile(levels[200:], 97) < threshold < 255


def test_an_iris_of_one_level_has_no_reflection():
    assert STEPS["reflection_threshold"](np.bincount([100] * 50, minlength=256), 0.06) > 100


@pytest.mark.parametrize("bins", [16, 32, 256])
@pytest.mark.parametrize("seed", range(3))
def test_alpha_weighs_the_sum_of_the_fullest_and_the_first_bin(seed, bins):
    levels = random_levels(seed)
    indices = (levels // (256 // bins)).tolist()
    fullest = max(range(bins), key=indices.count)
    H = STEPS["histogram"](levels[None], np.ones((1, len(levels)), bool))
    expected = 0.4 * (middle_of(fullest, bins) + middle_of(min(indices), bins))
    assert STEPS["pupil_threshold"](H, 0.4, bins=bins) == pytest.approx(expected)


@pytest.mark.parametrize("bins", [16, 256])
@pytest.mark.parametrize("seed", range(3))
def test_the_lash_threshold_is_midway_between_the_peaks_of_g(seed, bins):
    red = np.array([random_levels(seed) // 2, random_levels(seed + 10)])
    ES = np.array([[True], [False]]).repeat(red.shape[1], axis=1)
    curves = [plain_g(row, bins) for row in red.tolist()]
    middle = sum(middle_of(G.index(max(G)), bins) for G in curves) / 2
    assert STEPS["lash_threshold"](red, ES, ~ES, bins=bins) == middle
    assert np.array_equal(STEPS["lashes"](red, ES, middle), [red[0] < middle, ~ES[0]])


def test_refining_keeps_the_pupil_and_brings_no_rejected_skin_back():
    iris_, pupil = LIMBUS.mask(SHAPE), LIMBUS._replace(r=20).mask(SHAPE)
    brow, too_wide = Circle(210, 30, 20).mask(SHAPE), LIMBUS._replace(r=75).points(boundary.ANGLES)
    found = STEPS["refined_mask"](too_wide, SHAPE, region=iris_ & ~pupil | brow)
    assert np.array_equal(found, iris_)


def test_the_band_lies_under_the_upper_lid():
    lid = Parabola(0.003, 200, 105)
    disc = LIMBUS.mask(SHAPE) & lid.below(SHAPE)
    band = STEPS["band"](disc, lid, 0.3 * LIMBUS.r)
    for y, x in np.argwhere(disc)[::7]:
        assert band[y, x] == (y - lid(x) < 16.5)


def test_rounding_does_not_decide_an_edgel_that_lies_exactly_at_the_radius():
    grey = (np.indices(SHAPE)[0] > 180.5).astype(np.float32)
    everywhere = np.ones(SHAPE, bool)
    row = STEPS["lid_edgels"](grey, everywhere, Circle(200, 140, 60), 2.0, 0.1)[1][0, 1]
    for noise in (-1e-12, 1e-12):
        circle = Circle(200, 140, row - 140 + noise)
        assert set(STEPS["lid_edgels"](grey, everywhere, circle, 2.0, 0.1)[1][:, 1]) == {row}
