"""Quality values of a segmented eye, in the manner of ISO/IEC 29794-6.

The standard is written for near-infrared scanners. These values follow its ideas, not its
formulas, so its thresholds do not apply to them.
"""

from typing import NamedTuple

import cv2
import numpy as np

from iristeach.core.geometry import Box, Circle
from iristeach.core.sampling import sample

RAYS, RADII = Circle(0, 0, 1).points(np.linspace(-0.1, 0.5, 9)), ((0.75, 0.85), (1.15, 1.25))
ARCS = np.array([r * RAYS * (side, 1) for pair in RADII for side in (1, -1) for r in pair])
"""Points x, y in limbus radii, just below the horizontal, where lids seldom reach: two arcs on the
right of the iris, two on its left, and then the same on the sclera."""


class Quality(NamedTuple):
    """How fit an iris is for recognition. Higher is better.

    Attributes
    ----------
    usable_area : float
        The percentage of the ring between pupil and limbus that nothing hides.
    radius : float
        Of the limbus, in pixels of the photograph.
    contrast, sharpness : float
        From 0 to 100. See `limbus_contrast` and `sharpness`.
    """

    usable_area: float
    radius: float
    contrast: float
    sharpness: float


def limbus_contrast(grey: np.ndarray, limbus: Circle) -> float:
    """Return ``100 |sclera - iris| / (sclera + iris)`` on the side where that is greater.

    In near infrared the iris may be the brighter of the two. Each grey is the mean of the middle
    third of the values on its arcs, which ignores a glint or a lash. One side is enough, as a
    sideways gaze hides the other.
    """
    arcs = sample(grey, limbus.x + limbus.r * ARCS[..., 0], limbus.y + limbus.r * ARCS[..., 1])
    thirds = np.sort(arcs.reshape(4, -1)).reshape(2, 2, 3, -1)
    iris, sclera = thirds[:, :, 1].mean(axis=-1)
    return float(100 * (np.abs(sclera - iris) / np.maximum(sclera + iris, 1)).max())


def sharpness(grey: np.ndarray) -> float:
    """Return the percentage of a picture's edge energy that a little more blur would destroy.

    What is blurred already has little to lose. The picture is first brought to 64 pixels
    across, so that the value depends on neither size nor brightness.
    """
    how = cv2.INTER_AREA if grey.shape[1] > 64 else cv2.INTER_CUBIC
    small = cv2.resize(grey, (64, 64), interpolation=how).astype(np.float32)
    fine, coarse = (
        sum(cv2.norm(cv2.Sobel(level, -1, dx, 1 - dx), cv2.NORM_L2SQR) for dx in (0, 1))
        for level in (small, cv2.GaussianBlur(small, (0, 0), 1.5))
    )
    return 100 * max(0, 1 - coarse / fine) if fine > 1 else 0.0


def measure_quality(
    image: np.ndarray, mask: np.ndarray, limbus: Circle, pupil: Circle | None
) -> Quality:
    """Measure one eye in an RGB cut-out at the photograph's own resolution."""
    ring = np.pi * (limbus.r**2 - (pupil.r**2 if pupil else 0))
    box = Box.around(limbus.x, limbus.y, 2.6 * limbus.r, 2.6 * limbus.r, image.shape)
    grey = cv2.cvtColor(image[box.slices], cv2.COLOR_RGB2GRAY)
    return Quality(
        usable_area=float(min(100, 100 * np.count_nonzero(mask) / max(ring, 1))),
        radius=float(limbus.r),
        contrast=limbus_contrast(grey, limbus.moved(1, -box.x, -box.y)),
        sharpness=sharpness(grey),
    )
