"""Replacements for the grey picture, the coarse region and the clustering."""

import cv2
import numpy as np

from iristeach.core.geometry import Box, Sighting
from iristeach.core.histograms import histogram
from iristeach.core.kinds import Mask, Plane
from iristeach.li2010 import regions as paper

DARKEST, BRIGHTEST = 0.3, 99
"""The percentiles of a picture that count as its black and its white."""
SKIN_GREY, KNEE = 128, 1.5
"""What the median grey becomes, and at how many times the median the grey curve flattens."""
LEAST_RANGE, LEAST_SMALL_RANGE = 5, 12
"""No narrower range of greys is stretched to the full: in the picture, and in the small one."""
GLINT = np.ones((5, 5), np.uint8)
SMALL_SIGMA = 2.0
"""Bright spots smaller than `GLINT` are removed, and the rest is blurred by this many px."""

SIGHTED_REGION = 5.6, 4.0
"""The width and height of the coarse region round a sighted eye, in iris radii."""

MAX_LEVELS, LEVELS_SIGMA = 6, 1.5
"""The most quantisation levels, and the smoothing of their histogram in bins."""
EVERY, ROUNDS = 7, 6
"""K-Means learns its centres from every seventh pixel, in six rounds."""
NUMBER_GREY = 30
"""The step in grey from one numbered part to the next, for Canny's detector."""


def even_grey(image: np.ndarray) -> Plane:
    """Return a uint8 grey picture that hardly depends on exposure, haze or skin colour.

    The darkest parts become 0 and the median, which is skin, becomes `SKIN_GREY`. The curve between
    them is gently logarithmic, so that edges in the dark count.
    """
    grey = cv2.transform(image, np.full((1, 3), 1 / 3))
    dark, skin = np.percentile(cv2.blur(grey, (5, 5))[::5, ::5], [DARKEST, 50])
    above = np.maximum(np.arange(256) - dark, 0) / max(skin - dark, LEAST_RANGE)
    curve = SKIN_GREY * np.log1p(above / KNEE) / np.log1p(1 / KNEE)
    return cv2.LUT(grey, np.minimum(curve, 255).round().astype(np.uint8))


def smoothed(grey: np.ndarray, sigma: float) -> np.ndarray:
    """Remove a grey picture's glints and blur it. The result is float32."""
    opened = cv2.morphologyEx(grey.astype(np.uint8), cv2.MORPH_OPEN, GLINT)
    return blurred(opened, sigma)


def blurred(picture: np.ndarray, sigma: float) -> np.ndarray:
    """Filter with a Gaussian, cut short at 2.5 σ for speed. The result is float32."""
    side = 2 * round(2.5 * sigma) + 1
    return cv2.GaussianBlur(picture.astype(np.float32), (side, side), sigma)


def stretched_small(region: np.ndarray, shrink: float) -> np.ndarray:
    """Return the small picture without glints, spread over the whole uint8 range."""
    small = paper.small(smoothed(region, SMALL_SIGMA), shrink)
    low, high = float(small.min()), float(np.percentile(small, BRIGHTEST))
    spread = (small - low) / max(high - low, LEAST_SMALL_RANGE)
    return (np.clip(spread, 0, 1) * 255).astype(np.uint8)


def sighted_region(image: np.ndarray, votes: int, *, sighting: Sighting | None) -> Box:
    """Return the box round the eye that the learned finder saw, or else ask the detectors."""
    if sighting is None:
        return paper.coarse_region(image, votes)
    x, y, r, _ = sighting.pose
    return Box.around(x, y, SIGHTED_REGION[0] * r, SIGHTED_REGION[1] * r, image.shape)


def few_cuts(small: np.ndarray, sigma: float, prominence: float) -> np.ndarray:
    """Cut the greys into at most `MAX_LEVELS` levels, where the histogram's root changes its bend.

    The root lets a small region, such as the iris, make a bump beside the skin's peak. While there
    are too many levels, the cut that leaves the narrowest pair of them is dropped.
    """
    roots = np.sqrt(histogram(small, paper.BINS, LEVELS_SIGMA))
    convex = np.diff(roots, 2) > 0
    cuts = np.flatnonzero(convex[1:] != convex[:-1]) + 2
    while len(cuts) >= MAX_LEVELS:
        ends = np.r_[0, cuts, paper.BINS]
        cuts = np.delete(cuts, (ends[2:] - ends[:-2]).argmin())
    return cuts * (256 // paper.BINS)


def quick_clusters(histograms: np.ndarray, k: int, *, small: np.ndarray) -> Plane:
    """Give each pixel the cluster with which it has the highest Bhattacharyya coefficient.

    The coefficient is the dot product of two histograms' roots, so a round of K-Means is two matrix
    products. The first clusters are ``k`` equal ranges of grey, which numbers them dark to light.
    """
    roots = np.sqrt(histograms.reshape(small.size, -1))
    some, clusters = roots[::EVERY], small.ravel()[::EVERY].astype(int) * k // 256
    for _ in range(ROUNDS):
        centres = np.eye(k, dtype=np.float32)[clusters].T @ some
        centres /= np.linalg.norm(centres, axis=1, keepdims=True) + 1e-9
        clusters = (some @ centres.T).argmax(axis=1)
    return (roots @ centres.T).argmax(axis=1).reshape(small.shape)


def quick_edges(parts: np.ndarray, small: np.ndarray) -> Mask:
    """Return the borders between numbered parts, by OpenCV's Canny detector."""
    return cv2.Canny((parts * NUMBER_GREY).astype(np.uint8), NUMBER_GREY, 2 * NUMBER_GREY) > 0
