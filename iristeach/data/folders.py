"""Your own images and their truth, such as a copy of UBIRIS.v2, in the tree that they came in."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from iristeach.core import decoding, files
from iristeach.core.errors import InputError
from iristeach.core.images import read_image
from iristeach.data.layout import identify
from iristeach.data.masks import Coding, folder_coding, is_photograph, read_labels
from iristeach.data.pairing import pair_files
from iristeach.data.sample import Label, Sample
from iristeach.data.shapes import shows_pupil, visible_disc
from iristeach.tools import outputs

Folder = str | PathLike[str]

SURVEYED, NEARLY_ALL = 24, 0.8
"""If this share of so many files shows a pupil, the rest are eyes whose pupil a lid hides."""

QUARTER_TURNS: dict[int, Callable[[np.ndarray], np.ndarray]] = {
    5: np.transpose,
    6: lambda picture: np.rot90(picture, -1),
    7: lambda picture: picture[::-1, ::-1].T,
    8: np.rot90,
}
"""What turns a stored picture upright, for each EXIF orientation that swaps its sides."""


@dataclass(frozen=True)
class LabelledFile:
    """An eye of a labelled folder, not yet read. See `Sample` for the attributes they share.

    ``name`` is the photograph's path in its tree, and ``truth_name`` that of the truth.
    """

    name: str
    truth_name: str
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
            labels = self.upright(labels, image.shape)
            check_same_size(image, self.photograph, labels, self.truth)
        else:
            image = np.dstack([(labels != Label.IRIS) * np.uint8(255)] * 3)
        exact = self.exact or shows_pupil(labels)
        plain = not exact and labels.max() <= Label.IRIS
        disc = labels == Label.IRIS if plain else visible_disc(labels)
        if not exact:
            labels[disc] = Label.IRIS
        return Sample(self.name, image, labels, disc, exact, person=self.person, credit=self.credit)

    def upright(self, labels: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """Turn labels that were drawn on the photograph as it is stored, and not as it is shown."""
        if not self.photograph or labels.shape == shape[:2] or labels.shape[::-1] != shape[:2]:
            return labels
        tag = decoding.orientation(files.read_whole(self.photograph), str(self.photograph))
        return np.ascontiguousarray(QUARTER_TURNS.get(tag, np.asarray)(labels))


def pictures_in(folder: Path) -> list[Path]:
    """Return the image files of a folder and its subfolders, in natural order: C2 before C10.

    A batch's overlays and normalised irises are left out, and so are the pictures of reports.
    """
    found = sorted(files.find_files(folder), key=files.natural)
    folders = outputs.folders_of(found, folder)
    extras = outputs.written_in(folders) - outputs.masks_in(folders)
    if not (pictures := [path for path in found if files.is_image(path) and path not in extras]):
        raise files.no_images(folder, found)
    return pictures


def partners(truths: list[Path], top: Path, others: list[Path], folder: Path) -> dict[Path, Path]:
    """Pair the truth under ``top`` with the files under ``folder``, or raise `InputError`."""
    if not (pairs := pair_files(truths, others, (top, folder))):
        raise InputError(
            f"{folder}: no name pairs with the truth's (such as "
            f"{others[0].relative_to(folder)} and {truths[0].relative_to(top)})"
        )
    return pairs


def parts_of(folder: Path) -> tuple[Path, Path] | None:
    """Return the folders of truth and of images in a labelled folder, or None if it is not one."""
    inside = {path.name.lower(): path for path in folder.glob("*/")}
    truth = next((inside[name] for name in outputs.TRUTH_FOLDERS if name in inside), None)
    if not truth or "images" not in inside:
        return None
    if outputs.is_a_batch(truth):
        raise InputError(
            f"{truth}: holds masks that iristeach made, and not truth. To take them for truth "
            f"all the same, give that folder, and {inside['images']} as its images"
        )
    return truth, inside["images"]


def labelled_files(
    folder: Folder, images: Folder | None = None, truth_iris: object = None
) -> tuple[list[LabelledFile], list[Path]]:
    """List the eyes of a labelled folder, or of a folder of truth with or without ``images``.

    Returns
    -------
    eyes : list of LabelledFile
        One for each file of truth, in natural order.
    unlabelled : list of Path
        The photographs that have no truth.
    """
    folder = files.expanded(folder)
    top, beside = parts_of(folder) or (folder, None)
    images = beside if images is None else files.expanded(images)
    truths, photographs, pairs = pictures_in(top), [], {}
    if images:
        photographs = outputs.photographs_in(images).photographs
        truths, photographs = _kept_apart(truths, top, photographs, images)
        pairs = partners(truths, top, photographs, images)
    coding = folder_coding(truths, truth_iris, "truth_iris")
    exact = share_with_pupil(truths, coding) >= NEARLY_ALL
    places = [
        pairs[t].relative_to(images or top) if t in pairs else t.relative_to(top) for t in truths
    ]
    eyes, credit = [], f"From {folder.resolve().name}"
    for truth, place, identity in zip(truths, places, identify(places), strict=True):
        name, own = (path.with_suffix("").as_posix() for path in (place, truth.relative_to(top)))
        photograph = pairs.get(truth)
        eyes.append(
            LabelledFile(name, own, identity.person, truth, photograph, coding, exact, credit)
        )
    return eyes, sorted(set(photographs) - set(pairs.values()))


def _kept_apart(
    truths: list[Path], top: Path, photographs: list[Path], images: Path
) -> tuple[list[Path], list[Path]]:
    """Sort out truth and photographs that share a folder, or whose folders lie one in the other."""
    outer, inner = top.resolve(), images.resolve()
    if outer == inner:
        is_photo = {path.resolve(): is_photograph(path) for path in truths}
        return (
            [path for path in truths if not is_photo[path.resolve()]] or truths,
            [path for path in photographs if is_photo.get(path.resolve())] or photographs,
        )
    if inner.is_relative_to(outer):
        return _outside(top / inner.relative_to(outer), truths), photographs
    if outer.is_relative_to(inner):
        return truths, _outside(images / outer.relative_to(inner), photographs)
    return truths, photographs


def _outside(folder: Path, paths: list[Path]) -> list[Path]:
    return [path for path in paths if not path.is_relative_to(folder)] or paths


def read_folder(
    folder: Folder, images: Folder | None = None, truth_iris: object = None
) -> Iterator[Sample]:
    """Yield the labelled eyes of a folder, in the natural order of their names.

    The folder holds ``images/`` and one of ``labels/``, ``masks/`` or ``truth/``, with the same
    tree under each. Images that have no truth are passed over. See `iristeach.data.labelled`.
    """
    check_has_images(folder, images)
    eyes, _ = labelled_files(folder, images, truth_iris)
    if alone := [eye.truth for eye in eyes if not eye.photograph]:
        warnings.warn(
            f"Passed over truth that has no photograph: {len(alone)}, as {alone[0]}", stacklevel=2
        )
    return (eye.read() for eye in eyes if eye.photograph)


def check_has_images(folder: Folder, images: Folder | None) -> None:
    """Raise `InputError` unless there are photographs to go with a folder's truth."""
    if not files.expanded(folder).is_dir():
        raise InputError(f'{folder}: no such folder, and not "portraits" or "synthetic"')
    if images is None and not parts_of(files.expanded(folder)):
        raise InputError(
            f"{folder}: needs the folders images/ and labels/, masks/ or truth/. "
            "Or name the photographs' folder with --images (images= in Python); it may be this one"
        )


def check_same_size(picture: np.ndarray, path: Path, truth: np.ndarray, truth_path: Path) -> None:
    """Raise `InputError` unless a picture and its truth have one size."""
    if picture.shape[:2] != truth.shape:
        turned = ". One is rotated, and no photograph's EXIF orientation shows which way"
        raise InputError(
            f"{path}: is {picture.shape[1]}x{picture.shape[0]}, "
            f"but its truth {truth_path} is {truth.shape[1]}x{truth.shape[0]}"
            + turned
            * (picture.shape[:2] == truth.shape[::-1])
        )


def share_with_pupil(masks: list[Path], coding: Coding) -> float:
    """Estimate the share of these masks that leave a pupil out. It is NaN if all are empty."""
    votes = []
    for path in masks[:: -(-len(masks) // SURVEYED)]:
        with suppress(InputError):
            if ((labels := read_labels(path, coding)) == Label.IRIS).any():
                votes.append(shows_pupil(labels))
    return sum(votes) / len(votes) if votes else np.nan
