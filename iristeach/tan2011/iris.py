"""Iris features: 9 numbers for each pixel, from the red channel and the sclera (section 2.1.2)."""

import numpy as np

from iristeach.classifiers.model import SUBPIXELS, Features, Model
from iristeach.core.kinds import Plane
from iristeach.tan2011.moments import zernike_moments
from iristeach.tan2011.sclera import coordinates

ORDER, REPETITION, RADII = 6, 0, (2, 5)
DIRECTIONS = ("west", "east", "north", "south")

IS_SCLERA = 0.5
"""The score above which a pixel counts as sclera in the proportions.

Our reading. After training on balanced classes it marks too much, and a higher threshold gives a
sclera map with fewer errors. But the iris classifier does worse with that map.
"""


def intensity(rgb: np.ndarray) -> Plane:
    """Return I of equation 5, which is the red channel.

    Parameters
    ----------
    rgb : (h, w, 3) float from 0 to 1

    Returns
    -------
    (h, w) float from 0 to 1
    """
    return rgb[..., 0]


def local_moments(intensity: np.ndarray, radius: int, *, model: Model | None = None) -> Plane:
    """Return the Zernike moment Z₆₀ of the disc round each pixel (equations 5 and 6).

    Parameters
    ----------
    intensity : (h, w) float
    radius : int
        In pixels: one of `RADII`.
    model : Model, optional
        The moments are computed as they were when this model was trained.

    Returns
    -------
    (h, w) float
    """
    subpixels = model.subpixels if model else SUBPIXELS
    return zernike_moments(intensity, ORDER, REPETITION, radius, subpixels)


def sclera_proportions(sclera_scores: np.ndarray) -> Features:
    """Return the proportion of sclera to the west, east, north and south (p of equation 5).

    Our reading: it is the share of sclera pixels between the pixel and the picture's border.

    Parameters
    ----------
    sclera_scores : (h, w) float from 0 to 1

    Returns
    -------
    (h, w, 4) float32
        In the order of `DIRECTIONS`. Each share counts the pixel itself.
    """

    def to_the_west(sclera: np.ndarray) -> np.ndarray:
        return sclera.cumsum(axis=1) / np.arange(1, sclera.shape[1] + 1)

    sclera = sclera_scores > IS_SCLERA
    west = to_the_west(sclera)
    east = to_the_west(sclera[:, ::-1])[:, ::-1]
    north = to_the_west(sclera.T).T
    south = to_the_west(sclera[::-1].T).T[::-1]
    return np.stack([west, east, north, south], axis=-1, dtype=np.float32)


def iris_features(
    intensity: np.ndarray, moments: list[np.ndarray], proportions: np.ndarray
) -> Features:
    """Return the feature vector of equation 5 for every pixel.

    Parameters
    ----------
    intensity : (h, w) float
    moments : list of (h, w) float
        One for each of `RADII`.
    proportions : (h, w, 4) float

    Returns
    -------
    (h, w, 9) float
        x₁, x₂, I, the two moments and the four proportions.
    """
    return np.dstack([*coordinates(intensity.shape), intensity, *moments, proportions])
