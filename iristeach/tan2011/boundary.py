"""Boundary refinement: a cubic through the edges, in polar coordinates (section 2.3.2)."""

import cv2
import numpy as np
from numpy.polynomial import Polynomial
from scipy import ndimage

from iristeach.core.geometry import Circle
from iristeach.core.kinds import Mask, Points
from iristeach.core.sampling import polar

DEGREE = 3

ANGLES = np.radians(np.arange(-88, 270, 4))
"""The columns of the polar edge map, clockwise from 3 o'clock.

Our reading: there is one every 4°, and the seam is at 12 o'clock, under the upper lid.
"""

SUBPIXEL_BITS = 4


def polar_edgels(edges: np.ndarray, circle: Circle, reach: float) -> Points:
    """Unroll the edge map round a circle, and keep one edge point per column (section 2.3.2).

    Our reading: the point that is kept is the nearest to the radius r.

    Parameters
    ----------
    edges : (h, w) bool
    circle : Circle
    reach : float
        How far the polar map extends either side of the circle, in radii.

    Returns
    -------
    (n, 2) float
        The angle in radians and the radius in pixels, for those of `ANGLES` that have an edge.
    """
    radii = np.arange((1 - reach) * circle.r, (1 + reach) * circle.r)
    unrolled = polar(edges.astype(np.float32), circle.x, circle.y, radii, ANGLES) > 0
    distance = np.where(unrolled, np.abs(radii - circle.r)[:, None], np.inf)
    return np.c_[ANGLES, radii[distance.argmin(axis=0)]][unrolled.any(axis=0)]


def from_polar(circle: Circle, angles: np.ndarray, radii: np.ndarray) -> Points:
    """Turn polar coordinates back into those of the picture (section 2.3.2).

    Parameters
    ----------
    circle : Circle
        Its centre is the origin.
    angles, radii : (n,) float
        In radians clockwise from 3 o'clock, and in pixels.

    Returns
    -------
    (n, 2) float
        Points x, y.
    """
    return np.c_[circle.x + radii * np.cos(angles), circle.y + radii * np.sin(angles)]


def refine_boundary(edgels: np.ndarray, circle: Circle) -> Points:
    """Fit the radius as a polynomial of degree 3 in the angle (section 2.3.2).

    Our reading: the fit is by least squares, and the cubic's two ends need not meet.

    Parameters
    ----------
    edgels : (n, 2) float
        Angles and radii round ``circle``. With too few for a cubic, the circle is the boundary.
    circle : Circle

    Returns
    -------
    (90, 2) float
        The boundary's point x, y at each of `ANGLES`.
    """
    if len(edgels) <= DEGREE:
        return circle.points(ANGLES)
    cubic = Polynomial.fit(edgels[:, 0], edgels[:, 1], DEGREE)
    return from_polar(circle, ANGLES, cubic(ANGLES))


def refined_mask(
    boundary: np.ndarray, shape: tuple[int, int], *, region: np.ndarray | None = None
) -> Mask:
    """Return the "refined iris mask": the classified iris, cut off at the boundary (2.3.2).

    Our reading: the paper refines the classified mask, so what the classifier rejected does not
    come back. Only the mask's holes are filled, as sections 2.3.4 and 2.3.5 still have to find the
    reflections and the pupil in it.

    Parameters
    ----------
    boundary : (n, 2) float
        Points x, y.
    shape : (int, int)
        The picture's height and width.
    region : (h, w) bool, optional
        The classified iris. Without it, all that lies inside the boundary is returned.

    Returns
    -------
    (h, w) bool
    """
    corners = np.rint(boundary * 2**SUBPIXEL_BITS).astype(np.int32)
    inside = cv2.fillPoly(np.zeros(shape, np.uint8), [corners], 1, shift=SUBPIXEL_BITS) > 0
    return inside if region is None else inside & ndimage.binary_fill_holes(region)
