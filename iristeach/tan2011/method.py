"""The block diagram of the paper's figure 2."""

from dataclasses import replace

import numpy as np

from iristeach.classifiers.colour import refuse_grey
from iristeach.classifiers.model import Model
from iristeach.classifiers.probe import refuse_other_features
from iristeach.core.flow import Steps
from iristeach.core.geometry import fit_circle
from iristeach.core.method import Method, Step
from iristeach.core.result import Eye, Status
from iristeach.tan2011 import boundary, centre, classification, cleaning, iris, lids, sclera
from iristeach.tan2011.parameters import FOR_SVMS, TanParameters
from iristeach.tan2011.pictures import EXTRAS


def diagram(image: np.ndarray, steps: Steps, p: TanParameters, model: Model) -> Eye:
    """Segment one close-up of an eye, as in the paper's figure 2.

    Parameters
    ----------
    image : (h, w, 3) uint8 RGB
    steps : Steps
        ``steps.NAME(...)`` calls the function that `STEPS` names, or its replacement. What a
        function names after its ``*``, such as ``bins``, is handed to it too.
    p : TanParameters
    model : Model
        The two trained classifiers.

    Returns
    -------
    Eye
    """
    # Sclera features (2.1.1) and their classification (2.2).
    rgb = steps.rgb(image)
    colour_maps = steps.colour_maps(rgb)
    sclera_scores = steps.sclera_scores(steps.sclera_features(colour_maps), model.sclera)

    # Iris features (2.1.2) and their classification (2.2).
    intensity = steps.intensity(rgb)
    moments = [steps.moments(intensity, radius) for radius in iris.RADII]
    proportions = steps.proportions(sclera_scores)
    iris_scores = steps.iris_scores(
        steps.iris_features(intensity, moments, proportions), model.iris
    )
    region = steps.region(iris_scores, p.threshold)
    if not region.any():
        return Eye.without_iris(steps.status(region), image.shape)

    # Iris centre localisation (2.3.1).
    grey = steps.grey(image)
    edges = steps.edges(grey, region, p.canny_sigma, p.canny_high, p.min_edge)
    circle = steps.centre(edges, region, p.rounds)

    # Boundary refinement (2.3.2). The true centre is that of the refined boundary (footnote 3).
    outline = steps.boundary(steps.polar_edgels(edges, circle, p.reach), circle)
    refined = steps.refined_mask(outline, region.shape)  # the part of `region` inside the outline
    limbus = steps.limbus(outline)

    # Eyelid localisation (2.3.3).
    above, below = steps.lid_edgels(grey, refined, circle, p.canny_sigma, p.canny_high)
    upper_lid, lower_lid = steps.upper_lid(above), steps.lower_lid(below)
    disc = steps.disc(refined, upper_lid, lower_lid)
    if (status := steps.status(disc)) != Status.OK:
        return Eye.without_iris(status, image.shape)

    # Reflection removal (2.3.4) and pupil masking (2.3.5), from one histogram.
    red = image[..., 0]
    H = steps.histogram(red, disc)
    reflections = steps.reflections(red, disc, steps.reflection_threshold(H, p.tau))
    pupil_mask = steps.pupil_mask(red, disc, steps.pupil_threshold(H, p.alpha))
    pupil = steps.pupil(pupil_mask)
    rest = disc & ~reflections & ~pupil_mask

    # Eyelash and shadow removal (2.3.6).
    band = steps.band(disc, upper_lid, p.lash_band * circle.r)
    ES, IR = rest & band, rest & ~band
    lashes = steps.lashes(red, ES, steps.lash_threshold(red, ES, IR))

    mask = rest & ~lashes
    if not mask.any():
        return Eye.without_iris(Status.NO_EYE, image.shape)
    return Eye(Status.OK, mask, disc, limbus, pupil, upper_lid, lower_lid)


STEPS: dict[str, Step] = {
    "rgb": sclera.as_float,
    "colour_maps": sclera.colour_maps,
    "sclera_features": sclera.sclera_features,
    "sclera_scores": classification.classify,
    "intensity": iris.intensity,
    "moments": iris.local_moments,
    "proportions": iris.sclera_proportions,
    "iris_features": iris.iris_features,
    "iris_scores": classification.classify,
    "region": classification.classified_iris,
    "grey": centre.red_channel,
    "edges": centre.combined_edges,
    "centre": centre.locate_centre,
    "polar_edgels": boundary.polar_edgels,
    "boundary": boundary.refine_boundary,
    "refined_mask": boundary.refined_mask,
    "limbus": fit_circle,
    "lid_edgels": lids.lid_edgels,
    "upper_lid": lids.fit_lid,
    "lower_lid": lids.fit_lid,
    "disc": lids.visible_disc,
    "status": lids.assume_open,
    "histogram": cleaning.iris_histogram,
    "reflection_threshold": cleaning.reflection_threshold,
    "reflections": cleaning.brighter,
    "pupil_threshold": cleaning.pupil_threshold,
    "pupil_mask": cleaning.darker,
    "pupil": centre.equal_circle,
    "band": cleaning.lash_band,
    "lash_threshold": cleaning.lash_threshold,
    "lashes": cleaning.darker,
}

TAN2011 = Method(
    "tan2011",
    diagram,
    STEPS,
    TanParameters(),
    load_model=classification.NETWORKS,
    check=refuse_grey,
    check_model=refuse_other_features,
    extras=EXTRAS,
)
TAN2011_SVM = replace(
    TAN2011, name="tan2011-svm", parameters=FOR_SVMS, load_model=classification.SVMS
)
