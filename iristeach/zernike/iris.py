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


def iris_region(scores: np.ndarray, threshold: float, shape: tuple[int, ...]) -> np.ndarray:
    """Return the most convincing patch of scores above ``threshold``, as a mask of ``shape``.

    Thin strands, such as lashes, are cut off and holes, such as reflections, are filled.
    """
    smooth = cv2.GaussianBlur(scores, (0, 0), 1)
    rounded = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 3))
    smooth = cv2.morphologyEx(smooth, cv2.MORPH_OPEN, rounded)
    count, patches = cv2.connectedComponents((smooth > threshold).astype(np.uint8))
    region = np.zeros(shape[:2], np.uint8)
    if count > 1:
        best = 1 + np.bincount(patches.ravel(), smooth.ravel() ** 4)[1:].argmax()
        alone = np.where((patches == best) | (patches == 0), smooth, 0)
        above = (cv2.resize(alone, shape[1::-1]) > threshold).astype(np.uint8)
        outlines, _ = cv2.findContours(above, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(region, outlines, -1, 1, cv2.FILLED)
    return region > 0
