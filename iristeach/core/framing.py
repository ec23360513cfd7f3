"""Cut an eye out of a photograph as a method expects it, and put the method's answer back."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from iristeach.core.geometry import Box, Circle, Parabola, Pose, Sighting, fit_parabola
from iristeach.core.images import resize, resize_mask
from iristeach.core.quality import measure_quality
from iristeach.core.result import Eye
from iristeach.core.sampling import warped_above

IRIS_SHARE = 0.13
"""The iris radius over the width of a window: 52 px in 400, as in the papers' close-ups."""

ASPECT = 0.75
"""A window's height over its width."""

CLOSE_UP = 0.075
"""A picture is a close-up if the iris radius is this share of its longer side, or more."""

MAX_SIDE = 2400
"""The longest window, in pixels, for a method that works at the photograph's own resolution."""

STEEPEST_LID = np.radians(55)
"""A lid that is rolled further from level than this is no function of x."""


class Window(NamedTuple):
    """The picture that a method works on.

    Attributes
    ----------
    image : (h, w, 3) uint8
    box : Box
        The part of the photograph that holds it.
    to_photograph : (2, 3) float
        The matrix that takes a point of ``image`` to the photograph.
    sighting : Sighting or None
        What the learned finder saw, in the coordinates of ``image``.
    """

    image: np.ndarray
    box: Box
    to_photograph: np.ndarray
    sighting: Sighting | None = None

    @property
    def scale(self) -> float:
        """Pixels of the photograph per pixel of ``image``."""
        return float(np.hypot(*self.to_photograph[:, 0]))

    @property
    def roll(self) -> float:
        """How far the window is turned in the photograph, in radians clockwise."""
        return float(np.arctan2(self.to_photograph[1, 0], self.to_photograph[0, 0]))


def whole_picture(photograph: np.ndarray) -> list[Box]:
    """The eye finder for pictures that are known to be close-ups."""
    return [Box.whole(photograph.shape)]


def cut_out(photograph: np.ndarray, box: Box, side: int | None) -> Window:
    """Return a box of the photograph with its longer side at ``side``, or as it is if None."""
    part = photograph[box.slices]
    image = resize(part, side) if side else part
    scale = max(part.shape[:2]) / max(image.shape[:2])
    corner = Circle(0, 0, 0).moved(scale, box.x, box.y)
    return Window(image, box, np.array([[scale, 0, corner.x], [0, scale, corner.y]]))


def around(photograph: np.ndarray, sighting: Sighting, alone: bool) -> Window:
    """Return the photograph's own pixels round a sighting: all of them, for a close-up."""
    x, y, r, roll = sighting.pose
    width = r / IRIS_SHARE
    sides = (width, ASPECT * width) if abs(np.cos(roll)) > abs(np.sin(roll)) else (width, width)
    close_up = alone and r > CLOSE_UP * max(photograph.shape[:2])
    box = Box.whole(photograph.shape) if close_up else Box.around(x, y, *sides, photograph.shape)
    window = cut_out(photograph, box, min(max(box.width, box.height), MAX_SIDE))
    iris = Circle(x - box.x, y - box.y, r).moved(1 / window.scale)
    return window._replace(sighting=sighting._replace(pose=Pose(*iris, roll)))


def upright(photograph: np.ndarray, sighting: Sighting, side: int) -> Window:
    """Return a window ``side`` pixels wide, with the sighted eye level in its middle."""
    size, radius = (side, round(ASPECT * side)), IRIS_SHARE * side
    to_photograph = cv2.invertAffineTransform(sighting.pose.to_patch(size, radius))
    width, height = np.abs(to_photograph[:, :2]) @ size
    box = Box.around(sighting.pose.x, sighting.pose.y, width, height, photograph.shape)

    # A warp would skip pixels of a much larger eye, so such an eye is averaged down first.
    shrink = max(int(sighting.pose.r / radius), 1)
    part = cut_out(photograph, box, max(max(box.width, box.height) // shrink, 1))
    iris = Circle(*sighting.pose[:3]).moved(1, -box.x, -box.y).moved(1 / part.scale)
    warp = Pose(*iris, sighting.pose.roll).to_patch(size, radius)
    image = cv2.warpAffine(part.image, warp, size, borderMode=cv2.BORDER_REPLICATE)

    centred = Pose((size[0] - 1) / 2, (size[1] - 1) / 2, radius)
    return Window(image, box, to_photograph, sighting._replace(pose=centred))


def put_back(eye: Eye, window: Window) -> Eye:
    """Map an eye that was found in a window to the photograph."""
    disc, back = _mask_back(eye.disc, window), window.to_photograph
    return replace(
        eye,
        mask=_mask_back(eye.mask, window) & disc,
        disc=disc,
        limbus=eye.limbus.warped(back) if eye.limbus else None,
        pupil=eye.pupil.warped(back) if eye.pupil else None,
        upper_lid=_lid_back(eye.upper_lid, window),
        lower_lid=_lid_back(eye.lower_lid, window),
        limbus_ellipse=eye.limbus_ellipse.warped(back) if eye.limbus_ellipse else None,
        pupil_ellipse=eye.pupil_ellipse.warped(back) if eye.pupil_ellipse else None,
        roll=eye.roll + window.roll,
        origin=(window.box.x, window.box.y),
    )


def with_quality(eye: Eye, photograph: np.ndarray) -> Eye:
    """Measure the quality of an eye that has been `put_back`, if it has a limbus."""
    if eye.limbus is None:
        return eye
    x, y = eye.origin
    limbus, pupil = eye.limbus.moved(1, -x, -y), eye.pupil.moved(1, -x, -y) if eye.pupil else None
    quality = measure_quality(photograph[eye.box.slices], eye.mask, limbus, pupil)
    return replace(eye, quality=quality)


def _mask_back(mask: np.ndarray, window: Window) -> np.ndarray:
    x, y, width, height = window.box
    if window.scale == 1 and not window.roll and mask.shape == (height, width):
        return mask
    if window.sighting is None:
        return resize_mask(mask, width, height)

    # Only the part round the iris is warped, with a blank rim of one pixel.
    left, top, across, down = cv2.boundingRect(levels := mask * np.uint8(255))
    iris = Box(left - 1, top - 1, across + 2, down + 2).within(mask.shape)
    to_box = window.to_photograph - [[0, 0, x], [0, 0, y]]
    to_box[:, 2] += to_box[:, :2] @ (iris.x, iris.y)
    return warped_above(levels[iris.slices], 127, to_box, (height, width))


def _lid_back(lid: Parabola | None, window: Window) -> Parabola | None:
    """A turned parabola is no longer one in x, so it is fitted again across the iris."""
    if lid is None or abs(np.cos(window.roll)) < np.cos(STEEPEST_LID):
        return None
    if not window.roll:
        b, c = (window.to_photograph @ (lid.b, lid.c, 1)).tolist()
        return Parabola(lid.a / window.scale, b, c, lid.slope)
    x = window.image.shape[1] * (0.5 + IRIS_SHARE * np.linspace(-1, 1, 9))
    return fit_parabola(np.c_[x, lid(x), np.ones(len(x))] @ window.to_photograph.T)
