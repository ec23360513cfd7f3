"""Label the pixels round an eye: coarsely with the segmenter, then finely with the refiner."""

import cmath
import math
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from iristeach.cnn import inputs
from iristeach.cnn.inputs import CROP_RADII, MAPS, PATCH, PATCH_RADIUS, STRIDE, VERDICTS
from iristeach.cnn.network import Model, shipped, sigmoid
from iristeach.cnn.outlines import blob_ellipse, chained
from iristeach.core.geometry import Ellipse, Pose
from iristeach.core.sampling import warped_above

OFF_CENTRE, OFF_LEVEL = 0.22, np.radians(25)
"""The segmenter looks again if the iris is this many radii out of place, or this far rolled."""

TIGHT, UPSIDE_DOWN = 0.21, np.radians(120)
"""An iris radius above this share of the longer side leaves no brow and no corners to show which
way is up, and a lamp under the eye fools the networks. Such an eye is never rolled further."""

MAX_LOOKS = 3
MAX_ZOOM = 1.4
"""The most by which one look may correct the radius."""

CLEAR, VAGUE = 0.038, 0.05
"""The `Reading.vagueness` up to which an eye is clear, and from which it gets second thoughts."""

RIVAL_ZOOMS = 1.0, 0.75, 0.55, 1.3
"""The radii that are tried for any other, as a dark iris is easily taken for a pupil."""

BENEFIT, UPRIGHT_BENEFIT = 1.1, 1.3
"""How many times vaguer than a rival a reading may be for being first, and for being upright."""

CROP, WIDE_CROP = 2.2, 2.6
"""The side of the refiner's crop, in iris radii, for a clear eye and for any other."""

SHARED = ("disc", "whole iris", "whole pupil")
"""The maps that both networks decide. The segmenter sees more, and the refiner sees it sharply."""

REFINERS_SAY = 0.65
"""The refiner's share in those maps."""

OUTSIDE = -20.0
"""The log-odds of anything beyond the edge of a patch."""

QUARTER_TURN, MIDDLE = np.pi / 2, complex(PATCH[0] - 1, PATCH[1] - 1) / 2
"""The middle of the patch is x + iy, as a complex number is turned by multiplying it."""


class Reading(NamedTuple):
    """What the segmenter makes of the patch round one eye.

    Attributes
    ----------
    pose : Pose
        Where the patch was cut.
    patch : (64, 96, 3) uint8
    maps : dict of (64, 96) float32
        The log-odds of each of `MAPS`: above 0 means more likely than not.
    verdict : dict of float
        The probability of each of `VERDICTS`.
    blur : float
        The estimated σ of the blur, in iris radii.
    tilt : float
        How far the eye is still rolled in the patch, in radians clockwise.
    iris : Ellipse or None
        The largest blob of the map "whole iris", in the patch.
    inside : (64, 96) uint8
        1 where the patch lies in the photograph.
    """

    pose: Pose
    patch: np.ndarray
    maps: dict[str, np.ndarray]
    verdict: dict[str, float]
    blur: float
    tilt: float
    iris: Ellipse | None
    inside: np.ndarray

    def disc_in(self, size: tuple[int, int], radius: float) -> np.ndarray:
        """Return the visible disc in a window that has the `seen` eye upright in its middle.

        ``size`` is the window's width and height, and ``radius`` that of the iris in it.
        """
        warp = chained(self.to_image, self.seen.to_patch(size, radius))
        return cv2.warpAffine(self.maps["disc"], warp, size, borderValue=OUTSIDE) > 0

    @property
    def to_image(self) -> np.ndarray:
        """The 2x3 matrix from the patch back to the picture."""
        return cv2.invertAffineTransform(self.pose.to_patch(PATCH, PATCH_RADIUS))

    @property
    def closed(self) -> bool:
        """Whether the lids hide the iris."""
        return self.iris is None or self.verdict["closed"] > self.verdict["open"]

    @property
    def seen(self) -> Pose:
        """Where the eye turned out to be, in the picture."""
        roll = math.remainder(self.pose.roll + self.tilt, math.tau)
        if self.iris is None or self.closed:
            return self.pose._replace(roll=roll)
        offset = complex(self.iris.x, self.iris.y) - MIDDLE
        offset *= cmath.rect(self.pose.r / PATCH_RADIUS, self.pose.roll)
        zoom = min(max(math.sqrt(self.iris.a * self.iris.b) / PATCH_RADIUS, 1 / MAX_ZOOM), MAX_ZOOM)
        return Pose(self.pose.x + offset.real, self.pose.y + offset.imag, self.pose.r * zoom, roll)

    @property
    def vagueness(self) -> float:
        """How much of the disc is in doubt: about 0.03 for a clear eye, and 1 with no disc."""
        disc = sigmoid(self.maps["disc"])
        area = float(disc.sum())
        return 1 - float(np.vdot(disc, disc)) / area if area > PATCH_RADIUS else 1.0


class Detail(NamedTuple):
    """What both networks make of a crop, at the photograph's own resolution.

    Attributes
    ----------
    crop : (h, w, 3) uint8
    maps : dict of (h, w) float32
        The log-odds of each of `MAPS`.
    to_image : (2, 3) float
        The matrix from the crop back to the picture.
    """

    crop: np.ndarray
    maps: dict[str, np.ndarray]
    to_image: np.ndarray


above = partial(warped_above, outside=OUTSIDE)
"""Return a boolean picture that is True where a map, warped to it, is above a threshold.

Log-odds change smoothly across an edge, so interpolating them places the edge to a small part of
the map's pixel, where an enlarged mask would show steps.
"""


