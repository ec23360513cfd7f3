"""The commands for a data set. See `iristeach.tools.arguments` for the conventions."""

import argparse
import re
import sys
from pathlib import Path
from typing import Any

from iristeach.core.errors import InputError
from iristeach.methods import DEFAULT_METHOD, FINDERS, REGIONS, method
from iristeach.tools.arguments import (
    METHOD_HELP,
    Add,
    Commands,
    command,
    given,
    jobs_option,
    method_options,
    natural,
    path,
    setting,
)

DATA = "portraits, synthetic, or a folder with images/ and labels/, masks/ or truth/"
CODING = "black, white, labels, alpha, 1, blue or iris=1,pupil=2 (default: told from the files)"
REGION = "disc: keep pupil, reflections and lashes"


def add_commands(top: Commands) -> None:
    """Add ``data``, ``segment``, ``evaluate``, ``compare`` and ``train``."""
    add = command(top, "data", data)
    add("folder", metavar="DIR", type=path, nargs="?", help="default: your cache")

    add = command(top, "segment", segment)
    add("paths", metavar="PATH", type=path, nargs="+", help="image files, or folders of them")
    add("--out", metavar="DIR", type=path, required=True, help="for the masks and results.csv")
    add("--overlays", "--overlay", action="store_true", help="also draw each result on its image")
    about = "also write each iris unrolled, and its mask, as in --normalised 64x512"
    add("--normalised", "--normalized", metavar="ROWSxCOLUMNS", type=_size, help=about)
    add("--resume", action="store_true", help="pass over images that are already done")
    add("--region", choices=REGIONS, default="iris", help=REGION)
    method_options(add)

    add = command(top, "evaluate", evaluate)
    _scoring_options(add, "for scores.csv, summary.csv and worst.png")
    add("--masks", metavar="DIR", type=path, help="the masks to score, in place of a method")
    add("--mask-iris", metavar="HOW", help="like --truth-iris")
    method_options(add)

    add = command(top, "compare", compare)
    _scoring_options(add, "for scores.csv, summary.csv, plot.png and differences.png")
    several = {"nargs": "+", "action": "extend"}
    add("--method", "--methods", metavar="METHOD", help=METHOD_HELP, **several)
    add("--finder", choices=FINDERS, help="how eyes are found", **several)
    add("--model", metavar="FILE", type=path, help="compared with the shipped one", **several)
    about = "change or sweep a threshold, as in --set tau=0.02,0.06,0.1"
    add("--set", metavar="NAME=VALUES", dest="parameters", type=_sweep, action="append", help=about)
    jobs_option(add)

    add = command(top, "train", train)
    add("data", metavar="DATA", help=DATA)
    add("--out", metavar="FILE", type=path, required=True, help="the new model")
    about = "li2010, tan2011, tan2011-svm, zernike (default), zernike-svm, cnn, or file.py:name"
    add("--method", metavar="METHOD", default="zernike", help=about)
    add("--seed", metavar="N", type=natural, default=0)
    _data_options(add, "train")


def data(folder: Path | None) -> None:
    """Download the photographs of the course, for a class to share or for use offline.

    To use DIR, on this machine or another, name it in the environment variable IRISTEACH_DATA.
    """
    from iristeach.core.progress import progress_bar
    from iristeach.data import closeups, downloads, infrared, portraits

    folder = folder or downloads.CACHE
    files = [file for portrait in portraits.catalogue().values() for file in portrait.files()]
    files += map(closeups.file, closeups.NAMES)
    files += [frame.file() for frame in infrared.frames()]
    downloads.share(progress_bar(files, "file"), folder)
    credits = *portraits.CREDITS.values(), closeups.CREDIT, infrared.CREDIT
    print(f"The photographs are in {folder}.", *credits, sep="\n")


def segment(paths: list[Path], out: Path, **options: Any) -> list[str]:
    """Write a mask for each image, iris black on white, and a table of the eyes."""
    from iristeach.tools.batch import TABLE, segment_files

    batch = segment_files(paths, out, progress=True, **given(**options))
    counts = f"Masks: {len(batch.masks)}. Failed: {len(batch.problems)}. See {out / TABLE}"
    print(*batch.notes, counts, sep="\n")
    return batch.problems


