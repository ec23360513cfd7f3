"""The flow diagram of Li et al. (section 2, figures 1 to 4).

Each function here gets ``steps``, through which it calls whichever function is now the step of a
name, and ``p``, which holds the thresholds. Pictures are 400 px long.
"""

from typing import NamedTuple

import numpy as np

from iristeach.core.errors import InputError
from iristeach.core.flow import Steps
from iristeach.core.geometry import Box, Circle, Ellipse, Parabola
from iristeach.core.method import Method, steps_of
from iristeach.core.result import Eye, Status
from iristeach.li2010 import circles, closed, highlights, lids, regions, skin, voting
from iristeach.li2010.circles import Candidate
from iristeach.li2010.model import Model, load_model
from iristeach.li2010.parameters import LiParameters
from iristeach.li2010.pictures import branch, colour_keys, step_pictures


def diagram(image: np.ndarray, steps: Steps, p: LiParameters, model: Model | None) -> Eye:
    """Segment one eye (figure 1).

    Parameters
    ----------
    image : (h, w, 3) uint8
        The RGB picture.
    steps : Steps
    p : LiParameters
    model : Model
        Only the step ``likelihood`` needs it, and asks for it by name.

    Returns
    -------
    Eye
    """
    grey, box, small = prepare(image, steps, p)
    a = algorithm_a(grey, box, small, steps, p)

    b, skin_in_b = None, 0.0
    if a.cid < p.eps_iris:
        lashes = steps.lash_mask(small, p.sigma_lashes)
        if steps.is_closed(steps.lash_line(lashes), p.eps_flat):
            return Eye.without_iris(Status.CLOSED, image.shape)
        b, skin_in_b = algorithm_b(image, grey, box, small, steps, p)

    limbus = steps.limbus(a, b, skin_in_b, p.max_skin)
    if limbus is None:
        return Eye.without_iris(Status.NO_EYE, image.shape)

    # The paper has the pupil before the lids. Neither uses the other, so the order is free.
    upper_lid, lower_lid = algorithm_c(grey, limbus, steps, p)
    disc = steps.disc(image.shape, limbus, upper_lid, lower_lid)

    cleaned = steps.without_highlights(grey, limbus, p.sigma_highlights)
    pupil = steps.pupil(cleaned, limbus, p.pupil_shift, p.pupil_min, p.pupil_max, p.sigma_cid)
    ring = disc & ~steps.pupil_mask(image.shape, pupil)
    mask = ring & ~steps.reflections(grey, ring, p.sigma_highlights)
    if not mask.any():
        return Eye.without_iris(Status.NO_EYE, image.shape)
    return Eye(Status.OK, mask, disc, limbus, pupil, upper_lid, lower_lid)


def prepare(image: np.ndarray, steps: Steps, p: LiParameters) -> tuple[np.ndarray, Box, np.ndarray]:
    """Detect the eye and clip it out (3.1), which algorithms A and B both begin with.

    Parameters
    ----------
    image : (h, w, 3) uint8
    steps, p

    Returns
    -------
    grey : (h, w) uint8
    box : Box
        The coarse eye region.
    small : (rows, columns) uint8
        The small picture: that region of ``grey``, shrunk. Its pixels are called cells.
    """
    grey = steps.grey(image)
    box = steps.coarse_region(image, p.detector_votes)
    return grey, box, steps.small(grey[box.slices], p.shrink)


def algorithm_a(
    grey: np.ndarray, box: Box, small: np.ndarray, steps: Steps, p: LiParameters
) -> Candidate:
    """Look for the limbus among the borders of grey-level clusters (figure 2).

    Parameters
    ----------
    grey, box, small
        From `prepare`.
    steps, p

    Returns
    -------
    Candidate
        The circle, and CID_K-Means.
    """
    cuts = steps.cuts(small, p.sigma_levels, p.prominence)
    levels = np.digitize(small, cuts)
    histograms = steps.cooccurrence(levels, len(cuts) + 1, p.d)
    found = search(steps.clusters(histograms, p.k), grey, box, small, steps, p)
    steps.keep(a=found)
    return found.best


