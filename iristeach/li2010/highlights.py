"""Specular highlight removal (6, figure 11)."""

import cv2
import numpy as np

from iristeach.core.geometry import Circle
from iristeach.core.histograms import histogram, valleys
from iristeach.core.kinds import Mask, Plane


def reflections(grey: np.ndarray, region: np.ndarray, sigma: float) -> Mask:
    """Find what is above the valley left of the histogram's rightmost peak (6, figure 11).

    Parameters
    ----------
    grey : (h, w) uint8
    region : (h, w) bool
        The segmented region.
    sigma : float
        The width of the Gaussian filter, in grey levels.

    Returns
    -------
    (h, w) bool
        True on the highlights.

    Notes
    -----
    Our reading: a region whose filtered histogram has one peak has no highlight.
    """
    found = valleys(histogram(grey[region], sigma=sigma))
    threshold = found[-1] if len(found) else 255
    return region & (grey > threshold)


def without_highlights(grey: np.ndarray, limbus: Circle, sigma: float) -> Plane:
    """Remove the highlights inside the limbus, for the pupil search (3.4).

    Parameters
    ----------
    grey : (h, w) uint8
    limbus : Circle
    sigma : float
        As for `reflections`.

    Returns
    -------
    (h, w) uint8

    Notes
    -----
    Our reading: they are filled from their surroundings. The paper says only "remove".
    """
    spots = reflections(grey, limbus.mask(grey.shape), sigma)
    return cv2.inpaint(grey, spots.astype(np.uint8), 1, cv2.INPAINT_NS)
