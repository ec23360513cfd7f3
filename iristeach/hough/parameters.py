"""The thresholds that the replacements add, or to which they give another default or unit."""

from dataclasses import dataclass, replace
from typing import Any

from iristeach.core.parameters import parameter
from iristeach.li2010.parameters import LiParameters


def _moved(name: str, default: float, **changes: Any) -> Any:
    """Give a threshold of the paper a new default. Its range must still hold the paper's value."""
    spec = replace(LiParameters.specs()[name], default=default, source="chosen", **changes)
    return parameter(**vars(spec))


@dataclass(frozen=True)
class HoughParameters(LiParameters):
    """Each new default comes into force with the replacement that names it."""

    shrink: float = _moved("shrink", 3.0)
    d: int = _moved("d", 1)
    margin: float = _moved("margin", 150.0)
    eps: float = _moved("eps", 12.0)
    sigma_cid: float = _moved("sigma_cid", 2.0)
    eps_iris: float = _moved("eps_iris", 0.45, meaning="score that algorithm A needs")
    eps_flat: float = _moved("eps_flat", 0.01, low=-0.2, meaning="greatest arch of a closed lid")
    sigma_lids: float = _moved("sigma_lids", 0.05)
    eps_gradient: float = _moved("eps_gradient", 0.15)
    eps_distance: float = _moved("eps_distance", 0.18)
    eps_support: float = _moved("eps_support", 0.2)
    lid_reach: float = _moved("lid_reach", 1.5)
    pupil_shift: float = _moved("pupil_shift", 0.12)
    eps_eye: float = parameter(0.25, 0, 1, "score at or below which there is no eye")
    highlight_contrast: float = parameter(1.9, 0.5, 10, "least glare, over that of the iris")
