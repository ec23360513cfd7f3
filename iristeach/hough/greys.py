"""The grey pictures on which the steps work. The paper does not say how it makes its own."""

import cv2
import numpy as np


def even_grey(image: np.ndarray) -> np.ndarray:
    """Return a smooth float32 grey picture that hardly depends on exposure, haze or skin colour.

    Small highlights are opened away. The darkest parts then become 0 and the median, which is
    skin, becomes 1, on a scale that is gently logarithmic so that edges in the dark count.
    """
    plain = cv2.transform(image, np.full((1, 3), 1 / 3))
    opened = cv2.morphologyEx(plain, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    smooth = cv2.GaussianBlur(opened.astype(np.float32), (11, 11), 2)
    some = smooth[2::5, 2::5]
    dark, skin = np.percentile(some, [0.3, 50]).tolist()
    roughness = float(np.median(np.abs(np.diff(some))))
    unit = max(skin - dark, 5)
    unit *= max(18 * roughness / unit, 1) ** 3  # skin is smooth: mere noise must not pass for edges
    return np.log1p(np.maximum(smooth - dark, 0) / (1.5 * unit)) / float(np.log1p(1 / 1.5))


def stretched(grey: np.ndarray) -> np.ndarray:
    """Spread an `even_grey` picture over the uint8 range, clipping its brightest 1%."""
    low, high = float(grey.min()), float(np.percentile(grey, 99))
    return (np.clip((grey - low) / max(high - low, 0.1), 0, 1) * 255).astype(np.uint8)


def whiteness(image: np.ndarray) -> np.ndarray:
    """Return blue less some red, as float32: 0 on typical skin, and high on the sclera alone."""
    red, _, blue = np.maximum(np.median(image[4::8, 4::8], axis=(0, 1)), 5).tolist()
    smooth = cv2.blur(image, (3, 3))
    return smooth[..., 2] * np.float32(1 / blue) - smooth[..., 0] * np.float32(0.6 / red) - 0.4


def sample(picture: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Read a float32 picture between its pixels, at arrays ``x`` and ``y`` of one shape."""
    x_map, y_map = (np.asarray(z, np.float32).reshape(len(z), -1) for z in (x, y))
    values = cv2.remap(picture, x_map, y_map, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return values.reshape(x.shape)
