"""What a batch makes of one photograph: the contents of its files, and its rows in the table."""

from pathlib import Path
from typing import Any, NamedTuple

from iristeach import recognition
from iristeach.core.errors import InputError
from iristeach.core.files import digest, read_whole
from iristeach.core.images import decode_image, encode_png, is_mask, resize
from iristeach.core.method import Method
from iristeach.core.quality import Quality
from iristeach.core.result import Eye, Result
from iristeach.data.folders import EXTRAS
from iristeach.data.masks import encode_mask
from iristeach.pipeline import segment
from iristeach.tools.workers import cause

Row = dict[str, object]

OVERLAYS, STRIPS, STRIP_MASKS = EXTRAS
OVERLAY_SIDE = 1600
CIRCLES = [f"{circle}_{part}" for circle in ("limbus", "pupil") for part in "xyr"]
COLUMNS = ["file", "mask", "method", "region", "status", "eye", *CIRCLES, *Quality._fields, "error"]


class Order(NamedTuple):
    """What is wanted of one photograph. ``stem`` is its mask's path without ".png"."""

    source: Path
    stem: str
    overlay: bool
    normalised: tuple[int, int] | None

    def names(self) -> list[str]:
        """Return the files that it gives if it shows one eye."""
        folders = [OVERLAYS] * self.overlay + [STRIPS, STRIP_MASKS] * bool(self.normalised)
        return [f"{self.stem}.png", *(f"{folder}/{self.stem}.png" for folder in folders)]


class Product(NamedTuple):
    """The photograph's digest, each file by its path from the output folder, and the rows."""

    photograph: str
    files: dict[str, bytes]
    rows: list[Row]


def make(method: Method, region: str, order: Order) -> Product:
    """Segment one photograph. This is what a worker does."""
    photograph = ""
    try:
        data = read_whole(order.source)
        photograph = digest(data)
        image = decode_image(data, str(order.source))
        if method.finder != "none" and is_mask(image):
            raise InputError("is a mask and not a photograph, as its only levels are 0 and 255")
        return Product(photograph, *_files_and_rows(segment(image, method), region, order))
    except Exception as error:  # the user's own step may raise anything
        why = cause(error).removeprefix(f"{order.source}: ")
        return Product(photograph, {}, [{"status": "error", "error": f"{order.source}: {why}"}])


def _files_and_rows(result: Result, region: str, order: Order) -> tuple[dict[str, bytes], Any]:
    files = {f"{order.stem}.png": encode_mask(result.disc if region == "disc" else result.mask)}
    if order.overlay:
        side = min(OVERLAY_SIDE, max(result.image.shape))
        files[f"{OVERLAYS}/{order.stem}.png"] = encode_png(resize(result.overlay(), side))
    rows = [_row(eye, number) for number, eye in enumerate(result.eyes, 1)]
    for eye, row in zip(result.eyes, rows, strict=True):
        if order.normalised and recognition.outlines(eye):
            name = f"{order.stem}.eye{row['eye']}.png" if len(rows) > 1 else f"{order.stem}.png"
            strip, usable = recognition.normalise(result.image, eye, size=order.normalised)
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
