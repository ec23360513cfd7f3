"""Segmenting many files into a tree of masks and a table."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import filelock
import numpy as np

from iristeach.core.errors import InputError, check_choice
from iristeach.core.files import digest, expanded, file_digest, read_whole, write_whole
from iristeach.core.images import read_image
from iristeach.data.folders import JOURNAL
from iristeach.data.listing import folded
from iristeach.methods import DEFAULT_METHOD, REGIONS, MethodLike
from iristeach.pipeline import prepare
from iristeach.tools import workers
from iristeach.tools.fingerprint import fingerprint
from iristeach.tools.inputs import Paths, assign_stems, gather, same_name
from iristeach.tools.journal import Entry, Journal
from iristeach.tools.outputs import TABLE, in_the_way, is_free, write_report
from iristeach.tools.products import COLUMNS, OVERLAYS, Order, Product, Row, make
from iristeach.tools.table import csv_bytes, set_aside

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
    Overlays and strips that an earlier run made are made again with their mask.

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
        Pass over inputs that an earlier run finished with the same release, method and settings.
    jobs : int, optional
        Worker processes, -1 for one per core. By default `joblib.parallel_config` decides.
    progress : bool
        Show a progress bar.
    **options
        For `iristeach.segment`: ``finder``, ``model`` and thresholds.
    """
    check_choice("region", region, REGIONS)
    workers.check_jobs(jobs)
    size, chosen, out = _size(normalised), prepare(method, **options), expanded(out)
    if chosen.check_model:
        chosen.check_model(chosen)
    if isinstance(model := options.get("model"), str | PathLike):
        options["model"] = read_whole(model)  # a model from a file is told by the file's bytes
    settings = fingerprint((prepare(method), sorted(options.items()), region))
    wished, notes = gather(paths, Journal(out))
    if resume and not settings:
        notes.append("All is done again: the method holds an object that may have changed unseen.")
    shared: Row = {"method": chosen.name, "region": region}
    with _alone_in(out):
        run = _Run(out, Journal(out), settings or uuid.uuid4().hex, shared, Batch(notes=notes))
        stems = assign_stems(wished, run.journal)
        orders = [run.order(path, stem, bool(overlays), size) for path, stem in stems.items()]
        run.refuse_to_replace(orders)
        with run.recording():
            waiting = [order for order in orders if not (resume and run.keep(order))]
            products = workers.each(partial(make, chosen, region), waiting, jobs, progress)
            for product, order in zip(products, waiting, strict=True):
                run.store(order, product)
    return run.batch


