"""Closed-eye determination (Li et al., section 4.1)."""

import cv2
import numpy as np

from iristeach.geometry import fit_parabola


def lash_mask(grey: np.ndarray) -> np.ndarray:
    """Return the dilated boolean picture of the darkest level lines in a uint8 grey picture.

    Lashes seldom make a histogram peak of their own, so the threshold is put on how much darker
    a pixel is than the skin above and below it.
    """
    darkness = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((15, 1), np.uint8))
    dark = darkness > 0.4 * np.percentile(darkness, 99.5)
    return cv2.dilate(dark.astype(np.uint8), np.ones((1, 3), np.uint8)) > 0


def lash_line(lashes: np.ndarray) -> np.ndarray:
    """Return the upper part of the longest contour, as (n, 2) points x, y, one per column.

    A brow can be longer than the lashes, so of contours nearly as long the lowest is taken.
    """
    count, parts, boxes, centres = cv2.connectedComponentsWithStats(lashes.astype(np.uint8))
    if count == 1:
        return np.empty((0, 2))
    lengths = boxes[1:, cv2.CC_STAT_WIDTH]
    part = parts == 1 + np.where(lengths >= 0.6 * lengths.max(), centres[1:, 1], -1).argmax()
    x = np.flatnonzero(part.any(axis=0))
    return np.c_[x, part[:, x].argmax(axis=0)].astype(float)


def is_closed(line: np.ndarray, shortest: float, eps_flat: float) -> bool:
    """Whether a `lash_line` is long and level, and its parabola does not open downwards.

    Parameters
    ----------
    line : (n, 2) float
    shortest : float
        The least length, in pixels.
    eps_flat : float
        The greatest height of the parabola's arch over its length. A sagging line's is negative.
    """
    if len(line) < max(shortest, 3):
        return False
    lid = fit_parabola(line)
    return lid.a * len(line) / 4 <= eps_flat and abs(lid.slope) < 0.45
