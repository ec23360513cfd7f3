"""Segmenting many files into a tree of masks and a table."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import filelock

from iristeach.core.errors import InputError, check_choice
from iristeach.core.files import digest, expanded, file_digest, folded, read_whole, write_whole
from iristeach.methods import DEFAULT_METHOD, REGIONS, MethodLike
from iristeach.pipeline import prepare
from iristeach.tools import workers
from iristeach.tools.fingerprint import fingerprint
from iristeach.tools.inputs import Paths, assign_stems, gather
from iristeach.tools.journal import NAME, Entry, Journal
from iristeach.tools.outputs import in_the_way
from iristeach.tools.products import Order, Product
from iristeach.tools.table import TABLE, write_table

LOCK = ".iristeach.lock"
MAX_STRIP_SIDE = 4096


@dataclass
class Batch:
    """The outcome of `segment_files`.

    Attributes
    ----------
    masks : dict
        The mask file of each input that could be segmented.
    problems : list of str
        For each of the others, its name and the cause.
    notes : list of str
        What else the user should know, such as the files that were passed over.
    """

    masks: dict[Path, Path] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def segment_files(
    paths: Paths,
    out: str | PathLike[str],
    method: MethodLike = DEFAULT_METHOD,
    *,
    region: str = "iris",
    overlays: bool = False,
    normalised: tuple[int, int] | None = None,
    resume: bool = False,
    jobs: int | None = None,
    progress: bool = False,
    **options: Any,
) -> Batch:
    """Write a mask for each image, iris black on white, and ``out/results.csv``.

    The output mirrors the input's tree: ``001/L/01.bmp`` gives ``out/001/L/01.png``. The only
    files ever replaced are those written earlier for the same photograph, and unchanged since.

    Parameters
    ----------
    paths : path or paths
        Files, patterns such as ``photos/*.png``, and folders to search with their subfolders.
    out : path
    method : str, Method or function
        Anything that `iristeach.method` takes.
    region : {"iris", "disc"}
        The usable iris, or all that is inside the limbus and the lids.
    overlays : bool
        Also draw each result on its image, under ``out/overlays``.
    normalised : (rows, columns), optional
        Also write each iris unrolled to this size, such as (64, 512), under ``out/normalised``,
        and its mask under ``out/normalised-masks``.
    resume : bool
        Pass over inputs that an earlier run finished with the same method and settings.
    jobs : int, optional
        Worker processes, -1 for one per core. By default `joblib.parallel_config` decides.
    progress : bool
        Show a progress bar.
    **options
        For `iristeach.segment`: ``finder``, ``model`` and thresholds.
    """
    check_choice("region", region, REGIONS)
    workers.check_jobs(jobs)
    order = Order(prepare(method, **options), region, bool(overlays), _size(normalised))
    if isinstance(model := options.get("model"), str | PathLike):
        options = options | {"model": read_whole(model)}
    # A model that came from a file is told by the file's bytes.
    settings = fingerprint((prepare(method), options, region))
    out = expanded(out)
    wished, notes = gather(paths, Journal(out))
    if resume and not settings:
        notes.append("All is done again: the method holds an object that may have changed unseen.")
    with _alone_in(out):
        run = _Run(out, order, settings or uuid.uuid4().hex, (method, options), Batch(notes=notes))
        run.segment(wished, resume, jobs, progress)
    return run.batch


class _Run:
    """One batch at work in its output folder."""

    def __init__(
        self, out: Path, order: Order, settings: str, given: tuple[Any, Any], batch: Batch
    ) -> None:
        self.out, self.order, self.settings, self.batch = out, order, settings, batch
        self.journal = Journal(out)
        method, self.options = given
        self.method_name = method if isinstance(method, str) else None

    def segment(self, wished: dict[Path, str], resume: bool, jobs: int | None, bar: bool) -> None:
        stems = assign_stems(wished, self.journal, self.made_from)
        self.refuse_to_replace(stems)
        if renamed := [path for path in stems if folded(stems[path]) != folded(wished[path])]:
            self.batch.notes.append(
                f"Masks whose name was taken, or is kept from an earlier run: {len(renamed)}, "
                f"as {renamed[0]} -> {stems[renamed[0]]}.png"
            )
        before = [row for entry in self.journal for row in entry["rows"]]
        self.journal.begin()
        try:
            waiting = [task for task in stems.items() if not (resume and self.keep(*task))]
            products = workers.each(self.order.make, waiting, jobs, bar)
            for product, task in zip(products, waiting, strict=True):
                self.store(*task, product)
        finally:
            rows = [row for entry in self.journal for row in entry["rows"]]
            self.batch.notes += write_table(self.out, before, rows)

    def stamp(self, photograph: str) -> str:
        order = self.order
        return digest(repr((photograph, self.settings, order.overlays, order.normalised)).encode())

    def made_from(self, entry: Entry, source: Path) -> bool:
        """Say whether an entry was made from this photograph, wherever that lay at the time."""
        if folded(Path(entry["source"]).name) != folded(source.name):
            return False
        if entry["photograph"] or not entry["stamp"]:
            return entry["photograph"] == file_digest(source)
        row = entry["rows"][0]
        stamps = (
            _first_format_stamp(source, row["method"], row["region"], overlays, self.options)
            for overlays in (False, True)
        )
        return entry["stamp"] in stamps

    def keep(self, source: Path, stem: str) -> bool:
        """Keep an earlier result if the photograph, the settings and its files are unchanged."""
        if not (entry := self.journal.get(stem)) or not entry["stamp"]:
            return False
        order, files = self.order, entry["files"]
        if entry["settings"]:
            stamp = self.stamp(file_digest(source))
        else:
            stamp = _first_format_stamp(
                source, self.method_name, order.region, order.overlays, self.options
            )
            files = {name: files.get(name, "not made") for name in order.names(stem)}
        if stamp != entry["stamp"] or any(file_digest(self.out / n) != files[n] for n in files):
            return False
        if entry["source"] != self.journal.key(source):
            entry["source"] = self.journal.key(source)
            entry["rows"] = [row | {"file": str(source)} for row in entry["rows"]]
            self.journal.add(entry)
        self.batch.masks[source] = self.out / f"{stem}.png"
        return True

    def store(self, source: Path, stem: str, product: Product) -> None:
        """Record and write one result, and remove the earlier files that it outdates."""
        earlier = self.journal.get(stem)
        old, known = (earlier["files"], earlier["digests"]) if earlier else ({}, [])
        if not product.files:
            self.batch.problems.append(str(product.rows[0]["error"]))
            if old and not product.photograph:  # it is out of reach, and may well be unchanged
                return
        new = {name: digest(data) for name, data in product.files.items()}
        for name in new:
            self.check_ours(name, known)
        if old.get(f"{stem}.png") == new.get(f"{stem}.png"):
            new = {n: old[n] for n in old if file_digest(self.out / n) == old[n]} | new
        for name in old.keys() - new:
            if file_digest(self.out / name) in known:
                (self.out / name).unlink()
        shared = {"file": str(source), "mask": f"{stem}.png" if new else ""}
        shared |= {"method": self.order.method.name, "region": self.order.region}
        self.journal.add(
            Entry(
                source=self.journal.key(source),
                stem=stem,
                photograph=product.photograph,
                settings=self.settings,
                stamp=self.stamp(product.photograph) if new else "",
                files=new,
                digests=list(dict.fromkeys([*new.values(), *known])),
                rows=[shared | row for row in product.rows],
            )
        )
        for name, data in product.files.items():
            write_whole(self.out / name, data)
        if new:
            self.batch.masks[source] = self.out / f"{stem}.png"

    def refuse_to_replace(self, stems: dict[Path, str]) -> None:
        """Stop before any work if a file in the way is an input, or is not iristeach's own."""
        if (self.out / TABLE).exists() and not self.journal.path.exists():
            raise in_the_way(self.out / TABLE)
        inputs = set(map(self.journal.key, stems))
        for stem in stems.values():
            earlier = self.journal.get(stem)
            for name in self.order.names(stem):
                self.check_ours(name, earlier["digests"] if earlier and name not in inputs else [])

    def check_ours(self, name: str, digests: list[str]) -> None:
        if (self.out / name).exists() and file_digest(self.out / name) not in digests:
            raise in_the_way(self.out / name)


@contextmanager
def _alone_in(out: Path) -> Iterator[None]:
    """Keep other batches out of a folder. The system frees the lock if the process is killed."""
    lock = filelock.FileLock(out / LOCK, blocking=False)
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise InputError(
            f"{out}: another batch is writing to this folder; wait for it, or choose another"
        ) from None
    except OSError as error:
        raise InputError(f"{out}: cannot be written ({error.strerror})") from None
    try:
        yield
    finally:
        if not (out / NAME).exists():  # the batch was refused, and leaves no trace
            with suppress(OSError):
                (out / LOCK).unlink()
        lock.release()


def _size(size: Any) -> tuple[int, int] | None:
    match size:
        case None:
            return None
        case (rows, columns) if all(side in range(1, MAX_STRIP_SIDE + 1) for side in size):
            return int(rows), int(columns)
    raise InputError(
        f"normalised must be rows and columns from 1 to {MAX_STRIP_SIDE}, such as (64, 512), "
        f"not {size!r}"
    )


def _first_format_stamp(
    source: Path, method: object, region: object, overlays: bool, options: dict[str, Any]
) -> str:
    """Return the stamp of a journal of format 1: of the input's size and time, and the settings."""
    import joblib

    settings = joblib.hash((method, region, overlays, options | {"model": options.get("model")}))
    facts = source.stat() if source.exists() else None
    return digest(repr(facts and (facts.st_size, facts.st_mtime_ns, settings)).encode())
