"""Read ellipses and lids off a map of log-odds."""

import cmath
import math

import cv2
import numpy as np

from iristeach.cnn.network import sigmoid
from iristeach.core.geometry import Box, Circle, Ellipse, Parabola

SMALLEST_BLOB = 4
"""In pixels of the map."""

RAYS = Circle(0, 0, 1).points(np.linspace(0, 2 * np.pi, 32, endpoint=False))
STEPS = np.linspace(0.5, 1.5, 41)
"""Where each ray is sampled, in radii of the first guess."""

SAMPLES = (RAYS[:, None] * STEPS[:, None]).astype(np.float32)
DESIGN = np.column_stack([RAYS, np.ones(len(RAYS))])
"""How far a circle's edge moves along each ray, as the circle moves across, down, and grows."""

SHARPEST = 0.4
"""No edge counts as narrower than this, in `STEPS`, so that no single ray decides."""

ROUND, OVAL = 0.03, 0.09
"""An iris is taken for a circle if its axes differ by less than the first share, as noise makes
them do. Beyond the second share it keeps its measured shape."""

LID_REACH, FEWEST_LID_POINTS = 1.5, 8
"""A lid is fitted within this many radii of the iris, if it shows in this many columns."""

STIFFNESS = np.diag([1.0, 1e-6, 0.0])
"""The cost of a lid's bend, slope and height. A lid that shows well bends 5% less for it."""


def largest_blob(mask: np.ndarray) -> np.ndarray:
    """Return the largest connected part of a boolean picture."""
    count, parts = cv2.connectedComponents(mask.view(np.uint8))
    return parts == np.bincount(parts[mask]).argmax() if count > 2 else mask


def blob_ellipse(log_odds: np.ndarray) -> Ellipse | None:
    """Return the ellipse with the centre, area and second moments of a map's largest blob."""
    blob = cv2.moments(largest_blob(log_odds > 0).view(np.uint8))
    if (area := blob["m00"]) < SMALLEST_BLOB:
        return None
    own_width = area / 6  # each pixel is a square, not a point
    spread = blob["mu20"] + blob["mu02"] + own_width
    lean = complex(blob["mu20"] - blob["mu02"], 2 * blob["mu11"])
    stretch, radius = ((spread + abs(lean)) / (spread - abs(lean))) ** 0.25, (area / np.pi) ** 0.5
    x, y, angle = blob["m10"] / area, blob["m01"] / area, cmath.phase(lean) / 2
    return Ellipse(x, y, radius * stretch, radius / stretch, angle)


def with_shape(ellipse: Ellipse, ratio: float, angle: float) -> Ellipse:
    """Return the ellipse of the same centre and area whose axes ``a / b`` have this ratio."""
    radius = (ellipse.a * ellipse.b) ** 0.5
    return Ellipse(ellipse.x, ellipse.y, radius * ratio**0.5, radius / ratio**0.5, angle)


def rounded(ellipse: Ellipse) -> Ellipse:
    """Make an ellipse a circle, unless it is plainly oval."""
    excess = float(np.interp(ellipse.a / ellipse.b - 1, (ROUND, OVAL, 99), (0, OVAL, 99)))
    return with_shape(ellipse, 1 + excess, ellipse.angle)


def fitted(log_odds: np.ndarray, guess: Ellipse) -> Ellipse:
    """Move and resize an ellipse to fit the edge of a map. Its shape stays.

    Behind a lid or a reflection the edge is only a guess, and the log-odds fall gently there.
    So each point of the edge counts by how steeply they fall.
    """
    x, y, a, b, angle = guess
    cos, sin = math.cos(angle), math.sin(angle)
    from_circle = np.array([[a * cos, -b * sin, x], [a * sin, b * cos, y]])
    xs, ys = cv2.split(cv2.transform(SAMPLES, from_circle))
    probability = sigmoid(cv2.remap(log_odds, xs, ys, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE))
    reach = STEPS[0] + (probability.sum(axis=1) - 0.5) * (STEPS[1] - STEPS[0])
    weights = (SHARPEST + (probability * (1 - probability)).sum(axis=1, keepdims=True)) ** -2
    fit = cv2.solve(DESIGN * weights, reach[:, None] * weights, flags=cv2.DECOMP_SVD)[1]
    dx, dy, size = fit.ravel().tolist()
    x, y = (from_circle @ (dx, dy, 1)).tolist()
    return Ellipse(x, y, a * size, b * size, angle)


def chained(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the 2x3 matrix that does what one such matrix does, and then another."""
    return second @ np.concatenate([first, [(0, 0, 1)]])


def filled(ellipse: Ellipse, shape: tuple[int, ...]) -> np.ndarray:
    """Return `Ellipse.mask`, in a time that does not grow with the picture."""
    side = 2 * max(ellipse.a, ellipse.b) + 2
    box, mask = Box.around(ellipse.x, ellipse.y, side, side, shape), np.zeros(shape[:2], bool)
    mask[box.slices] = ellipse.moved(1, -box.x, -box.y).mask((box.height, box.width))
    return mask


def lid_edges(opening: np.ndarray, inside: np.ndarray, iris: Ellipse) -> list[np.ndarray]:
    """Return (n, 2) points x, y of the top edge of the map "opening", and of its bottom edge.

    Only the part near the iris is used. Where the opening runs out of the photograph, in which
    ``inside`` is 1, its edge is no lid.
    """
    gap = largest_blob(opening > 0)
    x = np.flatnonzero(gap.any(axis=0))
    x = x[np.abs(x - iris.x) < LID_REACH * iris.a]
    top, bottom = gap[:, x].argmax(axis=0), len(gap) - 1 - gap[::-1, x].argmax(axis=0)
    well_inside = cv2.erode(inside, np.ones((3, 3), np.uint8), borderValue=0) > 0
    return [np.array([x, y + dy]).T[well_inside[y, x]] for y, dy in ((top, -0.5), (bottom, 0.5))]


def lid_curve(edge: np.ndarray, to_image: np.ndarray, radius: float) -> Parabola | None:
    """Fit a parabola in the picture to an edge in a patch, near an iris of this radius.

    A short stretch says little about how a lid bends, and a free parabola through it would shoot
    away on both sides. So bending has a small cost, as in ridge regression.
    """
    if len(edge) < FEWEST_LID_POINTS:
        return None
    x, y = to_image[:, :2] @ edge.T + to_image[:, 2:]
    design = np.vander((x - (middle := float(x.mean()))) / radius, 3)
    a, slope, c = np.linalg.solve(design.T @ design + STIFFNESS, design.T @ y).tolist()
    return Parabola(a / radius**2, middle, c, slope / radius)
