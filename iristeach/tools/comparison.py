"""Several methods, or values of a threshold, on the same eyes."""

import base64
import html
import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import count, product
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from iristeach.core import drawing
from iristeach.core.errors import InputError, check_choice
from iristeach.core.files import csv_bytes
from iristeach.core.images import encode_png
from iristeach.core.method import Method, no_model
from iristeach.core.metrics import Scores, interval
from iristeach.data.folders import Folder
from iristeach.data.sources import Source
from iristeach.methods import MethodLike
from iristeach.pipeline import prepare
from iristeach.tools import outputs, scoring

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CASES = 6
FILES = ("scores.csv", "summary.csv", "plot.png", "differences.png")
MEASURE_NAMES = {name: name.upper() for name in Scores._fields} | {"iou": "IoU"}


class Estimate(NamedTuple):
    """A mean over the eyes, and its 95% confidence interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The outcome of `compare`. It prints as a table, and a notebook also shows its pictures.

    Attributes
    ----------
    scores : dict of dict
        ``scores[method][eye]`` are `Scores`. The first method is the baseline.
    people : dict
        The person of each eye, or "" where the data does not tell.
    problems, notes : list of str
        As in `iristeach.evaluate`.
    cases : list
        The eyes on which the methods differ most in IoU.
    """

    scores: dict[str, dict[str, Scores]]
    people: dict[str, str]
    problems: list[str]
    notes: list[str]
    cases: list[scoring.Case]

    def means(self, measure: str = "iou") -> dict[str, Estimate]:
        """Return each method's mean of a measure: e1, e2, fpr, fnr, iou or f1."""
        estimates = self._estimates(self._values(measure)).items()
        return {name: Estimate(*np.clip(each, 0, 1).tolist()) for name, each in estimates}

    def differences(self, measure: str = "iou", baseline: str | None = None) -> dict[str, Estimate]:
        """Return each other method's mean difference from the baseline, eye by eye.

        Some eyes are hard for every method. Pairing takes that out, so a small gain can be clear
        although the intervals of the two means overlap.
        """
        values, names = self._values(measure), list(self.scores)
        baseline = names[0] if baseline is None else baseline
        check_choice("the baseline", baseline, names)
        gains = self._estimates(values - values[:, [names.index(baseline)]])
        return {name: gain for name, gain in gains.items() if name != baseline}

    def table(self, measure: str = "iou") -> list[list[str]]:
        """Return the printed table as rows of text, the header first."""
        gains, e1, e2 = self.differences(measure), *map(self._values, ("e1", "e2"))
        digits = 3 if measure in ("iou", "f1") else 4
        title = MEASURE_NAMES[measure]
        rows = [["Method", "E1", "E2", title, "95% interval", "Difference", "95% interval", ""]]
        for column, (name, mean) in enumerate(self.means(measure).items()):
            row = [name, f"{e1[:, column].mean():.2%}", f"{e2[:, column].mean():.2%}"]
            row += _in_words(mean, f".{digits}f")
            if gain := gains.get(name):
                row += [*_in_words(gain, f"+.{digits}f"), self._verdict(gain, measure)]
            rows.append(row + ["baseline", "", ""] * (gain is None))
        return rows

    def plot(self, measure: str = "iou") -> "Figure":
        """Draw each method's mean, and its difference from the baseline, with their intervals."""
        from matplotlib.figure import Figure

        names, means = list(self.scores), self.means(measure)
        labels = [name.replace("$", r"\$") for name in names]
        figure = Figure(figsize=(9, 1.2 + 0.35 * len(names)), layout="constrained")
        left, right = figure.subplots(1, 2, sharey=True)
        for axes, estimates in (left, means), (right, self.differences(measure)):
            for name, (mean, low, high) in estimates.items():
                axes.plot([low, high], [names.index(name)] * 2, color="C0")
                axes.plot(mean, names.index(name), "o", color="C0")
            axes.grid(alpha=0.3)
            axes.locator_params(axis="x", nbins=5)
        right.axvline(0, color="black", linewidth=1)
        left.set(yticks=range(len(names)), yticklabels=labels, ylim=(len(names) - 0.5, -0.5))
        left.set_xlabel(f"Mean {MEASURE_NAMES[measure]}, with 95% interval")
        right.set_xlabel(f"Paired difference from {labels[0]}")
        return figure

    def sheet(self) -> np.ndarray:
        """Return the eyes on which the methods differ most: a row for each eye.

        False positives are green and false negatives red. Of more than three methods, it shows
        the baseline and each eye's best and worst of the others.
        """
        names, tiles = list(self.scores), []
        for case in self.cases:
            shown = list(range(len(names)))
            if len(names) > 3:
                ranked = sorted(shown[1:], key=[scores.iou for scores in case.scores].__getitem__)
                shown = [0, ranked[-1], ranked[0]]
            tiles.append((case.image, case.name[-30:]))
            for n in shown:
                tiles.append((case.errors(n), f"IoU {case.scores[n].iou:.2f}  {names[n][-26:]}"))
        columns = len(tiles) // len(self.cases)
        return scoring.with_legend(drawing.sheet(tiles, columns, side=260))

    def save(self, folder: Folder) -> None:
        """Write scores.csv, summary.csv, plot.png and differences.png."""
        each = (
            (method, eye, self.people[eye], *np.round(scores, 6))
            for method, eyes in self.scores.items()
            for eye, scores in eyes.items()
        )
        summary = []
        for measure in Scores._fields:
            gains = self.differences(measure)
            for method, mean in self.means(measure).items():
                summary.append(
                    [method, measure, *np.round([*mean, *gains.get(method, [0] * 3)], 6)]
                )
        gain = "difference", "difference_low", "difference_high"
        contents = (
            csv_bytes(("method", "image", "person", *Scores._fields), each),
            csv_bytes(("method", "measure", *Estimate._fields, *gain), summary),
            *self._pictures(),
        )
        outputs.write_report(folder, dict(zip(FILES, contents, strict=True)))

    def __repr__(self) -> str:
        rows = self.table()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join(lines + self._remarks())

    def _repr_html_(self) -> str:
        rows = [
            "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
            for number, row in enumerate(self.table())
            for tag in ["td" if number else "th"]
        ]
        parts = ["<table>", *(f"<tr>{row}</tr>" for row in rows), "</table>"]
        parts.append(f"<p>{'<br>'.join(map(html.escape, self._remarks()))}</p>")
        titles = (
            "Each method's mean IoU, and its difference from the first",
            "The eyes on which they differ most",
        )
        for png, title in zip(self._pictures(), titles, strict=True):
            source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
            parts.append(
                f'<p>{title}:<br><img src="{source}" alt="{title}" style="max-width:100%"></p>'
            )
        return "\n".join(parts)

    def _pictures(self) -> tuple[bytes, bytes]:
        plot = io.BytesIO()
        self.plot().savefig(plot, format="png")
        return plot.getvalue(), encode_png(self.sheet())

    def _remarks(self) -> list[str]:
        first = f"Images: {len(self.people)}. {scoring.about_intervals(self.people)}"
        return [first, *self.notes, *scoring.in_short(self.problems)]

    def _verdict(self, gain: Estimate, measure: str) -> str:
        if len(self.people) < 2 or gain.low <= 0 <= gain.high:
            return "no clear difference"
        return "better" if (gain.mean > 0) == (measure in ("iou", "f1")) else "worse"

    def _values(self, measure: str) -> np.ndarray:
        """Return a measure as a row for each eye and a column for each method."""
        check_choice("measure", measure, Scores._fields)
        columns = [[getattr(s, measure) for s in eyes.values()] for eyes in self.scores.values()]
        return np.transpose(columns)

    def _estimates(self, values: np.ndarray) -> dict[str, Estimate]:
        low, high = interval(values, groups=scoring.groups_of(self.people))
        rows = np.c_[values.mean(axis=0), low, high].tolist()
        return {name: Estimate(*row) for name, row in zip(self.scores, rows, strict=True)}


