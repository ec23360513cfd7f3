"""From Li et al. to `hough`: each replacement, and the failure that it cures."""

from iristeach.core.method import LEARNED_FINDER, Replacement, no_model
from iristeach.hough import circles, closed, highlights, lids, regions, voting
from iristeach.hough.parameters import HoughParameters
from iristeach.li2010.method import LI2010

HOUGH = LI2010.improved(
    "hough",
    HoughParameters(),
    Replacement(
        "highlights by glare",
        "In an eye with no strong highlight the rightmost peak is the iris, which is then cut out.",
        {"reflections": highlights.glaring},
        does="Find highlights by comparing them with their surroundings",
    ),
    Replacement(
        "lid edgels on the sclera",
        "In grey the lid's crease is the stronger edge, and the arc under the iris is too short.",
        {
            "lid_gradient": lids.whiteness_gradient,
            "upper_edgels": lids.sclera_edgels,
            "lower_edgels": lids.wide_lower_edgels,
        },
        ("sigma_lids", "eps_gradient", "eps_distance", "eps_support"),
        does="Look for the lids where the white of the eye ends",
    ),
    Replacement(
        "upper lid under the lashes",
        "A tilted lid is not among the candidates, and arcs beside the iris do not fix its height.",
        {"parabolas": lids.tilted_parabolas, "upper_lid": lids.lid_under_lashes},
        ("lid_reach",),
        does="Let the upper lid tilt, and use the lashes over the iris",
    ),
    Replacement(
        "flat lower lid",
        "A parabola of any shape follows the limbus or a highlight, and cuts into the iris.",
        {"lower_lid": lids.flat_lower_lid},
        does="Allow only a gently curved lower lid",
    ),
    Replacement(
        "pupil on visible arcs",
        "Lids and highlights are stronger edges than the pupil of a dark eye.",
        {"without_highlights": highlights.visible_red, "pupil": highlights.visible_pupil},
        ("pupil_shift",),
        does="Ignore the hidden parts of the pupil's border",
    ),
    Replacement(
        "closed under a lid",
        "Lashes seldom make a peak, brows are longer, and an open eye's lower lashes are flat too.",
        {
            "lash_mask": closed.dark_bands,
            "lash_line": closed.central_line,
            "is_closed": closed.is_under_a_lid,
        },
        ("eps_flat",),
        does="Call an eye closed only if skin lies above the lashes",
    ),
    Replacement(
        "limbus score",
        "Voted circles are a few pixels off, lids hide their tops, and a pupil is the better edge.",
        {"cid": circles.side_cid, "best_circle": circles.refined_circle},
        ("sigma_cid", "eps_iris"),
        {"load_model": no_model},  # the thresholds that a model has learnt are for the paper's CID
        does="Refine each circle, and look for a pupil and sclera too",
    ),
    Replacement(
        "weighted votes",
        "Lids outvote the limbus, the top ten are one circle, and a wrong ellipse hides the iris.",
        {
            "radii": voting.spaced_radii,
            "circle_votes": voting.weighted_votes,
            "top_circles": voting.distinct_circles,
        },
        ("eps", "margin"),
        does="Give strong, upright edges larger votes",
    ),
    Replacement(
        "quick clustering",
        "Histograms of many levels, and K-Means on every pixel, take most of the time.",
        {
            "cuts": regions.few_cuts,
            "clusters": regions.quick_clusters,
            "edges": regions.quick_edges,
        },
        ("d", "shrink"),
        does="Cluster faster, with fewer cells and grey levels",
    ),
    Replacement(
        "even grey",
        "One threshold for the CID cannot serve dim and bright pictures, or dark and pale skin.",
        {"grey": regions.even_grey, "small": regions.stretched_small},
        does="Bring every picture to the same brightness",
    ),
    Replacement(
        "no eye",
        "Noise, gravel and sky get a mask, since the paper expects an eye in every picture.",
        {"limbus": circles.plausible_limbus},
        does="Refuse a picture that shows no eye",
    ),
    LEARNED_FINDER._replace(steps={"coarse_region": regions.sighted_region}),
)
