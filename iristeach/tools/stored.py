"""A folder of masks that is to be scored: which file goes with which truth, and if it is stale."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from iristeach.core.errors import InputError
from iristeach.core.files import common_folder, file_digest, folded
from iristeach.data.folders import (
    LabelledFile,
    check_same_size,
    partners,
    pictures_in,
    share_with_pupil,
)
from iristeach.data.masks import Coding, folder_coding, read_labels
from iristeach.data.pairing import pair_files
from iristeach.data.sample import Label, Sample
from iristeach.data.shapes import shows_pupil, visible_disc
from iristeach.tools.journal import Entry, Journal
from iristeach.tools.scoring import Labelled, name_of

Places = dict[Path, list[Path]]
"""The masks that claim each path."""


@dataclass(frozen=True)
class StoredMasks:
    """The mask file of each eye, by the eye's name in the scores.

    Attributes
    ----------
    files : dict
    coding : str
    region : str or None
        What the masks show, if they all come from batches that agree on it.
    problems : list of str
        Why some of a batch's masks may not be the ones that the user has in mind.
    notes : list of str
    """

    files: dict[str, Path]
    coding: Coding
    region: str | None
    problems: list[str]
    notes: list[str]

    def are_discs(self) -> bool:
        """Say whether the masks hold the whole disc, pupil included."""
        return share_with_pupil(list(self.files.values()), self.coding) == 0

    def mask(self, eye: Labelled, sample: Sample, region: str) -> np.ndarray:
        """The `Masker` of this folder. For the disc, a pupil that was cut out is filled in."""
        name = name_of(eye)
        if name not in self.files:
            raise InputError(f"{name}: has no mask")
        labels = read_labels(self.files[name], self.coding)
        if isinstance(eye, LabelledFile):
            labels = eye.upright(labels, sample.labels.shape)
        truth = eye.truth if isinstance(eye, LabelledFile) else Path(name)
        check_same_size(labels, self.files[name], sample.labels, truth)
        filled = region == "disc" and (self.coding == "labels" or shows_pupil(labels))
        return visible_disc(labels) if filled else labels == Label.IRIS


def stored_masks(folder: Path, names: list[str], mask_iris: object) -> StoredMasks:
    """Find the masks of the eyes that have these names."""
    journal, pictures = Journal(folder), pictures_in(folder)
    entries = {folder / f"{entry['stem']}.png": entry for entry in journal}
    truths = {Path(f"{name}.png"): name for name in names}
    ways = _ways_to_name(pictures, entries, journal, folder)

    def clear_pairs(way: Places) -> int:
        pairs = pair_files(list(truths), list(way), (Path(), folder))
        return sum(len(way[place]) == 1 for place in pairs.values())

    places, files = max(ways, key=clear_pairs), {}
    for truth, place in partners(list(truths), Path(), list(places), folder).items():
        files[truths[truth]], *rivals = places[place]
        if rivals:
            sources = " and ".join(str(journal.source(entries[p])) for p in places[place][:2])
            raise InputError(
                f"{folder}: holds masks of both {sources}, and either could go with the truth "
                f"{truths[truth]}; segment each set into a folder of its own"
            )
    paired = set(files.values())
    used = {path: entries[path] for path in files.values() if path in entries}
    regions = {str(entry["rows"][0]["region"]) for entry in used.values()}
    region = regions.pop() if len(regions) == 1 and len(used) == len(files) else None
    # A batch's masks are black even where they claim nothing or everything.
    ours = all(file_digest(p) in entries[p]["digests"] for p in used) and len(used) == len(files)
    stated = "black" if ours and mask_iris is None else mask_iris
    coding = folder_coding(list(files.values()), stated, "mask_iris")
    notes = []
    if unpaired := [path for path, *_ in places.values() if path not in paired]:
        notes.append(
            f"Masks without truth, which are not scored: {len(unpaired)}, as {unpaired[0]}"
        )
    return StoredMasks(files, coding, region, _staleness(used, journal), notes)


def _ways_to_name(
    pictures: list[Path], entries: dict[Path, Entry], journal: Journal, top: Path
) -> list[Places]:
    """Return the masks by their places in the folder, and by their photographs' places.

    A batch calls a second photograph's mask ``01-2.png``, and release 0.1.0 did so throughout a
    tree. A mask whose photograph is gone gives way to a later one for that place.
    """
    others = {path: [path] for path in pictures if path not in entries}
    sources = {path: journal.source(entries[path]) for path in pictures if path in entries}
    own = {path: path.with_stem(source.stem) for path, source in sources.items()}
    present = {path for path, source in sources.items() if source.exists()}
    filled = {own[path].relative_to(top).parts for path in present}

    def superseded(path: Path) -> bool:
        parts = sources[path].with_suffix(".png").parts
        return path not in present and any(parts[start:] in filled for start in range(len(parts)))

    current = [path for path in sources if not superseded(path)]
    root = common_folder(sources[path] for path in current)
    origins = {path: top / sources[path].relative_to(root).with_suffix(".png") for path in current}
    ways = []
    for place_of in own, origins:
        namesakes = defaultdict(list)
        for path in current:
            namesakes[folded(str(place_of[path]))].append(path)
        ways.append({place_of[paths[0]]: paths for paths in namesakes.values()} | others)
    return ways if current else [others]


def _staleness(used: dict[Path, Entry], journal: Journal) -> list[str]:
    problems, runs = [], {}
    for path, entry in used.items():
        row, source = entry["rows"][0], journal.source(entry)
        runs[row["method"], row["region"], entry["settings"]] = path
        if not entry["stamp"]:
            problems.append(f"{path}: is stale, as the last attempt failed: {row.get('error')}")
        elif entry["photograph"] and file_digest(source) not in ("", entry["photograph"]):
            problems.append(f"{path}: is stale, as {source} has changed since; segment it again")
    if len({run[:2] for run in runs}) > 1 or len({run[2] for run in runs} - {""}) > 1:
        examples = " and ".join(f"{path} ({run[0]}, {run[1]})" for run, path in runs.items())
        problems.append(f"the masks come from runs with different settings, as {examples}")
    return problems
