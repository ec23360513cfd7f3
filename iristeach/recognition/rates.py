"""Error rates of verification and identification, and intervals that respect people."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

RESAMPLES = 1000

THRESHOLDS = np.arange(1001, dtype=np.float32) / np.float32(1000)
"""The thresholds at which rates are resampled: 0, 0.001, ... 1."""

DECIMALS = 4
"""Scores are rounded to these places, so that a table of them gives the very same rates."""


class Rate(NamedTuple):
    """A share from 0 to 1, and the ends of its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        value, low, high = (f"{100 * share:.{1 if share >= 0.01 else 3}f}" for share in self)
        value, low, high = (text.rstrip("0").rstrip(".") for text in (value, low, high))
        return f"{value}% ({low}% to {high}%)"


def split_scores(scores: np.ndarray, irises: Sequence[Hashable]) -> tuple[np.ndarray, np.ndarray]:
    """Return the genuine and the impostor scores of a square table, each pair once."""
    iris = numbered(irises)
    later = np.arange(len(iris))[:, None] < np.arange(len(iris))
    genuine = np.equal(iris[:, None], iris, where=later, out=np.zeros_like(later))
    later ^= genuine  # in place, for these tables are large
    return scores[genuine], scores[later]


def numbered(names: Sequence[Hashable]) -> np.ndarray:
    """Give equal names one number, counting from 0 in the order of their first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], int)


def det_curve(
    genuine: np.ndarray, impostor: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return thresholds, and the false match rate and false non-match rate at each.

    A score up to the threshold is a match. NaN, which stands for no score, never is.
    """
    ordered = np.sort(impostor), np.sort(genuine)  # NaN goes last
    thresholds = np.unique(np.concatenate([[-np.inf], *map(np.unique, ordered)]))
    thresholds = thresholds[~np.isnan(thresholds)].astype(np.result_type(*ordered, np.float32))
    fmr, matched = (np.searchsorted(kind, thresholds, "right") / len(kind) for kind in ordered)
    return thresholds, fmr, 1 - matched


def equal_error_rate(genuine: np.ndarray, impostor: np.ndarray) -> float:
    """Return the lowest rate that both kinds of error can be held to by one threshold."""
    _, fmr, fnmr = det_curve(genuine, impostor)
    return float(np.maximum(fmr, fnmr).min())


def decidability(genuine: np.ndarray, impostor: np.ndarray) -> float:
    """Return d′, the gap between the means in pooled standard deviations. NaN is left out."""
    if np.isnan(genuine).all() or np.isnan(impostor).all():
        return np.nan
    spread = np.sqrt((np.nanvar(genuine) + np.nanvar(impostor)) / 2)
    return float(abs(np.nanmean(impostor) - np.nanmean(genuine)) / spread) if spread else np.nan


def ranks(scores: np.ndarray, mates: np.ndarray) -> np.ndarray:
    """Return the place of each probe's own iris among the gallery's, where 1 is the best.

    Parameters
    ----------
    scores : (probes, gallery) float
    mates : (probes,) int
        The column of each probe's own iris.

    Returns
    -------
    (probes,) float
        A tie counts against the probe. With no score for its own iris, its rank is infinite.
    """
    own = scores[np.arange(len(scores)), mates]
    return np.where(np.isnan(own), np.inf, (scores <= own[:, None]).sum(axis=1))


def redraw_people(count: int) -> np.ndarray:
    """Return how often each person is drawn in each bootstrap sample: (count, `RESAMPLES`)."""
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    return np.ascontiguousarray(draws.T, np.float32)


def resampled_rates(
    scores: np.ndarray, iris: np.ndarray, person: np.ndarray, draws: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the FMR and the FNMR of each bootstrap sample, at each of `THRESHOLDS`.

    Pairs are not independent, as one bad picture spoils all the pairs that it is in. So whole
    people are drawn. A pair within one person counts as often as that person was drawn, and a
    pair of two people as often as the product of their draws.

    Parameters
    ----------
    scores : (n, n) float32
    iris, person : (n,) int
        Whose each row is, numbered from 0.
    draws : (people, samples) float
        From `redraw_people`.

    Returns
    -------
    fmr, fnmr : (thresholds, samples) float
        NaN for a sample that has no pair of that kind.
    """
    people, samples = draws.shape
    bins = len(THRESHOLDS) + 1  # the last holds the pairs that match at no threshold
    partners = np.vstack([draws, np.ones(samples, draws.dtype)])  # the last row is for oneself
    impostor, genuine = np.zeros((2, bins, samples))
    for who in range(people):
        own = np.flatnonzero(person == who)
        rows, columns = np.nonzero(own[:, None] < np.arange(len(scores)))
        rows = own[rows]
        first_match = np.searchsorted(THRESHOLDS, scores[rows, columns])
        same = iris[rows] == iris[columns]
        genuine += np.outer(np.bincount(first_match[same], minlength=bins), draws[who])

        partner = np.where(person[columns] == who, people, person[columns])
        places = first_match[~same], partner[~same]
        counts = sparse.csr_array(
            (np.ones(len(places[0]), draws.dtype), places), (bins, people + 1)
        )
        impostor += counts @ partners * draws[who]

    matched = [counts.cumsum(axis=0) for counts in (impostor, genuine)]
    with np.errstate(invalid="ignore"):
        fmr, true_matches = (counts[:-1] / counts[-1] for counts in matched)
    return fmr, 1 - true_matches


def nearest(threshold: float) -> int:
    """Return the place in `THRESHOLDS` of the one that is nearest to a threshold."""
    return int(np.abs(THRESHOLDS - threshold).argmin())


def with_interval(value: float, resampled: np.ndarray, trials: int) -> Rate:
    """Return a rate with the middle 95% of its bootstrap samples.

    A bootstrap cannot draw an error that the data does not hold, so with no errors it would claim
    exactly 0. The interval is therefore widened to what ``trials`` independent trials without an
    error leave open, which is about 3 / ``trials``. The same is done at the other end.
    """
    low, high = np.nanpercentile(resampled, [2.5, 97.5])
    unseen = 1 - 0.05 ** (1 / max(trials, 1))
    return Rate(float(value), float(min(low, value, 1 - unseen)), float(max(high, value, unseen)))
