"""Scoring masks on labelled eyes, one eye at a time. `evaluate` and `compare` both stand on it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from iristeach.core import drawing
from iristeach.core.errors import InputError, check_choice
from iristeach.core.images import as_rgb, resize, resize_mask
from iristeach.core.method import Method
from iristeach.core.metrics import Scores, score
from iristeach.data.folders import Folder, LabelledFile, check_has_images, labelled_files
from iristeach.data.sample import Sample
from iristeach.data.sources import Source, check_split, folder_of, labelled
from iristeach.methods import REGIONS
from iristeach.pipeline import segment
from iristeach.tools import workers

Labelled = Sample | LabelledFile
Masker = Callable[[Labelled, Sample, str], np.ndarray]
"""Gives the mask of a region, from an eye as it was listed and as it was read."""

KEPT_SIDE = 400
PROBLEMS_SHOWN = 3
FEW_PEOPLE = 10
REGION_NAMES = {"iris": "the usable iris", "disc": "the visible disc"}


class Case(NamedTuple):
    """One eye, small enough to keep, with its truth and each contender's mask and scores."""

    name: str
    person: str
    region: str
    exact: bool
    image: np.ndarray
    truth: np.ndarray
    masks: list[np.ndarray]
    scores: list[Scores]

    def errors(self, contender: int) -> np.ndarray:
        """Return the picture with false positives in green and false negatives in red."""
        return drawing.disagreement(self.image, self.masks[contender], self.truth)


@dataclass
class Tally:
    """The scores of some contenders on the same eyes, by eye, and the most telling cases."""

    scores: dict[str, list[Scores]] = field(default_factory=dict)
    people: dict[str, str] = field(default_factory=dict)
    cases: list[Case] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def eyes_of(
    data: Source, split: str | None, images: Folder | None, truth_iris: object
) -> tuple[Iterable[Labelled], list[str]]:
    """Return what `iristeach.data.labelled` reads, and notes. Files are left to the workers."""
    if not (folder := folder_of(data)):
        eyes = labelled(data, split, images=images, truth_iris=truth_iris)
        return (list(eyes) if isinstance(data, Sequence) else eyes), []
    check_split(folder, split)
    check_has_images(folder, images)
    files, unlabelled = labelled_files(folder, images, truth_iris)
    note = f"Photographs without truth, which are not scored: {len(unlabelled)}"
    return files, [f"{note}, as {path}" for path in unlabelled[:1]]


def name_of(eye: Labelled) -> str:
    """Return what an eye is called in the scores."""
    return eye.truth_name if isinstance(eye, LabelledFile) else eye.name


def check_region(region: str | None) -> None:
    """Refuse a region that there is not."""
    if region is not None:
        check_choice("region", region, REGIONS)


def with_legend(sheet: np.ndarray) -> np.ndarray:
    """Say under a sheet of `Case.errors` what its colours mean."""
    legend = drawing.caption("Green: wrongly claimed. Red: missed.", sheet.shape[1])
    return np.vstack([sheet, legend])


def run_method(method: Method, eye: Labelled, sample: Sample, region: str) -> np.ndarray:
    """The `Masker` of a method."""
    result = segment(sample.image, method)
    return result.disc if region == "disc" else result.mask