def algorithm_b(
    image: np.ndarray, grey: np.ndarray, box: Box, small: np.ndarray, steps: Steps, p: LiParameters
) -> tuple[Candidate, float]:
    """Look for the limbus again, among the borders of the skin (figure 3).

    Parameters
    ----------
    image : (h, w, 3) uint8
    grey, box, small
        From `prepare`.
    steps, p

    Returns
    -------
    b : Candidate
        The circle, and CID_skin.
    skin_in_b : float
        The share of that circle that is skin.
    """
    is_skin = steps.skin(steps.likelihood(image), p.eps_skin)
    found = search(steps.dilated_skin(is_skin[box.slices], small), grey, box, small, steps, p)
    steps.keep(b=found)
    return found.best, steps.skin_in_b(is_skin, found.best.circle)


def algorithm_c(
    grey: np.ndarray, limbus: Circle, steps: Steps, p: LiParameters
) -> tuple[Parabola | None, Parabola | None]:
    """Locate the eyelids (figure 4).

    Parameters
    ----------
    grey : (h, w) uint8
    limbus : Circle
    steps, p

    Returns
    -------
    upper_lid, lower_lid : Parabola or None
        None for a lid that is not found, which then hides nothing.
    """
    gradient = steps.lid_gradient(grey, limbus, p.sigma_lids)
    above = steps.upper_edgels(gradient, limbus, p.eps_gradient)
    parabolas = steps.parabolas(above, limbus, p.eps_distance, p.eps_support)
    upper_lid = steps.upper_lid(gradient, limbus, parabolas, p.lid_reach)

    below = steps.lower_edgels(gradient, limbus, p.eps_gradient)
    return upper_lid, steps.lower_lid(below, limbus, p.eps_distance)


class Search(NamedTuple):
    """What algorithm A or B saw. The first three belong to the small picture."""

    edges: np.ndarray
    ellipse: Ellipse
    votes: np.ndarray
    circles: list[Circle]
    best: Candidate


def search(
    parts: np.ndarray, grey: np.ndarray, box: Box, small: np.ndarray, steps: Steps, p: LiParameters
) -> Search:
    """Go from a segmented picture to the best circle: the second half of figures 2 and 3.

    Parameters
    ----------
    parts : (rows, columns) int or bool
        The part of each cell: its cluster, or whether it is skin.
    grey, box, small
        From `prepare`.
    steps, p

    Returns
    -------
    Search
    """
    scale = max(box.width, box.height) / max(small.shape)  # px in a cell
    edges, gradient = steps.edges(parts, small), steps.gradient(small)
    ellipse = steps.eye_ellipse(edges, gradient, voting.EYE_SHAPES / scale)
    fine = steps.fine_edges(edges, ellipse, p.margin / scale)

    radii = steps.radii(p.r_min / scale, p.r_max / scale)
    votes = steps.circle_votes(fine, gradient, radii, p.eps)
    top = [circle.moved(scale, box.x, box.y) for circle in steps.top_circles(votes, radii, p.top)]
    if not top:
        raise InputError("the step top_circles must return at least one circle")
    cids = steps.cid(grey, top, p.sigma_cid)
    if len(cids) != len(top):
        raise InputError(f"the step cid returned {len(cids)} values for {len(top)} circles")
    return Search(edges, ellipse, votes, top, steps.best_circle(top, cids))


STEPS = steps_of(
    *(regions.grey, regions.coarse_region, regions.small, regions.cuts, regions.cooccurrence),
    *(regions.clusters, regions.edges, voting.gradient, voting.eye_ellipse, voting.fine_edges),
    *(voting.radii, voting.circle_votes, voting.top_circles, circles.cid, circles.best_circle),
    *(closed.lash_mask, closed.lash_line, closed.is_closed),
    *(skin.likelihood, skin.skin, skin.dilated_skin, skin.skin_in_b, circles.limbus),
    *(lids.lid_gradient, lids.upper_edgels, lids.parabolas, lids.upper_lid),
    *(lids.lower_edgels, lids.lower_lid, lids.disc),
    *(highlights.without_highlights, circles.pupil, circles.pupil_mask, highlights.reflections),
)

EXTRAS = {"branch": branch, "pictures": step_pictures, "keys": colour_keys}
LI2010 = Method(
    "li2010", diagram, STEPS, LiParameters(), load_model=load_model, extras=EXTRAS, kept=("a", "b")
)
