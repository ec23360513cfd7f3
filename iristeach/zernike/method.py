"""Each replacement, with the failure that it cures, in the order of the ablation."""

from iristeach.classifiers.recipe import Recipe
from iristeach.core.method import LEARNED_FINDER, Replacement
from iristeach.tan2011.method import TAN2011, TAN2011_SVM
from iristeach.zernike import centre, cleaning, closed, edges, features, lids, region, training
from iristeach.zernike.parameters import ZernikeParameters
from iristeach.zernike.pictures import EXTRAS


def ladder(recipe: Recipe) -> list[Replacement]:
    """Return the replacements, for networks or for support vector machines."""
    return [
        Replacement(
            "classifiers for any light",
            "Trained on the raw colours of 35 pictures, the classifiers fail under other light.",
            {
                "rgb": features.balance,
                "intensity": features.log_intensity,
                "proportions": features.nearby_sclera,
                "region": region.above_threshold,
            },
            parameters=("threshold",),
            settings={"load_model": recipe, "extras": EXTRAS},
            does="Even out the light, and train on varied eyes",
        ),
        Replacement(
            "one patch of iris",
            "Brows and lashes that pass for iris drag the first centre away.",
            {"region": region.best_patch},
            does="Keep only the best patch of iris",
        ),
        Replacement(
            "many triples",
            "If one of three control points is on the pupil or a lid, the circle is wrong.",
            {"edges": edges.wide_edges, "centre": centre.best_of_many},
            parameters=("canny_sigma", "canny_high", "min_edge"),
            does="Choose the circle from 300 triples of points",
        ),
        Replacement(
            "whole outline",
            "Iris that the classifier missed is lost, even inside a good boundary.",
            {"refined_mask": region.whole_outline},
            does="Keep all that is inside the boundary",
        ),
        Replacement(
            "stretched red",
            "Fixed thresholds find no edge in a dim eye, and every reflection in a bright one.",
            {"grey": edges.stretched_red},
            does="Stretch the contrast before finding edges",
        ),
        Replacement(
            "lids where the eye ends",
            "Canny alone takes the pupil, the limbus or the top of the lashes for a lid.",
            {"lid_edgels": lids.where_the_eye_ends},
            does="Find the eyelids with the classifiers' scores",
        ),
        Replacement(
            "robust lids",
            "A few stray points tilt a parabola that is fitted by least squares.",
            {"upper_lid": lids.robust_upper_lid, "lower_lid": lids.robust_lower_lid},
            does="Ignore stray points when fitting an eyelid",
        ),
        Replacement(
            "darkest peaks for lashes",
            "A threshold between two typical levels takes the shaded iris with the lashes.",
            {"lash_threshold": cleaning.between_dark_ends},
            does="Remove only the darkest pixels as lashes",
        ),
        Replacement(
            "round pupil",
            "The dark pixels run into the lashes, and stop at each reflection.",
            {"pupil_mask": cleaning.round_pupil},
            does="Make the pupil a whole circle",
        ),
        Replacement(
            "α from the darkest level",
            "In a haze the pupil's threshold is below every pixel.",
            {"pupil_threshold": cleaning.threshold_above_darkest},
            does="Measure the pupil's threshold from the darkest level",
        ),
        Replacement(
            "test for a closed eye",
            "The paper finds an iris in every picture.",
            {"status": closed.open_or_closed},
            settings={"extras": EXTRAS},
            does="Test whether the eye is closed",
        ),
        LEARNED_FINDER,
    ]


ZERNIKE = TAN2011.improved("zernike", ZernikeParameters(), *ladder(training.NETWORKS))
ZERNIKE_SVM = TAN2011_SVM.improved("zernike-svm", ZernikeParameters(), *ladder(training.SVMS))
