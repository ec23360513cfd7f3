"""The helpers that both papers use: histograms' valleys, and lids from edgels."""

import numpy as np
import pytest

from iristeach.core.eyelids import column_edgels, ransac_parabola
from iristeach.core.geometry import Parabola
from iristeach.core.histograms import histogram, peaks, valleys


def test_a_histogram_is_numpys_and_filtering_loses_no_pixel():
    greys = np.random.default_rng(0).integers(0, 256, 999, np.uint8)
    assert np.array_equal(histogram(greys, 64), np.histogram(greys, 64, (0, 256))[0])
    assert histogram(greys, 64, 3).sum() == pytest.approx(999)


def test_end_bins_can_be_peaks_and_a_flat_valley_is_cut_in_the_middle():
    counts = np.array([9, 0, 0, 0, 5, 4, 4.5, 1, 10])
    assert (peaks(counts).tolist(), valleys(counts).tolist()) == ([0, 4, 6, 8], [2, 5, 7])
    assert (peaks(counts, 0.1).tolist(), valleys(counts, 0.1).tolist()) == ([0, 4, 8], [2, 7])
    assert not len(valleys(np.zeros(9)))


def test_column_edgels_take_the_strongest_point_of_the_region():
    strength = np.array([[9, 9, 9], [1, 5, 0], [3, 2, 1]])
    region = np.array([[False], [True], [True]])
    assert column_edgels(strength, region, 1).tolist() == [[0, 2], [1, 1]]


@pytest.mark.parametrize("seed", range(4))
def test_ransac_ignores_outliers_and_respects_the_curvature(seed):
    rng, x, lid = np.random.default_rng(seed), np.arange(90.0), Parabola(0.01, 40, 30)
    y = np.where(rng.random(90) < 0.4, rng.uniform(0, 100, 90), lid(x) + rng.normal(0, 0.3, 90))
    assert ransac_parabola(np.c_[x, y], 1.5)(x) == pytest.approx(lid(x), abs=1)
    assert 0 <= ransac_parabola(np.c_[x, y], 3, (0, 0.009)).a <= 0.009
    assert ransac_parabola(np.c_[x, lid(x)], 1, (-1, 0)) is None
    assert ransac_parabola(np.c_[x, y][:2], 1) is None
