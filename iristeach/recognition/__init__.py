"""From a mask to a match, in the manner of Daugman's iris code.

`normalisation` unrolls an iris, `coding` turns it into bits and `matching` compares them.
`acquisition` encodes a whole data set, and `experiment` measures how well it is recognised.

This shows why segmentation matters. It is for teaching, and not for access control.
"""

from pkgutil import resolve_name
from typing import Any

import lazy_loader

_NAMES = {
    "normalisation": "COLUMNS ROWS normalise outlines rubber_sheet",
    "coding": "ANGLES BANDS MIN_CONTRAST SIGMA WAVELENGTH Code encode gabor_response "
    "iris_codes radial_response",
    "matching": "MAX_SHIFT MIN_BITS THRESHOLD TYPICAL_BITS Match Verdict compare "
    "hamming_distances match normalised pair_scores score_matrix",
    "rates": "Rate decidability det_curve equal_error_rate ranks",
}

_ABOVE = {"recognise": "acquisition"} | dict.fromkeys(
    ["Capture", "Experiment", "Pair"], "experiment"
)
"""These read folders and write reports, so they lie in `iristeach.tools.recognising`."""

_own, __dir__, _ = lazy_loader.attach(
    __name__, submod_attrs={module: names.split() for module, names in _NAMES.items()}
)


def __getattr__(name: str) -> Any:
    if name in _ABOVE:
        return resolve_name(f"iristeach.tools.recognising.{_ABOVE[name]}:{name}")
    return _own(name)
