"""Compare iris codes by their Hamming distance, at the rotation that suits them best.

Daugman (2004), "How iris recognition works". The rescaling is from Daugman (2007),
"New methods in iris recognition".
"""

from collections.abc import Sequence

import numpy as np

from iristeach.recognition.coding import TINY, Code
from iristeach.recognition.verdicts import Match

MAX_SHIFT = 11
"""The default's rotation search, in steps of 360° / `ANGLES`: 31° either way."""

MIN_BITS = 400
"""The fewest shared bits that allow a verdict."""

TYPICAL_BITS, DAUGMAN_BITS = 911, 2048
"""How many bits two of Daugman's codes typically share, and how many one has."""

SMALL_TURN = 4.0
"""In degrees. Two upright pictures of an eye commonly differ by this much."""


def hamming_distances(
    first: Sequence[Code], second: Sequence[Code], max_shift: int = MAX_SHIFT
) -> tuple[np.ndarray, np.ndarray]:
    """Compare every code of ``first`` with every code of ``second``, at every rotation.

    Returns
    -------
    distance, bits : (2 max_shift + 1, len(first), len(second)) arrays
        The share of the bits usable in both that differ (½ if there are none), and their number.
        For floats the distance is (1 - correlation) / 2, which for bits is the same thing.
    """
    # With bits as ±1 and unusable ones as 0, a dot product is agreements less disagreements.
    balance = _dot_products([*map(_signed, first)], [*map(_signed, second)], max_shift)
    bits = _dot_products([c.usable for c in first], [c.usable for c in second], max_shift)
    return 0.5 - 0.5 * balance / np.maximum(bits, 1), np.rint(bits).astype(np.int32)


def _signed(code: Code) -> np.ndarray:
    """Give bits the values ±1, and floats the mean 0 and the mean square 1 that bits would have."""
    if code.bits.dtype == bool:
        return code.usable * (2.0 * code.bits - 1)
    values, count = np.where(code.usable, code.bits, 0).astype(float), max(code.usable.sum(), 1)
    values = code.usable * (values - values.sum() / count)
    return values / max(np.sqrt(np.sum(values**2) / count), TINY)


def _dot_products(first: list[np.ndarray], second: list[np.ndarray], max_shift: int) -> np.ndarray:
    """Multiply all pairs at all shifts. A Fourier transform does the shifts in one go."""
    angles = first[0].shape[-1]
    a, b = (
        np.fft.rfft(np.stack(arrays).reshape(len(arrays), -1, angles)).transpose(2, 0, 1).copy()
        for arrays in (first, second)
    )
    products = np.fft.irfft(a.conj() @ b.transpose(0, 2, 1), angles, axis=0)
    return products[np.arange(-max_shift, max_shift + 1) % angles]


def normalised(distance: np.ndarray, bits: np.ndarray, typical: float = TYPICAL_BITS) -> np.ndarray:
    """Pull a distance over few bits back towards ½, for it may be luck.

    Chance spreads as 1/√bits, so after this one threshold suits any amount of occlusion.
    """
    return np.clip(0.5 - (0.5 - distance) * np.sqrt(bits / typical), 0, 1)


def search(
    first: Sequence[Code], second: Sequence[Code], max_turn: float, turn_cost: float, min_bits: int
) -> np.ndarray:
    """Return the score, distance, bits and turn at the best rotation: (4, first, second).

    The score is NaN where no rotation leaves ``min_bits``; the rest is then of the fullest one.
    """
    size, angles = first[0].bits.size, first[0].bits.shape[-1]
    max_shift = round(max_turn / 360 * angles)
    distance, bits = hamming_distances(first, second, max_shift)
    turn = np.arange(-max_shift, max_shift + 1) * 360 / angles
    score = normalised(distance, bits, size * TYPICAL_BITS / DAUGMAN_BITS)

    # Each rotation is one more chance for strangers, so an unlikely one must show more.
    score += turn_cost * np.log1p((turn[:, None, None] / SMALL_TURN) ** 2)
    best = np.where(bits >= min_bits, score, 2 + 1 / (1 + bits)).argmin(axis=0)[None]
    score, distance, bits = (np.take_along_axis(t, best, 0)[0] for t in (score, distance, bits))
    score = np.where(bits >= max(min_bits, 1), score.clip(0, 1), np.nan)
    return np.stack([score, distance, bits, turn[best[0]]])


def best_rotation(
    first: Code, second: Code, *, max_turn: float, turn_cost: float, min_bits: int
) -> Match | float:
    """Compare two codes. A replacement may return just a score from 0 (alike) to 1."""
    score, distance, bits, turn = search([first], [second], max_turn, turn_cost, min_bits).flat
    if np.isnan(score):
        reason = f"only {bits:.0f} bits are usable in both irises, and {min_bits} are needed"
        return Match(bits=int(bits), reason=f"{reason} (open the eye wide, and avoid glare)")
    return Match(float(score), float(distance), int(bits), float(turn))
