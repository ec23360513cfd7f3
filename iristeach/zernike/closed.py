"""A test for a closed eye. The paper has none, and finds an iris in every picture."""

import cv2
import numpy as np

from iristeach.core.geometry import Circle
from iristeach.core.result import Status
from iristeach.core.sampling import polar
from iristeach.tan2011.boundary import ANGLES
from iristeach.zernike.contrast import trust
from iristeach.zernike.features import balance, enlarged, log_intensity

INSIDE, OUTSIDE, BESIDE = 0.85, 1.15, 1.25
"""Where iris, what surrounds it and sclera are read, in radii."""

WHITEST = 12
"""Of the 90 directions, so many need to show sclera. An eye that looks aside has it on one side."""

LEAST_RADIUS = 35
"""In pixels. A smaller circle gets no credit for being full, as it fits among any lashes."""

BLACK, MOST_BLACK, GRID = 4, 1 / 3, 10
"""The classifiers judge colour against the skin round the eye, and take an iris on a black ground
for sclera. So only this share of the picture, read on a grid, may be as dark as that level."""

LINE_HEIGHT, LINE_DARKNESS, LINE_LENGTH, MOST_LINES = 9, 0.3, 30, 0.12
"""A line of lashes in the balanced picture: its greatest height and least length in pixels, how
much darker it is in log units, and the largest share of the picture that such lines may cover."""


def evidence(
    disc: np.ndarray,
    limbus: Circle,
    grey: np.ndarray,
    sclera_scores: np.ndarray,
    iris_scores: np.ndarray,
) -> float:
    """Multiply the brightening across the limbus, the sclera beside it, and how iris fills it.

    Each runs from about 0 to 1. The product is near 0.3 for a clear open eye, and 0 if any of the
    three signs is missing.
    """
    x, y, r = limbus
    iris = enlarged(iris_scores, disc.shape) * disc
    inside, outside = polar(grey, x, y, (INSIDE * r, OUTSIDE * r), ANGLES)
    visible = polar(iris, x, y, [INSIDE * r], ANGLES)[0] > 0
    sclera = polar(enlarged(sclera_scores, disc.shape), x, y, [BESIDE * r], ANGLES)[0]
    brightening = np.average((outside - inside) * visible, weights=trust(ANGLES))
    sclera_beside = np.sort(sclera)[-WHITEST:].mean()
    filling = iris.sum() / (np.pi * max(r, LEAST_RADIUS) ** 2)
    return float(brightening * sclera_beside * filling)


def lash_lines(image: np.ndarray) -> np.ndarray:
    """Return a small boolean picture of the long, thin, dark lines in (h, w, 3) uint8 RGB."""
    probe = np.ones((LINE_HEIGHT, 1), np.uint8)
    thin = (
        cv2.morphologyEx(log_intensity(balance(image)), cv2.MORPH_BLACKHAT, probe) > LINE_DARKNESS
    )
    _, lines, boxes, _ = cv2.connectedComponentsWithStats(thin.astype(np.uint8))
    long = boxes[:, cv2.CC_STAT_WIDTH] >= LINE_LENGTH
    return thin & long[lines.astype(int)] & (thin.mean() < MOST_LINES)


def open_or_closed(
    disc: np.ndarray,
    *,
    image: np.ndarray,
    sclera_scores: np.ndarray,
    iris_scores: np.ndarray,
    min_evidence: float,
    grey: np.ndarray | None = None,
    limbus: Circle | None = None,
) -> Status:
    """Accept a disc with enough `evidence`. Otherwise a line of lashes tells closed from no eye."""
    if np.mean(image[::GRID, ::GRID].max(axis=2) <= BLACK) > MOST_BLACK:
        return Status.NO_EYE
    if grey is not None and limbus and disc.any():
        found = evidence(disc, limbus, grey, sclera_scores, iris_scores)
        if found > min_evidence:
            return Status.OK
    return Status.CLOSED if lash_lines(image).any() else Status.NO_EYE
