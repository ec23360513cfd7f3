"""Finding each team's masks among its files: only what the rules name is scored."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PurePath

import numpy as np

from iristeach.core.errors import InputError
from iristeach.core.images import read_image
from iristeach.data.listing import IMAGE_SUFFIX
from iristeach.data.masks import NOISE
from iristeach_lecturer.handins import File
from iristeach_lecturer.owners import Owner, latest

Shapes = dict[str, tuple[int, ...]]
"""The height and width of each test image, by its name."""

NEARLY_ALL = 0.95
"""A mask keeps at least this share of its pixels near black or white, however it is saved."""


def read_mask(path: Path, name: PurePath | None = None) -> np.ndarray:
    """Return where a black and white picture is black. An error calls it ``name``, if given."""
    try:
        picture = read_image(path)
    except InputError as error:  # the class reads the report, and has no use for our paths
        raise InputError(str(error).replace(str(path), str(name or path))) from None
    black, white = (picture == 0).all(axis=2), (picture == 255).all(axis=2)
    if not (black | white).all():
        raise InputError(f"{name or path}: is not a mask, as it is not all black and white")
    return black


@dataclass
class Masks:
    """A team's file for each test image, and remarks. With no files, the team is not ranked."""

    files: dict[str, File] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    white: bool = False

    def read(self, name: str) -> np.ndarray:
        """Return the boolean mask of one test image, or raise `InputError`."""
        if name not in self.files:
            raise InputError(f"{name}: has no usable mask")
        return read_mask(self.files[name].path) ^ self.white


class Search:
    """Looks once at each of an export's files. It never sees the truth.

    A file is a mask if it has a test image's name, with any picture's extension, is of that
    image's size, and is black and white.
    """

    def __init__(self, shapes: Shapes, files: list[File]) -> None:
        self.shapes = shapes
        self.image_of: dict[Path, str] = {}
        self.black_share: dict[Path, float] = {}
        self.unusable: dict[Path, str] = {}
        self.smudged: set[Path] = set()
        for file in files:
            self._look(file, file.name)

    def clash(self, files: list[File]) -> bool:
        """Say whether some files hold two masks of one image."""
        return any(len(found) > 1 for found in self._by_image(files).values())

    def masks_of(self, team: Owner, depth: int, white: bool) -> Masks:
        """Return the masks of a team's last attempt that has any, and list all its other files."""
        for file in team.files:
            self._look(file, file.inside)  # a platform may have put its own words before the name
        found = self._by_image(latest([f for f in team.files if f.path in self.image_of]))
        masks = Masks({image: files[0] for image, files in found.items()}, white=white)
        if refusal := self._refusal(found, team, depth, white):
            masks = Masks(remarks=[refusal])
        scored = {file for files in found.values() for file in files}
        for file in team.files:
            if file.path in self.unusable:
                masks.remarks.append(self.unusable[file.path])
            elif file not in scored and file.inside.parts:
                earlier = file.path in self.image_of
                cause = "is of an earlier attempt" if earlier else "is not named as a mask must be"
                masks.remarks.append(f"{file.name}: not scored, as it {cause}")
        return masks

    def _refusal(self, found: dict[str, list[File]], team: Owner, depth: int, white: bool) -> str:
        """Return why a team cannot be ranked, or "" if it can."""
        if not found:
            return f"there is no mask with a name such as {next(iter(self.shapes))}"
        for first, *others in found.values():
            for other in others:
                if not np.array_equal(read_mask(first.path), read_mask(other.path)):
                    return (
                        f"{first.name} and {other.name} are different masks of one image. Keep "
                        f"one set, or add --depth {depth + 1} if they are two teams'"
                    )
        scored = {files[0].name.parent for files in found.values()}
        for file in latest(team.files):
            if file.path in self.smudged and file.name.parent not in scored:
                return (
                    f"{file.name} may be a mask that JPEG has smudged, and {min(scored)} holds "
                    "other masks. Keep one set"
                )
        # An iris fills far less than half of any test image.
        mostly_black = (
            np.median([self.black_share[files[0].path] for files in found.values()]) > 0.5
        )
        if mostly_black and not white:
            return (
                "the masks are mostly black. If their irises are white, add --white and this name"
            )
        return ""

    def _by_image(self, files: list[File]) -> dict[str, list[File]]:
        found = defaultdict(list)
        for file in files:
            if file.path in self.image_of:
                found[self.image_of[file.path]].append(file)
        return found

    def _look(self, file: File, name: PurePath) -> None:
        image = f"{name.stem.lower()}.png"
        if file.problem:
            self.unusable[file.path] = f"{file.name}: {file.problem}"
        elif file.path in self.image_of or file.path in self.unusable:
            return
        elif image in self.shapes and IMAGE_SUFFIX.fullmatch(name.suffix):
            try:
                mask = read_mask(file.path, file.name)
                if mask.shape != self.shapes[image]:
                    found, wanted = (f"{w}x{h}" for h, w in (mask.shape, self.shapes[image]))
                    raise InputError(f"{file.name}: is {found}, but the test image is {wanted}")
                self.image_of[file.path], self.black_share[file.path] = image, mask.mean()
            except InputError as error:
                self.unusable[file.path] = str(error)
                if _is_smudged(file.path):
                    self.smudged.add(file.path)


def _is_smudged(path: Path) -> bool:
    """Say whether a picture is black and white but for soft edges."""
    try:
        picture = read_image(path)
    except InputError:
        return False
    return bool(np.mean(np.minimum(picture, 255 - picture) <= NOISE) > NEARLY_ALL)
