"""Iris centre localisation: the circumcentre of three edge points, repeated (section 2.3.1)."""

from typing import NamedTuple

import numpy as np
import skimage
from scipy import ndimage

from iristeach.core.geometry import Circle, fit_circle
from iristeach.core.kinds import Mask, Plane, Points

CANNY_LOW = 0.4
"""Canny's lower threshold, as a share of the upper one. It is the usual choice."""

AT_REST = 1.0
"""The centre has converged when it moves by less than this many pixels."""


class Round(NamedTuple):
    """One round of the search: the (3, 2) control points x, y and the circle through them."""

    points: np.ndarray
    circle: Circle


def red_channel(image: np.ndarray) -> Plane:
    """Return the paper's grey image, which is the red channel (footnote 4).

    Parameters
    ----------
    image : (h, w, 3) uint8 RGB

    Returns
    -------
    (h, w) float32 from 0 to 1
    """
    return image[..., 0] / np.float32(255)


def roi_edges(grey: np.ndarray, mask: np.ndarray, sigma: float, high: float) -> Mask:
    """Return Canny's edges in the region of interest, or ROI (sections 2.3.1 and 2.3.3).

    Our reading: the ROI is the box round the mask, and both sections use the same detector.

    Parameters
    ----------
    grey : (h, w) float from 0 to 1
    mask : (h, w) bool
    sigma, high : float
        Canny's blur in pixels, and its upper threshold.

    Returns
    -------
    (h, w) bool
    """
    edges = np.zeros(grey.shape, bool)
    for roi in ndimage.find_objects(mask.astype(np.uint8)):
        edges[roi] = skimage.feature.canny(grey[roi], sigma, CANNY_LOW * high, high, mode="nearest")
    return edges


def without_short_edges(edges: np.ndarray, min_edge: int) -> Mask:
    """Remove the "relative short edges" (section 2.3.1).

    Our reading: an edge is a group of pixels that touch by a side or a corner.

    Parameters
    ----------
    edges : (h, w) bool
    min_edge : int
        The fewest pixels of an edge that is kept.

    Returns
    -------
    (h, w) bool
    """
    lines, _ = ndimage.label(edges, structure=np.ones((3, 3)))
    lengths = np.bincount(lines.ravel())
    return edges & (lengths >= min_edge)[lines]


def combined_edges(
    grey: np.ndarray, region: np.ndarray, sigma: float, high: float, min_edge: int
) -> Mask:
    """Add the edge maps of the classified mask and of the grey ROI, less short edges (2.3.1).

    Our reading: the mask's edge map is its outer outline, and a pixel of either map is an edge.

    Parameters
    ----------
    grey : (h, w) float from 0 to 1
    region : (h, w) bool
        The classified iris.
    sigma, high : float
        Canny's blur in pixels, and its upper threshold.
    min_edge : int
        In pixels.

    Returns
    -------
    (h, w) bool
    """
    filled = ndimage.binary_fill_holes(region)
    outline = filled & ~ndimage.binary_erosion(filled)
    return without_short_edges(outline | roi_edges(grey, region, sigma, high), min_edge)


def equal_circle(mask: np.ndarray) -> Circle | None:
    """Return the circle with a mask's centroid and area.

    The centroid is the paper's initial centre (Cx₁, Cx₂) of section 2.3.1. The radius is ours.

    Parameters
    ----------
    mask : (h, w) bool

    Returns
    -------
    Circle or None
        None if the mask is empty.
    """
    y, x = np.divmod(np.flatnonzero(mask), mask.shape[1])
    if not len(x):
        return None
    return Circle(float(x.mean()), float(y.mean()), (len(x) / np.pi) ** 0.5)


def control_points(edges: np.ndarray, x: float, y: float) -> Points | None:
    """Return three edge points "in horizontal and vertical directions" from a centre (2.3.1).

    Our reading: they are the first to the left, to the right and below, as the lid hides the top.

    Parameters
    ----------
    edges : (h, w) bool
    x, y : float
        The present centre, in pixels.

    Returns
    -------
    (3, 2) float or None
        Points x, y, or None if one direction has no edge.
    """
    # A circumcentre often lies halfway between two pixels, where noise must not decide.
    column, row = round(round(x, 6)), round(round(y, 6))
    across, down = np.flatnonzero(edges[row]), np.flatnonzero(edges[:, column])
    left, right, below = across[across < column], across[across > column], down[down > row]
    if not (len(left) and len(right) and len(below)):
        return None
    return np.array([(left[-1], row), (right[0], row), (column, below[0])], float)


def centre_steps(edges: np.ndarray, region: np.ndarray, rounds: int) -> list[Round]:
    """Return every round of the search for the centre (section 2.3.1, figure 4).

    Our reading: it also stops if a control point is missing, or rather than leave the picture.

    Parameters
    ----------
    edges, region, rounds
        See `locate_centre`.

    Returns
    -------
    list of Round
        The first is the start, and has no points.
    """
    circle = equal_circle(region)
    assert circle, "the diagram stops before an empty region gets here"
    search = [Round(np.empty((0, 2)), circle)]
    for _ in range(rounds):
        points = control_points(edges, circle.x, circle.y)
        if points is None:
            break
        before, circle = circle, fit_circle(points)  # through three points: their circumcircle
        if not (0 <= circle.x <= edges.shape[1] - 1 and 0 <= circle.y <= edges.shape[0] - 1):
            break
        search.append(Round(points, circle))
        if np.hypot(circle.x - before.x, circle.y - before.y) < AT_REST:
            break
    return search


def locate_centre(edges: np.ndarray, region: np.ndarray, rounds: int) -> Circle:
    """Move from the mask's centroid to the control points' circumcentre, until at rest (2.3.1).

    Parameters
    ----------
    edges, region : (h, w) bool
        The combined edge map and the classified iris, which must not be empty.
    rounds : int
        The most moves. This is our reading of the "predefined stopping criteria".

    Returns
    -------
    Circle
        The paper's centre (C'x₁, C'x₂) and radius r.
    """
    return centre_steps(edges, region, rounds)[-1].circle