@dataclass
class _Run:
    """One batch at work in its output folder. ``shared`` holds the cells that every row has."""

    out: Path
    journal: Journal
    settings: str
    shared: Row
    batch: Batch

    def order(self, source: Path, stem: str, overlay: bool, size: Any) -> Order:
        """Add to what is asked for any overlay and strips that would otherwise go stale."""
        if entry := self.journal.get(stem):
            overlay |= self.is_ours(f"{OVERLAYS}/{stem}.png", entry)
            for strip in (str(row["normalised"]) for row in entry["rows"] if "normalised" in row):
                if not size and self.is_ours(strip, entry):
                    size = read_image(self.out / strip).shape[:2]
        return Order(source, stem, overlay, size)

    def refuse_to_replace(self, orders: list[Order]) -> None:
        """Stop before any work if a file is wanted twice, is an input, or is not our own."""
        if (self.out / TABLE).exists() and not self.journal.path.exists():
            raise in_the_way(self.out / TABLE)
        inputs, owners = {self.journal.key(order.source) for order in orders}, dict[str, Path]()
        for order in orders:
            for name in order.names():
                if owners.setdefault(folded(name), order.source) != order.source:
                    raise same_name(owners[folded(name)], order.source, name)
                self.check_ours(name, None if name in inputs else self.journal.get(order.stem))

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Open the journal, and write the table however the run ends. Edits are copied aside."""
        path, before = self.out / TABLE, _table(self.journal)
        self.journal.begin()
        try:
            yield
        finally:
            if not is_free(self.out, TABLE):
                if read_whole(path) != before:  # earlier releases kept no digest of the table
                    copy = set_aside(path, "edited")
                    self.batch.notes.append(f"{TABLE} had been changed. Your version is in {copy}.")
                path.unlink()
            write_report(self.out, {TABLE: _table(self.journal)})

    def keep(self, order: Order) -> bool:
        """Keep an earlier result if the photograph, the settings and its files are unchanged."""
        entry, now = self.journal.get(order.stem), self.identity(order, file_digest(order.source))
        if not entry or not now.items() <= entry.items():
            return False
        if any(file_digest(self.out / name) != was for name, was in entry["files"].items()):
            return False
        if entry["source"] != self.journal.key(order.source):
            entry["source"] = self.journal.key(order.source)
            entry["rows"] = [row | {"file": str(order.source)} for row in entry["rows"]]
            self.journal.add(entry)
        self.batch.masks[order.source] = self.out / f"{order.stem}.png"
        return True

    def store(self, order: Order, product: Product) -> None:
        """Record and write one result, and remove the earlier files that it outdates."""
        earlier, mask = self.journal.get(order.stem), f"{order.stem}.png"
        old, known = (earlier["files"], earlier["digests"]) if earlier else ({}, [])
        entry = self.identity(order, product.photograph)
        if product.files:
            self.batch.masks[order.source] = self.out / mask
        else:
            self.batch.problems.append(str(product.rows[0]["error"]))
            if old and not product.photograph:  # it is out of reach, and may well be unchanged
                return
            entry["stamp"] = mask = ""
        new = {name: digest(data) for name, data in product.files.items()}
        for name in new:
            self.check_ours(name, earlier)
        for name in old.keys() - new:
            if self.is_ours(name, earlier):
                (self.out / name).unlink()
        rows = [{"file": str(order.source), "mask": mask} | self.shared | r for r in product.rows]
        entry |= {"source": self.journal.key(order.source), "stem": order.stem, "rows": rows}
        self.journal.add(entry | {"files": new, "digests": sorted({*new.values(), *known})})
        for name, data in product.files.items():
            write_whole(self.out / name, data)

    def identity(self, order: Order, photograph: str) -> Any:
        """Return the fields of an entry that must be the same for its result to be kept."""
        stamp = repr((order.overlay, order.normalised))
        return {"photograph": photograph, "settings": self.settings, "stamp": stamp}

    def is_ours(self, name: str, entry: Entry | None) -> bool:
        """Say whether a file is there, and just as it was written for this entry."""
        return entry is not None and file_digest(self.out / name) in entry["digests"]

    def check_ours(self, name: str, entry: Entry | None) -> None:
        if (self.out / name).exists() and not self.is_ours(name, entry):
            raise in_the_way(self.out / name)


def _table(journal: Journal) -> bytes:
    rows = [row for entry in journal for row in entry["rows"]]
    header = COLUMNS + ["normalised"] * any("normalised" in row for row in rows)
    return csv_bytes(header, (map(row.get, header) for row in rows))


@contextmanager
def _alone_in(out: Path) -> Iterator[None]:
    """Keep other batches out of a folder. The system frees the lock if the process is killed."""
    lock = filelock.FileLock(out / LOCK, blocking=False)
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"{out}: another batch is writing to this folder; wait for it") from None
    except OSError as error:
        raise InputError(f"{out}: cannot be written ({error.strerror})") from None
    try:
        yield
    finally:
        if not (out / JOURNAL).exists():  # the batch was refused, and leaves no trace
            with suppress(OSError):
                (out / LOCK).unlink()
        lock.release()


def _size(size: Any) -> tuple[int, int] | None:
    if size is None:
        return None
    if np.shape(size) != (2,) or not all(side in range(1, MAX_STRIP_SIDE + 1) for side in size):
        raise InputError(f"normalised is (rows, columns) from 1 to {MAX_STRIP_SIDE}, not {size!r}")
    return int(size[0]), int(size[1])
