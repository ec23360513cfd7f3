"""Skin detection by colour histograms, for algorithm B (4.2)."""

import numpy as np
import scipy

from iristeach.core.geometry import Circle
from iristeach.core.images import resize_mask
from iristeach.core.kinds import Mask, Plane
from iristeach.li2010.model import BINS, Model, load_model


def colour_bins(image: np.ndarray) -> np.ndarray:
    """Return each pixel's bin in the colour histograms (4.2).

    Parameters
    ----------
    image : (h, w, 3) uint8

    Returns
    -------
    (h, w) uint16
        From 0 to BINS³ - 1.

    Notes
    -----
    Our reading: equal bins in RGB. The paper names no colour space.
    """
    red, green, blue = np.moveaxis(image // (256 // BINS), -1, 0).astype(np.uint16)
    return (red * BINS + green) * BINS + blue


def likelihood_ratios(counts: np.ndarray) -> np.ndarray:
    """Return p(I | skin) / p(I | non-skin) for each colour (4.2, equation 5).

    Parameters
    ----------
    counts : (2, bins) int
        The histograms of the positive and of the negative examples.

    Returns
    -------
    (bins,) float

    Notes
    -----
    Our reading: one is added to every count, so that no colour is impossible.
    """
    seen = counts + 1
    p_skin, p_non_skin = seen / seen.sum(axis=1, keepdims=True)
    return p_skin / p_non_skin


def likelihood(image: np.ndarray, *, model: Model | None = None) -> Plane:
    """Return the likelihood ratio for skin at each pixel: the left side of equation 5.

    Parameters
    ----------
    image : (h, w, 3) uint8
    model : Model, optional
        It holds the two histograms. By default they are the shipped ones.

    Returns
    -------
    (h, w) float
    """
    return likelihood_ratios(load_model(model).counts).take(colour_bins(image))


def skin(likelihood: np.ndarray, eps_skin: float) -> Mask:
    """Classify each pixel (4.2, equation 5).

    Parameters
    ----------
    likelihood : (h, w) float
    eps_skin : float
        ε_skin.

    Returns
    -------
    (h, w) bool
        True on skin.
    """
    return likelihood > eps_skin


def dilated_skin(skin: np.ndarray, small: np.ndarray) -> Mask:
    """Bring the coarse region's skin to the size of the small picture, and dilate it (4.2).

    Parameters
    ----------
    skin : (height, width) bool
    small : (rows, columns) uint8

    Returns
    -------
    (rows, columns) bool

    Notes
    -----
    Our reading: the skin is what is dilated, by 3 x 3 cells.
    """
    reduced = resize_mask(skin, small.shape[1], small.shape[0])
    return scipy.ndimage.binary_dilation(reduced, np.ones((3, 3)))


def skin_in_b(skin: np.ndarray, circle: Circle) -> float:
    """Measure the skin inside algorithm B's circle (2).

    Parameters
    ----------
    skin : (h, w) bool
    circle : Circle

    Returns
    -------
    float
        From 0 to 1.

    Notes
    -----
    Our reading: a share of the circle, where the paper counts pixels, so that size plays no part.
    """
    inside = skin[circle.mask(skin.shape)]
    return float(inside.mean()) if inside.size else 1.0
