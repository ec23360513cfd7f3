"""Run a recognition experiment on a data set: segment each picture, and encode its irises."""

import sys
from collections.abc import Iterable, Iterator
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from iristeach.core.errors import InputError
from iristeach.core.files import digest, expanded
from iristeach.core.images import ImageLike, as_rgb, is_mask
from iristeach.core.method import Method
from iristeach.core.result import Eye, Status
from iristeach.data.layout import Identity, ask_for_layout, how_read, identify
from iristeach.data.sample import Sample
from iristeach.methods import DEFAULT_METHOD, MethodLike
from iristeach.pipeline import prepare, segment
from iristeach.recognition.coding import Code
from iristeach.recognition.matching import RecogniserLike, chosen_recogniser
from iristeach.recognition.normalisation import outlines, why_not
from iristeach.recognition.rates import numbered
from iristeach.recognition.steps import Recogniser
from iristeach.recognition.verdicts import Flaw
from iristeach.tools.outputs import photographs_in
from iristeach.tools.recognising.experiment import Capture, Experiment, check_comparable
from iristeach.tools.workers import cause, each

MAX_PICTURES = 10_000
"""Time and memory grow with the number of pairs, and these are 50 million."""

PORTRAIT_SIDES = "R", "L"
"""From left to right in a portrait, we see the sitter's right eye and then their left."""

NAMESAKES_LEAD = 0.1
"""By how much the share of namesakes that match may pass that of the genuine pairs by chance."""


class Seen(NamedTuple):
    """For each eye of a picture, its code and flaw or why it has none; or why none was seen."""

    eyes: list[tuple[Code, Flaw] | str]
    error: str = ""
    pixels: str = ""  # their digest, if they came from a file


def recognise(
    data: str | PathLike[str] | Iterable[Sample],
    method: MethodLike = DEFAULT_METHOD,
    *,
    recogniser: RecogniserLike = "default",
    threshold: float | None = None,
    layout: str | None = None,
    jobs: int | None = None,
    progress: bool = False,
    **options: Any,
) -> Experiment:
    """Compare every picture of a data set with every other.

    Parameters
    ----------
    data : path or samples
        A folder of close-ups such as ``001/L/01.bmp``, or of portraits such as ``ann/1.jpg``.
        Samples show one iris if they have the same ``person``.
    method : str, Method or function
    recogniser : str, Recogniser or function
        See `iristeach.recognition.recogniser`.
    threshold : float, optional
        The highest score that is a match, if not the recogniser's own.
    layout : str, optional
        How paths name people and eyes, as in ``"{person}/{eye}/*"``, if not in a usual way.
    jobs : int, optional
        Worker processes for segmenting, -1 for one per core.
    progress : bool
        Show a progress bar.
    **options
        For `iristeach.segment`: ``finder``, ``model`` and thresholds.

    Raises
    ------
    InputError
        If the pictures' owners cannot be told, if the scores contradict a layout that was not
        stated, or if there is no genuine or no impostor pair.
    """
    chosen, judge = prepare(method, **options), chosen_recogniser(recogniser, threshold)
    images: list[ImageLike]
    if isinstance(data, str | PathLike):
        folder = expanded(data)
        found, problems, reading = _pictures_in(folder, layout)
        named, images = list(found.items()), [folder / name for name in found]
    else:
        samples, problems, reading = list(data), [], ""
        named = [(sample.name, Identity(sample.person or sample.name, "")) for sample in samples]
        images = [sample.image for sample in samples]
    if len(named) > MAX_PICTURES:
        raise InputError(f"{len(named)} pictures are more than the limit of {MAX_PICTURES}")
    if progress and reading:
        print(reading, file=sys.stderr)  # now, so that a wrong reading can be stopped
    if all(who.side for _, who in named):
        check_comparable([who for _, who in named])  # now, and not after the long work

    seen = list(each(partial(_see, chosen, judge), images, jobs, progress))
    problems += [picture.error for picture in seen if picture.error]
    counts = [len(picture.eyes) for picture in seen if picture.eyes]
    portraits = counts.count(2) > len(counts) / 2
    captures, first = list[Capture](), dict[str, str]()
    for (name, who), picture in zip(named, seen, strict=True):
        # A picture always matches its copy, so the two are no genuine pair.
        if picture.pixels and first.setdefault(picture.pixels, name) != name:
            problems.append(f"{name}: left out, as it is a copy of {first[picture.pixels]}")
        else:
            captures += _captures(name, who, picture, portraits)
    if problems and not any(capture.code for capture in captures):
        raise InputError(f"no picture gave a code; {problems[-1]}")
    experiment = Experiment(captures, chosen.name, problems, judge, reading)
    if reading and not layout:
        _refuse_misread(experiment)
    return experiment


