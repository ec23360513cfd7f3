"""Label the patch round an eye with the segmenter network, and read curves and masks off it."""

from typing import NamedTuple

import cv2
import numpy as np

from iristeach.cnn.inputs import MAPS, PATCH_RADIUS, VERDICTS, Pose, cut_patch, standardise
from iristeach.cnn.network import run
from iristeach.geometry import Box, Circle, Parabola, fit_parabola


class Reading(NamedTuple):
    """What the segmenter makes of one patch.

    Attributes
    ----------
    pose : Pose
        Where the patch was cut.
    patch : (80, 128, 3) uint8
    maps : dict of (80, 128) float32
        The log-odds of each of `MAPS`: above 0 means more likely than not.
    verdict : dict of float
        The probability of each of `VERDICTS`.
    blur : float
        The estimated σ of the blur, in iris radii.
    """

    pose: Pose
    patch: np.ndarray
    maps: dict[str, np.ndarray]
    verdict: dict[str, float]
    blur: float

    @property
    def to_image(self) -> np.ndarray:
        """The 2x3 matrix from the patch back to the picture."""
        return cv2.invertAffineTransform(self.pose.to_patch())


def look(image: np.ndarray, pose: Pose) -> Reading:
    """Run the segmenter on the patch at ``pose``."""
    patch, inside = cut_patch(image, pose)
    maps, whole = run("segmenter", standardise(patch, inside), "maps", "verdict")
    *logits, blur = whole.ravel()
    odds = np.exp(logits - max(logits))
    verdict = dict(zip(VERDICTS, (odds / odds.sum()).tolist(), strict=True))
    return Reading(pose, patch, dict(zip(MAPS, maps, strict=True)), verdict, float(blur) / 10)


def look_closely(image: np.ndarray, pose: Pose) -> Reading:
    """Look, and look again, up to twice, while the iris is not where the patch expects it."""
    reading = look(image, pose)
    for _ in range(2):
        x, y, r, roll = reading.pose
        limbus = circle(reading, "whole iris")
        if not limbus or max(np.hypot(limbus.x - x, limbus.y - y), abs(limbus.r - r)) < 0.2 * r:
            break
        reading = look(image, Pose(limbus.x, limbus.y, np.clip(limbus.r, r / 1.4, r * 1.4), roll))
    return reading


def features(image: np.ndarray, pose: Pose) -> list[np.ndarray]:
    """Return the segmenter's (channels, rows, columns) activations after each of four halvings."""
    patch = standardise(*cut_patch(image, pose))
    return run("segmenter", patch, "level1", "level2", "level3", "level4")


def largest_blob(mask: np.ndarray) -> np.ndarray:
    """Return the largest connected part of a boolean picture."""
    count, parts = cv2.connectedComponents(mask.view(np.uint8))
    return parts == np.bincount(parts[mask]).argmax() if count > 2 else mask


def circle(reading: Reading, name: str) -> Circle | None:
    """Return the circle in the picture with the centre and area of a map's largest blob."""
    blob = cv2.moments(largest_blob(reading.maps[name] > 0).view(np.uint8))
    if blob["m00"] < 4:
        return None
    x, y = reading.to_image @ (blob["m10"], blob["m01"], blob["m00"]) / blob["m00"]
    r = np.sqrt(blob["m00"] / np.pi) * reading.pose.r / PATCH_RADIUS
    return Circle(float(x), float(y), float(r))


def lids(reading: Reading) -> tuple[Parabola | None, Parabola | None]:
    """Fit the upper and the lower lid to the edge of the opening, near the iris.

    The lids of an eye that lies on its side are no functions of x, and are given as None.
    """
    gap = largest_blob(reading.maps["opening"] > 0)
    x = np.flatnonzero(gap.any(axis=0))
    x = x[np.abs(x - gap.shape[1] / 2) < 1.5 * PATCH_RADIUS]
    if len(x) < 5 or abs(reading.pose.roll) > np.radians(55):
        return None, None
    top, bottom = gap[:, x].argmax(axis=0) - 0.5, len(gap) - gap[::-1, x].argmax(axis=0) - 0.5
    upper, lower = (np.c_[x, y, np.ones(len(x))] @ reading.to_image.T for y in (top, bottom))
    return fit_parabola(upper), fit_parabola(lower)


def enlarge(reading: Reading, name: str, box: Box) -> np.ndarray:
    """Return a map's log-odds at each pixel of a box of the picture.

    Log-odds change smoothly across an edge, so interpolating them places the edge to a small
    part of a patch pixel, where an enlarged mask would show steps.
    """
    warp = reading.to_image - np.c_[np.zeros((2, 2)), box[:2]]
    return cv2.warpAffine(reading.maps[name], warp, box[2:], borderValue=-20)
