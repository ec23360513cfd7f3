"""From the picture to an edge map: eye detection, co-occurrence and K-Means (3.1, 3.2)."""

import warnings
from functools import reduce

import cv2
import numpy as np
import scipy
import skimage as ski

from iristeach.core.cascades import detect_eye
from iristeach.core.geometry import Box
from iristeach.core.histograms import valleys
from iristeach.core.images import resize
from iristeach.core.kinds import Mask, Plane
from iristeach.core.threads import one_thread

DETECTOR_SIDE, SMALLEST_EYE = 64, 24
"""The detectors see a picture this long, and try no square that is too small for a whole eye."""
BINS = 64
TIE_BREAK = 1e-6
"""A histogram is often equally far from two centres. Seeded weights, this near to 1, decide such
ties. Left to rounding, they would give other clusters on another processor."""
FAINTEST_EDGE = 1.0
"""Canny's two thresholds, so low that every border of the segmented picture counts."""


def grey(image: np.ndarray) -> Plane:
    """Return the intensity I that the paper's equations read.

    Parameters
    ----------
    image : (h, w, 3) uint8
        RGB.

    Returns
    -------
    (h, w) uint8

    Notes
    -----
    Our reading: luminance. The paper does not say how its colour pictures become grey.
    """
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def coarse_region(image: np.ndarray, votes: int) -> Box:
    """Try the left-eye detector, then the right-eye one, or else keep the whole image (3.1).

    Parameters
    ----------
    image : (h, w, 3) uint8
    votes : int
        A box counts if more than this many overlapping windows pass the cascade.

    Returns
    -------
    Box
        The coarse eye region, in px.

    Notes
    -----
    Our reading: OpenCV's two cascades stand in for the authors', which are not published. They see
    a thumbnail `DETECTOR_SIDE` px long, which is our choice too.
    """
    tiny = resize(grey(image), DETECTOR_SIDE)
    eye = detect_eye(tiny, SMALLEST_EYE, votes)
    if eye is None:
        return Box.whole(image.shape)
    x, y, width, height = np.multiply(eye, max(image.shape) / DETECTOR_SIDE).tolist()
    return Box.around(x + (width - 1) / 2, y + (height - 1) / 2, width, height, image.shape)


def small(region: np.ndarray, shrink: float) -> np.ndarray:
    """Shrink the coarse region, as the next steps are costly for each pixel.

    Parameters
    ----------
    region : (height, width) uint8
    shrink : float
        The side of a cell in px. With 1 the region stays as it is.

    Returns
    -------
    (rows, columns) uint8
        The small picture, whose pixels we call cells.

    Notes
    -----
    This step is ours, for speed. The paper shrinks nothing.
    """
    return resize(region, round(max(region.shape) / shrink))


def cuts(small: np.ndarray, sigma: float, prominence: float) -> np.ndarray:
    """Quantise the grey levels adaptively (3.2, figure 6).

    Parameters
    ----------
    small : (h, w) uint8
    sigma : float
        The width of the Gaussian that filters the 64-bin histogram, in bins.
    prominence : float
        How far a significant peak rises, over the highest count.

    Returns
    -------
    (m - 1,) int
        The greys at which one of the m levels ends and the next begins.

    Notes
    -----
    Our reading: the bins are just wide enough for the region's own greys, as a dim picture would
    fill only a few of those from 0 to 255. The paper cuts at "inflection points, if any". Every
    peak has two of the ordinary kind, so we take it to mean shoulders.
    """
    width = int(np.ptp(small)) // BINS + 1  # whole, so that every bin holds equally many greys
    greys = small.min() + width * np.arange(BINS + 1)
    counts, _ = np.histogram(small, greys)
    counts = scipy.ndimage.gaussian_filter1d(counts.astype(float), sigma)

    # Every peak has inflections where its flanks are steepest. The paper's are the rarer kind,
    # at which a flank levels off and then goes on: a shoulder.
    slope = np.gradient(counts)
    flattest, _ = scipy.signal.find_peaks(-np.abs(slope))
    inflections = flattest[slope[flattest - 1] * slope[flattest + 1] > 0]
    return greys[np.union1d(valleys(counts, prominence), inflections)]


