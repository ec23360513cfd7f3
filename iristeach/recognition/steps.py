"""A recogniser is its steps, as a method is. Here they are joined, as Daugman published them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from iristeach.core.errors import InputError
from iristeach.core.flow import Flow, Steps
from iristeach.core.images import ImageLike, as_rgb
from iristeach.core.method import Method
from iristeach.core.parameters import Parameters, parameter
from iristeach.core.quality import Quality, measure_quality
from iristeach.core.result import Eye
from iristeach.recognition.coding import Code, phase_code
from iristeach.recognition.distances import MIN_BITS, best_rotation, search
from iristeach.recognition.normalisation import Outline, cut_out, rubber_sheet, usual_roll
from iristeach.recognition.verdicts import Flaw, Match, Verdict, verdict_numbers

BLOCK = 128
"""How many codes are compared with as many others at a time. It bounds the memory."""

NO_FLAW = Flaw()
NO_PICTURE = np.zeros((0, 0, 3), np.uint8)


@dataclass(frozen=True)
class Settings(Parameters):
    """The numbers of a recogniser. The defaults are Daugman's."""

    threshold: float = parameter(0.32, 0, 1, "the highest score that is a match", source="paper")
    max_turn: float = parameter(8.5, 0, 180, "rotation searched either way, degrees: 7 tries")
    turn_cost: float = parameter(0.0, 0, 0.1, "what a larger rotation adds to the score")
    min_bits: int = parameter(MIN_BITS, 0, 100_000, "the fewest shared bits that allow a verdict")
    mirror: float = parameter(0.0, 0, 1, "share of its mirror image that is taken from a code")


def diagram(steps: Steps, view: tuple[Any, ...], roll: float) -> Code:
    """From a segmented eye to its code: unroll it, make it level, and encode it."""
    sheet, usable = steps.normalise(*view)
    tilt = round(roll / (2 * np.pi) * sheet.shape[1])
    bits, usable = steps.encode(np.roll(sheet, -tilt, axis=1), np.roll(usable, -tilt, axis=1))
    if usable.dtype != bool or usable.shape not in (bits.shape, bits.shape[1:]):
        raise InputError(
            f"the step encode gave features of shape {bits.shape}, so it must give a boolean mask "
            f"of that shape, and not {usable.dtype} of shape {usable.shape}"
        )
    if np.iscomplexobj(bits):
        raise InputError("the step encode must give bits or real numbers: stack .real and .imag")
    return Code(bits, usable & np.isfinite(bits))


@dataclass(frozen=True, eq=False, repr=False)
class Recogniser(Method):
    """A way to tell irises apart. Get one from `recogniser`, and vary it with `replace`.

    Its steps are:

    - ``normalise(image, mask, limbus, pupil)``, which returns a sheet and its usable pixels;
    - ``encode(sheet, usable)``, which returns the two arrays of a `Code`;
    - ``compare(first, second)``, which gets two codes and returns a score from 0 (alike) to 1;
    - ``assess(quality)``, which returns the picture's `Flaw`.
    """

    diagram: Callable[..., Any]

    def code(
        self, image: ImageLike, mask: np.ndarray, limbus: Outline, pupil: Outline, roll: float = 0.0
    ) -> Code:
        """Return the code of the iris between two outlines. See `rubber_sheet`."""
        image = as_rgb(image)
        return self.diagram(self._steps(image), (image, mask, limbus, pupil), roll)

    def enrol(self, image: np.ndarray, eye: Eye, roll: float | None = None) -> tuple[Code, Flaw]:
        """Return the code and the flaw of one of ``result.eyes``, given ``result.image``."""
        view: Any = cut_out(image, eye)
        steps = self._steps(view[0])
        code = self.diagram(steps, view, usual_roll(image, eye) if roll is None else roll)
        return code, steps.assess(eye.quality or measure_quality(*view))

    def compare(self, first: Code, second: Code, flaw: Flaw = NO_FLAW) -> Match:
        """Compare two codes, and give the verdict. ``flaw`` is the worse of their pictures'."""
        found, threshold = self._steps().compare(first, second), self.parameters.threshold
        if not isinstance(found, Match):
            if not 0 <= found <= 1:
                raise InputError(f"the step compare must give a score from 0 to 1, not {found}")
            found = Match(float(found))
        verdict = list(Verdict)[verdict_numbers(found.score, flaw.severity, threshold)]
        reason = found.reason or flaw.advice * (verdict == Verdict.CANNOT_TELL)
        return replace(found, reason=reason, verdict=verdict, threshold=threshold)

    def scores(self, codes: Sequence[Code | None]) -> np.ndarray:
        """Score every code against every other.

        Returns
        -------
        (n, n) float32
            At ``[i, j]`` and ``[j, i]``, the score that `compare` gives codes i and j. It is NaN
            where there is none, which includes all the pairs of a None.
        """
        scores, p = np.full((len(codes), len(codes)), np.nan, np.float32), self.parameters
        present = {index: code for index, code in enumerate(codes) if code is not None}
        ours = self.steps["compare"] is best_rotation  # which can do many pairs at once
        order, size = list(present), BLOCK if ours else 1
        blocks = [order[start : start + size] for start in range(0, len(order), size)]
        for rows, columns in combinations_with_replacement(blocks, 2):
            first, second = ([present[index] for index in block] for block in (rows, columns))
            if ours:
                best = search(first, second, p.max_turn, p.turn_cost, p.min_bits)[0]
            else:
                best = np.array(self.compare(first[0], second[0]).score)
            scores[np.ix_(rows, columns)], scores[np.ix_(columns, rows)] = best, best.T
        return scores

    def _steps(self, image: np.ndarray = NO_PICTURE) -> Steps:
        """Return the steps as a method's diagram gets them: checked, and given what they name."""
        return Steps(Flow(self, image), until="")


def no_flaw(quality: Quality) -> Flaw:
    """Trust every picture. Daugman's cameras refuse a poor one before it gets this far."""
    return NO_FLAW


def _not_a_segmenter(image: np.ndarray) -> None:
    raise InputError("a recogniser does not segment: give it as recogniser=, or --recogniser")


DAUGMAN = Recogniser(
    "daugman",
    diagram,
    {"normalise": rubber_sheet, "encode": phase_code, "compare": best_rotation, "assess": no_flaw},
    Settings(),
    check=_not_a_segmenter,
)
"""Daugman's iris code as published: the one that the lessons teach."""
