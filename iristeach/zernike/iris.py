"""The 9 iris features, and the region that their classifier picks (section 2.1.2)."""

import cv2
import numpy as np

from iristeach.zernike.colour import SIDE, coordinates
from iristeach.zernike.moments import zernike_moments

DIRECTIONS = ("west", "east", "north", "south")
IRIS_FEATURES = ("x", "y", "red", "Z(6, 0) at radius 2", "Z(6, 0) at radius 5", *DIRECTIONS)


def sclera_proportions(sclera: np.ndarray, reach: int = SIDE // 3) -> np.ndarray:
    """Return the share of sclera among the ``reach`` pixels west, east, north and south of each.

    Parameters
    ----------
    sclera : (h, w) bool, or float from 0 to 1
    reach : int
        What lies beyond the border counts as not sclera.

    Returns
    -------
    (h, w, 4) float32
    """
    before = np.r_[np.full(reach, 1 / reach), np.zeros(reach + 1)]
    rays = before[None], before[None, ::-1], before[:, None], before[::-1, None]
    values = sclera.astype(np.float32)
    shares = [cv2.filter2D(values, -1, ray, borderType=cv2.BORDER_CONSTANT) for ray in rays]
    return cv2.merge(shares).clip(0, 1)


def iris_features(rgb: np.ndarray, sclera: np.ndarray) -> np.ndarray:
    """Return the (h, w, 9) features of equation 5, in the order of `IRIS_FEATURES`.

    Red enters as its logarithm, and the proportions as their square roots, which spreads out the
    small values that matter. The rays are a few pixels thick, to reach the sclera of a tilted eye.

    Parameters
    ----------
    rgb : (h, w, 3) float32
        What `balance` returns.
    sclera : (h, w) float
        The sclera classifier's scores. They are squared, so that doubtful pixels count for little.
    """
    red = np.log(rgb[..., 0])
    moments = [zernike_moments(red, 6, 0, radius) for radius in (2, 5)]
    shares = sclera_proportions(cv2.blur(np.square(sclera, dtype=np.float32), (3, 7)))
    return np.dstack([*coordinates(rgb.shape), red, *moments, np.sqrt(shares)])


def iris_region(
    scores: np.ndarray, sclera: np.ndarray, threshold: float, shape: tuple[int, ...]
) -> np.ndarray:
    """Return the most convincing patch of scores above ``threshold``, as a mask of ``shape``.

    Holes, such as reflections, are filled. Strands that are much thinner than the thickest
    patch, such as the line of the lashes, are cut off. In the choice between patches, pixels
    that surely are ``sclera`` have no say.
    """
    smooth = cv2.GaussianBlur(scores, (0, 0), 1)
    above = _filled(smooth > threshold)
    depth = cv2.distanceTransform(np.pad(above, 1), cv2.DIST_L2, 3).max()
    width = 2 * max(int(0.55 * depth), 1) + 1
    probe = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width))
    count, patches = cv2.connectedComponents(cv2.morphologyEx(above, cv2.MORPH_OPEN, probe))
    if count == 1:
        return np.zeros(shape[:2], bool)
    conviction = smooth**4 * (1 - sclera**8)
    best = 1 + np.bincount(patches.ravel(), conviction.ravel())[1:].argmax()
    soft = cv2.GaussianBlur((patches == best).astype(np.float32), (0, 0), 0.7)
    return cv2.resize(soft, shape[1::-1]) > 0.5


def _filled(mask: np.ndarray) -> np.ndarray:
    picture = mask.astype(np.uint8)
    outlines, _ = cv2.findContours(picture, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(picture, outlines, -1, 1, cv2.FILLED)
