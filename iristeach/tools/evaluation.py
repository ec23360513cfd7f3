"""Scoring a method, or a folder of masks, against the truth."""

import re
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from iristeach.core import drawing
from iristeach.core.errors import InputError
from iristeach.core.files import csv_bytes, expanded
from iristeach.core.images import encode_png
from iristeach.core.metrics import Scores, interval
from iristeach.data.folders import Folder, LabelledFile, labelled_files
from iristeach.data.masks import Coding, checked_coding, describe
from iristeach.data.sources import Source, check_split, folder_of
from iristeach.methods import DEFAULT_METHOD, MethodLike
from iristeach.pipeline import prepare
from iristeach.tools import outputs, scoring
from iristeach.tools.stored import stored_masks

WORST = 12
FILES = ("scores.csv", "summary.csv", "worst.png")
HEADERS = ("image", *Scores._fields), ("measure", "mean", "low", "high")


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """The scores of a method or a set of masks. Printing it gives the summary and any problems.

    Attributes
    ----------
    scores : dict
        The `Scores` of each image, by the path of its truth without extension, or its name.
    problems : list of str
        A line for each mask that was missing, unreadable or of the wrong size, and each image on
        which the method failed: these are scored as empty. An image whose truth or photograph
        cannot be read is named too, and not scored.
    worst : list of (picture, caption)
        The images of highest E1, with false positives in green and false negatives in red.
    codings : (str, str)
        How the truth and the masks were read.
    people : dict
        The person of each image, or "" where the data does not tell.
    notes : list of str
        Which region was scored, and what was passed over.
    """

    scores: dict[str, Scores]
    problems: list[str]
    worst: list[tuple[np.ndarray, str]]
    codings: tuple[Coding, Coding]
    people: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def mean(self) -> Scores:
        """Each measure's mean over the images."""
        return Scores(*np.mean(list(self.scores.values()), axis=0).tolist())

    def summary(self) -> list[tuple[str, float, float, float]]:
        """Return each measure's name, mean, and 95% confidence interval."""
        ends = interval(list(self.scores.values()), groups=scoring.groups_of(self.people))
        low, high = np.clip(ends, 0, 1)
        return list(zip(Scores._fields, self.mean, low.tolist(), high.tolist(), strict=True))

    def sheet(self) -> np.ndarray:
        """Return the worst cases on one page."""
        return scoring.with_legend(drawing.sheet(self.worst, columns=4))

    def save(self, folder: Folder) -> None:
        """Write scores.csv, summary.csv and worst.png. Only iristeach's own are replaced."""
        check_free(folder)
        rows = ((name, *np.round(scores, 6)) for name, scores in self.scores.items())
        summary = ((name, *np.round(values, 6)) for name, *values in self.summary())
        contents = *map(csv_bytes, HEADERS, (rows, summary)), encode_png(self.sheet())
        outputs.write_report(folder, dict(zip(FILES, contents, strict=True)))

    def __repr__(self) -> str:
        truth, masks = map(describe, self.codings)
        several = len(self.scores) > 1
        lines = [f"Images: {len(self.scores)} (truth: {truth}; masks: {masks})"]
        for name, mean, low, high in self.summary():
            form = "6.3f" if name in ("iou", "f1") else "6.2%"
            spread = f"   95% interval {low:{form}} to {high:{form}}" * several
            lines.append(f"{name.upper().replace('IOU', 'IoU'):4}{mean:{form}}{spread}")
        lines += self.notes + [scoring.about_intervals(self.people)] * several
        return "\n".join(lines + scoring.in_short(self.problems))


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
        By default the usable iris where the truth leaves out the pupil, and else the visible disc.
    split : {"train", "dev", "test"}, optional
        Of the portraits or the synthetic eyes; by default "dev".
    truth_iris, mask_iris : str or int, optional
        How the iris is marked: "black", "white", "labels", "alpha", a value, a colour, or several
        as in "iris=1,pupil=2". By default this is told from the files, or else refused.
    jobs, progress
        As for `iristeach.segment_files`.
    **options
        For `iristeach.segment`: ``finder``, ``model`` and thresholds.
    """
    scoring.check_region(region)
    check_split(truth, split)
    for stated in (truth_iris, mask_iris):
        checked_coding("black" if stated is None else stated)
    masker: scoring.Masker
    if masks is None:
        chosen = prepare(DEFAULT_METHOD if method is None else method, **options)
        eyes, notes = scoring.eyes_of(truth, split, images, truth_iris)
        name, masker, coding, stale = chosen.name, partial(scoring.run_method, chosen), "black", []
    elif options or method is not None:
        raise InputError("give either a folder of masks or a method to run, not both")
    else:
        if folder := folder_of(truth):
            eyes = labelled_files(folder, images, truth_iris)[0]
        else:
            eyes = list(scoring.eyes_of(truth, split, images, truth_iris)[0])
        stored = stored_masks(expanded(masks), list(map(scoring.name_of, eyes)), mask_iris)
        name, masker, coding, stale = "masks", stored.mask, stored.coding, stored.problems
        region = region or ("disc" if stored.region == "disc" else None)
        notes = stored.notes
        if region is None and all(eye.exact for eye in eyes) and stored.are_discs():
            notes.append(
                "The masks leave no pupil out, and the truth does. "
                "To score outlines alone, ask for the region disc."
            )
    tally = scoring.tally(
        eyes,
        {name: masker},
        region,
        telling=lambda scores: scores[0].e1,
        keep=WORST,
        run=masks is None,
        jobs=jobs,
        progress=progress,
    )
    first = eyes[0] if isinstance(eyes, list) else None
    return Evaluation(
        {eye: scores for eye, (scores,) in tally.scores.items()},
        stale + tally.problems,
        [(c.errors(0), f"E1 {c.scores[0].e1:.2%}  {c.name[-26:]}") for c in tally.cases],
        (first.coding if isinstance(first, LabelledFile) else "labels", coding),
        tally.people,
        tally.notes + notes,
    )


def check_free(folder: Folder) -> None:
    """Raise `InputError` if `Evaluation.save` would replace a file that is not its own."""
    folder = expanded(folder)
    # Release 0.1.0 kept no record of what it wrote, so its tables are known by their form.
    tables = zip((folder / name for name in FILES), HEADERS, strict=False)
    if not (folder / outputs.RECORD).exists() and all(_is_plain(*table) for table in tables):
        outputs.adopt(folder, FILES)
    outputs.check_free(folder, FILES)


def _is_plain(path: Path, header: tuple[str, ...]) -> bool:
    """Say whether a file is a table with this header, and then only a name and numbers a line."""
    start = csv_bytes(header, [])
    row = rb"[^\r\n]+(,[-+.\de]+){%d}\r\n" % (len(header) - 1)
    return path.is_file() and bool(re.fullmatch(rb"%s(%s)+" % (start, row), path.read_bytes()))
