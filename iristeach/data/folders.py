"""Your own images and their truth, such as a copy of UBIRIS.v2, in the tree that they came in."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from iristeach.core import decoding
from iristeach.core.errors import InputError
from iristeach.core.files import read_whole
from iristeach.core.images import read_image
from iristeach.data.layout import how_read, identify
from iristeach.data.listing import find_files, is_image, natural, no_images
from iristeach.data.masks import Coding, folder_coding, photographs_among, read_labels
from iristeach.data.pairing import pair_files
from iristeach.data.sample import Label, Sample
from iristeach.data.shapes import shows_pupil, visible_disc

Folder = str | PathLike[str]

TRUTH_FOLDERS = ("labels", "truth", "masks")
"""The first that a labelled folder has holds its truth. ``masks`` may also be a method's."""

JOURNAL, REPORTS = ".iristeach.jsonl", ".iristeach-reports.json"
"""The files that mark a folder as the output of a batch, and of a report."""
EXTRAS = ("overlays", "normalised", "normalised-masks")
"""The folders in which a batch keeps what is not a mask."""

SURVEYED, NEARLY_ALL = 24, 0.8
"""If this share of so many files shows a pupil, the rest are eyes whose pupil a lid hides."""

QUARTER_TURNS = {5: (1, 1), 6: (1, -1), 7: (-1, -1), 8: (-1, 1)}
"""For each EXIF orientation that swaps a picture's sides, how its rows and columns then run."""


@dataclass(frozen=True)
class LabelledFile:
    """An eye of a labelled folder, not yet read. See `Sample` for the attributes they share.

    ``name`` is the truth's path in its tree, and ``photograph_name`` that of the photograph.
    """

    name: str
    photograph_name: str
    person: str
    truth: Path
    photograph: Path | None
    coding: Coding
    exact: bool
    credit: str

    def read(self) -> Sample:
        """Return the eye. Without a photograph, its picture is the truth in black and white."""
        labels = read_labels(self.truth, self.coding)
        if self.photograph:
            image = read_image(self.photograph)
            labels = fitted(labels, self.truth, image.shape, self.photograph)
        else:
            image = np.dstack([(labels != Label.IRIS) * np.uint8(255)] * 3)
        disc, exact = visible_disc(labels), self.exact or Label.PUPIL.value in labels
        if not exact:
            labels[disc] = Label.IRIS
        name = self.photograph_name
        return Sample(name, image, labels, disc, exact, person=self.person, credit=self.credit)


class Listing(NamedTuple):
    """Labelled eyes, whether their truth leaves out the pupil, and how they were read."""

    eyes: Iterable[Sample | LabelledFile]
    exact: bool
    notes: list[str]


def list_folder(
    folder: Path, images: Path | None, truth_iris: object, layout: str | None
) -> Listing:
    """List the eyes of a labelled folder, or of a folder of truth with or without ``images``."""
    top, beside = parts_of(folder) or (folder, None)
    images = images or beside
    truths = pictures_in(top, but=images)
    photographs = pictures_in(images, but=top) if images else {}
    if images and top.samefile(images) and (shown := photographs_among(truths)):
        photographs = {path: truths[path] for path in shown}
        truths = {path: truths[path] for path in truths if path not in photographs} or truths
    coding = folder_coding(top, list(truths), truth_iris, "truth_iris")
    pairs = pair_files(truths, photographs) if images else {}
    places = {truth: photographs[photograph] for truth, photograph in pairs.items()} or truths
    identities = identify(places.values(), layout)
    people = {truth: who.person for truth, who in zip(places, identities, strict=True)}
    exact = share_with_pupil(list(truths), coding) >= NEARLY_ALL

    eyes, credit = [], f"From {folder.resolve().name}"
    for truth, own in truths.items():
        name, other = (place.with_suffix("").as_posix() for place in (own, places.get(truth, own)))
        person, photograph = people.get(truth, ""), pairs.get(truth)
        eyes.append(LabelledFile(name, other, person, truth, photograph, coding, exact, credit))
    notes = [f"Read the truth as --truth-iris {coding}.", how_read([*places.values()], identities)]
    if unpaired := photographs.keys() - pairs.values():
        notes.append(f"Passed over photographs without truth: {len(unpaired)}, as {min(unpaired)}")
    return Listing(eyes, exact, notes)


def parts_of(folder: Path) -> tuple[Path, Path] | None:
    """Return the folders of truth and of images in a labelled folder, or None if it is not one."""
    inside = {path.name.lower(): path for path in folder.glob("*/")}
    truth = next((inside[name] for name in TRUTH_FOLDERS if name in inside), None)
    if not truth or "images" not in inside:
        return None
    if (truth / JOURNAL).exists():
        raise InputError(
            f"{truth}: holds masks that iristeach made. If you have corrected them into truth, "
            f'give that folder with --images "{inside["images"]}"'
        )
    return truth, inside["images"]


def pictures_in(folder: Path, but: Path | None = None) -> dict[Path, Path]:
    """Return each image file under a folder, with its path from there: C2 before C10.

    The subfolder ``but`` is left out, and so are reports, overlays and normalised irises.
    """
    found = {path: path.relative_to(folder) for path in sorted(find_files(folder), key=natural)}
    subfolders = {folder / up for place in found.values() for up in place.parents[:-1]}
    reports = {inner for inner in subfolders if (inner / REPORTS).exists()}
    extras = {f for f in subfolders if f.name in EXTRAS and (f.parent / JOURNAL).exists()}
    skipped = reports | extras | {f for f in subfolders if but and f.resolve() == but.resolve()}
    pictures = {p: found[p] for p in found if is_image(p) and skipped.isdisjoint(p.parents)}
    if not pictures:
        raise no_images(folder, list(found))
    return pictures


def fitted(labels: np.ndarray, path: Path, shape: tuple[int, ...], picture: Path) -> np.ndarray:
    """Return a file's labels upright and as large as their picture, or raise `InputError`.

    Labels that were drawn on a photograph as it is stored are turned as its EXIF tag says.
    """
    if labels.shape == shape[:2]:
        return labels
    cause = f"{path}: is {labels.shape[1]}x{len(labels)}, but {picture} is {shape[1]}x{shape[0]}"
    if labels.T.shape == shape[:2]:
        tag = picture.is_file() and decoding.orientation(read_whole(picture), str(picture))
        if steps := QUARTER_TURNS.get(tag):
            return labels.T[:: steps[0], :: steps[1]].copy()
        cause += ". One is rotated, and no photograph's EXIF orientation shows which way"
    raise InputError(cause)


def share_with_pupil(masks: list[Path], coding: Coding) -> float:
    """Estimate the share of these masks that leave a pupil out. It is NaN if all are empty."""
    votes = []
    for path in masks[:: -(-len(masks) // SURVEYED)]:
        with suppress(InputError):
            if ((labels := read_labels(path, coding)) == Label.IRIS).any():
                votes.append(shows_pupil(labels))
    return sum(votes) / len(votes) if votes else np.nan
