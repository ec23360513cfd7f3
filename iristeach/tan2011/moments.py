"""Localised Zernike moments (section 2.1.2, equation 6)."""

from functools import lru_cache
from math import factorial

import numpy as np
from scipy import ndimage

from iristeach.classifiers.model import SUBPIXELS
from iristeach.core.errors import InputError


def radial_polynomial(order: int, repetition: int, rho: np.ndarray) -> np.ndarray:
    """Return R(ρ), the part of a Zernike polynomial that depends on the distance from the centre.

    Parameters
    ----------
    order, repetition : int
        The paper's m and n. ``m - |n|`` must be even, and not negative.
    rho : float array
        Distances from the centre, in radii of the disc.

    Returns
    -------
    float array of the shape of ``rho``

    Examples
    --------
    >>> radial_polynomial(6, 0, np.array([0.0, 1.0]))  # 20ρ⁶ - 30ρ⁴ + 12ρ² - 1
    array([-1.,  1.])
    """
    if abs(repetition) > order or (order - repetition) % 2:
        raise InputError(f"no Zernike polynomial has order {order} and repetition {repetition}")
    plus, minus = (order + repetition) // 2, (order - repetition) // 2
    total = np.zeros(np.shape(rho))
    for s in range(min(plus, minus) + 1):
        ways = factorial(order - s) // (factorial(s) * factorial(plus - s) * factorial(minus - s))
        total += (-1) ** s * ways * rho ** (order - 2 * s)
    return total


def zernike_polynomial(
    order: int, repetition: int, radius: int, subpixels: int = SUBPIXELS
) -> np.ndarray:
    """Return the mean of V = R(ρ) exp(i n θ) over each pixel of a window (equation 6).

    Our reading: V is integrated over each pixel, as the equation's dx₁ dx₂ asks. The positive and
    the negative weights then cancel, as they do on the unit disc. Taken only at the centres of so
    few pixels they do not, and the moment is little more than a copy of the picture.

    Parameters
    ----------
    order, repetition : int
        The paper's m and n.
    radius : int
        Of the disc that is mapped to the unit circle, in pixels. V is 0 outside it.
    subpixels : int
        V is averaged over so many by so many points of each pixel. 1 takes the centres alone.

    Returns
    -------
    (2 radius + 1, 2 radius + 1) complex

    Examples
    --------
    >>> print(abs(zernike_polynomial(6, 0, 2).sum()).round(1))
    0.0
    >>> print(abs(zernike_polynomial(6, 0, 2, subpixels=1).sum()).round(1))
    4.8
    """
    if radius < 1:
        raise InputError(f"a Zernike window needs a radius of 1 pixel or more, not {radius}")
    side = 2 * radius + 1
    x = (np.arange(side * subpixels) + 0.5) / subpixels - side / 2  # in pixels from the centre
    y = x[:, None]
    rho, theta = np.hypot(x, y) / radius, np.arctan2(y, x)
    in_disc = x**2 + y**2 <= radius**2
    V = radial_polynomial(order, repetition, rho) * np.exp(1j * repetition * theta) * in_disc
    return V.reshape(side, subpixels, side, subpixels).mean(axis=(1, 3))


_polynomial_once = lru_cache(zernike_polynomial)


def zernike_moments(
    grey: np.ndarray, order: int, repetition: int, radius: int, subpixels: int = SUBPIXELS
) -> np.ndarray:
    """Return Z = (m + 1) / π ΣΣ f V* dx₁ dx₂ of the disc round every pixel (equation 6).

    The same weighted sum at each pixel is a correlation. Our reading: the picture is mirrored at
    its border.

    Parameters
    ----------
    grey : (h, w) float
        The paper's f.
    order, repetition, radius, subpixels : int
        See `zernike_polynomial`.

    Returns
    -------
    (h, w) array
        Real if ``repetition`` is 0, otherwise complex.
    """
    V = _polynomial_once(order, repetition, radius, subpixels)
    pixel_area = 1 / radius**2  # dx₁ dx₂ on the unit disc
    weights = (order + 1) / np.pi * (V if repetition else V.real) * pixel_area
    return ndimage.correlate(np.asarray(grey, np.float32), weights, mode="mirror")  # takes V*
