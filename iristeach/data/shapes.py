"""The two regions that a mask can hold: the usable iris, or the whole visible disc."""

from collections.abc import Sequence

import cv2
import numpy as np

from iristeach.data.sample import Label

SMALLEST_GAP = 0.09
"""The radius, in iris radii, of the smallest gap that was cut out of a disc. Lashes leave less."""

SMALLEST_PUPIL = 0.15
"""And of the smallest that is taken for a pupil. The reflection of a flash leaves less."""

MIDDLE = 0.25
"""A pupil reaches this near to the centre, in iris radii. Most reflections do not."""


def visible_disc(labels: np.ndarray) -> np.ndarray:
    """Return each iris with its pupil and reflections filled in. A whole disc stays as it is."""
    iris = labels == Label.IRIS
    # A lid may open the pupil to the outside, and only the hull closes it again.
    cut_into = labels.max() > Label.IRIS or _wide_gaps(iris, SMALLEST_GAP).size > 0
    return _filled(iris | (labels == Label.PUPIL), convex=cut_into)


def shows_pupil(labels: np.ndarray) -> bool:
    """Say whether the pupil is labelled, or left out as a wide gap near the middle of the iris."""
    distances = _wide_gaps(labels == Label.IRIS, SMALLEST_PUPIL)
    return bool((labels == Label.PUPIL).any() or (distances < MIDDLE).any())


def _wide_gaps(iris: np.ndarray, least: float) -> np.ndarray:
    """Return how far from the centre, in radii, each place is where a gap has such a radius."""
    outlines = _outlines(iris) or [np.zeros((1, 2), np.int32)]
    (x, y), radius = cv2.minEnclosingCircle(max(outlines, key=cv2.contourArea))
    gaps = _filled(iris, convex=True) & ~iris
    depth = cv2.distanceTransform(gaps.view(np.uint8), cv2.DIST_L2, 5)
    rows, columns = np.nonzero(depth > max(least * radius, 1))
    return np.hypot(columns - x, rows - y) / radius


def _filled(region: np.ndarray, convex: bool) -> np.ndarray:
    """Fill in the outline of each part of a region, or its convex hull."""
    inside = region.astype(np.uint8)
    for outline in _outlines(region):
        cv2.fillPoly(inside, [cv2.convexHull(outline) if convex else outline], 1)
    return inside > 0


def _outlines(region: np.ndarray) -> Sequence[np.ndarray]:
    return cv2.findContours(region.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
