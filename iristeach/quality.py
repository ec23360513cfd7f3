"""Quality values of a segmented eye, in the manner of ISO/IEC 29794-6."""

from typing import NamedTuple

import numpy as np

from iristeach.geometry import Circle


class Quality(NamedTuple):
    """How fit an iris is for recognition."""

    usable_area: float
    radius: float


def measure_quality(
    image: np.ndarray, mask: np.ndarray, limbus: Circle, pupil: Circle | None
) -> Quality:
    """Measure one eye in an RGB cut-out at the photograph's own resolution."""
    ring = np.pi * (limbus.r**2 - (pupil.r**2 if pupil else 0))
    return Quality(float(min(100, 100 * mask.sum() / max(ring, 1))), limbus.r)
