"""The paper's thresholds as the replacements use them, and two more."""

from dataclasses import dataclass

from iristeach.core.parameters import parameter
from iristeach.tan2011.parameters import TanParameters


@dataclass(frozen=True)
class ZernikeParameters(TanParameters):
    """The thresholds of `zernike` and `zernike-svm`."""

    threshold: float = parameter(0.4, 0.05, 0.99, "score above which a pixel is iris")
    canny_sigma: float = parameter(2.0, 0.5, 8.0, "blur before edges are sought (px)")
    canny_high: float = parameter(0.08, 0.01, 1.0, "gradient at which an edge starts")
    min_edge: int = parameter(15, 0, 300, "shortest edge that is kept (px)")
    alpha: float = parameter(0.4, 0.0, 1.0, "pupil's threshold, from darkest to commonest", "α")
    lid_tolerance: float = parameter(0.1, 0.01, 0.5, "how far a lid's points may stray (radii)")
    min_evidence: float = parameter(0.02, 0.0, 0.5, "least evidence of an open eye")
