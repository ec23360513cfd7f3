"""Damage a picture as a poor camera in poor light would."""

import cv2
import numpy as np


def degrade(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return a copy of an RGB uint8 picture with a random amount of each kind of damage.

    In the order in which a camera does it: exposure, colour cast and uneven light; haze and
    defocus; sensor noise; JPEG compression. Nothing moves, so the truth still holds.
    """
    gamma, exposure, slant = rng.uniform((0.8, 0.4, -0.4), (1.5, 1.1, 0.4))
    haze, defocus, grain = rng.uniform((0, 0.5, 0.004), (0.12, 3, 0.025))
    cast = rng.uniform(0.85, 1.15, 3)
    gain = np.outer(np.linspace(1 - slant, 1 + slant, image.shape[1]), exposure * cast)

    tones = np.linspace(0, 1, 256, dtype=np.float32) ** float(gamma)
    scene = cv2.LUT(image, tones) * gain.astype(np.float32) + float(haze)
    sensed: np.ndarray = cv2.GaussianBlur(scene, (0, 0), defocus)
    sensed += float(grain) * rng.standard_normal(image.shape, np.float32)

    bgr = (255 * sensed.clip(0, 1)).astype(np.uint8)[..., ::-1]
    _, jpeg = cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 90))))
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB))
