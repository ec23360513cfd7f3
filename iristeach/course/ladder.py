"""What one of our replacements gains: on a lesson's eyes, and on the whole benchmark."""

import csv
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from iristeach import methods
from iristeach.course import eyes as lesson_eyes
from iristeach.course import plots
from iristeach.course.copies import FOLDER
from iristeach.data import Sample

TABLES = FOLDER / "ablation"
"""For each improved method, the mean IoU after each improvement, from benchmarks/ladder.py."""

SETS = {
    "studio": "Studio portraits",
    "degraded": "Degraded portraits",
    "oz": "Dim close-ups (oz)",
    "synthetic": "Synthetic eyes",
}


class Rung(NamedTuple):
    """The IoU of each eye ``before`` and ``after`` a replacement. It displays itself."""

    method: str
    name: str
    before: np.ndarray
    after: np.ndarray

    def _repr_markdown_(self) -> str:
        rungs = list(methods.method(self.method).rungs())
        place, measured = rungs.index(f"+ {self.name}"), benchmark(self.method)
        scores = {
            f"The eyes measured here ({len(self.after)})": (self.before.mean(), self.after.mean())
        }
        below, row = (measured.get(key, {}) for key in rungs[place - 1 : place + 1])
        scores |= {SETS[key]: (below[key], row[key]) for key in SETS if key in below and key in row}
        improvement = methods.method(self.method).ladder[place - 1]
        earlier = " with the improvements that come before this one" * (place > 1)
        return "\n".join(
            [
                f"Improvement {place} of the {len(rungs) - 1} that make `{self.method}`: "
                f"**{improvement.does or self.name}**. It is added to `{rungs[0]}`{earlier}.\n",
                "| Mean IoU | Without it | With it | Change |",
                "|---|--:|--:|--:|",
                *(f"| {k} | {a:.3f} | {b:.3f} | {b - a:+.3f} |" for k, (a, b) in scores.items()),
            ]
        )


def rung(method: str, name: str, eyes: Sequence[str | Sample] = ()) -> Rung:
    """Measure one rung of an improved method's ladder against the rung below it.

    ``eyes`` are by default the twelve of `eyes.gallery`. Their truth is the visible disc, so a
    replacement that works inside the disc needs synthetic eyes.
    """
    improved = methods.method(method)
    improved.only(name)  # which refuses an unknown name
    names = [each.name for each in improved.ladder]
    below = names[: names.index(name)]
    pair = improved.only(*below), improved.only(*below, name)
    samples = map(lesson_eyes.sample, eyes or lesson_eyes.gallery())
    iou = [[plots.iou(found, eye) for found in lesson_eyes.outcomes(eye, *pair)] for eye in samples]
    return Rung(method, name, *np.transpose(iou))


def benchmark(method: str) -> dict[str, dict[str, float]]:
    """Return the mean IoU of each key of ``method.rungs()`` on each of the `SETS`."""
    rows = csv.DictReader((TABLES / f"{method}.csv").read_text(encoding="utf-8").splitlines())
    return {row["rung"]: {key: float(row[key]) for key in SETS if row[key]} for row in rows}