def look(image: np.ndarray, pose: Pose, model: Model | None = None) -> Reading:
    """Run the segmenter on the patch at ``pose``."""
    patch, inside = inputs.cut_patch(image, pose)
    segmenter = model or shipped("segmenter")
    halves, whole = segmenter.run(inputs.standardise(patch, inside), "maps", "verdict")
    maps = {name: cv2.resize(half, PATCH) for name, half in zip(MAPS, halves, strict=True)}
    *logits, blur, cos, sin = whole.ravel().tolist()
    odds = [math.exp(logit - max(logits)) for logit in logits]
    verdict = {name: each / sum(odds) for name, each in zip(VERDICTS, odds, strict=True)}
    tilt, iris = math.atan2(sin, cos), blob_ellipse(maps["whole iris"])
    if pose.r > TIGHT * max(image.shape[:2]) and np.cos(pose.roll + tilt) < np.cos(UPSIDE_DOWN):
        tilt = tilt % (2 * np.pi) - np.pi
    return Reading(pose, patch, maps, verdict, blur * inputs.BLUR_UNIT, tilt, iris, inside)


def look_closely(image: np.ndarray, pose: Pose, model: Model | None = None) -> Reading:
    """Look, and look again while the eye is not where and how the patch expects it."""
    reading = look(image, pose, model)
    for _ in range(MAX_LOOKS - 1):
        seen, cut = reading.seen, reading.pose
        shift = max(abs(seen.x - cut.x), abs(seen.y - cut.y), abs(seen.r - cut.r)) / cut.r
        in_place = shift < OFF_CENTRE and abs(reading.tilt) < OFF_LEVEL
        if in_place or reading.verdict["no eye"] > 0.99:
            break
        reading = look(image, seen, model)
    return reading


def reconsidered(image: np.ndarray, reading: Reading, model: Model | None = None) -> Reading:
    """Return the crispest reading of an open eye, among other sizes and the other way up."""
    if reading.closed or reading.vagueness < VAGUE:
        return reading
    seen = reading.seen
    poses = [seen._replace(r=zoom * seen.r) for zoom in RIVAL_ZOOMS]
    if np.cos(seen.roll) < 0:
        poses.append(seen._replace(roll=seen.roll + np.pi))
    first, *rivals = (look_closely(image, pose, model) for pose in poses)

    def doubt(rival: Reading) -> float:
        upright = np.cos(rival.seen.roll) > 0
        return rival.vagueness / BENEFIT ** (rival is first) / UPRIGHT_BENEFIT**upright

    allowed = [r for r in (first, *rivals) if r.verdict["open"] > 0.5 and not r.closed]
    return min(allowed, key=doubt, default=reading)


def look_finely(image: np.ndarray, eye: Pose, span: tuple[float, float]) -> Detail:
    """Run the refiner on a crop whose width and height are ``span`` iris radii, or a little more.

    A lash is about one pixel wide, and resampling would smear it. So the crop is turned only by
    quarter turns, and resized only if the iris radius is outside `CROP_RADII`.
    """
    radius = min(max(eye.r, CROP_RADII[0]), CROP_RADII[1])
    width, height = (STRIDE * math.ceil(radius * side / STRIDE) for side in span)
    turns = round(eye.roll / QUARTER_TURN)
    place = Pose(math.floor(eye.x) + 0.5, math.floor(eye.y) + 0.5, eye.r, turns * QUARTER_TURN)
    crop, inside = inputs.cut_patch(image, place, (width, height), radius)

    to_crop = place.to_patch((width, height), radius)
    x, y = to_crop @ (eye.x, eye.y, 1)
    iris = Pose(x, y, radius, eye.roll - place.roll)
    given = inputs.with_places(inputs.standardise(crop, inside), iris)
    maps = dict(zip(MAPS, shipped("refiner").run(given, "maps")[0], strict=True))
    return Detail(crop, maps, cv2.invertAffineTransform(to_crop))


def refine(image: np.ndarray, reading: Reading) -> Detail:
    """Look finely at the iris of a reading, and add what the segmenter said of it."""
    stretch = (reading.iris.a / reading.iris.b) ** 0.5 if reading.iris else 1
    side = max(CROP * min(stretch, MAX_ZOOM), WIDE_CROP * (reading.vagueness > CLEAR))
    fine = look_finely(image, reading.seen, (side, side))
    warp = chained(reading.to_image, cv2.invertAffineTransform(fine.to_image))
    maps, size = fine.maps, fine.crop.shape[1::-1]

    def coarse(name: str) -> np.ndarray:
        return cv2.warpAffine(reading.maps[name], warp, size, borderValue=OUTSIDE)

    for name in SHARED:
        maps[name] = cv2.addWeighted(maps[name], REFINERS_SAY, coarse(name), 1 - REFINERS_SAY, 0)

    # Either network may call a pixel a reflection: the refiner finds every small glint, but only
    # the segmenter sees a large, dim window whole.
    maps["reflection"] = np.maximum(maps["reflection"], coarse("reflection"))
    return fine


def features(image: np.ndarray, pose: Pose, model: Model | None = None) -> list[np.ndarray]:
    """Return the segmenter's (channels, rows, columns) activations after each of four halvings."""
    patch = inputs.standardise(*inputs.cut_patch(image, pose))
    return (model or shipped("segmenter")).run(patch, "level1", "level2", "level3", "level4")
