"""Pictures of what the replacements add to the paper's stages."""

from operator import attrgetter
from typing import Any

import cv2
import numpy as np

from iristeach.core import drawing
from iristeach.core.drawing import BLUE, PINK, YELLOW
from iristeach.core.flow import Flow
from iristeach.tan2011 import pictures as published
from iristeach.zernike import closed
from iristeach.zernike.features import enlarged

CLOSED_TEST = "open or closed?"
BAR_TOP, BAR_HEIGHT, FULL_BAR = 6, 10, 0.5
"""The bar's place and height in pixels, and the evidence that spans the picture."""


def evidence(flow: Flow) -> float:
    """Return what the test for a closed eye measured: 0 if no disc was found."""
    if not (flow.region.any() and flow.disc.any()):
        return 0.0
    given = flow.disc, flow.limbus, flow.grey, flow.sclera_scores, flow.iris_scores
    return closed.evidence(*given)


def closed_test(flow: Flow) -> np.ndarray:
    """Show the rings that are read, a bar of the evidence against its threshold, and lash lines."""
    lines = enlarged(closed.lash_lines(flow.image), flow.image.shape) > 0.5
    picture = drawing.tint(flow.image, lines, PINK, 0.8)
    if limbus := flow.get("limbus"):
        for radii in (closed.INSIDE, closed.OUTSIDE):
            drawing.circle(picture, limbus._replace(r=radii * limbus.r), YELLOW)
    values = max(flow.evidence, 0), flow.parameters.min_evidence
    found, needed = (round(value / FULL_BAR * (picture.shape[1] - 1)) for value in values)
    bottom = BAR_TOP + BAR_HEIGHT
    picture[BAR_TOP:bottom] = 0
    picture[BAR_TOP:bottom, :found] = BLUE
    cv2.line(picture, (needed, 0), (needed, bottom + BAR_TOP), drawing.ORANGE, 2)
    return picture


def of_every_step(flow: Flow) -> dict[str, np.ndarray]:
    """Return the paper's pictures, with the balanced light and the test for a closed eye."""
    pictures = list(published.of_every_step(flow).items())
    if "rgb" in flow.method.replaced:
        pictures.insert(1, ("balanced light", published.as_picture(flow.rgb, flow)))
    if "status" in flow.method.replaced:
        place = next(i for i, (title, _) in enumerate(pictures) if title in ("reflections", "mask"))
        pictures.insert(place, (CLOSED_TEST, closed_test(flow)))
    return dict(pictures)


KEY = {
    "where iris and its surround are compared": YELLOW,
    "evidence of an open eye": BLUE,
    "least evidence": drawing.ORANGE,
    "line of lashes": PINK,
}
"""What each colour of the test for a closed eye means."""

EXTRAS: dict[str, Any] = published.EXTRAS | {
    "pictures": of_every_step,
    "keys": lambda flow: published.KEYS | {CLOSED_TEST: KEY},
    "balanced": attrgetter("rgb"),
    "evidence": evidence,
}
