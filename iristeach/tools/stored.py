"""A folder of masks that is to be scored: which file goes with which truth, and if it is stale."""

from pathlib import Path
from typing import NamedTuple

from iristeach.core.errors import InputError
from iristeach.core.files import file_digest
from iristeach.data.folders import LabelledFile, fitted, pictures_in
from iristeach.data.listing import common_folder
from iristeach.data.masks import Coding, folder_coding, read_labels
from iristeach.data.pairing import pair_files
from iristeach.data.sample import Label, Sample
from iristeach.data.shapes import visible_disc
from iristeach.tools.journal import Entry, Journal
from iristeach.tools.scoring import Labelled, Masks


class StoredMasks(NamedTuple):
    """The mask file of each eye, by the eye's name.

    Attributes
    ----------
    files : dict
    coding : str
    discs : bool
        Whether they all come from batches that wrote the visible disc.
    problems : list of str
        Why some of a batch's masks may not be the ones that the user has in mind.
    notes : list of str
    """

    files: dict[str, Path]
    coding: Coding
    discs: bool
    problems: list[str]
    notes: list[str]

    def masks(self, eye: Labelled, sample: Sample) -> Masks:
        """The `Masker` of this folder. For the disc, what was cut out is filled in."""
        if not (path := self.files.get(eye.name)):
            raise InputError(f"{eye.name}: has no mask")
        picture = (eye.photograph or eye.truth) if isinstance(eye, LabelledFile) else Path(eye.name)
        labels = fitted(read_labels(path, self.coding), path, sample.labels.shape, picture)
        return {"iris": labels == Label.IRIS, "disc": visible_disc(labels)}


def stored_masks(folder: Path, names: list[str], mask_iris: object) -> StoredMasks:
    """Find the masks of the eyes that have these names."""
    journal, places = Journal(folder), pictures_in(folder)
    entries = {path: e for e in journal if (path := folder / f"{e['stem']}.png") in places}
    places = _as_mirrored(places, {path: journal.source(e) for path, e in entries.items()})
    pairs = pair_files({Path(name): Path(f"{name}.png") for name in names}, places)
    files = {name: pairs[Path(name)] for name in names if Path(name) in pairs}

    used = {path: entries[path] for path in files.values() if path in entries}
    batch = len(used) == len(files)
    discs = batch and all(entry["rows"][0]["region"] == "disc" for entry in used.values())
    if mask_iris is None and batch and all(file_digest(p) in used[p]["digests"] for p in used):
        mask_iris = "black"  # even where they claim nothing or everything
    coding = folder_coding(folder, list(files.values()), mask_iris, "mask_iris")
    notes = [f"Read the masks as --mask-iris {coding}."]
    if unpaired := places.keys() - files.values():
        notes.append(f"Passed over masks without truth: {len(unpaired)}, as {min(unpaired)}")
    return StoredMasks(files, coding, discs, _staleness(used, journal), notes)


def _as_mirrored(places: dict[Path, Path], sources: dict[Path, Path]) -> dict[Path, Path]:
    """Put masks that earlier releases numbered, as ``01-2.png``, in their photographs' places.

    A mask whose photograph is gone then gives way to the others.
    """
    if all(mask.stem == source.stem for mask, source in sources.items()):
        return places
    current = {mask: source for mask, source in sources.items() if source.exists()} or sources
    top = common_folder(current.values())
    others = {path: place for path, place in places.items() if path not in sources}
    return others | {mask: source.relative_to(top) for mask, source in current.items()}


def _staleness(used: dict[Path, Entry], journal: Journal) -> list[str]:
    problems, runs = [], {}
    for path, entry in used.items():
        row, source = entry["rows"][0], journal.source(entry)
        runs[entry["settings"]] = f"{path} ({row['method']}, {row['region']})"
        if not entry["stamp"]:
            problems.append(f"{path}: is stale, as the last attempt failed: {row.get('error')}")
        elif entry["photograph"] and file_digest(source) not in ("", entry["photograph"]):
            problems.append(f"{path}: is stale, as {source} has changed since; segment it again")
    if len(runs) > 1:
        examples = " and ".join(runs.values())
        problems.append(f"the masks come from different settings or releases, as {examples}")
    return problems
