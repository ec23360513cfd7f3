"""Reflections, pupil and lashes: three cuts in the red channel's histogram (2.3.4 to 2.3.6)."""

from typing import NamedTuple

import cv2
import numpy as np

from iristeach.geometry import Circle, Parabola
from iristeach.histograms import histogram
from iristeach.zernike.centre import rough_circle


class Cut(NamedTuple):
    """What one step takes out of the iris, and why.

    Attributes
    ----------
    mask : (h, w) bool
    level : float or None
        The threshold on the red channel, or None if the step found none.
    counts : tuple of (256,) arrays
        The histograms from which it came.
    """

    mask: np.ndarray
    level: float | None
    counts: tuple[np.ndarray, ...]


def transform_histogram(counts: np.ndarray) -> np.ndarray:
    """Return G of equation 7: 1 where a bin's count is the mean count, and less on either side."""
    return np.exp(-((counts - counts.mean()) ** 2) / (2 * counts.var() + 1e-12))


def reflection_threshold(counts: np.ndarray, tau: float = 0.06, start: float = 0.6) -> int | None:
    """Return the first level, from the right, at which G steps by more than τ (section 2.3.4).

    The scan runs down to the median level, from ``start`` of the way between that and the
    brightest. The paper starts at 1, where the pile of a burnt-out reflection ends it at once.
    If there is no step on the way, the lowest step above the start is taken.
    """
    total = counts.cumsum()
    median, brightest = np.searchsorted(total, (total[-1] / 2, total[-1]))
    levels = 1 + np.flatnonzero(np.abs(np.diff(transform_histogram(counts))) > tau)
    levels = levels[levels > median]
    below = np.count_nonzero(levels <= median + start * (brightest - median))
    return int(levels[max(below - 1, 0)]) if len(levels) else None


def find_reflections(red: np.ndarray, disc: np.ndarray, tau: float = 0.06) -> Cut:
    """Find the pixels of ``disc`` that are as bright as `reflection_threshold`, in uint8 red."""
    counts = histogram(red[disc])
    level = reflection_threshold(counts, tau)
    return Cut(disc & (False if level is None else red >= level), level, (counts,))


def pupil_threshold(commonest: float, darkest: float, alpha: float = 0.4) -> float:
    """Return T = α (commonest + darkest) of section 2.3.5, with levels counted from the darkest.

    Counted from 0, as in the paper, T falls below every pixel of a hazy picture.
    """
    return darkest + alpha * (commonest - darkest)


def find_pupil(red: np.ndarray, disc: np.ndarray, limbus: Circle, alpha: float = 0.4) -> Cut:
    """Find the patch near the centre that is darker than `pupil_threshold`, with its dents filled.

    The commonest level is taken from the iris's outer ring, as a wide pupil would outvote the
    iris, and the darkest from the middle, as lashes may be darker than the pupil.
    """
    smooth = cv2.GaussianBlur(red, (0, 0), 1.5)
    middle = disc & limbus._replace(r=0.7 * limbus.r).mask(red.shape)
    ring, inner = histogram(smooth[disc & ~middle], sigma=2), histogram(smooth[middle])
    darkest = int(np.searchsorted(inner.cumsum(), 0.005 * inner.sum()))  # past stray dark pixels
    level = pupil_threshold(int(ring.argmax()), darkest, alpha)
    dark = (middle & (smooth < level)).astype(np.uint8)
    dark = cv2.morphologyEx(dark, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    mask = np.zeros_like(dark)
    if dark.any():
        points = cv2.findNonZero(dark).reshape(-1, 2).astype(np.int32)
        patch = cv2.connectedComponents(dark)[1][points[:, 1], points[:, 0]]
        central = np.exp(-8 * ((points - limbus[:2]) ** 2).sum(axis=1) / limbus.r**2)
        pupil = points[patch == np.bincount(patch, central).argmax()]
        cv2.fillConvexPoly(mask, cv2.convexHull(pupil), 1)
    return Cut(disc & (mask > 0), level, (ring, inner))


def pupil_circle(pupil: Cut) -> Circle | None:
    """Return the circle with the centroid and area of the masked pupil, if there is one."""
    return rough_circle(pupil.mask) if pupil.mask.any() else None


def lash_band(disc: np.ndarray, limbus: Circle, upper: Parabola | None, depth: float) -> np.ndarray:
    """Return the paper's ES region: what of ``disc`` is within ``depth`` radii of the upper lid."""
    if upper is None:
        return np.zeros_like(disc)
    return disc & ~upper._replace(c=upper.c + depth * limbus.r).below(disc.shape)


def first_peak(counts: np.ndarray) -> int:
    """Return the darkest peak of G, which is where the counts first climb to their mean."""
    transformed = transform_histogram(counts)
    reached = int(np.argmax(counts >= counts.mean()))
    return int(transformed[: reached + 1].argmax())


def find_lashes(red: np.ndarray, iris: np.ndarray, band: np.ndarray) -> Cut:
    """Find lashes and shadow: what in ``band`` is darker than midway between two peaks (2.3.6).

    Parameters
    ----------
    red : (h, w) uint8
    iris : (h, w) bool
        The disc without its pupil and reflections.
    band : (h, w) bool
        See `lash_band`. The peaks are those of the band and of the rest of the iris.
    """
    counts = tuple(histogram(red[part], sigma=2) for part in (iris & band, iris & ~band))
    if not all(part.any() for part in counts):
        return Cut(np.zeros_like(iris), None, counts)
    level = (first_peak(counts[0]) + first_peak(counts[1])) / 2
    return Cut(iris & band & (red < level), level, counts)
