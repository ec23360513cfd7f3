"""From a mask to a match: Daugman's iris code, and a default that improves on it.

Read `steps` first. It joins `normalisation`, which unrolls an iris, `coding`, which turns it into
bits, and `distances`, which compares them. `improved` has our replacements, `matching` takes two
photographs to one of the `verdicts`, and `rates` measures how often that goes wrong.

This shows why segmentation matters. It is for teaching, and not for access control.
"""

from pkgutil import iter_modules, resolve_name
from typing import Any

import lazy_loader

_NAMES = {
    "normalisation": "COLUMNS ROWS normalise outlines rubber_sheet",
    "coding": "ANGLES BANDS MIN_CONTRAST SIGMA WAVELENGTH Code gabor_response phase_code",
    "distances": "MAX_SHIFT MIN_BITS TYPICAL_BITS hamming_distances normalised",
    "verdicts": "THRESHOLD Flaw Match Verdict",
    "steps": "Recogniser",
    "improved": "encode radial_response",
    "matching": "compare iris_codes match pair_scores recogniser score_matrix",
    "rates": "Rate decidability det_curve equal_error_rate ranks split_scores",
}
_ABOVE = {"recognise": "acquisition"} | dict.fromkeys(
    ["Capture", "Experiment", "Pair"], "experiment"
)
"""These read folders and write reports, so they lie in `iristeach.tools.recognising`."""

_MODULES = [module.name for module in iter_modules(__path__)]
_own, __dir__, _ = lazy_loader.attach(
    __name__, _MODULES, {module: names.split() for module, names in _NAMES.items()}
)


def __getattr__(name: str) -> Any:
    if name in _ABOVE:
        return resolve_name(f"iristeach.tools.recognising.{_ABOVE[name]}:{name}")
    return _own(name)
