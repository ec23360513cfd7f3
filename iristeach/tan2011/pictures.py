"""A picture of each stage. This is no part of the paper, and need not be read."""

import cv2
import numpy as np

from iristeach.core import drawing
from iristeach.core.drawing import BLUE, ORANGE, PINK, YELLOW
from iristeach.core.flow import Flow
from iristeach.tan2011 import centre, iris
from iristeach.tan2011.boundary import from_polar

COLOURS = ("saturation", "normalised blue", "Cr - Cb", "2R - G - B", "mean of RGB")


def of_every_step(flow: Flow) -> dict[str, np.ndarray]:
    """Draw each stage, as far as a flow got.

    Parameters
    ----------
    flow : Flow

    Returns
    -------
    dict
        Pictures of the size of ``flow.image``, by title.
    """
    calls = flow.calls
    features = dict(zip(COLOURS, flow.colour_maps, strict=True))
    pictures = {"eye": flow.image} | {k: stretched(v, flow) for k, v in features.items()}
    pictures["sclera score"] = as_picture(flow.sclera_scores, flow)
    for call in (call for call in calls if call.step == "moments"):
        pictures[f"Z(6, 0) at radius {call.arguments[1]}"] = stretched(call.result, flow)
    for name, shares in zip(iris.DIRECTIONS, np.moveaxis(flow.proportions, -1, 0), strict=False):
        pictures[f"sclera to the {name}"] = stretched(shares, flow)
    pictures["iris score"] = as_picture(flow.iris_scores, flow)
    pictures["classified iris"] = drawing.tint(flow.image, flow.region)
    if flow.region.any():
        pictures |= _outline(flow)
    if flow.get("lashes") is not None:
        pictures["reflections"] = drawing.tint(flow.image, flow.reflections, ORANGE, 0.9)
        pictures["pupil"] = drawing.tint(flow.image, flow.pupil_mask, PINK, 0.7)
        band = drawing.tint(flow.image, flow.band, BLUE, 0.3)
        pictures["lashes and shadow"] = drawing.tint(band, flow.lashes, YELLOW, 0.8)
    return pictures | {"mask": drawing.tint(flow.image, flow.eye.mask)}


def as_picture(values: np.ndarray, flow: Flow) -> np.ndarray:
    """Show 0 as black and 1 as white.

    Parameters
    ----------
    values : float array of any height and width
    flow : Flow

    Returns
    -------
    uint8 array of the size of ``flow.image``
    """
    levels = np.rint(255 * values.clip(0, 1)).astype(np.uint8)
    return cv2.resize(levels, flow.image.shape[1::-1], interpolation=cv2.INTER_NEAREST)


def stretched(values: np.ndarray, flow: Flow) -> np.ndarray:
    """Show the lowest value as black and the highest as white.

    Parameters
    ----------
    values : float array of any height and width
    flow : Flow

    Returns
    -------
    uint8 array of the size of ``flow.image``
    """
    return as_picture((values - values.min()) / (np.ptp(values) or 1), flow)


def centre_steps(flow: Flow) -> list[centre.Round]:
    """Return the rounds of the paper's search for the centre (figure 4).

    Parameters
    ----------
    flow : Flow

    Returns
    -------
    list of Round
    """
    return centre.centre_steps(flow.edges, flow.region, flow.parameters.rounds)


def _outline(flow: Flow) -> dict[str, np.ndarray]:
    search, boundary, lids = (flow.image.copy() for _ in range(3))
    drawing.circle(search, flow.centre, YELLOW)
    points, circle = flow.centre_steps[-1]
    _dots(search, np.r_[points if circle == flow.centre else points[:0], [flow.centre[:2]]], 3)
    angles, radii = flow.polar_edgels.T
    drawing.curve(boundary, np.r_[flow.boundary, flow.boundary[:1]], YELLOW)
    _dots(boundary, from_polar(flow.centre, angles, radii), 1)
    drawing.outlines(lids, flow.limbus, None, flow.upper_lid, flow.lower_lid)
    _dots(lids, np.vstack(flow.lid_edgels), 1)
    return {"combined edges": flow.edges, "centre": search, "boundary": boundary, "eyelids": lids}


def _dots(picture: np.ndarray, points: np.ndarray, radius: int) -> None:
    for x, y in np.rint(points).astype(int).tolist():
        cv2.circle(picture, (x, y), radius, BLUE, cv2.FILLED)


KEYS = {
    "classified iris": {"classified as iris": BLUE},
    "centre": {"control points and centre": BLUE, "circle": YELLOW},
    "boundary": {"edge points": BLUE, "refined boundary": YELLOW},
    "eyelids": {"edge points": BLUE, "eyelids": ORANGE, "limbus": YELLOW},
    "reflections": {"reflections": ORANGE},
    "pupil": {"pupil": PINK},
    "lashes and shadow": {"band under the lid": BLUE, "lashes and shadow": YELLOW},
    "mask": {"usable iris": BLUE},
}
"""What each colour means, by the picture's title."""

EXTRAS = {"pictures": of_every_step, "keys": lambda flow: KEYS, "centre_steps": centre_steps}
