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
from iristeach.recognition.matching import RecogniserLike, chosen_recogniser
from iristeach.recognition.rates import DECIMALS, Rate, numbered, split_scores
from iristeach.recognition.steps import NO_FLAW
from iristeach.recognition.verdicts import Flaw, Verdict, verdict_numbers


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
    flaw : Flaw
        How poor the picture is. It has a say in the verdicts, and none in the scores.
    """

    file: str
    person: str
    eye: str
    code: Code | None
    failure: str = ""
    flaw: Flaw = NO_FLAW


class Pair(NamedTuple):
    """One comparison. It is genuine if both show one iris. Without a code its score is NaN."""

    first: Capture
    second: Capture
    genuine: bool
    score: float
    verdict: Verdict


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
        The score of captures i and j at ``[i, j]``; NaN where there is none.
    genuine, impostor : float32 arrays
        The scores of the pairs of one iris, and of two.
    method : str
    problems : list of str
        Each file that could not be read or placed, with the cause.
    recogniser : Recogniser
        The one that made the codes. It compares them, and has the threshold.
    reading : str
        How one picture's path was read.
    """

    def __init__(
        self,
        captures: Iterable[Capture],
        method: str = "",
        problems: Iterable[str] = (),
        recogniser: RecogniserLike = "default",
        reading: str = "",
    ) -> None:
        self.captures, self.method, self.problems = list(captures), method, list(problems)
        self.recogniser, self.reading = chosen_recogniser(recogniser, None), reading
        self.threshold: float = self.recogniser.parameters.threshold
        self._severity = np.array([capture.flaw.severity for capture in self.captures])
        self._person = numbered([capture.person for capture in self.captures])
        self.irises = numbered([(capture.person, capture.eye) for capture in self.captures])
        check_comparable(self.irises.tolist())
        self.scores = self.recogniser.scores([capture.code for capture in self.captures])
        self.scores.round(DECIMALS, out=self.scores)
        self.genuine, self.impostor = split_scores(self.scores, self.irises.tolist())

    @property
    def no_code(self) -> list[Capture]:
        """The captures that gave no code: the failures to acquire."""
        return [capture for capture in self.captures if capture.code is None]

    def after(self, first: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For a capture and each later one: whether genuine, the score, the place in `Verdict`."""
        later = slice(first + 1, None)
        scores, worse = self.scores[first, later], self._severity[later].clip(self._severity[first])
        genuine = self.irises[later] == self.irises[first]
        return genuine, scores, verdict_numbers(scores, worse, self.threshold)

    def pairs(self) -> Iterator[Pair]:
        """Yield every pair once, with its two captures."""
        verdicts = list(Verdict)
        for i, first in enumerate(self.captures):
            row = zip(self.captures[i + 1 :], *(a.tolist() for a in self.after(i)), strict=True)
            for second, genuine, score, verdict in row:
                yield Pair(first, second, genuine, round(score, DECIMALS), verdicts[verdict])

    @cached_property
    def verdicts(self) -> dict[str, dict[str, int]]:
        """How many pairs got each verdict, as in ``verdicts["genuine"]["cannot tell"]``."""
        counts = np.zeros((2, len(Verdict)), int)
        for genuine, _, verdicts in map(self.after, range(len(self.captures))):
            np.add.at(counts, (1 - genuine, verdicts), 1)
        rows = (dict(zip(map(str, Verdict), row, strict=True)) for row in counts.tolist())
        return dict(zip(("genuine", "impostor"), rows, strict=True))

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

    def fmr(self, threshold: float | None = None) -> Rate:
        """Return the share of impostor pairs that match, by default at the own threshold."""
        threshold = self.threshold if threshold is None else threshold
        couples = len(self._draws) * (len(self._draws) - 1) // 2
        value = float(np.mean(self.impostor <= np.float32(threshold)))
        return rates.with_interval(value, self._resampled[0][rates.nearest(threshold)], couples)

    def fnmr(self, threshold: float | None = None) -> Rate:
        """Return the share of genuine pairs that do not match. "Cannot tell" is among them."""
        threshold = self.threshold if threshold is None else threshold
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
        causes = Counter(capture.failure for capture in self.no_code if capture.failure)
        lines = [
            f"{self.method or 'Recognition'}: {pictures} pictures of {len(self.gallery)} irises "
            f"of {people} {'person' if people == 1 else 'people'}",
            f"No code: {len(self.no_code)} of {len(self.captures)} eyes"
            + f" ({_listed(causes)})" * bool(causes),
            f"Pairs: {len(self.genuine)} genuine ({_listed(self.verdicts['genuine'])}), "
            f"{len(self.impostor)} impostor ({_listed(self.verdicts['impostor'])})",
            f"EER {self.eer}; d' {self.decidability:.2f}",
            f"Recogniser {self.recogniser.name}, at the threshold {self.threshold}: "
            f"FMR {self.fmr()}, FNMR {self.fnmr()}",
            f"Rank 1 of {len(self.gallery)}: {self.identified()} of {len(self._probes)} probes",
            "In brackets: 95% intervals, from drawing the people again.",
            self.reading,
        ]
        if self.problems:
            lines.append(f"Files with problems: {len(self.problems)}, such as {self.problems[0]}")
        return "\n".join(filter(None, lines))

    def _ipython_display_(self) -> None:
        from IPython.display import Image, display

        from iristeach.tools.recognising import report

        print(self)
        alt = "Histograms of the scores, the DET curve and the CMC curve"
        display(Image(report.picture(self), metadata={"alt": alt}))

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


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name}: {count}" for name, count in counts.items())


def check_comparable(irises: list) -> None:
    """Raise `InputError` unless the irises, one for each picture, give both kinds of pair."""
    if len(set(irises)) < 2:
        raise InputError("there are no impostor pairs: at least two different irises are needed")
    if len(set(irises)) == len(irises):
        raise InputError("there are no genuine pairs: no iris is in more than one picture")
