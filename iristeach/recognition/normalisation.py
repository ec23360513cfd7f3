"""Unroll an iris into a rectangle: Daugman's rubber sheet model."""

import cv2
import numpy as np

from iristeach.core.errors import InputError
from iristeach.core.framing import CLOSE_UP
from iristeach.core.geometry import Box, Circle, Ellipse
from iristeach.core.images import ImageLike, as_rgb
from iristeach.core.result import Eye
from iristeach.core.sampling import sample

Outline = Circle | Ellipse

ROWS, COLUMNS = 32, 256
"""The size of a rubber sheet, unless another is asked for."""

MAX_SIDE = 4096
"""The most rows or columns that a sheet may have."""

SMOOTHING = 0.34
"""The σ of the blur that keeps a large iris from aliasing, in columns at the limbus."""


def rubber_sheet(
    image: ImageLike,
    mask: np.ndarray,
    limbus: Outline,
    pupil: Outline,
    size: tuple[int, int] = (ROWS, COLUMNS),
    roll: float = 0.0,
) -> tuple[np.ndarray, np.ndarray]:
    """Unroll the ring between pupil and limbus, and its mask with it.

    The point (ρ, θ) is read at (1 - ρ) pupil(θ) + ρ limbus(θ).

    Parameters
    ----------
    image : path or array
        RGB or grey.
    mask : (h, w) bool
        True on usable iris.
    limbus, pupil : Circle or Ellipse
    size : (int, int)
        The sheet's rows and columns.
    roll : float
        The tilt of the eye, in radians clockwise. The sheet starts at the eye's own 3 o'clock.

    Returns
    -------
    sheet : (rows, columns) float32
        Grey levels, with the pupil at the top and θ running clockwise from 3 o'clock.
    usable : (rows, columns) bool
        False where ``mask`` is, and outside the picture.
    """
    rows, columns = size
    if not (0 < rows <= MAX_SIDE and 0 < columns <= MAX_SIDE):
        raise InputError(f"a sheet has 1 to {MAX_SIDE} rows and columns, not {rows}x{columns}")
    image = as_rgb(image)
    if mask.shape != image.shape[:2]:
        raise InputError(f"the mask has shape {mask.shape}, but the image {image.shape[:2]}")

    # Only the pixels round the iris are needed, with a margin for the blur.
    radius = max(limbus[2:4])
    box = Box.around(limbus.x, limbus.y, 2.2 * radius + 8, 2.2 * radius + 8, image.shape)
    grey = cv2.cvtColor(image[box.slices], cv2.COLOR_RGB2GRAY).astype(np.float32)
    iris = (mask[box.slices] > 0).astype(np.float32)

    theta = roll + np.arange(columns) * 2 * np.pi / columns
    rho = (np.arange(rows)[:, None, None] + 0.5) / rows
    points = (1 - rho) * pupil.points(theta) + rho * limbus.points(theta)
    x, y = points[..., 0] - box.x, points[..., 1] - box.y

    # A point is usable if all the pixels that it is mixed from are. None outside the picture is.
    usable = sample(np.pad(iris, 1), x + 1, y + 1) > 0.99
    sigma = SMOOTHING * 2 * np.pi * radius / columns
    sheet, iris_only, weight = (
        sample(cv2.GaussianBlur(layer, (0, 0), sigma), x, y) for layer in (grey, grey * iris, iris)
    )
    # The blur must bring nothing from outside the mask into a usable point.
    return np.divide(iris_only, weight, out=sheet, where=usable), usable


def normalise(
    image: ImageLike, eye: Eye, size: tuple[int, int] = (ROWS, COLUMNS)
) -> tuple[np.ndarray, np.ndarray]:
    """Unroll one eye of a segmented photograph, as if seen from the front. See `usual_roll`.

    Parameters
    ----------
    image : path or array
        The photograph, such as ``result.image``.
    eye : Eye
        One of ``result.eyes``.
    size : (int, int)
        Rows and columns, such as (64, 512).

    Returns
    -------
    strip : (rows, columns) uint8
    mask : (rows, columns) bool
        True on usable iris. See `rubber_sheet`.

    Raises
    ------
    InputError
        If the eye has no `outlines`.
    """
    image = as_rgb(image)
    sheet, usable = rubber_sheet(*cut_out(image, eye), size, usual_roll(image, eye))
    return np.rint(sheet).astype(np.uint8), usable


def cut_out(image: np.ndarray, eye: Eye) -> tuple[np.ndarray, np.ndarray, Outline, Outline]:
    """Return the picture, mask, limbus and pupil of an eye, all within its box."""
    if (found := outlines(eye)) is None:
        raise InputError(f"this eye cannot be unrolled ({why_not(eye)})")
    limbus, pupil = (outline.moved(1, -eye.box.x, -eye.box.y) for outline in found)
    return image[eye.box.slices], eye.mask, limbus, pupil


def usual_roll(image: np.ndarray, eye: Eye) -> float:
    """Return the tilt to take out of a sheet: an eye's roll in a portrait, and none in a close-up.

    A scanner holds the head upright, and its close-ups show too little of the face to measure a
    roll by. A wrong one would put the sheet beyond the reach of the rotation search.
    """
    close_up = eye.limbus is None or eye.limbus.r > CLOSE_UP * max(image.shape[:2])
    return 0.0 if close_up else eye.roll


def outlines(eye: Eye) -> tuple[Outline, Outline] | None:
    """Return the limbus and the pupil between which to unroll an eye, or None if it lacks one.

    They are the ellipses where the method gives them, and else its circles. From a method that
    gives only a mask, they are the circles round the mask and round its largest hole.
    """
    if not eye.mask.any():
        return None
    limbus, pupil = eye.limbus_ellipse or eye.limbus, eye.pupil_ellipse or eye.pupil
    if limbus is None:
        ring = _largest_contour(eye.mask)
        inside = cv2.fillConvexPoly(np.zeros(eye.mask.shape, np.uint8), cv2.convexHull(ring), 1)
        limbus = _circle_round(ring).moved(1, *eye.origin)
        # The hull also takes in slivers along a ragged edge. Opening removes them.
        holes = cv2.morphologyEx(inside & ~eye.mask, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        if holes.any():
            pupil = _circle_round(_largest_contour(holes)).moved(1, *eye.origin)
    return (limbus, pupil) if pupil and 0 < max(pupil[2:4]) < max(limbus[2:4]) else None


def why_not(eye: Eye) -> str:
    """Say in a word or two why an eye has no `outlines`."""
    return "no pupil" if eye.mask.any() else str(eye.status)


def _largest_contour(mask: np.ndarray) -> np.ndarray:
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return max(contours, key=cv2.contourArea)


def _circle_round(contour: np.ndarray) -> Circle:
    (x, y), r = cv2.minEnclosingCircle(contour)
    return Circle(x, y, r)
