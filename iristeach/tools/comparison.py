"""Several methods, or values of a threshold, on the same eyes."""

import base64
import html
import io
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import count, product
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from iristeach.core import drawing
from iristeach.core.errors import InputError, check_choice
from iristeach.core.images import encode_png
from iristeach.core.method import Method, no_model
from iristeach.core.metrics import Scores
from iristeach.data.folders import Folder
from iristeach.data.sources import Source, listed
from iristeach.methods import MethodLike
from iristeach.pipeline import prepare
from iristeach.tools.intervals import paired_difference
from iristeach.tools.scoring import TITLES, Case, Estimate, Scored, run_method, with_legend
from iristeach.tools.table import csv_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURES = "Each method's mean IoU, and its difference from the first", "Where they differ most"


class Comparison(Scored):
    """The outcome of `compare`. It prints as a table, and a notebook also shows its pictures.

    The first method is the baseline. `save` writes scores.csv, summary.csv, plot.png and
    differences.png. The ``cases`` are the eyes on which the methods differ most in IoU.
    """

    FILES, CASES = ("scores.csv", "summary.csv", "plot.png", "differences.png"), 6

    @property
    def scores(self) -> dict[str, dict[str, Scores]]:
        """``scores[method][eye]`` are `Scores`."""
        attempts = self._attempts.items()
        return {name: {eye: a.scores for eye, a in eyes.items()} for name, eyes in attempts}

    def means(self, measure: str = "iou") -> dict[str, Estimate]:
        """Return each method's mean of a measure: e1, e2, fpr, fnr, iou or f1."""
        return {name: self._mean(name, measure) for name in self._attempts}

    def differences(self, measure: str = "iou", baseline: str | None = None) -> dict[str, Estimate]:
        """Return each other method's `paired_difference` from the baseline.

        Some eyes are hard for every method. Pairing takes that out, so a small gain can be clear
        although the intervals of the two means overlap.
        """
        values = {name: self._values(name, measure) for name in self._attempts}
        baseline = next(iter(values)) if baseline is None else baseline
        check_choice("the baseline", baseline, list(values))
        gain = partial(paired_difference, values.pop(baseline), persons=self._persons())
        return {name: Estimate(*gain(theirs)[:3]) for name, theirs in values.items()}

    def seconds(self) -> dict[str, float]:
        """Return each method's time for one image. It is the median, as the first loads a model."""
        attempts = self._attempts.items()
        return {n: float(np.median([a.seconds for a in eyes.values()])) for n, eyes in attempts}

    def table(self, measure: str = "iou") -> list[list[str]]:
        """Return the printed table as rows of text, the header first."""
        gains, seconds = self.differences(measure), self.seconds()
        digits, spread = 3 if measure in ("iou", "f1") else 4, "95% interval"
        rows = [["Method", "ms", "E1", "E2", TITLES[measure], spread, "Difference", spread, ""]]
        for name, mean in self.means(measure).items():
            errors = (f"{self._values(name, error).mean():.2%}" for error in ("e1", "e2"))
            row = [name, f"{1000 * seconds[name]:.0f}", *errors, *_in_words(mean, f".{digits}f")]
            if gain := gains.get(name):
                row += [*_in_words(gain, f"+.{digits}f"), self._verdict(name, gain, measure)]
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
        left.set_xlabel(f"Mean {TITLES[measure]}, with 95% interval")
        right.set_xlabel(f"Paired difference from {labels[0]}")
        return figure

    def sheet(self) -> np.ndarray:
        """Return the eyes on which the methods differ most: a row for each eye.

        False positives are green and false negatives red. Of more than three methods, it shows
        the baseline and each eye's best and worst of the others.
        """
        (baseline, *others), tiles = self._attempts, []
        for case in self.cases:
            iou = {name: attempt.scores.iou for name, attempt in case.attempts.items()}
            ranked = sorted(others, key=iou.__getitem__)
            tiles.append((case.image, case.name[-30:]))
            for name in baseline, *(others if len(others) < 3 else (ranked[-1], ranked[0])):
                tiles.append((case.errors(name), f"IoU {iou[name]:.2f}  {name[-26:]}"))
        return with_legend(drawing.sheet(tiles, len(tiles) // len(self.cases), side=260))

    def __repr__(self) -> str:
        rows = self.table()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join(lines + self._remarks())

    def _repr_html_(self) -> str:
        parts = ["<table>"]
        for number, row in enumerate(self.table()):
            tag = "td" if number else "th"
            parts += ["<tr>", *(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row), "</tr>"]
        parts.append(f"</table><p>{'<br>'.join(map(html.escape, self._remarks()))}</p>")
        for png, title in zip(self._pictures(), PICTURES, strict=True):
            source = f'src="data:image/png;base64,{base64.b64encode(png).decode()}"'
            parts.append(f'<p>{title}:<br><img {source} alt="{title}" style="max-width:100%"></p>')
        return "\n".join(parts)

    def _telling(self, case: Case) -> float:
        return float(np.ptp([attempt.scores.iou for attempt in case.attempts.values()]))

    def _contents(self) -> tuple[bytes, ...]:
        each, summary = [], []
        for name, attempts in self._attempts.items():
            for eye, a in attempts.items():
                each.append([name, eye, self.people[eye], *np.round([*a.scores, a.seconds], 6)])
        for measure in Scores._fields:
            gains = self.differences(measure)
            for name, mean in self.means(measure).items():
                summary.append([name, measure, *np.round([*mean, *gains.get(name, [0] * 3)], 6)])
        gain = "difference", "difference_low", "difference_high"
        scores = csv_bytes(("method", "image", "person", *Scores._fields, "seconds"), each)
        means = csv_bytes(("method", "measure", *Estimate._fields, *gain), summary)
        return scores, means, *self._pictures()

    def _pictures(self) -> tuple[bytes, bytes]:
        plot = io.BytesIO()
        self.plot().savefig(plot, format="png")
        return plot.getvalue(), encode_png(self.sheet())

    def _unseen(self, method: str) -> float:
        """Return the share of its difference from the baseline that is not scored; NaN if none."""
        seen, unseen = np.sum([(a.seen, a.unseen) for a in self._attempts[method].values()], axis=0)
        return float(unseen / (seen + unseen)) if seen + unseen else np.nan

    def _verdict(self, method: str, gain: Estimate, measure: str) -> str:
        if not gain.low <= 0 <= gain.high:
            return "better" if (gain.mean > 0) == (measure in ("iou", "f1")) else "worse"
        if np.isnan(unseen := self._unseen(method)):
            return "the same masks"
        return "the truth cannot see it" if unseen > 1 / 2 else "no clear difference"

    def _remarks(self) -> list[str]:
        blind = [
            f"{name}: {unseen:.0%} of what differs from the baseline is pupil, reflection or lash, "
            'which is not scored. It needs truth that marks them, such as "synthetic".'
            for name in self._attempts
            if (unseen := self._unseen(name)) > 1 / 2
        ]
        return blind + super()._remarks()


def compare(
    data: Source,
    methods: "MethodLike | Iterable[MethodLike] | Mapping[str, MethodLike]",
    *,
    images: Folder | None = None,
    region: str | None = None,
    split: str | None = None,
    truth_iris: object = None,
    layout: str | None = None,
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
    images, region, split, truth_iris, layout, jobs, progress
        As for `iristeach.evaluate`.
    **options
        Thresholds, ``finder`` or ``model``, for those of the methods that have them. A list is
        swept, as in ``tau=[0.02, 0.06]``, and several lists give every combination.

    Examples
    --------
    >>> compare("portraits", ["li2010", "hough"]).differences()["hough"]  # doctest: +SKIP
    """
    maskers = {name: partial(run_method, method) for name, method in _variants(methods, options)}
    if len(maskers) < 2:
        raise InputError("give two or more methods, or several values of a threshold, to compare")
    listing = listed(data, split, images, truth_iris, layout)
    return Comparison(listing, maskers, region, jobs, progress)


def _variants(methods: Any, options: dict[str, Any]) -> Iterable[tuple[str, Method]]:
    """Return each method with each combination of the options that it has, under unique names."""
    if isinstance(methods, Mapping):
        named = [(str(name), prepare(method)) for name, method in methods.items()]
    else:
        several = methods if _is_list(methods) else [methods]
        named = [(method.name, method) for method in map(prepare, several)]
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
