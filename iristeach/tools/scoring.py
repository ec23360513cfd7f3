"""Scoring masks on labelled eyes, one eye at a time: the body of `evaluate` and of `compare`."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np

from iristeach.core import drawing
from iristeach.core.errors import InputError, check_choice
from iristeach.core.images import as_rgb, resize, resize_mask
from iristeach.core.method import Method
from iristeach.core.metrics import Scores, interval, score
from iristeach.data.folders import Folder, LabelledFile, Listing
from iristeach.data.sample import Sample
from iristeach.methods import REGIONS
from iristeach.pipeline import segment
from iristeach.tools import outputs, workers

Labelled = Sample | LabelledFile
Masks = dict[str, np.ndarray]
"""The mask of each region, "iris" and "disc"."""
Masker = Callable[[Labelled, Sample], Masks]
"""Gives the masks of an eye, from the eye as it was listed and as it was read."""

KEPT_SIDE, PROBLEMS_SHOWN, FEW_PEOPLE = 400, 3, 10
TITLES = {name: name.upper() for name in Scores._fields} | {"iou": "IoU"}
SCORED_ON = {
    ("iris", True): "the usable iris",
    ("iris", False): "the usable iris, although the truth holds the whole disc, pupil included",
    ("disc", True): "the visible disc",
    ("disc", False): "the visible disc, as the truth does not leave the pupil out throughout",
}
"""By the region, and by whether the truth is exact."""


class Estimate(NamedTuple):
    """A mean over the eyes, and its 95% confidence interval."""

    mean: float
    low: float
    high: float


class Attempt(NamedTuple):
    """What one method made of one eye.

    ``seen`` counts the scored pixels on which it differs from the first method. ``unseen`` counts
    those on which their usable irises differ, although the score is the same for both.
    """

    mask: np.ndarray
    scores: Scores
    seconds: float
    failure: str
    seen: int
    unseen: int


class Case(NamedTuple):
    """One eye, small enough to keep, with its truth and each method's attempt."""

    name: str
    person: str
    image: np.ndarray
    truth: np.ndarray
    attempts: dict[str, Attempt]

    def errors(self, method: str) -> np.ndarray:
        """Return the picture with false positives in green and false negatives in red."""
        return drawing.disagreement(self.image, self.attempts[method].mask, self.truth)