def cooccurrence(levels: np.ndarray, m: int, d: int) -> np.ndarray:
    """Return the grey-level co-occurrence histogram round each pixel (3.2, equation 1).

    Parameters
    ----------
    levels : (h, w) int
        The quantised picture, from 0 to m - 1.
    m : int
        The number of levels.
    d : int
        The distance within a pair z, z', in cells and in the infinity norm.

    Returns
    -------
    (h, w, m * m) float32
        Entry u * m + v is p_d(u, v), over the z that are at most d from the pixel.

    Notes
    -----
    Our reading: the picture is mirrored at its border.
    """
    delta = (levels == np.arange(m)[:, None, None]).astype(np.uint16)  # a picture for each level

    # The inner sum counts the z' of each level v on the ring round z. The outer one adds up over z.
    neighbours = square_sums(delta, d) - square_sums(delta, d - 1)
    pairs = delta[:, None] * neighbours[None, :]
    counts = square_sums(pairs.reshape(m * m, *levels.shape), d)

    # N_d: each of the (2d + 1)² pixels of a square has 8d on its ring.
    return np.moveaxis(counts, 0, -1) / np.float32((2 * d + 1) ** 2 * 8 * d)


def square_sums(pictures: np.ndarray, d: int) -> np.ndarray:
    """Add up the square of side 2d + 1 round each pixel.

    Parameters
    ----------
    pictures : (n, h, w) uint16
        They are mirrored at their borders.
    d : int
        In pixels.

    Returns
    -------
    (n, h, w) uint16
    """
    _, height, width = pictures.shape
    padded = np.pad(pictures, ((0, 0), (d, d), (d, d)), "symmetric")
    columns = reduce(np.add, (padded[:, i : i + height] for i in range(2 * d + 1)))
    return reduce(np.add, (columns[..., i : i + width] for i in range(2 * d + 1)))


def clusters(histograms: np.ndarray, k: int) -> Plane:
    """Segment the picture by K-Means, with the Bhattacharyya coefficient (3.2).

    Parameters
    ----------
    histograms : (h, w, m * m) float
        From `cooccurrence`.
    k : int
        The paper has 4: iris, sclera, skin, and pupil with lashes.

    Returns
    -------
    (h, w) int
        Each cell's cluster, from 0 to k - 1.

    Notes
    -----
    Our reading: ordinary K-Means on the histograms' roots. ``|√p - √q|² = 2 - 2 Σ √(p q)``, so the
    nearer two roots are, the higher is the coefficient. The start is seeded k-means++.
    """
    from sklearn.cluster import KMeans  # here, since it takes a second to import

    rows = histograms.reshape(-1, histograms.shape[2])
    roots = np.sqrt(rows[:, rows.any(axis=0)], dtype=float, order="C")  # many pairs never occur
    roots *= 1 + TIE_BREAK * np.random.default_rng(0).random(roots.shape[1])
    # A flat picture, with fewer than k clusters, is no cause for a warning.
    with one_thread(), warnings.catch_warnings(action="ignore"):
        numbers = KMeans(k, random_state=0, copy_x=False).fit_predict(roots)
    return numbers.reshape(histograms.shape[:2])


def edges(parts: np.ndarray, small: np.ndarray) -> Mask:
    """Apply Canny's detector to the segmented picture (3.2, 4.2).

    Parameters
    ----------
    parts : (h, w) int or bool
        Each cell's cluster, or whether it is skin.
    small : (h, w) uint8

    Returns
    -------
    (h, w) bool
        True at each edgel.

    Notes
    -----
    Our reading: the segmented picture has each part painted in its mean grey.
    """
    numbers, parts = np.unique(parts, return_inverse=True)
    painted = scipy.ndimage.mean(small, parts, range(len(numbers)))[parts]
    return ski.feature.canny(painted, 1, FAINTEST_EDGE, FAINTEST_EDGE, mode="nearest")
