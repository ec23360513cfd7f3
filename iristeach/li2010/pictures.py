"""A picture of every step, and the way that an eye took. Nothing here is part of the method."""

import cv2
import numpy as np

from iristeach.core import drawing
from iristeach.core.flow import Flow


def branch(flow: Flow) -> str:
    """Return the way that an eye took through figure 1.

    Parameters
    ----------
    flow : Flow

    Returns
    -------
    {"A", "closed", "B", "A after B"}
    """
    if flow.get("b"):
        return "A after B" if flow.limbus in (flow.a.best.circle, None) else "B"
    return "closed" if flow.get("is_closed") else "A"


def step_pictures(flow: Flow) -> dict[str, np.ndarray]:
    """Draw the steps that a flow took.

    Parameters
    ----------
    flow : Flow

    Returns
    -------
    dict
        A picture for each title, in order. All have the size of the flow's image.
    """
    pictures = {
        "Coarse eye region": enlarged(flow, flow.small),
        "Quantised greys": enlarged(flow, np.digitize(flow.small, flow.cuts)),
        "K-Means clusters": enlarged(flow, flow.clusters),
    } | _search(flow, "A", "edges", flow.a.edges)
    if flow.branch != "A":
        lashes = pictures["Closed-eye test"] = enlarged(flow, flow.lash_mask)
        drawing.curve(lashes, in_image(flow, flow.lash_line), drawing.ORANGE, 2)
    if flow.get("b"):
        pictures |= _search(flow, "B", "skin", flow.dilated_skin)
    if flow.get("limbus"):
        lids = pictures["Eyelid edgels and parabolas"] = flow.image.copy()
        drawing.outlines(lids, flow.limbus, None, flow.upper_lid, flow.lower_lid)
        for x, y in np.rint(np.r_[flow.upper_edgels, flow.lower_edgels]).astype(int).tolist():
            cv2.circle(lids, (x, y), 1, drawing.BLUE, cv2.FILLED)
        inner = drawing.tint(flow.image, flow.reflections, drawing.BLUE, 0.8)
        drawing.outlines(inner, flow.limbus, flow.pupil)
        pictures["Highlights and pupil"] = inner
    return pictures | {"Mask": flow.eye.mask}


def enlarged(flow: Flow, values: np.ndarray) -> np.ndarray:
    """Show values of the small picture in their place in the image.

    Parameters
    ----------
    flow : Flow
    values : (rows, columns) array

    Returns
    -------
    (h, w, 3) uint8
        Black at 0, and white at the greatest value.
    """
    box, picture = flow.coarse_region, np.zeros_like(flow.image)
    shades = (values / max(values.max(), 1e-6) * 255).astype(np.uint8)
    large = cv2.resize(shades, (box.width, box.height), interpolation=cv2.INTER_NEAREST_EXACT)
    picture[box.slices] = large[..., None]
    return picture


def in_image(flow: Flow, points: np.ndarray) -> np.ndarray:
    """Take points from the small picture to the image.

    Parameters
    ----------
    flow : Flow
    points : (n, 2) float
        x, y in cells.

    Returns
    -------
    (n, 2) float
        x, y in px.
    """
    box = flow.coarse_region
    return (points + 0.5) * max(box.width, box.height) / max(flow.small.shape) - 0.5 + box[:2]


def _search(flow: Flow, name: str, shown: str, mask: np.ndarray) -> dict[str, np.ndarray]:
    search, outlined, circled = getattr(flow, name.lower()), enlarged(flow, mask), flow.image.copy()
    outline = search.ellipse.points(np.linspace(0, 2 * np.pi, 73))
    drawing.curve(outlined, in_image(flow, outline), drawing.ORANGE, 2)
    for circle in search.circles:
        drawing.circle(circled, circle, drawing.BLUE)
    drawing.circle(circled, search.best.circle, drawing.YELLOW, 2)
    return {
        f"{name}: {shown} and eye ellipse": outlined,
        f"{name}: Hough votes": enlarged(flow, search.votes.max(axis=0)),
        f"{name}: top circles and the best": circled,
    }


def colour_keys(flow: Flow) -> dict[str, dict[str, drawing.Colour]]:
    """Say what the colours mean in the `step_pictures`.

    Parameters
    ----------
    flow : Flow

    Returns
    -------
    dict
        For each title, the colour of each thing that is drawn.
    """
    ellipse, limbus = {"eye ellipse": drawing.ORANGE}, {"limbus": drawing.YELLOW}
    circles = {"top circles": drawing.BLUE, "highest CID": drawing.YELLOW}
    return {
        "A: edges and eye ellipse": ellipse,
        "A: top circles and the best": circles,
        "Closed-eye test": {"lash line": drawing.ORANGE},
        "B: skin and eye ellipse": ellipse,
        "B: top circles and the best": circles,
        "Eyelid edgels and parabolas": limbus | {"edgels": drawing.BLUE, "lids": drawing.ORANGE},
        "Highlights and pupil": limbus | {"highlights": drawing.BLUE, "pupil": drawing.PINK},
    }
