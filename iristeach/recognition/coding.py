"""Turn a rubber sheet into Daugman's iris code: the phase of a Gabor wavelet at 1024 places.

Daugman (2004), "How iris recognition works". The wavelets' sizes and places are our own choice.
"""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

BANDS, ANGLES = 8, 128
"""The places on a rubber sheet at which a wavelet is laid."""

WAVELENGTH, SIGMA = 6.4, 2.5
"""Of the wave and its window round the iris, in steps of 360° / `ANGLES`: 20 waves to a turn."""

BAND_SIGMA = 0.6
"""The window's σ from the pupil outwards, in bands."""

MIN_CONTRAST = 0.02
"""A fainter response, in grey levels, could be rounding alone. Its bits are not used."""

MIN_SHARE = 0.5
"""A bit is used if more than this share of its window is iris."""

TINY = 1e-9


class Code(NamedTuple):
    """An iris code, and which of it to trust.

    Attributes
    ----------
    bits : bool or float array
        Of any shape, with the angle round the iris as its last axis. A float counts as a bit that
        has a weight: its sign is the bit.
    usable : bool array
        Of the same shape.
    """

    bits: np.ndarray
    usable: np.ndarray


class Wavelet(NamedTuple):
    """Along one axis, a Gaussian window and a complex wave under it: a row for each place."""

    window: np.ndarray
    wave: np.ndarray


@cache
def wavelet(places: int, samples: int, wavelength: float, sigma: float, ring: bool) -> Wavelet:
    """Lay a wavelet at each of some even places along an axis. Sizes are in places."""
    offset = (np.arange(samples) + 0.5) * places / samples - (np.arange(places)[:, None] + 0.5)
    if ring:
        offset = (offset + places / 2) % places - places / 2
    window = np.exp(-0.5 * (offset / sigma) ** 2)
    window /= window.sum(axis=1).max()
    return Wavelet(window, window * np.exp(2j * np.pi * offset / wavelength))


def filtered(
    sheet: np.ndarray, usable: np.ndarray, outwards: Wavelet, around: Wavelet
) -> tuple[np.ndarray, np.ndarray]:
    """Filter a sheet with the 2-D wavelet that is the product of two 1-D ones.

    Returns the response and the usable share of its window, both (`BANDS`, `ANGLES`). Unusable
    pixels are left out, and so is the local mean, so that brightness has no effect.
    """
    weight, grey = (
        cv2.resize(layer.astype(float), (ANGLES, len(sheet)), interpolation=cv2.INTER_AREA)
        for layer in (usable, sheet * usable)
    )
    share = outwards.window @ weight @ around.window.T
    mean = outwards.window @ grey @ around.window.T / np.maximum(share, TINY)
    response, to_even_grey = (outwards.wave @ layer @ around.wave.T for layer in (grey, weight))
    return response - mean * to_even_grey, share


def gabor_response(
    sheet: np.ndarray, usable: np.ndarray, wavelength: float = WAVELENGTH, sigma: float = SIGMA
) -> tuple[np.ndarray, np.ndarray]:
    """Filter a sheet with a wave that runs round the iris. See `filtered` for what it returns."""
    outwards = wavelet(BANDS, len(sheet), np.inf, BAND_SIGMA, ring=False)
    return filtered(sheet, usable, outwards, wavelet(ANGLES, ANGLES, wavelength, sigma, ring=True))


def phase_code(sheet: np.ndarray, usable: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Keep the signs of the response's real and imaginary parts: 2048 bits.

    Parameters
    ----------
    sheet, usable : (rows, columns) float and bool
        From `rubber_sheet`.

    Returns
    -------
    Code
        Of shape (2, `BANDS`, `ANGLES`).
    """
    response, share = gabor_response(sheet, usable)
    parts = np.stack([response.real, response.imag])
    return Code(parts > 0, (share > MIN_SHARE) & (np.abs(parts) > MIN_CONTRAST))