def evaluate(out: Path | None, **options: Any) -> list[str]:
    """Score a method, or a folder of masks, with the NICE.I measures."""
    from iristeach.tools.evaluation import Evaluation, evaluate

    source = _source(options, out, Evaluation.FILES)
    return _report(evaluate(source, progress=True, **given(**options)), out)


def compare(out: Path | None, **options: Any) -> list[str]:
    """Score several methods, or values of a threshold, on the same eyes.

    Each is compared with the first, eye by eye.
    """
    from iristeach.tools.comparison import Comparison, compare

    source = _source(options, out, Comparison.FILES)
    names, swept = options.pop("method") or [DEFAULT_METHOD], dict[str, Any]()
    for name, values in options.pop("parameters") or []:
        swept.setdefault(name, []).extend(values)
    for name in swept.keys() & {*options, "data", "methods", "progress"}:
        method(names[0]).parameters.replace(**{name: 0})  # says which thresholds there are
    options["model"] = options["model"] and [None, *options["model"]]
    options = {name: value for name, value in options.items() if value is not None}
    return _report(compare(source, names, progress=True, **options, **swept), out)


def train(data: str, out: Path, method: str, **options: Any) -> None:
    """Train li2010, Tan and Kumar's classifiers or the network, for use with --model."""
    from iristeach.core.files import write_whole
    from iristeach.tools import training

    if out.exists():
        raise InputError(f"{out}: already exists; remove it or choose another --out")
    write_whole(out, b"")  # find out now, not after training, whether it can be written
    out.unlink()
    print(f"Training {method} on {data} ...", file=sys.stderr)
    model = training.train(data, method, **options)
    model.save(out)
    print(f"{model.note}\nWrote {out}. Use it with --method {method} and --model.")


def _data_options(add: Add, split: str) -> None:
    add("--images", metavar="DIR", type=path, help="the photographs, if apart from the truth")
    about = f"of the portraits or synthetic eyes (default: {split})"
    add("--split", choices=("train", "dev", "test"), help=about)
    add("--truth-iris", metavar="HOW", help=f"how the iris is marked: {CODING}")
    add("--layout", metavar="FORM", help='whose eye a path names, as in "{person}/{eye}/*"')


def _scoring_options(add: Add, out: str) -> None:
    add("data", metavar="DATA", nargs="?", help=DATA)
    add("--truth", metavar="DIR", type=path, help="the true masks, in place of DATA")
    _data_options(add, "dev")
    add("--out", metavar="DIR", type=path, help=out)
    add("--region", choices=REGIONS, help=f"{REGION} (default: whichever the truth holds)")


def _source(options: dict[str, Any], out: Path | None, files: tuple[str, ...]) -> Any:
    """Take the data out of the options, once sure that ``files`` can be written to ``out``."""
    from iristeach.tools.outputs import check_free

    data, truth = options.pop("data"), options.pop("truth")
    read = truth, options["images"], options.get("masks")
    if (data is None) == (truth is None):
        raise InputError(f"give either DATA ({DATA}) or --truth")
    if out and out.resolve() in [folder.resolve() for folder in read if folder]:
        raise InputError(f"{out}: holds files that are being scored; choose another --out")
    if out:
        check_free(out, files)
    return data or (truth if truth and truth.is_dir() else str(truth))


def _report(outcome: Any, out: Path | None) -> list[str]:
    print(outcome)
    if out:
        outcome.save(out)
    print(f"See {out}" if out else "Add --out DIR", "for each image's scores, and pictures.")
    return outcome.problems


def _size(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d+)[xX×](\d+)", text)):
        raise argparse.ArgumentTypeError(f"expected ROWSxCOLUMNS, such as 64x512, not {text!r}")
    return int(found[1]), int(found[2])


def _sweep(text: str) -> tuple[str, list[float]]:
    """Read NAME=NUMBER,NUMBER. PowerShell may pass the commas as spaces."""
    name, _, values = text.partition("=")
    return name, [setting(f"{name}={value}")[1] for value in re.split("[, ]+", values)]