def _refuse_misread(experiment: Experiment) -> None:
    """Stop if the scores show that the files' names, and not their folders, name the people.

    ``before/01.png`` has the form of ``ann/1.jpg``, so no path can tell. But there the namesakes,
    files of one name in different folders, match more often than the "genuine" pairs do.
    """
    files, iris = [capture.file for capture in experiment.captures], experiment.irises
    name = numbered([(Path(capture.file).stem, capture.eye) for capture in experiment.captures])
    namesakes = experiment.scores[(name[:, None] == name) & (iris[:, None] < iris)]

    # A pair without a score is no evidence either way.
    scored = [scores[~np.isnan(scores)] for scores in (namesakes, experiment.genuine)]
    if not all(scores.size for scores in scored):
        return
    across, within = (np.mean(scores <= experiment.threshold) for scores in scored)
    if across > within + NAMESAKES_LEAD:
        raise InputError(
            f"files of one name match in {across:.0%} of pairs, and files of one folder in only "
            f"{within:.0%}, so the folders may not be people. {ask_for_layout(files)}"
        )


def _pictures_in(folder: Path, layout: str | None) -> tuple[dict[str, Identity], list[str], str]:
    """Return whose each picture is by its path, a line for each left out, and how one was read."""
    photographs, notes = photographs_in(folder)
    for note in notes:
        print(note, file=sys.stderr)
    names = [path.relative_to(folder).as_posix() for path in photographs]
    identities = identify(names, layout)
    reading = how_read(names, identities)
    if not any(who.person for who in identities):
        raise InputError(f"{folder}: {reading}")

    found = {name: who for name, who in zip(names, identities, strict=True) if who.person}
    unread = [folder / name for name in names if name not in found]
    problems = [f"{path}: left out, as its path does not say whose iris it is" for path in unread]
    return found, problems, reading


def _see(method: Method, judge: Recogniser, image: ImageLike) -> Seen:
    """Segment one picture and encode its eyes. This is what a worker does."""
    try:
        if is_mask(pixels := as_rgb(image)):
            raise InputError("is a mask and not a photograph")
        result = segment(pixels, method)
        eyes = sorted(result.eyes, key=lambda eye: _along(result.eyes[0].roll, eye))
        codes = [judge.enrol(pixels, eye) if outlines(eye) else why_not(eye) for eye in eyes]
        return Seen(codes, pixels=digest(pixels.tobytes()) if isinstance(image, Path) else "")
    except Exception as error:  # a student's own step may raise anything
        named = not isinstance(image, Path) or str(image) in cause(error)
        return Seen([], cause(error) if named else f"{image}: {cause(error)}")


def _along(roll: float, eye: Eye) -> float:
    """Return how far to the right an eye is, once the head is upright."""
    x, y, width, height = eye.box
    return float((x + width / 2) * np.cos(roll) + (y + height / 2) * np.sin(roll))


def _captures(name: str, who: Identity, seen: Seen, portraits: bool) -> Iterator[Capture]:
    """Yield a capture for each iris that a picture should have given, whether it did or not."""
    failure = "error" if seen.error else str(Status.NO_EYE)
    if not portraits or (who.side and len(seen.eyes) != 2):
        # Anything else in a close-up that was taken for an eye has fewer usable bits.
        eyes = {who.side: max(seen.eyes, key=_usable_bits, default=failure)}
    else:
        failure = "not two eyes" if seen.eyes else failure
        both = seen.eyes if len(seen.eyes) == 2 else [failure] * 2
        eyes = dict(zip(PORTRAIT_SIDES, both, strict=True))
        eyes = {who.side: eyes[who.side]} if who.side in eyes else eyes
    for side, eye in eyes.items():
        if isinstance(eye, str):
            yield Capture(name, who.person, side, None, eye)
        else:
            yield Capture(name, who.person, side, eye[0], flaw=eye[1])


def _usable_bits(eye: tuple[Code, Flaw] | str) -> int:
    return -1 if isinstance(eye, str) else int(eye[0].usable.sum())
