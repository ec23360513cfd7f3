"""Replacements for closed-eye determination, on the small picture."""

import cv2
import numpy as np

from iristeach.core.geometry import Box, Sighting, fit_parabola
from iristeach.core.kinds import Mask, Points
from iristeach.hough.lids import whiteness

THICKEST, LEVEL = 63, np.ones((1, 3), np.uint8)
"""Lashes are a dark band thinner than the first, in px, whose gaps the second closes."""
DARKEST, DARK_SHARE = 99.5, 1 / 3
"""They have at least this share of this percentile of the picture's darkness."""
USUAL_HEIGHT, HEIGHT_SPREAD = 0.55, 0.2
"""Where a closed lid lies, and how far from there, in heights of the picture."""
LEAST_LENGTH, STEEPEST = 1 / 4, 0.45
"""A closed lid's least length, over the picture's, and its greatest slope."""
LASH_DEPTH, LID_FROM, LID_HEIGHT = 4, 2, 1 / 5
"""The lashes are read so many cells down from the line, and the lid from so many cells above it
to this share of the line's length."""
MAX_DARK, MAX_WHITE = 0.02, 0.5
"""The share of a lid that may be as dark as lashes, and its greatest median whiteness."""


def dark_bands(small: np.ndarray, sigma: float, *, shrink: float) -> Mask:
    """Find what is much darker than the skin above and below it, and dilate that."""
    upright = np.ones((round(THICKEST / shrink) | 1, 1), np.uint8)
    darkness = cv2.morphologyEx(small, cv2.MORPH_BLACKHAT, upright)
    dark = darkness > DARK_SHARE * np.percentile(darkness, DARKEST)
    return cv2.dilate(dark.astype(np.uint8), LEVEL) > 0


def central_line(lashes: np.ndarray) -> Points:
    """Return the upper side of the widest part, where width counts less far from the middle."""
    count, parts, boxes, centres = cv2.connectedComponentsWithStats(lashes.astype(np.uint8))
    if count == 1:
        return np.empty((0, 2))
    central = np.exp(-(((centres[1:, 1] / len(lashes) - USUAL_HEIGHT) / HEIGHT_SPREAD) ** 2))
    part = parts == 1 + (boxes[1:, cv2.CC_STAT_WIDTH] * central).argmax()
    x = np.flatnonzero(part.any(axis=0))
    return np.c_[x, part[:, x].argmax(axis=0)].astype(float)


def is_under_a_lid(
    line: np.ndarray,
    eps_flat: float,
    *,
    image: np.ndarray,
    coarse_region: Box,
    small: np.ndarray,
    sighting: Sighting | None,
) -> bool:
    """Whether a line is long and level, arches by ``eps_flat`` lengths at most, and is under a lid.

    The lower lashes of an open eye are flat too. But what lies just above them is no lid: it has
    an iris as dark as the lashes, or white sclera. A line must also cross the whole of the place
    at which the learned finder saw the eye, or it is a shadow beside it.
    """
    if len(line) < LEAST_LENGTH * max(small.shape):
        return False
    if sighting:
        ends = coarse_region.x + line[[0, -1], 0] * coarse_region.width / small.shape[1]
        if (
            ends[0] > sighting.pose.x - sighting.pose.r
            or ends[1] < sighting.pose.x + sighting.pose.r
        ):
            return False
    parabola = fit_parabola(line)
    arch = parabola.a * len(line) / 4
    if arch > eps_flat or abs(parabola.slope) >= STEEPEST:
        return False

    x, y = np.clip(line, 0, np.subtract(small.shape[::-1], 1)).astype(int).T
    lashes = small[np.minimum(y + np.arange(LASH_DEPTH)[:, None], len(small) - 1), x].min(axis=0)
    lid = np.maximum(y - LID_FROM - np.arange(int(LID_HEIGHT * len(x)) + 1)[:, None], 0), x
    white = cv2.resize(whiteness(image)[coarse_region.slices], small.shape[::-1])
    dark = np.mean(small[lid] < np.median(lashes))
    return bool(dark <= MAX_DARK and np.median(white[lid]) < MAX_WHITE)
