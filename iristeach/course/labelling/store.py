"""Where one photograph's label is kept: in a labelled folder, with its drawing beside it."""

import json
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypedDict

import numpy as np

from iristeach.core.errors import InputError
from iristeach.core.files import write_whole
from iristeach.core.images import encode_png
from iristeach.course.labelling.drawing import Drawing, labels_of


class Record(TypedDict):
    """What a file in ``drawings/`` holds.

    ``time`` is when the drawing was made, in milliseconds by the browser's clock, or 0 if nobody
    has edited it. ``image`` is the photograph's SHA-256, and ``labels`` those of the label file and
    the one before it.
    """

    drawing: Drawing
    time: int
    image: str
    labels: list[str]


class Place(NamedTuple):
    """A labelled folder, and the path of one photograph within it, such as ``001/L/01.bmp``."""

    folder: Path
    name: str

    @property
    def image(self) -> Path:
        """The copy of the photograph."""
        return self.folder / "images" / self.name

    @property
    def labels(self) -> Path:
        """The picture with a `Label` for each pixel."""
        return self.folder / "labels" / PurePosixPath(self.name).with_suffix(".png")

    @property
    def record(self) -> Path:
        """The curves and strokes, from which labelling can go on."""
        return self.folder / "drawings" / PurePosixPath(self.name).with_suffix(".json")

    def load(self, photograph: bytes) -> Record | None:
        """Return what was saved for a photograph, given as its file's contents, if anything was.

        Raises
        ------
        InputError
            If saving would replace another photograph, or truth that came from elsewhere.
        """
        record = None
        if self.record.exists():
            try:
                stored = json.loads(self.record.read_bytes())
                record = Record(**{key: stored[key] for key in Record.__annotations__})  # type: ignore[typeddict-item]
            except (ValueError, KeyError, TypeError):
                raise InputError(f"{self.record}: damaged, or not a drawing of ours") from None
        other_image = self.image.exists() and self.image.read_bytes() != photograph
        if other_image or (record and record["image"] != digest(photograph)):
            raise InputError(
                f"{self.folder} already holds a different photograph called {self.name}. "
                "Rename this one, or label into another folder"
            )
        ours = record["labels"] if record else []
        if self.labels.exists() and digest(self.labels.read_bytes()) not in ours:
            raise InputError(
                f"{self.labels} was made or changed by another program, so it is left alone. "
                "Move it away to label this photograph here"
            )
        return record

    def save(self, photograph: bytes, image: np.ndarray, drawing: Drawing, time: int) -> None:
        """Write the drawing, the photograph and its labels. The drawing is safe first."""
        self.load(photograph)
        labels = encode_png(labels_of(drawing, image.shape))
        before = [digest(self.labels.read_bytes())] if self.labels.exists() else []
        record = Record(
            drawing=drawing, time=time, image=digest(photograph), labels=[digest(labels), *before]
        )
        write_whole(self.record, json.dumps(record).encode())
        if not self.image.exists():
            write_whole(self.image, photograph)
        write_whole(self.labels, labels)

    def finish(self, photograph: bytes, image: np.ndarray, record: Record) -> None:
        """Complete a `save` that was cut off after the drawing was written."""
        whole = self.image.exists() and self.labels.exists()
        if not whole or digest(self.labels.read_bytes()) != record["labels"][0]:
            self.save(photograph, image, record["drawing"], record["time"])


def digest(data: bytes) -> str:
    """Return the SHA-256 of a file's contents."""
    return sha256(data).hexdigest()
