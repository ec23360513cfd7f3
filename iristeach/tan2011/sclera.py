"""Sclera features: 22 numbers for each pixel, from its colour (section 2.1.1)."""

from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage

from iristeach.classifiers.model import Features
from iristeach.core.kinds import Plane

RADII = (0, 2, 4)


class ColourMaps(NamedTuple):
    """The five (h, w) pictures of the paper's figure 3."""

    saturation: Plane
    normalised_blue: Plane
    cr_minus_cb: Plane
    rgb_difference: Plane
    rgb_mean: Plane


def as_float(image: np.ndarray) -> Features:
    """Scale a picture's levels to run from 0 to 1. The paper gives no scale.

    Parameters
    ----------
    image : (h, w, 3) uint8 RGB

    Returns
    -------
    (h, w, 3) float32
    """
    return image / np.float32(255)


def colour_maps(rgb: np.ndarray) -> ColourMaps:
    """Return the five colour components of equations 1 to 4.

    Our reading: saturation is that of HSV, normalised blue is B / (R + G + B), and Cr and Cb are
    those of JPEG. The means that the paper subtracts are those of the whole picture.

    Parameters
    ----------
    rgb : (h, w, 3) float32 from 0 to 1

    Returns
    -------
    ColourMaps
    """
    red, green, blue = np.moveaxis(rgb, -1, 0)
    total = red + green + blue
    saturation = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV)[..., 1]
    normalised_blue = np.divide(blue, total, out=np.zeros_like(total), where=total > 0)
    _, cr, cb = cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb))
    return ColourMaps(
        saturation - saturation.mean(),
        normalised_blue - normalised_blue.mean(),
        cr - cb,  # equation 2
        2 * red - green - blue,  # equation 3
        total / 3,  # equation 4
    )


def local_statistics(values: np.ndarray, radius: int) -> tuple[Plane, Plane]:
    """Return the mean μ and the deviation σ of the window round each pixel (equation 1).

    Our reading: the window is square, and the picture is mirrored at its border.

    Parameters
    ----------
    values : (h, w) float
    radius : int
        In pixels. The window's side is 2 radius + 1.

    Returns
    -------
    mean, deviation : (h, w) float
    """
    if radius == 0:
        return values, np.zeros_like(values)
    side = 2 * radius + 1
    mean = ndimage.uniform_filter(values, side, mode="mirror")
    mean_square = ndimage.uniform_filter(values**2, side, mode="mirror")
    return mean, np.sqrt(np.maximum(mean_square - mean**2, 0))  # rounding can go below 0


def coordinates(shape: tuple[int, ...]) -> tuple[Plane, Plane]:
    """Return the spatial variables x₁ and x₂ of equations 1 and 5.

    Our reading: they are shares of the width and the height, so pictures of any size agree.

    Parameters
    ----------
    shape : tuple of int
        The picture's height and width come first.

    Returns
    -------
    across, down : (h, w) float32 from 0 to 1
    """
    y, x = np.indices(shape[:2], np.float32) + 0.5
    return x / shape[1], y / shape[0]


def sclera_features(maps: ColourMaps) -> Features:
    """Return the feature vector of equation 1 for every pixel.

    Parameters
    ----------
    maps : ColourMaps

    Returns
    -------
    (h, w, 22) float32
        x₁, x₂; for saturation, normalised blue and Cr - Cb in turn, μ and σ at each of `RADII`;
        2R - G - B; the mean of RGB. The paper counts the three σ at radius 0, which are always 0.
    """
    features = [*coordinates(maps.saturation.shape)]
    for colour in (maps.saturation, maps.normalised_blue, maps.cr_minus_cb):
        for radius in RADII:
            features += local_statistics(colour, radius)
    features += [maps.rgb_difference, maps.rgb_mean]
    return np.moveaxis(np.array(features), 0, -1)
