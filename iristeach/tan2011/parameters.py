"""The paper's thresholds, and those that it leaves open (data_scripts/calibrate_tan2011.py)."""

from dataclasses import dataclass
from functools import partial

from iristeach.core.parameters import Parameters, parameter
from iristeach.tan2011.cleaning import BINS

calibrated = partial(parameter, source="calibrated")


@dataclass(frozen=True)
class TanParameters(Parameters):
    """The thresholds of Tan and Kumar's method."""

    threshold: float = calibrated(0.5, 0.05, 0.99, "score above which a pixel is iris")
    canny_sigma: float = calibrated(2.0, 0.5, 8.0, "blur before edges are sought (px)")
    canny_high: float = calibrated(0.025, 0.01, 1.0, "gradient at which an edge starts")
    min_edge: int = calibrated(250, 0, 300, "shortest edge that is kept (px)")
    rounds: int = calibrated(3, 0, 50, "most moves of the centre")
    reach: float = calibrated(0.3, 0.05, 1.0, "how far from the circle an edge may lie (radii)")
    bins: int = calibrated(BINS, 4, 256, "number of bins in a histogram")
    tau: float = parameter(0.06, 0.0, 0.5, "step in G at which reflections end", "τ", "paper")
    alpha: float = parameter(0.4, 0.0, 1.0, "weight of the pupil's threshold", "α", "paper")
    lash_band: float = parameter(0.3, 0.0, 1.0, "depth of the lash band (radii)", "dist", "paper")


FOR_SVMS = TanParameters(threshold=0.3, canny_sigma=4.0, canny_high=0.05, min_edge=200, rounds=2)
"""The defaults above are calibrated for the networks, and these for the support vector machines."""