class Scored:
    """The scores of some methods on the same eyes, all on one region.

    A method that fails on an eye is scored as empty there, so that it cannot gain by failing.

    Attributes
    ----------
    people : dict
        The person of each image, or "" where the data does not tell.
    problems : list of str
        A line for each mask that was missing, unreadable or of the wrong size, and each image on
        which a method failed: these are scored as empty. An image whose truth or photograph
        cannot be read is named too, and not scored.
    notes : list of str
        How the files were read, which region was scored, and what was passed over.
    cases : list of Case
        The most telling eyes.
    """

    FILES: ClassVar[tuple[str, ...]]
    CASES: ClassVar[int]

    def __init__(
        self,
        listing: Listing,
        maskers: Mapping[str, Masker],
        region: str | None,
        jobs: int | None = None,
        progress: bool = False,
        run: bool = True,
    ) -> None:
        scored = region or ("iris" if listing.exact else "disc")
        check_choice("region", scored, REGIONS)
        self.notes = [*listing.notes, f"Scored on {SCORED_ON[scored, listing.exact]}."]
        self.people: dict[str, str] = {}
        self.problems: list[str] = []
        self.cases: list[Case] = []
        self._attempts: dict[str, dict[str, Attempt]] = {name: {} for name in maskers}

        work = partial(_score_eye, maskers, scored, region is not None, run)
        for case in workers.each(work, listing.eyes, jobs, progress):
            if isinstance(case, str):
                self.problems.append(f"{case}; not scored")
                continue
            eye = case.name + f" ({len(self.people) + 1})" * (case.name in self.people)
            self.people[eye] = case.person
            self.cases = sorted([*self.cases, case], key=self._telling, reverse=True)[: self.CASES]
            for name, attempt in case.attempts.items():
                self._attempts[name][eye] = attempt._replace(mask=np.empty(0))
                if attempt.failure:
                    who = f"{eye}: {name} failed: " * run
                    self.problems.append(f"{who}{attempt.failure}; scored as empty")
        if not self.people:
            raise InputError(self.problems[0] if self.problems else "there are no eyes to score")
        for name, attempts in self._attempts.items():
            if run and all(failures := [attempt.failure for attempt in attempts.values()]):
                raise InputError(f"{name} failed on every eye, first with {failures[0]}")

    def save(self, folder: Folder) -> None:
        """Write the tables and pictures. Only an unchanged report of iristeach's is replaced."""
        outputs.write_report(folder, dict(zip(self.FILES, self._contents(), strict=True)))

    def _telling(self, case: Case) -> float:
        """Return how much a case deserves a place on the sheet."""
        raise NotImplementedError

    def _contents(self) -> tuple[bytes, ...]:
        """Return what each of the `FILES` holds."""
        raise NotImplementedError

    def _values(self, method: str, measure: str) -> np.ndarray:
        check_choice("measure", measure, Scores._fields)
        return np.array([getattr(each.scores, measure) for each in self._attempts[method].values()])

    def _persons(self) -> list[str]:
        """Return each eye's person. An eye of nobody known counts as a person of its own."""
        return [person or f"the person of {eye}" for eye, person in self.people.items()]

    def _mean(self, method: str, measure: str) -> Estimate:
        values, persons = self._values(method, measure), self._persons()
        ends = interval(values, groups=persons) if len(set(persons)) > 1 else (0, 1)
        return Estimate(float(values.mean()), *np.clip(ends, 0.0, 1.0).tolist())

    def _remarks(self) -> list[str]:
        count, more = len(set(self._persons())), len(self.problems) - PROBLEMS_SHOWN
        over = f"{count} {'people' if count > 1 else 'person'}"
        if not any(self.people.values()):
            over = "images, and too narrow if one person gave several"
        elif count < FEW_PEOPLE:
            over += ". With so few, they are rough"
        lines = [f"Images: {len(self.people)}. Intervals are over {over}.", *self.notes]
        lines += [f"Problem: {problem}" for problem in self.problems[:PROBLEMS_SHOWN]]
        return lines + [f"... and {more} more problems"] * (more > 0)


def with_legend(sheet: np.ndarray) -> np.ndarray:
    """Say under a sheet of `Case.errors` what its colours mean."""
    legend = drawing.caption("Green: wrongly claimed. Red: missed.", sheet.shape[1])
    return np.vstack([sheet, legend])


def run_method(method: Method, eye: Labelled, sample: Sample) -> Masks:
    """The `Masker` of a method."""
    result = segment(sample.image, method)
    return {"iris": result.mask, "disc": result.disc}


def _score_eye(
    maskers: Mapping[str, Masker], region: str, stated: bool, run: bool, eye: Labelled
) -> Case | str:
    """Return a case, or why the eye could not be read. This is what a worker does."""
    if run and isinstance(eye, LabelledFile) and not eye.photograph:
        return f"{eye.truth}: has no photograph"
    try:
        # The usable iris is the truth just as it was drawn.
        sample = eye if isinstance(eye, Sample) else replace(eye, exact=region == "iris").read()
        image = as_rgb(sample.image)
    except InputError as error:
        return str(error)
    if region == "iris" and not (stated or sample.exact):
        return f'{eye.name}: its truth is a whole disc, unlike the first; give region="disc"'
    truth = sample.disc if region == "disc" else sample.iris
    image = resize(image, min(KEPT_SIDE, max(truth.shape)))
    shrunk = partial(resize_mask, width=image.shape[1], height=len(image))

    attempts: dict[str, Attempt] = {}
    for name, masker in maskers.items():
        start = time.perf_counter()
        try:
            masks, failure = masker(eye, sample), ""
        except Exception as error:  # the user's own step may raise anything
            masks, failure = dict.fromkeys(REGIONS, np.zeros_like(truth)), workers.cause(error)
        seconds, mask = time.perf_counter() - start, masks[region]
        if not attempts:
            baseline = masks
        seen = mask != baseline[region]
        unseen = (masks["iris"] != baseline["iris"]) & ~seen
        counts = int(seen.sum()), int(unseen.sum())
        attempts[name] = Attempt(shrunk(mask), score(mask, truth), seconds, failure, *counts)
    return Case(eye.name, sample.person, image, shrunk(truth), attempts)
