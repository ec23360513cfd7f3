"""The elliptical and the improved circular Hough transform (3.3), on the small picture."""

import numpy as np
import scipy

from iristeach.core.geometry import Box, Circle, Ellipse
from iristeach.core.kinds import Mask
from iristeach.core.threads import one_thread

EYE_SHAPES = np.array([(a, a * flat) for a in (72, 96, 124, 160) for flat in (0.3, 0.5)])
"""The half-width and half-height, in px, of each upright ellipse that may outline the eye."""
ELLIPSE_CELL = 4
"""No eye is an exact ellipse, so votes for its centre are pooled in cells of this side."""


def gradient(small: np.ndarray) -> np.ndarray:
    """Return the gradient Ix, Iy of equation 3.

    Parameters
    ----------
    small : (h, w) uint8

    Returns
    -------
    (2, h, w) float32
        In grey levels per cell.

    Notes
    -----
    Our reading: Sobel's operator on the grey picture, and not on the segmented one.
    """
    return np.array([scipy.ndimage.sobel(small, axis, np.float32) / 8 for axis in (1, 0)])


def eye_ellipse(edges: np.ndarray, gradient: np.ndarray, shapes: np.ndarray) -> Ellipse:
    """Find the eye's outline with an elliptical Hough transform (2, 3).

    Parameters
    ----------
    edges : (h, w) bool
    gradient : (2, h, w) float
    shapes : (n, 2) float
        The half-width and half-height of each upright ellipse, in cells.

    Returns
    -------
    Ellipse
        The one with most votes, in cells.

    Notes
    -----
    Our reading: the paper only names this transform. An ellipse has one point whose outer normal is
    an edgel's gradient, so each edgel casts one vote for the centre of each shape.
    """
    y, x = np.nonzero(edges & gradient.any(axis=0))
    ix, iy = gradient[:, y, x]
    a, b = shapes.T[..., None]
    length = np.hypot(a * ix, b * iy)
    xc, yc = x - a**2 * ix / length, y - b**2 * iy / length

    shape = np.broadcast_to(np.arange(len(shapes))[:, None], xc.shape)
    rows, columns = (np.arange(0, side + ELLIPSE_CELL, ELLIPSE_CELL) for side in edges.shape)
    bins = np.arange(len(shapes) + 1), rows, columns
    votes, _ = np.histogramdd((shape.ravel(), yc.ravel(), xc.ravel()), bins)
    best, row, column = np.unravel_index(votes.argmax(), votes.shape)
    centre = (np.array([column, row]) + 0.5) * ELLIPSE_CELL
    return Ellipse(*centre.tolist(), *shapes[best].tolist())


def fine_edges(edges: np.ndarray, ellipse: Ellipse, margin: float) -> Mask:
    """Keep the edges of the fine eye region (2, 3).

    Parameters
    ----------
    edges : (h, w) bool
    ellipse : Ellipse
    margin : float
        In cells.

    Returns
    -------
    (h, w) bool

    Notes
    -----
    Our reading: the region is the ellipse's box, widened by the margin on every side.
    """
    width, height = 2 * (ellipse.a + margin), 2 * (ellipse.b + margin)
    region = np.zeros_like(edges)
    region[Box.around(ellipse.x, ellipse.y, width, height, edges.shape).slices] = True
    return edges & region


def radii(least: float, greatest: float) -> np.ndarray:
    """Return the radii for which edgels vote (3.3).

    Parameters
    ----------
    least, greatest : float
        In cells.

    Returns
    -------
    (n,) int

    Notes
    -----
    Our reading: every whole number in a range of our choice. The paper gives none.
    """
    return np.arange(round(least), round(greatest) + 1)


def circle_votes(
    edges: np.ndarray, gradient: np.ndarray, radii: np.ndarray, eps: float
) -> np.ndarray:
    """Fill the array of the improved circular Hough transform (3.3, equations 2 and 3).

    Parameters
    ----------
    edges : (h, w) bool
    gradient : (2, h, w) float
    radii : (n,) int
        In cells.
    eps : float
        ε: how far an edgel's gradient may be from the circle's outer normal, in degrees.

    Returns
    -------
    (n, h, w) int
        The votes for each radius and centre.

    Notes
    -----
    Our reading: equation 3 alone also admits a gradient that points inwards. We follow equation 2.
    """
    y, x = np.nonzero(edges & gradient.any(axis=0))
    ix, iy = gradient[:, y, x] / np.hypot(*gradient[:, y, x])
    reach = int(radii.max()) + 1
    offsets = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    distance = np.rint(np.hypot(*offsets))

    votes = np.zeros((len(radii), *edges.shape), int)
    for layer, r in zip(votes, radii, strict=True):
        # Equation 3, with a row for each edgel and a column for each point of the circle. The
        # point is at dx = x - xc, dy = y - yc.
        dx, dy = offsets[:, distance == round(r)]
        with one_thread():
            sine = np.c_[iy, -ix] @ np.float32([dx, dy] / np.hypot(dx, dy))
        aligned = np.abs(sine) <= float(np.sin(np.radians(eps)))
        edgel, point = np.divmod(np.flatnonzero(aligned), len(dx))

        # Equation 2 also asks for a gradient that points outwards, which the square in 3 loses.
        outwards = ix[edgel] * dx[point] + iy[edgel] * dy[point] > 0
        xc, yc = x[edgel] - dx[point], y[edgel] - dy[point]
        valid = outwards & (xc >= 0) & (xc < edges.shape[1]) & (yc >= 0) & (yc < edges.shape[0])
        np.add.at(layer.ravel(), (yc * edges.shape[1] + xc)[valid], 1)
    return votes


def top_circles(votes: np.ndarray, radii: np.ndarray, count: int) -> list[Circle]:
    """Return the circles with most votes (3.3, figure 7).

    Parameters
    ----------
    votes : (n, h, w) int
    radii : (n,) int
    count : int
        The paper has 10.

    Returns
    -------
    list of Circle
        In cells, and best first.

    Notes
    -----
    Our reading: the highest counters, even if they are neighbours. Of equal ones the first wins.
    """
    # Sorting every counter is slow. None matters that is below the best ones of `count` rows.
    enough = np.sort(np.append(votes.max(axis=2), np.zeros(count)))[-count]
    voted = np.flatnonzero(votes >= enough)
    best = voted[np.argsort(-votes.ravel()[voted], kind="stable")[:count]]
    cells = zip(*np.unravel_index(best, votes.shape), strict=True)
    return [Circle(float(x), float(y), float(radii[i])) for i, y, x in cells]
