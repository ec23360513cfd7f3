import numpy as np
import pytest
from skimage import draw, transform

from iristeach.core.geometry import Box, Circle, Ellipse, Parabola, fit_circle, fit_parabola


@pytest.mark.parametrize("seed", range(5))
def test_fits_recover_known_curves(seed):
    rng = np.random.default_rng(seed)
    circle = Circle(*rng.uniform(10, 5000, 3))
    assert fit_circle(circle.points(rng.uniform(0, 6, 3))) == pytest.approx(circle)
    x = rng.uniform(0, 400, 9)
    for lid in (Parabola(0.004, 200, 90), Parabola(0, 0, 50, slope=0.2)):
        assert fit_parabola(np.c_[x, lid(x)])(x + 7) == pytest.approx(lid(x + 7))


def test_a_circle_agrees_with_scikit_image():
    expected = np.zeros((60, 80), bool)
    expected[draw.disk((30.2, 70.7), 20.3, shape=expected.shape)] = True
    assert np.array_equal(Circle(70.7, 30.2, 20.3).mask(expected.shape), expected)


def test_a_box_stays_inside_its_picture():
    assert Box.around(4.5, 4.5, 4, 6, (10, 10)) == (3, 2, 4, 6)
    assert Box.around(0, 9, 5, 5, (10, 10)) == (0, 7, 3, 3)
    assert Box.around(-50, 50, 5, 5, (10, 10)) == (0, 9, 1, 1)


def test_an_ellipse_agrees_with_scikit_image():
    ellipse, expected = Ellipse(40.3, 30.2, 25, 11, 0.5), np.zeros((60, 80), bool)
    expected[draw.ellipse(30.2, 40.3, 11, 25, expected.shape, rotation=-0.5)] = True
    assert np.array_equal(ellipse.mask(expected.shape), expected)
    assert ellipse.points([0.5])[0] == pytest.approx(Circle(40.3, 30.2, 25).points([0.5])[0])


def test_a_round_ellipse_has_the_points_of_a_circle_whatever_its_angle():
    angles = np.arange(7.0)
    assert Ellipse(3, 4, 5, 5, 1.1).points(angles) == pytest.approx(Circle(3, 4, 5).points(angles))


@pytest.mark.parametrize("seed", range(5))
def test_a_warped_outline_runs_through_its_warped_points(seed):
    rng = np.random.default_rng(seed)
    zoom, turn, angles = rng.uniform(0.2, 5), rng.uniform(-3, 3), np.linspace(0, 6, 9)
    warp = transform.SimilarityTransform(scale=zoom, rotation=turn, translation=(7, -40))
    for outline in Circle(*rng.uniform(5, 90, 3)), Ellipse(*rng.uniform(5, 90, 5)):
        found = outline.warped(warp.params[:2])
        assert type(found) is type(outline)
        assert found.points(angles + turn) == pytest.approx(warp(outline.points(angles)))
