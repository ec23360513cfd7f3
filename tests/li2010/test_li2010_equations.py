"""Each equation of Li et al. against a plain loop, on inputs where a variant would differ."""

import math
from itertools import product

import numpy as np
import pytest
from scipy import ndimage

from iristeach.core.geometry import Circle, Ellipse, Parabola
from iristeach.li2010 import circles, closed, highlights, lids, regions, skin, voting
from iristeach.li2010.circles import Candidate
from iristeach.li2010.model import SHIPPED


def texture(seed, shape=(120, 160)):
    smooth = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 4)
    return (128 + 30 * smooth / smooth.std()).clip(0, 255).astype(np.uint8)


def read(picture, x, y):
    return ndimage.map_coordinates(picture, [y, x], float, order=1, mode="nearest")


def smoothed_slope(function, at, sigma):
    """G_σ * ∂/∂t of a function, at one place."""
    steps = np.arange(-round(4 * sigma), round(4 * sigma) + 1)
    gauss = np.exp(-(steps**2) / (2 * sigma**2))
    return sum(
        t / sigma**2 * g * function(at + t) for t, g in zip(steps, gauss / gauss.sum(), strict=True)
    )


def greys(*modes):
    """A row of greys whose histogram has a Gaussian bump for each mean, deviation and height."""
    levels = np.arange(256)
    counts = sum(n * np.exp(-(((levels - mean) / sd) ** 2) / 2) for mean, sd, n in modes)
    return np.repeat(levels, counts.round().astype(int)).astype(np.uint8)[None]


def test_levels_end_at_valleys_and_shoulders_but_not_on_plain_flanks():
    assert regions.cuts(greys((60, 12, 900), (180, 12, 900)), 1, 0.01) == pytest.approx(
        [120], abs=4
    )
    (shoulder,) = regions.cuts(greys((100, 14, 900), (136, 14, 350)), 0.5, 0.01)
    assert 120 <= shoulder <= 140


@pytest.mark.parametrize("light", [1, 0.7, 0.45, 0.2, 0.1])
def test_the_levels_do_not_depend_on_the_light(light):
    modes = [(light * mean, light * 9, 9000) for mean in (60, 110, 190)]
    assert regions.cuts(greys(*modes), 0.8, 0.01) / light == pytest.approx([85, 150], abs=12)


@pytest.mark.parametrize("d", [1, 2, 5])
def test_equation_1_counts_pairs_at_exactly_d_in_the_infinity_norm(d):
    levels = np.random.default_rng(d).integers(0, 3, (11, 13))
    padded, near = np.pad(levels, 2 * d, "symmetric"), list(product(range(-d, d + 1), repeat=2))
    found = regions.cooccurrence(levels, 3, d)
    for y0, x0 in [(5, 6), (4, 8), (0, 0), (10, 3)]:
        counts = np.zeros((3, 3))
        for (i, j), (k, m) in product(near, near):
            if max(abs(k), abs(m)) == d:
                y, x = y0 + 2 * d + i, x0 + 2 * d + j
                counts[padded[y, x], padded[y + k, x + m]] += 1
        assert found[y0, x0] == pytest.approx(counts.ravel() / counts.sum())


def test_clusters_follow_the_bhattacharyya_coefficient_and_not_the_euclidean_distance():
    first, second, odd = [1, 0, 0], [0.4, 0.3, 0.3], [0.74, 0.13, 0.13]
    assert math.dist(odd, first) < math.dist(odd, second)
    assert np.sqrt(np.multiply(odd, first)).sum() < np.sqrt(np.multiply(odd, second)).sum()
    (found,) = regions.clusters(np.array([[first] * 20 + [second] * 20 + [odd]]), 2)
    assert found[0] != found[20] == found[40]


@pytest.mark.parametrize("seed", range(6))
def test_rounding_errors_do_not_change_the_clusters(seed):
    rng = np.random.default_rng(seed)
    flat_areas = np.eye(8)[rng.permutation(64) % 8].reshape(8, 8, 8)  # all equally far apart
    rounded = flat_areas * (1 + 1e-13 * rng.normal(size=flat_areas.shape))
    assert np.array_equal(regions.clusters(flat_areas, 4), regions.clusters(rounded, 4))


