"""Scoring a method, or a folder of masks, against the truth."""

from functools import partial
from typing import Any

import numpy as np

from iristeach.core import drawing
from iristeach.core.errors import InputError
from iristeach.core.files import expanded
from iristeach.core.images import encode_png
from iristeach.core.metrics import Scores
from iristeach.data.folders import Folder, share_with_pupil
from iristeach.data.sources import Source, listed
from iristeach.methods import DEFAULT_METHOD, MethodLike
from iristeach.pipeline import prepare
from iristeach.tools.scoring import TITLES, Case, Scored, run_method, with_legend
from iristeach.tools.stored import stored_masks
from iristeach.tools.table import csv_bytes


class Evaluation(Scored):
    """The scores of a method or a set of masks. Printing it gives the summary and any problems.

    `save` writes scores.csv, summary.csv and worst.png. The ``cases`` are those of highest E1.
    """

    FILES, CASES = ("scores.csv", "summary.csv", "worst.png"), 12

    @property
    def scores(self) -> dict[str, Scores]:
        """The `Scores` of each image, by the path of its truth without extension, or its name."""
        (attempts,) = self._attempts.values()
        return {eye: attempt.scores for eye, attempt in attempts.items()}

    @property
    def mean(self) -> Scores:
        """Each measure's mean over the images."""
        return Scores(*np.mean(list(self.scores.values()), axis=0).tolist())

    @property
    def worst(self) -> list[tuple[np.ndarray, str]]:
        """Each case's picture, with false positives green and false negatives red, and caption."""
        (name,) = self._attempts
        return [(c.errors(name), f"E1 {self._telling(c):.2%}  {c.name[-26:]}") for c in self.cases]

    def summary(self) -> list[tuple[str, float, float, float]]:
        """Return each measure's name, mean, and 95% confidence interval."""
        (name,) = self._attempts
        return [(measure, *self._mean(name, measure)) for measure in Scores._fields]

    def sheet(self) -> np.ndarray:
        """Return the worst cases on one page."""
        return with_legend(drawing.sheet(self.worst, columns=4))

    def __repr__(self) -> str:
        lines = []
        for name, mean, low, high in self.summary():
            form = "6.3f" if name in ("iou", "f1") else "6.2%"
            spread = f"95% interval {low:{form}} to {high:{form}}"
            lines.append(f"{TITLES[name]:4}{mean:{form}}   {spread}")
        return "\n".join(lines + self._remarks())

    def _telling(self, case: Case) -> float:
        return max(attempt.scores.e1 for attempt in case.attempts.values())

    def _contents(self) -> tuple[bytes, ...]:
        rows = ((name, *np.round(scores, 6)) for name, scores in self.scores.items())
        summary = ((name, *np.round(values, 6)) for name, *values in self.summary())
        headers = ("image", *Scores._fields), ("measure", "mean", "low", "high")
        return *map(csv_bytes, headers, (rows, summary)), encode_png(self.sheet())


def evaluate(
    truth: Source,
    masks: Folder | None = None,
    *,
    images: Folder | None = None,
    method: "MethodLike | None" = None,
    region: str | None = None,
    split: str | None = None,
    truth_iris: object = None,
    mask_iris: object = None,
    layout: str | None = None,
    jobs: int | None = None,
    progress: bool = False,
    **options: Any,
) -> Evaluation:
    """Score a folder of masks or, if there is none, a method.

    Parameters
    ----------
    truth : folder, "portraits", "synthetic" or samples
        Anything that `iristeach.data.labelled` reads, or a folder that holds only truth.
    masks, images : folder, optional
        Files are paired with the truth by relative path. Given with ``masks``, the images are the
        background of the worst cases.
    method : str, Method or function, optional
        Anything that `iristeach.method` takes; by default "cnn".
    region : {"iris", "disc"}, optional
        By default the usable iris if the truth leaves out the pupil, and else the visible disc.
    split : {"train", "dev", "test"}, optional
        Of the portraits or the synthetic eyes; by default "dev".
    truth_iris, mask_iris : str or int, optional
        How the iris is marked: "black", "white", "labels", "alpha", a value, a colour, or several
        as in "iris=1,pupil=2". By default this is told from the files, or else refused.
    layout : str, optional
        How the paths name people and eyes, as in ``"{person}/{eye}/*"``, if not in a plain form.
    jobs, progress
        As for `iristeach.segment_files`.
    **options
        For `iristeach.segment`: ``finder``, ``model`` and thresholds.
    """
    listing = listed(truth, split, images, truth_iris, layout, needs_images=masks is None)
    if masks is None and mask_iris is None:
        chosen = prepare(DEFAULT_METHOD if method is None else method, **options)
        maskers = {chosen.name: partial(run_method, chosen)}
        return Evaluation(listing, maskers, region, jobs, progress)
    if masks is None or options or method is not None:
        raise InputError("give either a folder of masks, which mask_iris is about, or a method")

    listing = listing._replace(eyes=list(listing.eyes))
    stored = stored_masks(expanded(masks), [eye.name for eye in listing.eyes], mask_iris)
    region = region or ("disc" if stored.discs else None)
    outcome = Evaluation(listing, {"masks": stored.masks}, region, jobs, progress, run=False)
    outcome.problems[:0] = stored.problems
    outcome.notes += stored.notes
    files = list(stored.files.values())
    if not region and listing.exact and share_with_pupil(files, stored.coding) == 0:
        outcome.notes.append("The masks leave no pupil out. To score outlines, use --region disc.")
    return outcome
