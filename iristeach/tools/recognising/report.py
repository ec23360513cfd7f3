"""The files and the picture of a recognition experiment."""

import io
from collections.abc import Iterator
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtr, ndtri

from iristeach.recognition.rates import DECIMALS
from iristeach.recognition.verdicts import Verdict
from iristeach.tools.outputs import write_report
from iristeach.tools.table import csv_bytes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Experiment: TypeAlias = Any
"""An `experiment.Experiment`, which calls this module."""

GENUINE, IMPOSTOR = "#0072b2", "#d55e00"
DET_TICKS = np.array([0.01, 0.1, 1, 5, 20, 50, 80])
"""In per cent. The first and the last are the ends of both axes."""

FILES = "pairs.csv", "pictures.csv", "det.csv", "cmc.csv", "summary.csv", "report.png"


def save(experiment: Experiment, out: str | PathLike[str]) -> None:
    """Write `FILES` to a folder, unless that would replace a file that is not iristeach's own."""
    pictures = (
        [c.file, c.person, c.eye, c.code.usable.sum() if c.code else None, c.failure, c.flaw.advice]
        for c in experiment.captures
    )
    thresholds, fmr, fnmr = (column[1:] for column in experiment.det)
    thresholds = thresholds.astype(float).round(DECIMALS)
    contents = (
        _pairs(experiment),
        csv_bytes(["file", "person", "eye", "usable_bits", "why_no_code", "flaw"], pictures),
        csv_bytes(["threshold", "fmr", "fnmr"], zip(thresholds, fmr, fnmr, strict=True)),
        csv_bytes(["rank", "identified"], enumerate(experiment.cmc, 1)),
        csv_bytes(["measure", "value", "low", "high"], _summary(experiment)),
        picture(experiment),
    )
    write_report(out, dict(zip(FILES, contents, strict=True)))


def _pairs(experiment: Experiment) -> Iterator[bytes]:
    """Yield the table of pairs in pieces. There are millions, so each cell is spelled only once."""
    yield csv_bytes(
        ["first", "first_eye", "second", "second_eye", "genuine", "score", "verdict"], []
    )
    captures, scale = experiment.captures, 10**DECIMALS
    empty = len(csv_bytes([], []))
    names = np.array([csv_bytes([], [[c.file, c.eye]])[empty:-2] + b"," for c in captures], object)
    kinds = np.array([b"0,", b"1,"], object)
    numbers = np.array(
        [b"%.*f," % (DECIMALS, n / scale) for n in range(scale + 1)] + [b","], object
    )
    ends = np.array([f"{verdict}\r\n".encode() for verdict in Verdict], object)
    for first in range(len(names)):
        genuine, scores, verdicts = experiment.after(first)
        scores = np.nan_to_num(np.rint(scores * scale), nan=-1).astype(int)
        both = names[[first]] + names[first + 1 :]
        yield b"".join(both + kinds[genuine.astype(int)] + numbers[scores] + ends[verdicts])


def _summary(experiment: Experiment) -> list[list[object]]:
    values = {
        "pictures": len({capture.file for capture in experiment.captures}),
        "eyes": len(experiment.captures),
        "no code": len(experiment.no_code),
        "genuine pairs": len(experiment.genuine),
        "impostor pairs": len(experiment.impostor),
        "decidability": experiment.decidability,
        "threshold": experiment.threshold,
    }
    for kind, counts in experiment.verdicts.items():
        values |= {f"{kind}: {verdict}": count for verdict, count in counts.items()}
    rates = {
        "EER": experiment.eer,
        "FMR": experiment.fmr(),
        "FNMR": experiment.fnmr(),
        "rank 1": experiment.identified(),
    }
    rows: list[list[object]] = [[name, value, None, None] for name, value in values.items()]
    return rows + [[name, *rate] for name, rate in rates.items()]


def picture(experiment: Experiment) -> bytes:
    """Return a PNG of the genuine and impostor histograms, the DET curve and the CMC curve."""
    figure = Figure((12.5, 4), layout="constrained")
    for draw, axes in zip((_histograms, _det, _cmc), figure.subplots(1, 3), strict=True):
        draw(experiment, axes)
        axes.grid(alpha=0.3)
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=96)
    return file.getvalue()


def _histograms(experiment: Experiment, axes: "Axes") -> None:
    kinds = ("genuine", experiment.genuine, GENUINE), ("impostor", experiment.impostor, IMPOSTOR)
    bins = np.arange(0, max(0.55, experiment.det[0][-1]) + 0.01, 0.01)
    for kind, scores, colour in kinds:
        share = 100 * np.histogram(scores, bins)[0] / len(scores)
        label = f"{len(scores)} {kind}, {np.isnan(scores).sum()} without a score"
        axes.stairs(share, bins, fill=True, alpha=0.6, color=colour, label=label)
    axes.axvline(experiment.threshold, color="black", linestyle="--", label="threshold")
    axes.set(title="Scores", xlabel="score (low is alike)", ylabel="pairs of its kind (%)")
    axes.set_ylim(top=1.35 * axes.get_ylim()[1])
    axes.legend(loc="upper left", fontsize="small", framealpha=1)


def _det(experiment: Experiment, axes: "Axes") -> None:
    """Both axes are in standard deviations of a normal distribution, as is usual for a DET."""
    ends = DET_TICKS[[0, -1]] / 100
    _, fmr, fnmr = experiment.det
    value, low, high = np.clip(experiment.eer, *ends)
    axes.plot(fmr.clip(*ends), fnmr.clip(*ends), color=GENUINE, clip_on=False)
    axes.plot([low, high], [low, high], color="black", label="95% interval of the EER")
    axes.plot(value, value, "ko", clip_on=False)
    axes.set_xscale("function", functions=(ndtri, ndtr))
    axes.set_yscale("function", functions=(ndtri, ndtr))
    axes.set(xlim=ends, ylim=ends, title=f"DET: EER {experiment.eer}")
    labels = [f"≤{DET_TICKS[0]:g}", *(f"{tick:g}" for tick in DET_TICKS[1:])]
    axes.set_xticks(DET_TICKS / 100, labels)
    axes.set_yticks(DET_TICKS / 100, labels)
    axes.set(xlabel="false match rate (%)", ylabel="false non-match rate (%)")
    axes.legend(loc="upper right", fontsize="small")


def _cmc(experiment: Experiment, axes: "Axes") -> None:
    places = np.arange(1, len(experiment.cmc) + 1)
    axes.step(places, 100 * experiment.cmc, where="post", color=GENUINE)
    axes.set(xscale="log", title=f"CMC: {experiment.identified()} at rank 1")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    axes.set(xlabel="rank", ylabel="probes identified (%)")
    axes.set_ylim(top=101)