def test_edges_are_the_borders_of_the_parts_whatever_their_numbers():
    parts = np.zeros((20, 30), int)
    parts[:, 10:20], parts[:, 20:] = 1, 2
    small = np.uint8([40, 50, 200])[parts]
    edges = regions.edges(parts, small)
    assert set(np.nonzero(edges)[1] // 2) <= {4, 5, 9, 10}
    assert edges[10, :15].any() and edges[10, 15:].any()
    assert np.array_equal(edges, regions.edges(np.array([7, 0, 3])[parts], small))


def test_the_ellipse_of_a_dark_almond():
    inside = Ellipse(62, 46, 32, 16).mask((100, 133))
    small = ndimage.gaussian_filter(np.where(inside, 60.0, 180), 1).astype(np.uint8)
    found = voting.eye_ellipse(
        regions.edges(inside, small), voting.gradient(small), voting.EYE_SHAPES / 3
    )
    assert found[:4] == pytest.approx((62, 46, 32, 16), abs=2.5)


@pytest.mark.parametrize("eps", [7, 25])
def test_equations_2_and_3_give_one_vote_within_eps_of_the_outer_normal(eps):
    rng = np.random.default_rng(eps)
    edges, gradient = rng.random((14, 17)) < 0.15, rng.normal(0, 9, (2, 14, 17))
    radii, expected = np.array([3, 4, 7]), np.zeros((3, 14, 17), int)
    for (y, x), (i, yc, xc) in product(np.argwhere(edges), np.ndindex(expected.shape)):
        theta_e, theta_c = math.atan2(*gradient[::-1, y, x]), math.atan2(y - yc, x - xc)
        if round(math.hypot(x - xc, y - yc)) == radii[i]:
            expected[i, yc, xc] += abs(math.remainder(theta_e - theta_c, math.tau)) <= math.radians(
                eps
            )
    assert expected.any()
    assert np.array_equal(voting.circle_votes(edges, gradient, radii, eps), expected)


def test_the_top_circles_are_the_highest_cells_even_if_they_are_neighbours():
    votes = np.zeros((2, 5, 6), int)
    votes[1, 2, 3], votes[1, 2, 4], votes[0, 0, 1] = 9, 8, 7
    assert voting.top_circles(votes, np.array([10, 20]), 3) == [(3, 2, 20), (4, 2, 20), (1, 0, 10)]


@pytest.mark.parametrize("count", [1, 7, 30, 500])
def test_the_top_circles_are_those_of_a_full_sort(count):
    votes = np.random.default_rng(count).poisson(1, (3, 5, 6))
    ranked = sorted(np.ndindex(votes.shape), key=lambda cell: -votes[cell])[:count]
    assert voting.top_circles(votes, np.arange(3), count) == [cell[::-1] for cell in ranked]


def looped_cid(grey, x, y, r, sigma):
    turn = np.arange(64) * math.tau / 64
    return smoothed_slope(
        lambda t: read(grey, x + t * np.cos(turn), y + t * np.sin(turn)).mean(), r, sigma
    )


def test_equation_4_is_signed_and_takes_the_whole_circle():
    grey, some = texture(1), [Circle(80.3, 60.6, r) for r in (12.5, 20, 27, 33, 41)]
    expected = [looped_cid(grey, *circle, 2) for circle in some]
    assert min(expected) < -0.2 < 0.2 < max(expected)
    assert circles.cid(grey, some, 2) == pytest.approx(expected, abs=0.02)
    assert circles.best_circle(some, expected) == (some[np.argmax(expected)], max(expected))


@pytest.mark.parametrize(
    ("cid", "skin_in_b", "wins"), [(3, 0, 1), (3, 0.2, 0), (1, 0, 0), (2, 0, 0)]
)
def test_algorithm_b_needs_both_conditions(cid, skin_in_b, wins):
    both = Candidate(Circle(1, 1, 30), 2), Candidate(Circle(9, 9, 40), cid)
    assert circles.limbus(*both, skin_in_b, 0.1) == both[wins].circle


def test_the_pupil_is_sought_only_from_a_quarter_to_two_thirds_of_the_radius():
    limbus, grey = Circle(80, 60, 48), np.full((120, 160), 220, np.uint8)
    for circle, value in (limbus, 110), (Circle(83.6, 57.6, 20), 80), (Circle(83, 58, 6), 0):
        grey[circle.mask(grey.shape)] = value
    assert circles.pupil(grey, limbus, 0.1, 1 / 4, 2 / 3, 1) == pytest.approx(
        (83.6, 57.6, 20), abs=1
    )


def test_lashes_are_what_lies_below_the_first_of_several_valleys():
    small = greys((30, 6, 50), (110, 8, 300), (200, 8, 900))
    assert closed.lash_mask(small, 3).sum() == (small < 70).sum() + 1  # one more, by dilation


@pytest.mark.parametrize(("a", "shut"), [(-0.004, True), (0.004, False), (-0.015, False)])
def test_a_closed_lid_neither_opens_downwards_nor_is_strongly_curved(a, shut):
    top = Parabola(a, 50, 40)
    lashes = top.below((80, 100)) & ~top._replace(c=46).below((80, 100))
    lashes[:, :15] = lashes[:, 85:] = False
    lashes[2:9, 2:30] = True  # a shorter contour
    line = closed.lash_line(lashes)
    assert line[:, 0].tolist() == list(range(15, 85))
    assert line[:, 1] == pytest.approx(top(line[:, 0]), abs=0.51)
    assert closed.is_closed(line, 0.02) == shut


def test_the_frame_is_no_part_of_a_contour():
    arch = Parabola(0.01, 50, 30)
    dark = ~arch.below((80, 100))  # all above the arch, up to the frame, as in a dim picture
    line = closed.lash_line(dark)
    assert line[:, 1] == pytest.approx(arch(line[:, 0]), abs=0.51)
    assert not closed.is_closed(line, 0.02)
    assert not len(closed.lash_line(np.ones((80, 100), bool)))


def test_equation_5_compares_likelihoods_and_not_counts():
    image = np.random.default_rng(0).integers(0, 256, (6, 7, 3), np.uint8)
    of_skin, of_other = SHIPPED.counts.reshape(2, 16, 16, 16) + 1
    assert of_skin.sum() > 2 * of_other.sum()
    found = skin.likelihood(image)
    for y, x in np.ndindex(6, 7):
        colour = tuple(image[y, x] // 16)
        ratio = (of_skin[colour] / of_skin.sum()) / (of_other[colour] / of_other.sum())
        assert found[y, x] == pytest.approx(ratio)
    assert skin.skin(np.array([[1.9, 2, 2.1]]), 2).tolist() == [[False, False, True]]


@pytest.mark.parametrize("lid", ["upper", "lower"])
def test_equations_8_and_9_take_the_greatest_rise_on_each_line(lid):
    grey, (xc, yc, r) = texture(2), (80, 64, 20)
    if lid == "upper":
        columns = [*range(xc - 3 * r, xc - r + 1), *range(xc + r, xc + 3 * r + 1)]
        rows = range(yc - 2 * r, yc + r // 2 + 1)
    else:
        columns, rows = range(xc - r // 2, xc + r // 2 + 1), range(yc, yc + 3 * r // 2 + 1)
    rises = [[smoothed_slope(grey[:, x].item, y, 2) for y in rows] for x in columns]
    eps = np.median(np.max(rises, axis=1)) + 1e-3
    expected = [
        [x, rows[np.argmax(g)]] for x, g in zip(columns, rises, strict=True) if max(g) > eps
    ]
    gradient = lids.lid_gradient(grey, Circle(xc, yc, r), 2 / r)
    assert getattr(lids, f"{lid}_edgels")(gradient, Circle(xc, yc, r), eps).tolist() == expected


def test_equation_6_has_the_papers_ranges_and_a_valid_parabola_has_support():
    limbus = Circle(80, 60, 30)
    edgels = np.random.default_rng(0).uniform((20, 20), (140, 70), (12, 2))
    every = lids.parabolas(edgels, limbus, 1000, 0)
    assert every[:, 0].min() > 0 and every[:, 0].max() < 1 / 60
    assert (every[:, 1:].min(axis=0).tolist(), every[:, 1:].max(axis=0).tolist()) == (
        [65, 15],
        [95, 80],
    )
    valid = [
        [a, b, c]
        for a, b, c in every.tolist()
        if sum(abs(a * (x - b) ** 2 + c - y) < 6 for x, y in edgels) / 12 > 0.25
    ]
    assert 0 < len(valid) < len(every)
    assert lids.parabolas(edgels, limbus, 0.2, 0.25).tolist() == valid


@pytest.mark.parametrize("seed", range(3))
def test_equation_7_leaves_out_the_arc_over_the_iris(seed):
    grey, limbus = texture(seed), Circle(80, 60, 20)
    grey[45:, 62:99] = 255  # by far the strongest edge
    candidates = np.random.default_rng(seed).uniform((0, 70, 30), (0.025, 90, 60), (25, 3))
    x = np.r_[np.linspace(40, 60, 16), np.linspace(100, 120, 16)]

    def f(a, b, c):
        ds = np.sqrt(1 + (2 * a * (x - b)) ** 2)
        return smoothed_slope(lambda t: read(grey, x, a * (x - b) ** 2 + t) @ ds / ds.sum(), c, 2)

    found = lids.upper_lid(lids.lid_gradient(grey, limbus, 0.1), limbus, candidates, 2)
    assert found == Parabola(*max(candidates.tolist(), key=lambda row: f(*row)))


def test_highlights_lie_above_the_last_valley_even_if_that_cuts_out_the_iris():
    for modes, cut in (
        ([(30, 5, 99), (110, 8, 300), (230, 5, 20)], 170),
        ([(30, 5, 99), (110, 8, 300)], 65),
    ):
        grey = greys(*modes)
        assert np.array_equal(
            highlights.reflections(grey, np.ones(grey.shape, bool), 3), grey > cut
        )
    plain = greys((110, 8, 300))
    assert not highlights.reflections(plain, np.ones(plain.shape, bool), 3).any()


def test_a_highlight_is_filled_before_the_pupil_is_sought():
    limbus, grey = Circle(60, 60, 48), np.full((120, 120), 90, np.uint8)
    grey[Circle(60, 60, 20).mask(grey.shape)] = 20
    spotted = np.where(Circle(64, 56, 5).mask(grey.shape), np.uint8(255), grey)
    assert highlights.without_highlights(spotted, limbus, 4) == pytest.approx(grey, abs=2)