def compare(
    data: Source,
    methods: "MethodLike | Iterable[MethodLike] | Mapping[str, MethodLike]",
    *,
    images: Folder | None = None,
    region: str | None = None,
    split: str | None = None,
    truth_iris: object = None,
    jobs: int | None = None,
    progress: bool = False,
    **options: Any,
) -> Comparison:
    """Score several methods, or values of their thresholds, on the same eyes.

    Parameters
    ----------
    data : folder, "portraits", "synthetic" or samples
        Anything that `iristeach.data.labelled` reads.
    methods : method, list or dict
        Each is anything that `iristeach.method` takes, and a dict gives them names. The first is
        the baseline.
    images, region, split, truth_iris, jobs, progress
        As for `iristeach.evaluate`.
    **options
        Thresholds, ``finder`` or ``model``, for those of the methods that have them. A list is
        swept, as in ``tau=[0.02, 0.06]``, and several lists give every combination.

    Examples
    --------
    >>> compare("portraits", ["li2010", "hough"]).differences()["hough"]  # doctest: +SKIP
    """
    scoring.check_region(region)
    contenders = {
        name: partial(scoring.run_method, method) for name, method in _variants(methods, options)
    }
    if len(contenders) < 2:
        raise InputError("give two or more methods, or several values of a threshold, to compare")
    eyes, notes = scoring.eyes_of(data, split, images, truth_iris)
    tally = scoring.tally(
        eyes,
        contenders,
        region,
        telling=lambda scores: float(np.ptp([each.iou for each in scores])),
        keep=CASES,
        jobs=jobs,
        progress=progress,
    )
    scores = {
        name: {eye: row[column] for eye, row in tally.scores.items()}
        for column, name in enumerate(contenders)
    }
    return Comparison(scores, tally.people, tally.problems, tally.notes + notes, tally.cases)


