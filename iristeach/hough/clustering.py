"""K-Means on grey-level co-occurrence histograms (Li et al., section 3.2)."""

import cv2
import numpy as np

from iristeach.histograms import histogram, peaks, valleys

BINS = 64
MAX_LEVELS = 8


def adaptive_levels(grey: np.ndarray, sigma: float = 1.5) -> np.ndarray:
    """Return the grey values at which one quantisation level ends and the next begins.

    The filtered 64-bin histogram is cut at the valleys between its significant peaks, and again
    at its inflection points. If that gives more than `MAX_LEVELS` levels, the cut that leaves
    the narrowest pair of levels is dropped, and so on.
    """
    counts = histogram(grey, BINS, sigma) ** 0.5  # the root lets small regions make a peak
    bend = np.diff(counts, 2) > 0
    inflections = np.flatnonzero(bend[1:] != bend[:-1]) + 2
    cuts = np.union1d(valleys(counts, peaks(counts, 0.02)), inflections)
    while len(cuts) >= MAX_LEVELS:
        ends = np.r_[0, cuts, BINS]
        cuts = np.delete(cuts, (ends[2:] - ends[:-2]).argmin())
    return cuts * (256 // BINS)


def cooccurrence(levels: np.ndarray, m: int, d: int = 1) -> np.ndarray:
    """Return the normalised co-occurrence histogram round each pixel (equation 1).

    Parameters
    ----------
    levels : (h, w) int
        The quantised picture, from 0 to ``m - 1``.
    m : int
        The number of levels.
    d : int
        The distance, in the infinity norm, between the two pixels of a pair. The first of them
        lies in the square of side 2d + 1.

    Returns
    -------
    (h, w, m * m) float32
        Entry ``u * m + v`` is the share of pairs that go from level u to level v.
    """

    def square_sum(planes: np.ndarray, side: int) -> np.ndarray:
        return np.atleast_3d(cv2.boxFilter(planes, -1, (side, side), normalize=False))

    one_hot = np.eye(m, dtype=np.float32).take(levels, axis=0)
    ring = square_sum(one_hot, 2 * d + 1) - square_sum(one_hot, 2 * d - 1)
    pairs = np.zeros((levels.size, m, m), np.float32)
    pairs[np.arange(levels.size), levels.ravel()] = ring.reshape(-1, m) / (8 * d)
    mean = cv2.blur(pairs.reshape(*levels.shape, m * m), (2 * d + 1, 2 * d + 1))
    return np.abs(np.atleast_3d(mean))  # running sums can round a zero to just below it


def k_means(histograms: np.ndarray, grey: np.ndarray, k: int = 4, rounds: int = 6) -> np.ndarray:
    """Give each pixel the cluster with which it has the highest Bhattacharyya coefficient.

    The coefficient of p and q, the sum of sqrt(p q), is the dot product of their roots. So each
    round is two matrix products. The first clusters are ``k`` equal ranges of ``grey``, and
    the centres are learnt from every seventh pixel.

    Returns
    -------
    (h, w) int
        The cluster of each pixel, from 0 to ``k - 1``.
    """
    roots = np.sqrt(histograms).reshape(grey.size, -1)
    sample, clusters = roots[::7].copy(), grey.ravel()[::7].astype(int) * k // 256
    for _ in range(rounds):
        centres = np.eye(k, dtype=np.float32)[clusters].T @ sample
        centres /= np.linalg.norm(centres, axis=1, keepdims=True) + 1e-9
        clusters = (sample @ centres.T).argmax(axis=1)
    return (roots @ centres.T).argmax(axis=1).reshape(grey.shape)


def cluster_edges(clusters: np.ndarray) -> np.ndarray:
    """Return the Canny edges of the clustered picture, which are the clusters' borders."""
    return cv2.Canny((clusters * 30).astype(np.uint8), 30, 60) > 0
