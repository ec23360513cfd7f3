"""Features that stay the same under any light, so that one model serves many cameras.

Stored models were trained on these very features, so a change here needs a new file version.
"""

import cv2
import numpy as np

from iristeach.classifiers.model import Features
from iristeach.core.images import resize
from iristeach.core.kinds import Plane

SIDE = 100
"""Pixels are classified in a copy with this longer side, in which the windows see more."""

HAZE, BLACK = 0.7, 0.02
"""The share of the darkest value that is taken for haze, and what is added to keep logs finite."""

LIGHT_SIDE, LIGHT_BLUR = 20, 4
"""The local light is a copy of this side, blurred by so many of its pixels."""

BRIGHTNESS_SPREAD, LEAST_BRIGHTNESS_SPREAD = 0.3, 0.02
TINT_SPREAD, LEAST_TINT_SPREAD = 0.05, 0.005
"""The deviations that log brightness and tint are given, and what keeps a blank from blowing up."""

SKIN = np.array([0.6, 0.46, 0.4], np.float32)
DARKEST, BRIGHTEST = 0.002, 1.5

RAY_LENGTH, RAY_THICKNESS = SIDE // 3, (3, 7)
"""Sclera is counted this far from a pixel, on rays this wide and high, to suit a tilted eye."""

SCORE_BLUR = 0.7
"""In pixels of the small copy. It hides their corners when scores are enlarged."""


def balance(image: np.ndarray) -> Features:
    """Shrink a picture to `SIDE`, and even out its light, colour cast and contrast.

    Most of the picture is skin, so a wide blur shows skin under the local light. Dividing by it
    cancels both.

    Parameters
    ----------
    image : (h, w, 3) uint8

    Returns
    -------
    float32 RGB
        Positive, with skin near `SKIN` and white near 1.
    """
    small = resize(image, SIDE).astype(np.float32) / 255
    log = np.log(small - HAZE * small.min() + BLACK)
    light = cv2.GaussianBlur(resize(log, LIGHT_SIDE), (0, 0), LIGHT_BLUR)
    log -= cv2.resize(light, log.shape[1::-1])

    brightness = cv2.transform(log, np.full((3, 3), 1 / 3))
    tint = log - brightness
    brightness *= BRIGHTNESS_SPREAD / (brightness.std() + LEAST_BRIGHTNESS_SPREAD)
    tint *= TINT_SPREAD / (tint.std() + LEAST_TINT_SPREAD)
    return np.clip(SKIN * np.exp(brightness + tint), DARKEST, BRIGHTEST)


def log_intensity(rgb: np.ndarray) -> Plane:
    """Return the logarithm of the red channel, which spreads out the dark levels of an iris."""
    return np.log(np.maximum(rgb[..., 0], DARKEST))


def nearby_sclera(sclera_scores: np.ndarray) -> Features:
    """Return how much sclera lies within `RAY_LENGTH` west, east, north and south of each pixel.

    The (h, w) scores are squared, so that doubtful pixels count for little. The (h, w, 4) shares
    are square-rooted, which spreads out the small values that matter to a linear SVM.
    """
    sclera = cv2.blur(np.square(sclera_scores, dtype=np.float32), RAY_THICKNESS)
    before = np.r_[np.full(RAY_LENGTH, 1 / RAY_LENGTH), np.zeros(RAY_LENGTH + 1)]
    rays = before[None], before[None, ::-1], before[:, None], before[::-1, None]
    shares = [cv2.filter2D(sclera, -1, ray, borderType=cv2.BORDER_CONSTANT) for ray in rays]
    return np.sqrt(cv2.merge(shares).clip(0, 1))


def enlarged(scores: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return scores of any size as a smooth float32 picture of ``shape``."""
    smooth = cv2.GaussianBlur(scores.astype(np.float32), (0, 0), SCORE_BLUR)
    return cv2.resize(smooth, shape[1::-1])
