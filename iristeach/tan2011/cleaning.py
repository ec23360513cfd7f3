"""Reflections, pupil and lashes: three thresholds on the red channel (sections 2.3.4 to 2.3.6).

The three rules, τ, α and the band's depth are the paper's. Two things are our reading, chosen on
the dev eyes by data_scripts/calibrate_tan2011.py: the number of bins, which the paper does not
give, and that equation 7 is a Gaussian over the intensities (see `transform_histogram`).
"""

import numpy as np

from iristeach.core.geometry import Parabola
from iristeach.core.kinds import Mask

LEVELS = 256

BINS = 16
"""The default of the parameter ``bins``."""


def iris_histogram(red: np.ndarray, region: np.ndarray) -> np.ndarray:
    """Count the pixels of a region at each level (section 2.3.4).

    Parameters
    ----------
    red : (h, w) uint8
    region : (h, w) bool

    Returns
    -------
    (256,) int
        Each threshold gathers these counts into its bins.
    """
    return np.bincount(red[region], minlength=LEVELS)


def in_bins(H: np.ndarray, bins: int) -> tuple[np.ndarray, np.ndarray]:
    """Gather the counts of single levels into bins of equal width.

    Our reading: the paper gives no number of bins. Its function φ, from a bin's index to a level
    (section 2.3.5), would not be needed if each level had its own.

    Parameters
    ----------
    H : (256,) counts
    bins : int

    Returns
    -------
    counts : (bins,) counts
        The paper's H.
    phi : (bins,) float
        The paper's φ: the level in the middle of each bin.

    Examples
    --------
    >>> in_bins(np.array([1, 2, 0, 5]), 2)
    (array([3, 5]), array([0.5, 2.5]))
    """
    counts, borders = np.histogram(np.arange(len(H)), bins, (-0.5, len(H) - 0.5), weights=H)
    return counts, (borders[:-1] + borders[1:]) / 2


def transform_histogram(H: np.ndarray) -> np.ndarray:
    """Return the transformed histogram G (equation 7): a bell curve in the place of H.

    Our reading: G(i) = exp(-(i - Hμ)² / (2 Hσ²)), where Hμ and Hσ are the mean and the deviation
    of the intensities that H counts. The equation is printed with H(i) for i, and can also be
    read over the counts. Only this reading gives G the one peak that section 2.3.6 speaks of.

    Parameters
    ----------
    H : (bins,) counts
        Not all 0.

    Returns
    -------
    (bins,) float from 0 to 1
        If all pixels share one bin, G is 1 there and 0 elsewhere.

    Examples
    --------
    >>> transform_histogram(np.array([0, 1, 2, 1, 0])).round(2)
    array([0.02, 0.37, 1.  , 0.37, 0.02])
    """
    i = np.arange(len(H))
    mean = np.average(i, weights=H)
    variance = np.average((i - mean) ** 2, weights=H)
    return np.exp(-((i - mean) ** 2) / (2 * variance)) if variance else (H > 0) * 1.0


def reflection_threshold(H: np.ndarray, tau: float, *, bins: int = BINS) -> float:
    """Scan G from the right, and stop at the first bin i with ``|G(i) - G(i - 1)| > τ`` (2.3.4).

    Parameters
    ----------
    H : (256,) counts
        Of the iris region.
    tau : float
        The largest step that still counts as flat.
    bins : int

    Returns
    -------
    float
        The lowest level of bin i. Our reading: that bin is masked too. If no step is larger
        than τ, the threshold is 256, which masks nothing.
    """
    counts, _ = in_bins(H, bins)
    G = transform_histogram(counts)
    for i in range(bins - 1, 0, -1):
        if abs(G[i] - G[i - 1]) > tau:
            return i * len(H) / bins
    return len(H)


def pupil_threshold(H: np.ndarray, alpha: float, *, bins: int = BINS) -> float:
    """Return T = α (φ(max(H)) + φ₀) of section 2.3.5.

    φ(max(H)) is the level of the fullest bin. Our reading: φ₀, "the first independent variable
    of H", is the level of the first bin that holds a pixel.

    Parameters
    ----------
    H : (256,) counts
        Of the iris region.
    alpha : float
    bins : int

    Returns
    -------
    float
        The level below which a pixel is pupil.
    """
    counts, phi = in_bins(H, bins)
    fullest, first = counts.argmax(), np.argmax(counts > 0)
    return float(alpha * (phi[fullest] + phi[first]))


def lash_band(disc: np.ndarray, upper: Parabola | None, dist: float) -> Mask:
    """Return the band under the upper lid in which lashes and shadow are sought (section 2.3.6).

    Parameters
    ----------
    disc : (h, w) bool
    upper : Parabola or None
        Without a lid, the band is empty.
    dist : float
        The band's depth in pixels, 0.3 r in the paper. Our reading: it is measured straight down.

    Returns
    -------
    (h, w) bool
    """
    if upper is None:
        return np.zeros_like(disc)
    return disc & ~upper._replace(c=upper.c + dist).below(disc.shape)


def lash_threshold(red: np.ndarray, ES: np.ndarray, IR: np.ndarray, *, bins: int = BINS) -> float:
    """Return the level midway between the peaks of two transformed histograms (section 2.3.6).

    Parameters
    ----------
    red : (h, w) uint8
    ES, IR : (h, w) bool
        The eyelash and shadow region, and the rest of the iris. Our reading: neither holds the
        reflections or the pupil.
    bins : int

    Returns
    -------
    float
        The level below which a pixel of ES is masked: 0, if either region is empty.
    """
    if not (ES.any() and IR.any()):
        return 0
    ES_counts, phi = in_bins(iris_histogram(red, ES), bins)
    IR_counts, _ = in_bins(iris_histogram(red, IR), bins)
    ES_peak = phi[transform_histogram(ES_counts).argmax()]
    IR_peak = phi[transform_histogram(IR_counts).argmax()]
    return float(ES_peak + IR_peak) / 2


def brighter(red: np.ndarray, region: np.ndarray, threshold: float) -> Mask:
    """Return the pixels of a region that are at or above a threshold: the reflections (2.3.4).

    Parameters
    ----------
    red : (h, w) uint8
    region : (h, w) bool
    threshold : float
        A level.

    Returns
    -------
    (h, w) bool
    """
    # As a float, since NumPy 2.0 crashes when it compares a channel of uint8 with the integer 256.
    return region & (red >= float(threshold))


def darker(red: np.ndarray, region: np.ndarray, threshold: float) -> Mask:
    """Return the pixels of a region that are below a threshold: pupil (2.3.5) or lashes (2.3.6).

    Parameters
    ----------
    red : (h, w) uint8
    region : (h, w) bool
    threshold : float
        A level.

    Returns
    -------
    (h, w) bool
    """
    return region & (red < float(threshold))
