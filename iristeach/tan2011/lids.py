"""Eyelid localisation: one edge point per column, and a parabola for each lid (section 2.3.3)."""

import numpy as np

from iristeach.core.geometry import Circle, Parabola, between_lids, fit_parabola
from iristeach.core.kinds import Mask, Points
from iristeach.core.result import Status
from iristeach.tan2011.centre import roi_edges

DEGREE = 2
ROUNDING = 1e-6
"""A control point lies exactly r from the centre, and rounding must not put it beyond."""


def lid_edgels(
    grey: np.ndarray, refined: np.ndarray, circle: Circle, sigma: float, high: float
) -> tuple[Points, Points]:
    """Return one Canny edge point per column above the centre, and one below it (section 2.3.3).

    Our reading: as for the boundary, it is the point nearest to the distance r.

    Parameters
    ----------
    grey : (h, w) float from 0 to 1
    refined : (h, w) bool
        The refined iris mask, which defines the ROI.
    circle : Circle
        Each lid's region reaches r from its centre.
    sigma, high : float
        Canny's blur in pixels, and its upper threshold.

    Returns
    -------
    upper, lower : (n, 2) float
        Points x, y from left to right.
    """
    y, x = np.nonzero(roi_edges(grey, refined, sigma, high))
    r = circle.r + ROUNDING
    within_r = (np.abs(x - circle.x) <= r) & (np.abs(y - circle.y) <= r)

    def one_per_column(in_region: np.ndarray) -> np.ndarray:
        points = np.c_[x, y][in_region].astype(float)
        outermost_first = points[np.argsort(-np.abs(points[:, 1] - circle.y))]
        _, first = np.unique(outermost_first[:, 0], return_index=True)
        return outermost_first[first]

    return one_per_column(within_r & (y < circle.y)), one_per_column(within_r & (y > circle.y))


def fit_lid(edgels: np.ndarray) -> Parabola | None:
    """Fit a polynomial of degree 2 to a lid's edge points (section 2.3.3, figure 5).

    Our reading: the fit is by least squares.

    Parameters
    ----------
    edgels : (n, 2) float
        Points x, y.

    Returns
    -------
    Parabola or None
        None if there are fewer than three points.
    """
    return fit_parabola(edgels) if len(edgels) > DEGREE else None


def visible_disc(refined: np.ndarray, upper: Parabola | None, lower: Parabola | None) -> Mask:
    """Remove from the refined iris mask what lies outside the eyelids (section 2.3.3).

    Parameters
    ----------
    refined : (h, w) bool
    upper, lower : Parabola or None
        A lid that was not found removes nothing.

    Returns
    -------
    (h, w) bool
    """
    return refined & between_lids(refined.shape, upper, lower)


def assume_open(disc: np.ndarray) -> Status:
    """Take whatever was found for an iris, as the paper has no test for a closed eye.

    Parameters
    ----------
    disc : (h, w) bool

    Returns
    -------
    Status
        ``OK``, or ``NO_EYE`` if the disc is empty.
    """
    return Status.OK if disc.any() else Status.NO_EYE