def tally(
    eyes: Iterable[Labelled],
    contenders: Mapping[str, Masker],
    region: str | None,
    *,
    telling: Callable[[list[Scores]], float],
    keep: int,
    run: bool = True,
    jobs: int | None = None,
    progress: bool = False,
) -> Tally:
    """Score each contender on each eye, and ``keep`` the cases that are the most ``telling``.

    A contender that fails on an eye is scored as empty there, so that it cannot gain by failing.
    If the contenders are methods that ``run``, an eye needs a photograph, and one that fails on
    every eye is an error.
    """
    result, work = Tally(), partial(_score_eye, contenders, region, run)
    kinds: Counter[tuple[str, bool]] = Counter()
    failures: dict[str, list[str]] = {name: [] for name in contenders}
    for outcome in workers.each(work, eyes, jobs, progress):
        if isinstance(outcome, str):
            result.problems.append(f"{outcome}; not scored")
            continue
        case, failed = outcome
        if case.name in result.scores:
            case = case._replace(name=f"{case.name} ({len(result.scores) + 1})")
        result.scores[case.name], result.people[case.name] = case.scores, case.person
        result.cases = sorted([*result.cases, case], key=lambda c: -telling(c.scores))[:keep]
        kinds[case.region, case.exact] += bool(case.truth.any())
        for name, why in failed.items():
            failures[name].append(f"{case.name}: {name} failed: {why}" if run else why)
            result.problems.append(f"{failures[name][-1]}; scored as empty")
    if not result.scores:
        raise InputError(result.problems[0] if result.problems else "there are no eyes to score")
    for name, lines in failures.items():
        if run and len(lines) == len(result.scores):
            raise InputError(f"{name} failed on every eye. The first was {lines[0]}")
    result.notes = _what_was_scored(+kinds) or ["The truth marks no iris in any image."]
    return result


def groups_of(people: dict[str, str]) -> list[str] | None:
    """Return what an interval resamples: each eye's person, or None if there are not several."""
    if len(set(people.values()) - {""}) < 2:
        return None
    return [person or f"the person of {name}" for name, person in people.items()]


def about_intervals(people: dict[str, str]) -> str:
    """Say what the intervals were taken over."""
    if not (groups := groups_of(people)):
        return "Intervals are over images, as the data does not tell several people apart."
    count = len(set(groups))
    return f"Intervals are over {count} people." + (
        " With so few, they are too narrow." if count < FEW_PEOPLE else ""
    )


def in_short(problems: list[str]) -> list[str]:
    """Return the lines that show the first problems and count the rest."""
    more = len(problems) - PROBLEMS_SHOWN
    lines = [f"Problem: {problem}" for problem in problems[:PROBLEMS_SHOWN]]
    return lines + [f"... and {more} more problems"] * (more > 0)


def _score_eye(
    contenders: Mapping[str, Masker], region: str | None, run: bool, eye: Labelled
) -> tuple[Case, dict[str, str]] | str:
    """Return a case and why any contender failed on it, or why the eye could not be read."""
    try:
        sample = _read(eye, run) if isinstance(eye, LabelledFile) else eye
        image = as_rgb(sample.image)
    except InputError as error:
        return str(error)
    region = region or ("iris" if sample.exact else "disc")
    truth = sample.disc if region == "disc" else sample.iris
    masks, failed = [], {}
    for contender, masker in contenders.items():
        try:
            masks.append(masker(eye, sample, region))
        except Exception as error:  # the user's own step may raise anything
            failed[contender] = workers.cause(error)
            masks.append(np.zeros_like(truth))
    scores = [score(mask, truth) for mask in masks]
    image = resize(image, min(KEPT_SIDE, max(truth.shape)))
    truth, *masks = (resize_mask(m, image.shape[1], image.shape[0]) for m in (truth, *masks))
    return Case(
        name_of(eye), sample.person, region, sample.exact, image, truth, masks, scores
    ), failed


def _read(eye: LabelledFile, needs_photograph: bool) -> Sample:
    if needs_photograph and not eye.photograph:
        raise InputError(f"{eye.truth}: has no photograph")
    try:
        return eye.read()
    except InputError:
        if needs_photograph:
            raise
        return replace(eye, photograph=None).read()  # it would only have been a background


def _what_was_scored(kinds: Counter[tuple[str, bool]]) -> list[str]:
    """Say which region was scored, from the number of open eyes of each region and exactness."""
    remarks = {
        ("iris", False): ", although the truth holds the whole disc, pupil included",
        ("disc", False): ", as the truth holds the whole disc, pupil included",
    }
    return [
        f"Scored on {REGION_NAMES[kind[0]]}{f' in {count} images' * (len(kinds) > 1)}"
        f"{remarks.get(kind, '')}."
        for kind, count in kinds.most_common()
    ]
