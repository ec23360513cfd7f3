"""A recognition experiment: every picture of an iris against every other, and its error rates."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from os import PathLike
from typing import NamedTuple

import numpy as np

from iristeach.core.errors import InputError
from iristeach.recognition import rates
from iristeach.recognition.coding import Code
from iristeach.recognition.matching import THRESHOLD, numbered, score_matrix, split_scores
from iristeach.recognition.rates import DECIMALS, Rate


class Capture(NamedTuple):
    """One iris in one picture.

    Attributes
    ----------
    file : str
        The picture's name. A portrait gives two captures.
    person, eye : str
        Together they name the iris: a person's left and right irises are unrelated.
    code : Code or None
    failure : str
        Why there is no code, if there is none.
    """

    file: str
    person: str
    eye: str
    code: Code | None
    failure: str = ""


class Pair(NamedTuple):
    """One comparison. It is genuine if both show one iris. With no verdict its score is NaN."""

    first: Capture
    second: Capture
    genuine: bool
    score: float


class Experiment:
    """Compare every capture with every other. In a notebook it displays itself.

    A capture with no code stays in: it matches nothing, so its genuine pairs count as errors.
    Otherwise a method could improve its rates by refusing the hard pictures.

    Attributes
    ----------
    captures : list of Capture
    irises : (n,) int
        A number for each capture, the same for all captures of one iris.
    scores : (n, n) float32
        The score of captures i and j at ``[i, j]``; NaN where there is no verdict.
    genuine, impostor : float32 arrays
        The scores of the pairs of one iris, and of two.
    method : str
    problems : list of str
        Each file that could not be read or placed, with the cause.
    """

    def __init__(
        self, captures: Iterable[Capture], method: str = "", problems: Iterable[str] = ()
    ) -> None:
        self.captures, self.method, self.problems = list(captures), method, list(problems)
        self._person = numbered([capture.person for capture in self.captures])
        self.irises = numbered([(capture.person, capture.eye) for capture in self.captures])
        check_comparable(self.irises.tolist())
        self.scores = score_matrix([capture.code for capture in self.captures])
        self.scores.round(DECIMALS, out=self.scores)
        self.genuine, self.impostor = split_scores(self.scores, self.irises.tolist())

    @property
    def no_code(self) -> list[Capture]:
        """The captures that gave no code: the failures to acquire."""
        return [capture for capture in self.captures if capture.code is None]

    def pairs(self) -> Iterator[Pair]:
        """Yield every pair once, with its two captures."""
        irises = self.irises.tolist()
        for i, first in enumerate(self.captures):
            for j, score in enumerate(self.scores[i, i + 1 :].tolist(), i + 1):
                yield Pair(first, self.captures[j], irises[i] == irises[j], round(score, DECIMALS))

    # Verification: is this the iris that it is claimed to be?

    @cached_property
    def det(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Thresholds, and the false match rate and false non-match rate at each."""
        return rates.det_curve(self.genuine, self.impostor)

    @cached_property
    def eer(self) -> Rate:
        """The equal error rate."""
        resampled = np.maximum(*self._resampled).min(axis=0)
        return rates.with_interval(np.maximum(*self.det[1:]).min(), resampled, self._people_twice)

    @cached_property
    def decidability(self) -> float:
        """The gap d′ between the genuine and the impostor scores."""
        return rates.decidability(self.genuine, self.impostor)

    def fmr(self, threshold: float = THRESHOLD) -> Rate:
        """Return the share of impostor pairs that match at a threshold."""
        couples = len(self._draws) * (len(self._draws) - 1) // 2
        value = float(np.mean(self.impostor <= np.float32(threshold)))
        return rates.with_interval(value, self._resampled[0][rates.nearest(threshold)], couples)

    def fnmr(self, threshold: float = THRESHOLD) -> Rate:
        """Return the share of genuine pairs that do not match at a threshold."""
        value = 1 - np.mean(self.genuine <= np.float32(threshold))
        resampled = self._resampled[1][rates.nearest(threshold)]
        return rates.with_interval(value, resampled, self._people_twice)

    # Identification: whose iris is this?

    @cached_property
    def gallery(self) -> np.ndarray:
        """The index of the capture that enrols each iris: its first with a code.

        All other captures are the probes.
        """
        failed = [capture.code is None for capture in self.captures]
        order = np.argsort(failed, kind="stable")
        return order[np.unique(self.irises[order], return_index=True)[1]]

    @cached_property
    def cmc(self) -> np.ndarray:
        """The share of probes whose own iris is among the best 1, 2, 3 ... of the gallery."""
        places = np.arange(1, len(self.gallery) + 1)
        return np.searchsorted(np.sort(self._ranks), places, "right") / len(self._ranks)

    def identified(self, rank: int = 1) -> Rate:
        """Return the share of probes whose own iris is among the best ``rank`` of the gallery."""
        found, person, people = self._ranks <= rank, self._person[self._probes], len(self._draws)
        hits, probes = (np.bincount(person, w, people) @ self._draws for w in (found, None))
        resampled = hits[probes > 0] / probes[probes > 0]
        return rates.with_interval(found.mean(), resampled, self._people_twice)

    def save(self, out: str | PathLike[str]) -> None:
        """Write every pair's score, the curves, the summary and their picture to a folder."""
        from iristeach.tools.recognising import report

        report.save(self, out)

    def __repr__(self) -> str:
        pictures, people = len({capture.file for capture in self.captures}), len(self._draws)
        lines = [
            f"{self.method or 'Recognition'}: {pictures} pictures of {len(self.gallery)} irises "
            f"of {people} {'person' if people == 1 else 'people'}",
            f"No code: {len(self.no_code)} of {len(self.captures)} eyes{self._causes()}",
            f"Pairs: {len(self.genuine)} genuine, {len(self.impostor)} impostor. Without a "
            f"verdict, and so not matched: {np.isnan(self.genuine).sum()} and "
            f"{np.isnan(self.impostor).sum()}",
            f"EER {self.eer}; d' {self.decidability:.2f}",
            f"At the threshold {THRESHOLD}: FMR {self.fmr()}, FNMR {self.fnmr()}",
            f"Rank 1 of {len(self.gallery)}: {self.identified()} of {len(self._probes)} probes",
            "In brackets: 95% intervals, from drawing the people again.",
        ]
        if self.problems:
            lines.append(f"Files with problems: {len(self.problems)}, such as {self.problems[0]}")
        return "\n".join(lines)

    def _ipython_display_(self) -> None:
        from IPython.display import Image, display

        from iristeach.tools.recognising import report

        print(self)
        display(Image(report.picture(self), alt="Histograms of the scores, DET curve, CMC curve"))

    def _causes(self) -> str:
        causes = Counter(capture.failure for capture in self.no_code if capture.failure)
        listed = ", ".join(f"{cause}: {count}" for cause, count in causes.most_common())
        return f" ({listed})" if causes else ""

    @cached_property
    def _draws(self) -> np.ndarray:
        return rates.redraw_people(self._person.max() + 1)

    @cached_property
    def _resampled(self) -> tuple[np.ndarray, np.ndarray]:
        return rates.resampled_rates(self.scores, self.irises, self._person, self._draws)

    @cached_property
    def _probes(self) -> np.ndarray:
        return np.setdiff1d(np.arange(len(self.captures)), self.gallery)

    @cached_property
    def _ranks(self) -> np.ndarray:
        scores = self.scores[np.ix_(self._probes, self.gallery)]
        return rates.ranks(scores, self.irises[self._probes])

    @cached_property
    def _people_twice(self) -> int:
        """How many people have a genuine pair."""
        return len(set(self._person[self._probes]))


def check_comparable(irises: list) -> None:
    """Raise `InputError` unless the irises, one for each picture, give both kinds of pair."""
    if len(set(irises)) < 2:
        raise InputError("there are no impostor pairs: at least two different irises are needed")
    if len(set(irises)) == len(irises):
        raise InputError("there are no genuine pairs: no iris is in more than one picture")
