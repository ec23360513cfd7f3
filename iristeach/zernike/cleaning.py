"""Thresholds for pupil and lashes that suit hazy pictures, wide pupils and shaded irises."""

import cv2
import numpy as np

from iristeach.core.geometry import Box, Circle
from iristeach.core.histograms import histogram
from iristeach.core.kinds import Mask
from iristeach.core.sampling import polar
from iristeach.tan2011.boundary import ANGLES

BOX_SIDE = 2.4
"""In radii. To save time, only such a box round the iris is read."""

NOISE_BLUR, COUNT_BLUR = 1.5, 2
"""The blur of the red channel in pixels, and of a histogram in levels."""

PUPIL_RADII = np.arange(1, 24) * 0.03
SMALLEST_PUPIL = 0.2
PUPIL_SHIFTS = np.linspace(-0.1, 0.1, 5)
"""The pupil's radius, and how far its centre lies from the limbus's each way, in iris radii."""

MIDDLE = 0.7
"""No pupil reaches further than this many iris radii."""

STRAY_DARK = 0.005
"""The share of pixels that may be darker than the "darkest" level."""

DARK_ENOUGH = 0.45
"""A ring belongs to the pupil if more than this share of it is dark."""


def threshold_above_darkest(
    H: np.ndarray,
    alpha: float,
    *,
    image: np.ndarray,
    disc: np.ndarray,
    reflections: np.ndarray,
    limbus: Circle,
) -> float:
    """Return T = darkest + α (commonest - darkest), which is the paper's T if the darkest is 0.

    The commonest level is that of the iris's outer ring, as a wide pupil would outvote the iris.
    The darkest is that of the middle, as lashes may be darker than the pupil.
    """
    box, (x, y, r) = _box_of(disc, limbus)
    red, iris = cv2.GaussianBlur(image[..., 0][box], (0, 0), NOISE_BLUR), (disc & ~reflections)[box]
    middle = Circle(x, y, MIDDLE * r).mask(red.shape)
    commonest = histogram(red[iris & ~middle], sigma=COUNT_BLUR).argmax()
    total = histogram(red[iris & middle]).cumsum()
    darkest = np.searchsorted(total, STRAY_DARK * total[-1])
    return float(darkest + alpha * (commonest - darkest))


def round_pupil(
    red: np.ndarray, disc: np.ndarray, threshold: float, *, reflections: np.ndarray, limbus: Circle
) -> Mask:
    """Return the whole circle near the limbus's centre that best holds the dark pixels.

    A dark pixel votes for a circle that holds it, and a lighter one against. What lids and
    reflections hide has no vote.
    """
    box, (x, y, r) = _box_of(disc, limbus)
    dark = cv2.GaussianBlur(red[box], (0, 0), NOISE_BLUR) <= threshold
    votes = (dark - np.float32(DARK_ENOUGH)) * (disc & ~reflections)[box]
    dx, dy = r * np.reshape(np.meshgrid(PUPIL_SHIFTS, PUPIL_SHIFTS), (2, -1))
    radii = r * PUPIL_RADII
    held = np.cumsum(polar(votes, x + dx, y + dy, radii, ANGLES[::2]).sum(axis=2) * radii, axis=1)
    held[:, radii < SMALLEST_PUPIL * r] = -np.inf
    centre, ring = np.unravel_index(held.argmax(), held.shape)
    half_a_ring = radii[0] / 2
    return Circle(limbus.x + dx[centre], limbus.y + dy[centre], radii[ring] + half_a_ring).mask(
        red.shape
    )


def between_dark_ends(red: np.ndarray, ES: np.ndarray, IR: np.ndarray) -> float:
    """Return the level midway between the dark ends of two histograms, not between their peaks.

    The peaks are typical levels, so the paper's threshold takes most of a shaded band. A dark end
    is the level at which the smoothed counts first climb to their mean.
    """
    if not (ES.any() and IR.any()):
        return 0
    histograms = (histogram(red[part], sigma=COUNT_BLUR) for part in (ES, IR))
    return float(np.mean([np.argmax(H.mean() <= H) for H in histograms]))


def _box_of(disc: np.ndarray, limbus: Circle) -> tuple[tuple[slice, slice], Circle]:
    """Return the index of a box round the iris, and the limbus within that box."""
    box = Box.around(limbus.x, limbus.y, BOX_SIDE * limbus.r, BOX_SIDE * limbus.r, disc.shape)
    return box.slices, limbus.moved(1, -box.x, -box.y)
