"""Closed-eye determination (4.1, figure 8), on the small picture."""

import numpy as np
import scipy
import skimage as ski

from iristeach.core.geometry import fit_parabola
from iristeach.core.histograms import histogram, valleys
from iristeach.core.kinds import Mask, Points

DIGITS = 9
"""Rounding to this many makes a level line exactly flat, on every machine."""


def lash_mask(small: np.ndarray, sigma: float) -> Mask:
    """Threshold at the valley after the filtered histogram's leftmost peak, and dilate (4.1).

    Parameters
    ----------
    small : (h, w) uint8
    sigma : float
        The width of the Gaussian filter, in grey levels.

    Returns
    -------
    (h, w) bool
        True on the lashes.

    Notes
    -----
    Our reading: a histogram with one peak has no lashes, and the dilation is by 3 x 3 cells.
    """
    found = valleys(histogram(small, sigma=sigma))
    threshold = found[0] if len(found) else 0
    return scipy.ndimage.binary_dilation(small < threshold, np.ones((3, 3)))


def lash_line(lashes: np.ndarray) -> Points:
    """Return the upper part of the mask's longest contour (4.1).

    Parameters
    ----------
    lashes : (h, w) bool

    Returns
    -------
    (n, 2) float
        Points x, y in cells, from left to right. There are none if the mask has no edge.

    Notes
    -----
    The paper links the edges of the binary image, so the picture's frame is no part of a contour.
    Our reading: the upper part is the contour's highest point in each column.
    """
    contours = ski.measure.find_contours(lashes, fully_connected="high")
    y, x = max(contours, key=len, default=np.empty((0, 2))).T
    return np.reshape(
        [(column, y[x == column].min()) for column in np.unique(x[x % 1 == 0])], (-1, 2)
    )


def is_closed(line: np.ndarray, eps_flat: float) -> bool:
    """Say whether the line's parabola does not open downwards, and is nearly flat (4.1).

    Parameters
    ----------
    line : (n, 2) float
        Points x, y, to which the parabola is fitted by least squares.
    eps_flat : float
        The greatest curvature that is "close to zero", in 1/cells.

    Returns
    -------
    bool

    Notes
    -----
    Our reading: the curvature is that at the vertex, and fewer than three points are no lid.
    """
    if len(line) < 3:
        return False
    a = round(fit_parabola(line).a, DIGITS)  # y grows downwards, so a > 0 opens to the bottom
    curvature = abs(2 * a)
    return a <= 0 and curvature <= eps_flat
