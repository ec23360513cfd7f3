"""Say whether two photographs show the same iris, with any recogniser."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, TypeAlias, cast

import numpy as np

from iristeach.core.errors import InputError
from iristeach.core.images import ImageLike
from iristeach.core.method import Method
from iristeach.core.result import Result, Status
from iristeach.methods import DEFAULT_METHOD, MethodLike, from_file
from iristeach.pipeline import segment
from iristeach.recognition.coding import Code
from iristeach.recognition.improved import DEFAULT, FLAWS
from iristeach.recognition.normalisation import outlines, usual_roll, why_not
from iristeach.recognition.rates import split_scores
from iristeach.recognition.steps import DAUGMAN, Recogniser
from iristeach.recognition.verdicts import Flaw, Match, Verdict

RecogniserLike: TypeAlias = "str | Method | Callable[..., Any]"
RECOGNISERS = {"default": DEFAULT, "daugman": DAUGMAN}

ADVICE = {str(Status.TOO_SMALL): FLAWS["radius"][2], str(Status.BLURRED): FLAWS["sharpness"][2]}
"""What to change if a picture gave no code at all, by the cause."""

# The default recogniser's own, as plain functions.
compare, score_matrix = DEFAULT.compare, DEFAULT.scores


def recogniser(which: RecogniserLike = "default") -> Recogniser:
    """Return a recogniser, whose steps can be read, run and replaced.

    Parameters
    ----------
    which : str, Recogniser or function
        "default"; "daugman", the code as published; a function, to be the default's step
        ``encode``; or ``"file.py:name"``, which takes either of those from that file.

    Examples
    --------
    >>> recogniser("daugman").replace(encode=lambda sheet, usable: (sheet, usable)).name
    'daugman+encode'
    """
    found: Any = which
    if isinstance(which, str):
        found = from_file(which) if ".py:" in which.lower() else RECOGNISERS.get(which)
    if callable(found):
        found = DEFAULT.replace(encode=found)
    if not isinstance(found, Recogniser):
        name = getattr(which, "name", which)
        raise InputError(f"{name!r:.80} is no recogniser: give default, daugman or file.py:name")
    return found


def chosen_recogniser(which: RecogniserLike, threshold: float | None) -> Recogniser:
    """Return a `recogniser`, with another threshold if one is given."""
    found = recogniser(which)
    return found if threshold is None else cast(Recogniser, found.replace(threshold=threshold))


def iris_codes(result: Result) -> list[Code]:
    """Encode each eye of a segmented photograph that has both a limbus and a pupil."""
    return [DEFAULT.enrol(result.image, eye)[0] for eye in result.eyes if outlines(eye)]


def pair_scores(
    codes: Sequence[Code | None], irises: Sequence[Hashable]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the scores of all genuine and all impostor pairs. ``irises`` names each code's eye."""
    return split_scores(score_matrix(codes), irises)


def match(
    a: ImageLike,
    b: ImageLike,
    method: "MethodLike | None" = None,
    *,
    recogniser: RecogniserLike = "default",
    threshold: float | None = None,
    **options: Any,
) -> Match:
    """Say whether two photographs show the same iris.

    Parameters
    ----------
    a, b : path or array
        Close-ups or portraits. Of several eyes, the pair that agrees best decides, but the
        verdict is "no match" only if it is that for every pair.
    method : str, Method or function, optional
        With ``options``, it goes to `iristeach.segment`.
    recogniser : str, Recogniser or function
    threshold : float, optional
        The highest score that is a match, if not the recogniser's own.
    """
    chosen = chosen_recogniser(recogniser, threshold)
    results = [segment(image, method or DEFAULT_METHOD, **options) for image in (a, b)]
    seen = []
    for which, result in zip(("first", "second"), results, strict=True):
        if not (views := _views(result, chosen, which)):
            cause = why_not(result.eyes[0]) if result.eyes else str(result.status)
            advice = ADVICE.get(cause, f"{cause} (show an open eye, large and sharp)")
            return Match(reason=f"no usable iris in the {which} picture: {advice}")
        seen.append(views)

    matches = []
    for eyes in product(*seen):
        tries = []
        for (first, flaw, roll), (second, other_flaw, other_roll) in product(*eyes):
            found = chosen.compare(first, second, max(flaw, other_flaw))
            # The search has seen only the part of the turn that was left in the sheets.
            rotation = found.rotation + float(np.degrees(other_roll - roll))
            tries.append(replace(found, rotation=(rotation + 180) % 360 - 180))
        matches.append(min(tries, key=_score))
    return min(matches, key=lambda found: (found.verdict == Verdict.NO_MATCH, _score(found)))


def _views(result: Result, chosen: Recogniser, which: str) -> list[list[tuple[Code, Flaw, float]]]:
    """Encode each eye as it stands and, if that is far from level, level: it may be upside down."""
    views: list[list[tuple[Code, Flaw, float]]] = []
    for eye in filter(outlines, result.eyes):
        usual = usual_roll(result.image, eye)
        far = np.degrees(abs(eye.roll - usual)) > chosen.parameters.max_turn / 2
        views.append([])
        for roll in [usual, eye.roll] if far else [usual]:
            code, flaw = chosen.enrol(result.image, eye, roll)
            flaw = flaw._replace(advice=f"in the {which} picture {flaw.advice}")
            views[-1].append((code, flaw, roll))
    return views


def _score(found: Match) -> tuple[float, int]:
    return np.nan_to_num(found.score, nan=np.inf), -found.bits
