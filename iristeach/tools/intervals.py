"""Is one method better than another? The paired interval of `compare` and of the lessons."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from iristeach.core.metrics import TAIL


class Difference(NamedTuple):
    """A mean difference, its 95% interval, and "better", "worse" or "no clear difference"."""

    mean: float
    low: float
    high: float
    verdict: str


def t_interval(values: np.ndarray) -> tuple[float, float]:
    """Return Student's 95% interval for a mean. One value alone gives an interval without ends."""
    n = len(values)
    half = stdtrit(n - 1, 1 - TAIL) * np.std(values, ddof=1) / np.sqrt(n) if n > 1 else np.inf
    return float(np.mean(values) - half), float(np.mean(values) + half)


def paired_difference(first: ArrayLike, second: ArrayLike, persons: ArrayLike) -> Difference:
    """Say how much higher the scores ``second`` are than ``first``. Each person counts once.

    Parameters
    ----------
    first, second : (pictures,) arrays
        Two methods' scores, from 0 to 1, on the same pictures.
    persons : (pictures,) array
        Whose eye each picture shows. Pictures of one person are alike, so their mean is one value.

    Returns
    -------
    Difference
        Its interval is Student's, cut off at -1 and 1, as no two scores can differ by more.

    Examples
    --------
    >>> paired_difference([0.25, 0.25], [0.5, 1.0], ["ann", "bo"])
    Difference(mean=0.5, low=-1.0, high=1.0, verdict='no clear difference')
    """
    gains, whose = np.subtract(second, first), np.unique(persons, return_inverse=True)[1]
    by_person = np.bincount(whose, gains) / np.bincount(whose)
    low, high = np.clip(t_interval(by_person), -1, 1).tolist()
    verdict = "better" if low > 0 else "worse" if high < 0 else "no clear difference"
    return Difference(float(by_person.mean()), low, high, verdict)
