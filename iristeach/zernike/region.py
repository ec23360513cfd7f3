"""From the iris classifier's scores to one patch of iris."""

import cv2
import numpy as np
from scipy import ndimage

from iristeach.core.geometry import Circle, Sighting
from iristeach.core.images import resize
from iristeach.core.kinds import Mask
from iristeach.tan2011.boundary import refined_mask
from iristeach.zernike.features import SIDE, enlarged

BLUR = 1.0
"""Of the scores, in pixels of the small copy."""

STRAND = 0.3
"""What is thinner than this share of the thickest patch is a strand."""

NEAR_SIGHTING = 1.3
"""If the learned finder saw the eye, iris is sought within so many of its radii."""

SURE_IRIS, SURE_SCLERA = 4, 8
"""Powers of the scores, which leave only the values near 1."""


def above_threshold(iris_scores: np.ndarray, threshold: float, *, image: np.ndarray) -> Mask:
    """The paper's rule, for scores that come from a small copy of the picture."""
    return enlarged(iris_scores, image.shape) > threshold


def best_patch(
    iris_scores: np.ndarray,
    threshold: float,
    *,
    sclera_scores: np.ndarray,
    image: np.ndarray,
    sighting: Sighting | None,
) -> Mask:
    """Return the most convincing patch of scores above ``threshold``, at the size of ``image``.

    Holes, such as reflections, are filled, and strands, such as the line of the lashes, are cut
    off. In the choice between patches, pixels that surely are sclera have no say.
    """
    iris, sclera = (resize(s.astype(np.float32), SIDE) for s in (iris_scores, sclera_scores))
    iris = cv2.GaussianBlur(iris, (0, 0), BLUR)
    if sighting:
        x, y, r, _ = sighting.pose
        iris *= Circle(x, y, NEAR_SIGHTING * r).moved(SIDE / max(image.shape)).mask(iris.shape)
    above = ndimage.binary_fill_holes(iris > threshold).astype(np.uint8)

    depth = cv2.distanceTransform(np.pad(above, 1), cv2.DIST_L2, 3).max()
    width = 2 * max(int(STRAND * depth), 1) + 1
    probe = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width))
    count, patches = cv2.connectedComponents(cv2.morphologyEx(above, cv2.MORPH_OPEN, probe))
    if count == 1:
        return np.zeros(image.shape[:2], bool)

    conviction = iris**SURE_IRIS * (1 - sclera**SURE_SCLERA)
    best = 1 + np.bincount(patches.ravel(), conviction.ravel())[1:].argmax()
    return enlarged(patches == best, image.shape) > 0.5


def whole_outline(boundary: np.ndarray, shape: tuple[int, int]) -> Mask:
    """Return all that lies inside a boundary of (n, 2) points, whatever the classifier said."""
    return refined_mask(boundary, shape)
