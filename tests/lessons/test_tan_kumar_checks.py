"""Wrong answers to lessons 10 to 15 that a mutation of the solution does not make."""

from importlib import import_module

import numpy as np
import pytest
from scipy import ndimage

from iristeach.tan2011 import cleaning, moments, sclera


def verdict(lesson, name, answer):
    check = import_module(f"iristeach.course.checks.lesson{lesson}").check
    return check.exercises[name].verdict(answer)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("clipped", [False, True])
def test_a_negative_variance_must_be_clipped(dtype, clipped):
    def sclera_features(maps):
        features = [*sclera.coordinates(maps[0].shape)]
        for values in np.array(maps[:3], dtype):
            for side in (1, 5, 9):
                mean = ndimage.uniform_filter(values, side, mode="mirror")
                variance = ndimage.uniform_filter(values**2, side, mode="mirror") - mean**2
                with np.errstate(invalid="ignore"):
                    features += [mean, np.sqrt(variance.clip(0) if clipped else variance)]
        return np.dstack([*features, *maps[3:]])

    found = verdict(10, "sclera_features", sclera_features)
    assert (found.state == "right") == clipped
    assert ("negative variance" in found.message) != clipped


def test_moments_at_the_pixels_centres_get_their_own_hint():
    found = verdict(11, "localised_moments", lambda *given: moments.zernike_moments(*given, 1))
    assert "centre of each pixel" in found.message


@pytest.mark.parametrize(
    ("pick", "hint"),
    [(np.argmax, "peaks of H"), (lambda H: cleaning.transform_histogram(H).argmin(), "lowest")],
)
def test_each_wrong_peak_gets_its_own_hint(pick, hint):
    def lash_level(in_ES, in_IR, bins):
        if not (len(in_ES) and len(in_IR)):
            return 0
        parts = (np.bincount(part, minlength=256) for part in (in_ES, in_IR))
        return np.mean([phi[pick(H)] for H, phi in (cleaning.in_bins(p, bins) for p in parts)])

    message = verdict(15, "lash_level", lash_level).message
    assert hint in message and message.count("You took") == 1
