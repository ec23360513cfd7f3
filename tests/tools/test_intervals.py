import numpy as np
import pytest
from scipy import stats

from iristeach.tools.intervals import paired_difference


def test_it_is_the_paired_t_test_over_people():
    first, second = np.random.default_rng(0).random((2, 9))
    theirs = stats.ttest_rel(second, first).confidence_interval()
    pictures = np.arange(9).repeat(np.arange(1, 10))  # some people gave more than others
    found = paired_difference(first[pictures], second[pictures], pictures)
    assert found[:3] == pytest.approx((np.mean(second - first), *theirs))


def test_it_cannot_leave_the_range_of_a_difference():
    found = paired_difference([0.1, 0.1, 0.1], [0.6, 0.8, 1.0], list("abc"))
    assert (found.high, found.verdict) == (1, "better")
    assert paired_difference([0, 0], [1, 1], ["a", "a"]) == (1, -1, 1, "no clear difference")
