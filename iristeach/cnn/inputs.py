"""What the networks are shown. Training prepares its pictures with these same functions."""

from functools import lru_cache

import cv2
import numpy as np

from iristeach.core.geometry import Box, Pose

CELL = 8
"""The finder gives one answer for each square of this many pixels."""

STRIDE = 16
"""Every network halves its picture four times, so the sides must be multiples of this."""

PATCH, PATCH_RADIUS = (96, 64), 16
"""The segmenter's width and height, and the iris radius that it expects, in pixels."""

CROP_RADII = 32, 80
"""The iris radii, in pixels, at which the refiner takes a photograph without resizing it."""

MAPS = ("opening", "disc", "whole iris", "whole pupil", "reflection", "lash")
"""What is said of each pixel. A whole iris or pupil includes what lids and reflections hide."""

VERDICTS = ("open", "closed", "no eye")

BLUR_UNIT = 0.1
"""The segmenter gives the σ of the blur in units of this many iris radii."""

TONES = 16 * np.sqrt(np.arange(256, dtype=np.float32) + 4)
"""A curve that spreads the dark greys, in which pupil and iris differ, and tames the glints."""

NEIGHBOURHOOD = 31, 31
NOISE_FLOOR = 1.5
"""The least spread, in `TONES`, by which a picture is divided: a blank wall stays blank."""


def local_contrast(image: np.ndarray) -> np.ndarray:
    """Return an RGB picture less its local mean, over its local spread, as float32.

    A face in a dim corner then looks to the finder like one in full light.
    """
    toned = cv2.LUT(image, TONES)
    detail = cv2.subtract(toned, cv2.blur(toned, NEIGHBOURHOOD))
    spread = cv2.blur(cv2.cvtColor(np.abs(detail), cv2.COLOR_RGB2GRAY), NEIGHBOURHOOD)
    return cv2.multiply(detail, cv2.merge([1 / (spread + NOISE_FLOOR)] * 3))


def standardise(patch: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Give an RGB patch zero mean and unit spread where ``inside`` is not 0, and 0 elsewhere."""
    toned = cv2.LUT(patch, TONES)
    mean, spread = cv2.meanStdDev(toned, mask=inside)
    mix = np.concatenate([np.eye(3), -mean], axis=1) / (spread.sum() / 3 + NOISE_FLOOR)
    return cv2.copyTo(cv2.transform(toned, mix), inside)


def with_places(crop: np.ndarray, iris: Pose) -> np.ndarray:
    """Add two channels that tell the refiner where each pixel of a crop lies in the eye.

    They are the distance outside the limbus and the distance below the centre, in iris radii.
    """
    across, below = cv2.split(cv2.transform(_grid(*crop.shape[1::-1]), iris.to_patch((1, 1), 1)))
    return cv2.merge([crop, cv2.magnitude(across, below) - 1, below])


@lru_cache(maxsize=16)
def _grid(width: int, height: int) -> np.ndarray:
    """Return the x and y of every pixel, as the two channels of a picture."""
    return np.dstack([*np.indices((height, width), np.float32)[::-1]])


def cut_patch(
    image: np.ndarray, pose: Pose, size: tuple[int, int] = PATCH, radius: float = PATCH_RADIUS
) -> tuple[np.ndarray, np.ndarray]:
    """Return the upright patch round an eye, and a picture that is 1 where it has pixels.

    ``size`` is the patch's width and height, and ``radius`` that of the iris in it.
    """
    back = cv2.invertAffineTransform(pose.to_patch(size, radius))
    width, height = (np.abs(back[:, :2]) @ size).tolist()
    box = Box.around(pose.x, pose.y, width + pose.r / 4 + 2, height + pose.r / 4 + 2, image.shape)
    part, (x, y, r) = image[box.slices], (pose.x - box.x, pose.y - box.y, pose.r)
    while r > 1.9 * radius:  # a warp alone would skip pixels
        part, x, y, r = cv2.pyrDown(part), x / 2, y / 2, r / 2
    back = cv2.invertAffineTransform(Pose(x, y, r, pose.roll).to_patch(size, radius))

    # cv2.warpAffine rounds differently in versions 4 and 5, which is enough to tip a doubtful eye.
    xs, ys = cv2.split(sources := cv2.transform(_grid(*size), back))
    whole, fractions = cv2.convertMaps(xs, ys, cv2.CV_16SC2)
    patch = cv2.remap(part, whole, fractions, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    far_corner = np.subtract(part.shape[1::-1], 0.5)
    return patch, (cv2.inRange(sources, np.full(2, -0.5), far_corner) > 0).view(np.uint8)
