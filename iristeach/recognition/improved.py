"""The default recogniser: Daugman's, with our replacements for soft and small pictures.

Its numbers were chosen on the train and dev people, with ``benchmarks/recognition.py dev``.
"""

from typing import cast

import numpy as np
from scipy.ndimage import gaussian_filter1d, minimum_filter

from iristeach.core.method import Replacement
from iristeach.core.quality import Quality
from iristeach.recognition import coding
from iristeach.recognition.coding import ANGLES, BANDS, Code, filtered, gabor_response, wavelet
from iristeach.recognition.steps import DAUGMAN, Recogniser, Settings
from iristeach.recognition.verdicts import THRESHOLD, Flaw

SCALES = (16.0, 3.5), (8.0, 1.8), (4.0, 1.1)
"""The wavelength and σ of each wave round the iris, in steps. The coarse ones survive blur."""

RADIAL_WAVELENGTH, RADIAL_SIGMA, RADIAL_WIDTH = 3.5, 0.9, 1.25
"""Of the outward wave and its window, in bands; and the window's σ round the iris, in steps."""

RING_SIGMA = 10
"""What changes more slowly round the iris than this many steps is a ring, as all irises have."""

LIMBUS_ROWS = 1 / 16
"""The share of a sheet's rows, next to the limbus, into which the sclera's brightness spreads."""

MIRROR = 0.25
"""With less, a person's left and right eyes look alike. With more, matches are lost."""

LEAST_SEVERITY = 0.35
"""That of a slight flaw. Strangers hardly ever score so close to a match as to be in its doubt."""

FLAWS = {
    "radius": (45, 0, "too small (come closer, or zoom in)"),
    "sharpness": (62, 42, "blurred (focus on the iris, and hold still)"),
    "usable_area": (80, 20, "partly hidden (open the eye wide, and avoid glare)"),
    "contrast": (8, -1, "faint (light the eye evenly, and avoid haze)"),
}
"""For each value of a `Quality`: where it is good, where it is hopeless, and the advice.

A faint limbus alone is never hopeless, as the sclera can be dark in infrared light.
"""


def radial_response(sheet: np.ndarray, usable: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Filter the sheet from the pupil outwards with a cosine, which sees crypts and furrows.

    Returns the same as `gabor_response`, but real. The sine would repeat the next band's cosine.
    """
    grey, weight = (
        gaussian_filter1d(layer.astype(float), RING_SIGMA * sheet.shape[1] / ANGLES, mode="wrap")
        for layer in (sheet * usable, usable)
    )
    rings = grey / np.maximum(weight, coding.TINY)
    outwards = wavelet(BANDS, len(sheet), RADIAL_WAVELENGTH, RADIAL_SIGMA, ring=False)
    around = wavelet(ANGLES, ANGLES, np.inf, RADIAL_WIDTH, ring=True)
    response, share = filtered(sheet - rings, usable, outwards, around)
    return response.real, share


def encode(sheet: np.ndarray, usable: np.ndarray, *, mirror: float = MIRROR) -> Code:
    """Keep the signs of seven responses, less ``mirror`` times those of the mirrored iris.

    Lids, lashes and a lamp in front of the face shade an iris alike on its left and its right,
    and would do so to any other iris in its place. Its own texture has no such symmetry.

    Returns
    -------
    Code
        Of shape (7, `BANDS`, `ANGLES`): two layers for each of `SCALES`, and the radial one.
    """
    # Blur spreads lids, lamps and sclera beyond their masks, where they outshine the fibres.
    clear = minimum_filter(usable, 3, mode=["nearest", "wrap"])
    clear[round(len(clear) * (1 - LIMBUS_ROWS)) :] = False

    signs = _signs(sheet, clear)
    half_turn = sheet.shape[1] // 2  # the mirror takes the angle θ to 180° - θ
    mirrored = _signs(*(np.roll(layer[:, ::-1], half_turn, axis=1) for layer in (sheet, clear)))
    return Code((signs - mirror * mirrored).astype(np.float16), signs != 0)


def _signs(sheet: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """Return each response's sign, or 0 where it is masked or too faint."""
    layers = []
    for scale in SCALES:
        response, share = gabor_response(sheet, usable, *scale)
        layers += [(response.real, share), (response.imag, share)]
    parts, shares = np.swapaxes([*layers, radial_response(sheet, usable)], 0, 1)
    return np.sign(parts) * (shares > coding.MIN_SHARE) * (np.abs(parts) > coding.MIN_CONTRAST)


def worst_flaw(quality: Quality) -> Flaw:
    """Rate a picture by the worst of its `FLAWS`, and name all that are over half as bad."""
    losses = {
        advice: np.interp(getattr(quality, name), (hopeless, good), (1, 0))
        for name, (good, hopeless, advice) in FLAWS.items()
    }
    worst = max(losses.values())
    named = " and ".join(advice for advice, loss in losses.items() if loss > worst / 2)
    severity = float(np.interp(worst, (0, 1), (LEAST_SEVERITY, 1)))
    return Flaw(severity, f"the iris is {named}") if worst else Flaw()


_LADDER = (
    Replacement(
        "several scales",
        "One fine wave sees only noise in a soft or small iris.",
        {"encode": encode},
        ("threshold",),
        does="Use coarse, fine and outward waves",
    ),
    Replacement(
        "less the mirror image",
        "The coarse waves of 'several scales' also see the lamp, which both eyes share.",
        parameters=("mirror",),
        does="Trust less what is alike on both sides of the iris",
    ),
    Replacement(
        "small turns first",
        "A narrow search misses a tilted head, and a wide one gives strangers more chances.",
        parameters=("max_turn", "turn_cost"),
        does="Search further, but charge for a large rotation",
    ),
    Replacement(
        "quality decides",
        "Two poor pictures of one iris got the verdict 'no match'.",
        {"assess": worst_flaw},
        does="Say 'cannot tell' of a small, blurred or hidden iris",
    ),
)
_SETTINGS = Settings(threshold=THRESHOLD, max_turn=31.0, turn_cost=0.012, mirror=MIRROR)
DEFAULT = cast(Recogniser, DAUGMAN.improved("default", _SETTINGS, *_LADDER))
"""The recogniser of `match` and `recognise`, unless they are given another."""
