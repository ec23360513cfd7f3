"""The thresholds. `training` sets most of those that the paper leaves open."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from iristeach.core.parameters import Parameters, parameter

FILE = Path(__file__).with_name("calibration.json")
CALIBRATED = json.loads(FILE.read_text(encoding="utf-8"))["thresholds"]


def _open(name: str, low: float, high: float, meaning: str, symbol: str = "") -> Any:
    return parameter(CALIBRATED[name], low, high, meaning, symbol, "calibrated")


@dataclass(frozen=True)
class LiParameters(Parameters):
    """px are pixels of the 400 px picture, cells those of the small one, and r the iris radius."""

    detector_votes: int = _open("detector_votes", 0, 30, "windows that must agree on an eye")
    shrink: float = parameter(2.0, 1, 6, "side of a cell (px)")
    sigma_levels: float = parameter(0.8, 0.3, 6, "smoothing of the 64-bin histogram (bins)")
    prominence: float = _open("prominence", 0, 0.3, "rise of a significant peak, over the highest")
    d: int = _open("d", 1, 5, "distance within a pair (cells)", "d")
    k: int = parameter(4, 2, 8, "clusters", "k", "paper")
    margin: float = parameter(80.0, 0, 150, "fine region round the eye's ellipse (px)")
    r_min: float = parameter(28.0, 12, 60, "least radius of the limbus (px)")
    r_max: float = parameter(105.0, 60, 150, "greatest radius of the limbus (px)")
    eps: float = _open("eps", 1, 60, "angle between gradient and normal (degrees)", "ε")
    top: int = parameter(10, 1, 30, "circles kept from the Hough transform", source="paper")
    sigma_cid: float = _open("sigma_cid", 0.5, 8, "smoothing in the CID (px)", "σ")
    eps_iris: float = _open("eps_iris", 0, 15, "CID that algorithm A needs (greys/px)", "ε_iris")
    sigma_lashes: float = _open("sigma_lashes", 0.5, 20, "histogram smoothing for lashes (greys)")
    eps_flat: float = _open("eps_flat", 0, 0.2, "greatest curvature of a closed lid (1/cells)")
    eps_skin: float = _open("eps_skin", 0.001, 1000, "likelihood ratio for skin", "ε_skin")
    max_skin: float = _open("max_skin", 0, 1, "share of skin allowed in algorithm B's circle")
    sigma_lids: float = _open("sigma_lids", 0.01, 0.3, "smoothing of a vertical line (r)", "σ")
    eps_gradient: float = _open("eps_gradient", 0, 10, "least gradient of an edgel", "ε_g")
    eps_distance: float = _open("eps_distance", 0.01, 0.5, "distance from edgel to lid (r)", "ε_d")
    eps_support: float = _open("eps_support", 0, 1, "share of the edgels near the lid", "ε_N")
    lid_reach: float = _open("lid_reach", 1.1, 3, "reach of the upper lid's arc to each side (r)")
    pupil_shift: float = _open("pupil_shift", 0, 0.3, "greatest shift of the pupil's centre (r)")
    pupil_min: float = parameter(1 / 4, 0.1, 0.4, "least radius of the pupil (r)", source="paper")
    pupil_max: float = parameter(2 / 3, 0.4, 0.8, "greatest pupil radius (r)", source="paper")
    sigma_highlights: float = _open("sigma_highlights", 0.5, 30, "histogram smoothing (greys)")
