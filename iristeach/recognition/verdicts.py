"""The three verdicts, and what stands in the way of one."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

THRESHOLD = 0.32
"""The highest score that is a match for the default recogniser."""

CHANCE = 0.5
"""The score of two codes that have nothing to do with each other."""


class Verdict(StrEnum):
    """The answer to "is this the same iris?"."""

    MATCH = "match"
    NO_MATCH = "no match"
    CANNOT_TELL = "cannot tell"


class Flaw(NamedTuple):
    """How poor a picture is, from 0 (good) to 1 (hopeless), and what to change."""

    severity: float = 0.0
    advice: str = ""


def verdict_numbers(score: ArrayLike, severity: ArrayLike, threshold: float) -> np.ndarray:
    """Return each score's place in `Verdict`, given the worse flaw of its two pictures.

    A poor picture makes one iris unlike itself. So the poorer it is, the nearer to chance a score
    must be before it is "no match". A hopeless one also makes strangers alike, as all that is left
    of both is a smooth shading, so it never gets a verdict.
    """
    score, severity = np.asarray(score), np.asarray(severity)
    differs = score > threshold + severity * (CHANCE - threshold)
    return np.select([severity >= 1, score <= np.float32(threshold), differs], [2, 0, 1], 2)


@dataclass(frozen=True)
class Match:
    """The comparison of two irises. It is true only if the verdict is a match.

    Attributes
    ----------
    score : float
        From 0 for alike to about ½ for strangers. NaN if nothing could be compared.
    distance : float
        The Hamming distance from which the score was made.
    bits : int
        How many bits were usable in both.
    rotation : float
        How far the second iris is turned clockwise from the first, in degrees.
    reason : str
        For "cannot tell": why, and what to change.
    verdict : Verdict
    threshold : float
        The highest score that is a match.
    """

    score: float = np.nan
    distance: float = np.nan
    bits: int = 0
    rotation: float = 0.0
    reason: str = ""
    verdict: Verdict = Verdict.CANNOT_TELL
    threshold: float = THRESHOLD

    def __bool__(self) -> bool:
        return self.verdict == Verdict.MATCH

    def __str__(self) -> str:
        details = [self.reason] if self.reason else []
        if not np.isnan(self.score):
            details.append(f"score {self.score:.3f} (a match is {self.threshold} or less)")
        if not np.isnan(self.distance):
            details.append(
                f"Hamming distance {self.distance:.3f} over {self.bits} bits, "
                f"turned by {self.rotation:.0f} degrees"
            )
        return f"{self.verdict}: {'; '.join(details)}\nFor teaching only, not for access control."
