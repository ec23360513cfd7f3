"""Finding each team's masks among the files that it hands in, and which way round they are."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath

import numpy as np

from iristeach.core.errors import InputError
from iristeach.core.files import IMAGE_SUFFIX
from iristeach.data.masks import Coding, describe, detect_coding, read_labels
from iristeach.data.sample import Label
from iristeach_lecturer.handins import OTHER_ARCHIVE, File, named_by_platform

Shapes = dict[str, tuple[int, ...]]
"""The height and width of each test image, by its name."""


@dataclass
class Masks:
    """A team's file for each test image, how to read them, and remarks for the report."""

    shapes: Shapes
    files: dict[str, File] = field(default_factory=dict)
    coding: Coding = "black"
    remarks: list[str] = field(default_factory=list)

    def read(self, name: str) -> np.ndarray:
        """Return the boolean mask of one test image, or raise `InputError` with the cause."""
        if name not in self.files:
            raise InputError(f"{name}: has no mask")
        return _read(self.files[name], self.shapes[name], self.coding)


def by_team(files: list[File], zipped: bool) -> dict[str, list[File]]:
    """Group an export's files by team, and name them from within the team's folder.

    A zip and a folder of the same name are one team. If the export is ``zipped``, one folder that
    holds all the teams is looked into.
    """
    outermost = {file.name.parts[0] for file in files}
    depths = [len(file.name.parts) for file in files]
    wrapped = zipped and len(outermost) == 1 and min(depths) > 1 and max(depths) > 2
    teams = defaultdict(list)
    for file in files:
        top, *within = file.name.parts[wrapped:]
        packed = top.lower().endswith(".zip")
        team = top[: -len(".zip")] if packed else OTHER_ARCHIVE.sub("", top)
        if student := named_by_platform(file.name):
            team = student
        elif not within and not file.problem:
            continue  # a loose file, such as the lecturer's notes
        name = PurePosixPath(*[top] * (packed or not within), *within)
        teams[team].append(file._replace(name=name))
    return dict(sorted(teams.items()))


def find_masks(files: list[File], shapes: Shapes) -> Masks:
    """Pick a team's masks from among its overlays, figures and copies of the test images.

    Files of one folder whose names differ only in the image's number make a series. We take the
    series with the most usable masks, and never look at the truth to choose.
    """
    masks = Masks(shapes, remarks=[f"{f.name}: {f.problem}" for f in files if f.problem])
    pictures = [
        file for file in files if not file.problem and IMAGE_SUFFIX.fullmatch(file.name.suffix)
    ]
    series = _series(pictures, list(shapes))
    usable = {file: _is_mask(file, shapes[name]) for one in series for name, file in one.items()}

    def merit(one: dict[str, File]) -> tuple[int, ...]:
        name = next(iter(one.values())).name
        spelt = str(name).lower()
        count = sum(usable[file] for file in one.values())
        return count, ".zip/" not in spelt, -len(name.parts), "mask" in spelt, "eye" in spelt

    for place, one in enumerate(sorted(series, key=merit, reverse=True)):
        good = {name: file for name, file in one.items() if usable[file]}
        if place == 0:
            masks.files = dict(one)
        elif rivals := [name for name in good if _differs(good[name], masks.files.get(name))]:
            scored, other = masks.files[rivals[0]].name, good[rivals[0]].name
            masks.remarks.append(
                f"there are two sets of masks: {scored} was scored, and not {other}"
            )
        elif all("eye" in file.name.stem.lower() for file in good.values()):
            masks.files |= good  # the masks are spread over several folders
    if len(masks.files) < len(shapes):
        paired = {file for one in series for file in one.values()}
        strays = [file.name for file in pictures if file not in paired]
        masks.remarks += [f"{name}: is not named after a test image" for name in strays]
    masks.coding = _coding({name: f for name, f in masks.files.items() if usable[f]}, shapes)
    if masks.coding != "black":
        how = describe(masks.coding)
        masks.remarks.insert(0, f"the masks are not iris black, and were read as {how}")
    return masks


def _series(pictures: list[File], names: list[str]) -> list[dict[str, File]]:
    """Return each series' files by test image. One that counts from 0 would be off by one."""
    found: dict[object, dict[int, File]] = defaultdict(dict)
    for file in sorted(pictures, key=lambda file: file.name.suffix.lower() != ".png"):
        stem = file.name.stem.lower()
        match = re.search(r"eye\D?(\d+)", stem) or re.search(r"(\d+)\D*$", stem)
        if match and not stem.startswith("practice"):
            pattern = file.name.parent, stem[: match.start(1)], stem[match.end(1) :]
            found[pattern].setdefault(int(match[1]), file)
    series = [
        {names[number - 1]: file for number, file in one.items() if number <= len(names)}
        for one in found.values()
        if 0 not in one
    ]
    return [one for one in series if one]


def _coding(files: dict[str, File], shapes: Shapes) -> Coding:
    """Let the masks vote: the colour along a mask's border is not the iris.

    One coding holds for the whole team, so that a mask that leaks is not mended by inverting it.
    """
    votes: dict[Coding, int] = {"black": 0, "white": 0, "labels": 0}
    for name, file in files.items():
        if _is_label_map(file):
            votes["labels"] += 1
        elif (black := _read(file, shapes[name], "black")).any() and not black.all():
            border = np.r_[black[0], black[-1], black[:, 0], black[:, -1]]
            votes["white" if border.mean() > 0.5 else "black"] += 1
    return max(votes, key=votes.__getitem__)


def _read(file: File, shape: tuple[int, ...], coding: Coding) -> np.ndarray:
    try:
        mask = read_labels(file.path, coding) == Label.IRIS
    except InputError as error:  # the class reads the report, and has no use for our paths
        raise InputError(str(error).replace(str(file.path), str(file.name))) from None
    if mask.shape != shape:
        found, wanted = (f"{width}x{height}" for height, width in (mask.shape, shape))
        raise InputError(f"{file.name}: is {found}, but the test image is {wanted}")
    return mask


def _is_mask(file: File, shape: tuple[int, ...]) -> bool:
    try:
        _read(file, shape, "labels" if _is_label_map(file) else "black")
    except InputError:
        return False
    return True


def _is_label_map(file: File) -> bool:
    try:
        return detect_coding([file.path]) == "labels"
    except InputError:
        return False


def _differs(file: File, other: File | None) -> bool:
    return other is not None and file.path.read_bytes() != other.path.read_bytes()