def _variants(methods: Any, options: dict[str, Any]) -> Iterable[tuple[str, Method]]:
    """Return each method with each combination of the options that it has, under unique names."""
    if isinstance(methods, Mapping):
        named = [(str(name), prepare(method)) for name, method in methods.items()]
    else:
        listed = methods if _is_list(methods) else [methods]
        named = [(method.name, method) for method in map(prepare, listed)]
    values = {key: list(value) if _is_list(value) else [value] for key, value in options.items()}
    variants: dict[str, Method] = {}
    for name, method in named:
        # An option that no method has goes to all, so that the error says what they do have.
        keys = [k for k in values if _has(method, k) or not any(_has(m, k) for _, m in named)]
        for chosen in product(*(values[key] for key in keys)):
            changes = dict(zip(keys, chosen, strict=True))
            swept = [f"{key}={_short(changes[key])}" for key in keys if len(values[key]) > 1]
            label = " ".join([name, *swept])
            labels = (f"{label} ({number})" if number > 1 else label for number in count(1))
            variants[next(x for x in labels if x not in variants)] = prepare(method, **changes)
    return variants.items()


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str) and not callable(value)


def _has(method: Method, option: str) -> bool:
    if option == "model":
        return method.load_model is not no_model
    return option in ("finder", *method.steps, *vars(method.parameters))


def _short(value: Any) -> str:
    if isinstance(value, Real):
        return f"{float(value):g}"
    if isinstance(value, str | PathLike):
        return Path(value).name
    return "shipped" if value is None else getattr(value, "__name__", "yours")


def _in_words(estimate: Estimate, form: str) -> list[str]:
    return [f"{estimate.mean:{form}}", f"{estimate.low:{form}} to {estimate.high:{form}}"]
