"""The upper and the lower eyelid (5). Each is a parabola y = a (x - b)² + c (equation 6)."""

import numpy as np
import scipy

from iristeach.core.eyelids import column_edgels, ransac_parabola
from iristeach.core.geometry import Circle, Parabola, between_lids
from iristeach.core.kinds import Mask, Plane, Points
from iristeach.core.sampling import sample

Span = tuple[float, float]

STEPS_A, STEPS_B, STEPS_C = 9, 9, 53
"""How many values of a, b and c are tried for the upper lid."""
ARC_POINTS = 16
"""At how many points an arc is read on each side of the iris."""


def lid_gradient(grey: np.ndarray, limbus: Circle, sigma: float) -> Plane:
    """Smooth each vertical line with a Gaussian, and differentiate it (5.1, figure 10).

    Parameters
    ----------
    grey : (h, w) uint8
    limbus : Circle
    sigma : float
        In iris radii.

    Returns
    -------
    (h, w) float32
        In grey levels per px.

    Notes
    -----
    Our reading: no absolute value, so only a rise in grey downwards counts.
    """
    return scipy.ndimage.gaussian_filter1d(grey, sigma * limbus.r, 0, order=1, output=np.float32)


def line_edgels(
    gradient: np.ndarray, limbus: Circle, across: Span, down: Span, eps: float
) -> Points:
    """Return the point of greatest gradient on each vertical line (5.1, 5.2).

    Parameters
    ----------
    gradient : (h, w) float
    limbus : Circle
    across : (float, float)
        From where to where the lines stand, in iris radii to each side of the centre.
    down : (float, float)
        From where to where they run, in iris radii below the centre.
    eps : float
        A line has no edgel unless its gradient is above this.

    Returns
    -------
    (n, 2) float
        Points x, y in px.
    """
    y, x = np.ogrid[: gradient.shape[0], : gradient.shape[1]]
    u, v = abs(x - limbus.x) / limbus.r, (y - limbus.y) / limbus.r
    columns, rows = (across[0] <= u) & (u <= across[1]), (down[0] <= v) & (v <= down[1])
    return column_edgels(gradient, columns & rows, eps)


def upper_edgels(gradient: np.ndarray, limbus: Circle, eps_gradient: float) -> Points:
    """Find the upper lid's edgels, on the lines beside the iris (5.1, equation 8).

    Parameters
    ----------
    gradient : (h, w) float
    limbus : Circle
    eps_gradient : float
        The least gradient of an edgel, in grey levels per px.

    Returns
    -------
    (n, 2) float
        Points x, y in px.
    """
    return line_edgels(gradient, limbus, (1, 3), (-2, 1 / 2), eps_gradient)


def parabolas(
    edgels: np.ndarray, limbus: Circle, eps_distance: float, eps_support: float
) -> np.ndarray:
    """Return the valid candidates for the upper lid, by the RANSAC-like test (5.1, equation 6).

    Parameters
    ----------
    edgels : (n, 2) float
    limbus : Circle
    eps_distance : float
        An edgel supports a parabola that is nearer than this, in iris radii.
    eps_support : float
        More than this share of the edgels must support a valid parabola.

    Returns
    -------
    (valid, 3) float
        A row a, b, c for each, in 1/px, px and px.

    Notes
    -----
    The ranges of a, b and c are the paper's. The numbers of steps are ours.
    """
    xc, yc, r = limbus
    a = np.linspace(0, 1 / (2 * r), STEPS_A + 2)[1:-1]
    b = np.linspace(xc - r / 2, xc + r / 2, STEPS_B)
    c = np.linspace(yc - 3 * r / 2, yc + 2 * r / 3, STEPS_C)
    candidates = np.stack(np.meshgrid(a, b, c), axis=-1).reshape(-1, 3)
    return supported(candidates, edgels, eps_distance * r, eps_support)


def supported(
    candidates: np.ndarray, edgels: np.ndarray, pixels: float, share: float
) -> np.ndarray:
    """Keep the parabolas that enough edgels are near (5.1).

    Parameters
    ----------
    candidates : (m, 3) float
        Rows a, b, c.
    edgels : (n, 2) float
    pixels, share : float
        More than this share of the edgels must be nearer than so many pixels.

    Returns
    -------
    (valid, 3) float

    Notes
    -----
    Our reading: the distance is measured vertically.
    """
    (x, y), (a, b, c) = edgels.T, candidates.T[..., None]
    near = np.abs(a * (x - b) ** 2 + c - y) < pixels
    return candidates[near.sum(axis=1) > share * len(edgels)]


def upper_lid(
    gradient: np.ndarray, limbus: Circle, parabolas: np.ndarray, reach: float
) -> Parabola | None:
    """Pick a parabola by the parabolic integro-differential operator (5.1, equation 7).

    Changing c only shifts the arc, so G_σ(c) * ∂/∂c can be taken first: f is the mean of the
    `lid_gradient` along the arc. As in the paper, the part over the iris is left out.

    Parameters
    ----------
    gradient : (h, w) float32
    limbus : Circle
    parabolas : (n, 3) float
        Rows a, b, c.
    reach : float
        Where the arc ends, in iris radii to each side of the centre.

    Returns
    -------
    Parabola or None
        None if there is no candidate.

    Notes
    -----
    Our reading: the paper does not say how long the arc is, so ``reach`` is calibrated.
    """
    if not len(parabolas):
        return None
    beside = limbus.r * np.linspace(1, reach, ARC_POINTS)
    x = limbus.x + np.r_[-beside, beside]
    a, b, c = parabolas.T[..., None]
    ds = np.hypot(1, 2 * a * (x - b))
    f = (sample(gradient, x, a * (x - b) ** 2 + c) * ds).sum(axis=1) / ds.sum(axis=1)
    return Parabola(*parabolas[f.argmax()].tolist())


def lower_edgels(gradient: np.ndarray, limbus: Circle, eps_gradient: float) -> Points:
    """Find the lower lid's edgels, on the lines below the centre (5.2, equation 9).

    Parameters
    ----------
    gradient : (h, w) float
    limbus : Circle
    eps_gradient : float
        The least gradient of an edgel, in grey levels per px.

    Returns
    -------
    (n, 2) float
        Points x, y in px.
    """
    return line_edgels(gradient, limbus, (0, 1 / 2), (0, 3 / 2), eps_gradient)


def lower_lid(edgels: np.ndarray, limbus: Circle, eps_distance: float) -> Parabola | None:
    """Fit the lower lid by RANSAC (5.2).

    Parameters
    ----------
    edgels : (n, 2) float
    limbus : Circle
    eps_distance : float
        The tolerance, in iris radii.

    Returns
    -------
    Parabola or None
        None if there are fewer than three edgels.

    Notes
    -----
    Our reading: the tolerance is that of the upper lid, and any curvature is allowed.
    """
    return ransac_parabola(edgels, eps_distance * limbus.r)


def disc(
    shape: tuple[int, ...], limbus: Circle, upper: Parabola | None, lower: Parabola | None
) -> Mask:
    """Draw the visible disc: the segmented region of section 6, with the pupil still in it.

    Parameters
    ----------
    shape : (h, w)
    limbus : Circle
    upper, lower : Parabola or None
        A lid of None hides nothing.

    Returns
    -------
    (h, w) bool
        True inside the limbus and between the lids.
    """
    return limbus.mask(shape) & between_lids(shape, upper, lower)
