"""What a batch makes of one photograph: the contents of its files, and its rows in the table."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from iristeach import recognition
from iristeach.core.errors import InputError
from iristeach.core.files import digest, read_whole
from iristeach.core.images import decode_image, encode_png, is_mask, resize
from iristeach.core.method import Method
from iristeach.core.result import Eye, Result
from iristeach.data.masks import encode_mask
from iristeach.pipeline import segment
from iristeach.tools.inputs import OVERLAYS, STRIP_MASKS, STRIPS
from iristeach.tools.table import CIRCLES, Row
from iristeach.tools.workers import cause

OVERLAY_SIDE = 1600


class Product(NamedTuple):
    """The photograph's digest, each file by its path from the output folder, and the rows."""

    photograph: str
    files: dict[str, bytes]
    rows: list[Row]


@dataclass(frozen=True)
class Order:
    """What is wanted of each photograph. See `iristeach.segment_files`."""

    method: Method
    region: str
    overlays: bool
    normalised: tuple[int, int] | None

    def names(self, stem: str) -> list[str]:
        """Return the files that a photograph with one eye gives."""
        folders = [OVERLAYS] * self.overlays + [STRIPS, STRIP_MASKS] * bool(self.normalised)
        return [f"{stem}.png", *(f"{folder}/{stem}.png" for folder in folders)]

    def make(self, task: tuple[Path, str]) -> Product:
        """Segment a photograph that has this stem. This is what a worker does."""
        source, stem = task
        photograph = ""
        try:
            data = read_whole(source)
            photograph = digest(data)
            image = decode_image(data, str(source))
            if self.method.finder != "none" and is_mask(image):
                raise InputError("is a mask and not a photograph, as its only levels are 0 and 255")
            return Product(photograph, *self._files_and_rows(segment(image, self.method), stem))
        except Exception as error:  # the user's own step may raise anything
            why = cause(error).removeprefix(f"{source}: ")
            return Product(photograph, {}, [{"status": "error", "error": f"{source}: {why}"}])

    def _files_and_rows(self, result: Result, stem: str) -> tuple[dict[str, bytes], list[Row]]:
        files = {f"{stem}.png": encode_mask(result.disc if self.region == "disc" else result.mask)}
        if self.overlays:
            side = min(OVERLAY_SIDE, max(result.image.shape))
            files[f"{OVERLAYS}/{stem}.png"] = encode_png(resize(result.overlay(), side))
        rows = [_row(eye, number) for number, eye in enumerate(result.eyes, 1)]
        for eye, row in zip(result.eyes, rows, strict=True):
            if self.normalised and recognition.outlines(eye):
                name = f"{stem}.eye{row['eye']}.png" if len(rows) > 1 else f"{stem}.png"
                strip, usable = recognition.normalise(result.image, eye, size=self.normalised)
                files[f"{STRIPS}/{name}"] = encode_png(strip)
                files[f"{STRIP_MASKS}/{name}"] = encode_mask(usable)
                row["normalised"] = f"{STRIPS}/{name}"
        return files, rows or [{"status": str(result.status)}]


def _row(eye: Eye, number: int) -> Row:
    values = dict(zip(CIRCLES, eye.limbus or (), strict=False))
    values |= zip(CIRCLES[3:], eye.pupil or (), strict=False)
    values |= eye.quality._asdict() if eye.quality else {}
    rounded = {name: round(float(value), 2) for name, value in values.items()}
    return {"status": str(eye.status), "eye": number, **rounded}
