"""The flow diagram of Li et al. (section 2, figures 1 to 4)."""

from typing import NamedTuple

import numpy as np

from iristeach.core.errors import InputError
from iristeach.core.flow import Steps
from iristeach.core.geometry import Box, Circle, Ellipse, Parabola
from iristeach.core.method import Method, steps_of
from iristeach.core.result import Eye, Status
from iristeach.li2010 import circles, closed, highlights, lids, regions, skin, voting
from iristeach.li2010.parameters import LiParameters
from iristeach.li2010.pictures import colour_keys, step_pictures


def diagram(image: np.ndarray, steps: Steps, p: LiParameters, model: None) -> Eye:
    """Segment one eye (figure 1). ``p`` holds the thresholds, and the method has no model."""
    grey = steps.grey(image)
    coarse = steps.coarse_region(image, p.detector_votes)
    small = steps.small(grey[coarse.slices], p.shrink)

    # Algorithm A (figure 2) looks for the limbus among the borders of grey-level clusters.
    cuts = steps.cuts(small, p.sigma_levels, p.prominence)
    histograms = steps.cooccurrence(np.digitize(small, cuts), len(cuts) + 1, p.d)
    a = search(steps.clusters(histograms, p.k), small, grey, coarse, steps, p)
    steps.keep(a=a)

    b, skin_in_b = None, 0.0
    if a.best.cid < p.eps_iris:
        lashes = steps.lash_mask(small, p.sigma_lashes)
        if steps.is_closed(steps.lash_line(lashes), p.eps_flat):
            steps.keep(branch="closed")
            return Eye.without_iris(Status.CLOSED, image.shape)

        # Algorithm B (figure 3) tries again among the borders of the skin.
        is_skin = steps.skin(steps.likelihood(image), p.eps_skin)
        b = search(steps.dilated_skin(is_skin[coarse.slices], small), small, grey, coarse, steps, p)
        skin_in_b = steps.skin_in_b(is_skin, b.best.circle)
        steps.keep(b=b)

    limbus = steps.limbus(a.best, b.best if b else None, skin_in_b, p.max_skin)
    steps.keep(branch="A" if b is None else "A after B" if limbus in (a.best.circle, None) else "B")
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


class Search(NamedTuple):
    """What algorithm A or B saw. The first three belong to the small picture."""

    edges: np.ndarray
    ellipse: Ellipse
    votes: np.ndarray
    circles: list[Circle]
    best: circles.Candidate


def search(
    parts: np.ndarray, small: np.ndarray, grey: np.ndarray, box: Box, steps: Steps, p: LiParameters
) -> Search:
    """Go from a segmented small picture to the best circle, as algorithms A and B both do."""
    scale = max(box.width, box.height) / max(small.shape)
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


def algorithm_c(
    grey: np.ndarray, limbus: Circle, steps: Steps, p: LiParameters
) -> tuple[Parabola | None, Parabola | None]:
    """Locate the upper and the lower eyelid (figure 4)."""
    gradient = steps.lid_gradient(grey, limbus, p.sigma_lids)
    above = steps.upper_edgels(gradient, limbus, p.eps_gradient)
    parabolas = steps.parabolas(above, limbus, p.eps_distance, p.eps_support)
    upper_lid = steps.upper_lid(gradient, limbus, parabolas, p.lid_reach)
    below = steps.lower_edgels(gradient, limbus, p.eps_gradient)
    return upper_lid, steps.lower_lid(below, limbus, p.eps_distance)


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

EXTRAS = {"pictures": step_pictures, "keys": colour_keys}
LI2010 = Method("li2010", diagram, STEPS, LiParameters(), extras=EXTRAS, kept=("a", "b", "branch"))
