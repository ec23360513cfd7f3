"""The circular integro-differential operator picks the limbus (3.3) and finds the pupil (3.4)."""

from typing import NamedTuple

import numpy as np
import scipy

from iristeach.core.geometry import Circle
from iristeach.core.kinds import Mask
from iristeach.core.sampling import polar

ANGLES = np.linspace(0, 2 * np.pi, 64, endpoint=False)
PUPIL_GRID = 9
"""The pupil's centre is tried at this many places across its square, and as many down."""


class Candidate(NamedTuple):
    """The circle that algorithm A or B takes for the limbus, and its CID."""

    circle: Circle
    cid: float


def integro_differential(
    grey: np.ndarray, x: np.ndarray, y: np.ndarray, radii: np.ndarray, sigma: float
) -> np.ndarray:
    """Return CID = G_σ(r) * ∂/∂r ∮ I(x, y) / (2π r) ds (3.3, equation 4).

    Parameters
    ----------
    grey : (h, w) array
    x, y : (centres,) float
        In px.
    radii : (centres, n) float
        For each centre, radii that are one pixel apart.
    sigma : float
        In px.

    Returns
    -------
    (centres, n) float
        In grey levels per px.

    Notes
    -----
    Our reading: no absolute value, so only a rise in grey outwards counts.
    """
    reach = int(np.ceil(4 * sigma))  # the Gaussian needs this many more radii at both ends
    wider = radii[:, :1] + np.arange(-reach, radii.shape[1] + reach)
    means = polar(grey.astype(np.float32), x, y, wider, ANGLES).mean(axis=2)
    return scipy.ndimage.gaussian_filter1d(means, sigma, order=1)[:, reach:-reach]


def cid(grey: np.ndarray, circles: list[Circle], sigma: float) -> list[float]:
    """Return the CID of each circle (3.3, equation 4).

    Parameters
    ----------
    grey : (h, w) uint8
    circles : list of Circle
    sigma : float
        In px, like the circles.

    Returns
    -------
    list of float
        In grey levels per px.
    """
    x, y, r = np.transpose(circles)
    return integro_differential(grey, x, y, r[:, None], sigma)[:, 0].tolist()


def best_circle(circles: list[Circle], cids: list[float]) -> Candidate:
    """Select, from the top circles, the one with the greatest CID (3.3, figure 7).

    Parameters
    ----------
    circles : list of Circle
    cids : list of float
        One for each circle.

    Returns
    -------
    Candidate
    """
    return Candidate(circles[np.argmax(cids)], max(cids))


def limbus(a: Candidate, b: Candidate | None, skin_in_b: float, max_skin: float) -> Circle | None:
    """Accept B's circle if it has the higher CID and holds hardly any skin, else A's (2).

    Parameters
    ----------
    a : Candidate
    b : Candidate or None
        None if algorithm B did not run.
    skin_in_b, max_skin : float
        The share of B's circle that is skin, and the greatest that counts as "very small".

    Returns
    -------
    Circle or None

    Notes
    -----
    Our reading: a picture with no edge at all, whose CID is 0, has no limbus.
    """
    best = b if b and b.cid > a.cid and skin_in_b <= max_skin else a
    return None if np.isclose(best.cid, 0) else best.circle


def pupil(
    grey: np.ndarray, limbus: Circle, shift: float, least: float, greatest: float, sigma: float
) -> Circle:
    """Find the circle of greatest CID near the limbus's centre (3.4).

    Parameters
    ----------
    grey : (h, w) uint8
        Without its highlights.
    limbus : Circle
    shift : float
        Half the side of the "small square" that holds the pupil's centre, in iris radii.
    least, greatest : float
        The range of the pupil's radius, in iris radii. The paper has 1/4 and 2/3.
    sigma : float
        Of equation 4, in px.

    Returns
    -------
    Circle

    Notes
    -----
    Our reading: the square is centred on the limbus, and holds a grid of `PUPIL_GRID` rows.
    """
    offsets = limbus.r * np.linspace(-shift, shift, PUPIL_GRID)
    x, y = np.reshape(np.meshgrid(limbus.x + offsets, limbus.y + offsets), (2, -1))
    radii = least * limbus.r + np.arange(int((greatest - least) * limbus.r) + 1)
    values = integro_differential(grey, x, y, np.tile(radii, (len(x), 1)), sigma)
    centre, radius = np.unravel_index(values.argmax(), values.shape)
    return Circle(float(x[centre]), float(y[centre]), float(radii[radius]))


def pupil_mask(shape: tuple[int, ...], pupil: Circle) -> Mask:
    """Draw the pupil.

    Parameters
    ----------
    shape : (h, w)
    pupil : Circle

    Returns
    -------
    (h, w) bool
        True inside it.
    """
    return pupil.mask(shape)
