"""Mask files: how the iris is marked in them, and reading and writing them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import PIL.ImageColor

from iristeach.core import decoding
from iristeach.core.errors import InputError
from iristeach.core.files import read_whole
from iristeach.core.images import encode_png
from iristeach.data.listing import NO_OUTLINES
from iristeach.data.sample import Label

Coding = str
"""One of `CODINGS`, the iris's value or colour, or several, as in "iris=1,pupil=2"."""

CODINGS = ("black", "white", "labels", "alpha")
HOW_TO_SAY = "black, white, labels, alpha, a value (1), a colour (blue), or iris=1,pupil=2"

FEW = 16
"""A file with more grey levels than this is a photograph, or has soft edges as JPEG leaves them."""

NOISE = 32
"""How far, in levels of 255, JPEG may move the colour of a flat area."""

EDGE = np.ones((5, 5), np.uint8)
"""A flat area is one that this fits in. Anything less is taken for a soft edge."""

FLAT = 0.5
"""At least this share of a mask is perfectly flat. Noise leaves far less in a dim photograph."""

THIRD_COLOUR = (170, 60, 110)
"""Stands for transparent beside several colours, so that it merges with none of them."""

MOSTLY = 0.7
"""The share of a mask's border that shows which colour is the background."""


class Drawing(NamedTuple):
    """A mask file's pixels.

    Attributes
    ----------
    colours : (h, w, 1) or (h, w, 3) uint8
        What is seen. Transparent pixels get a colour that the rest does not have.
    values : (h, w) array
        What is stored: the grey level or the palette's index.
    opaque : (h, w) bool or None
        None if all of it is.
    """

    colours: np.ndarray
    values: np.ndarray
    opaque: np.ndarray | None = None


def encode_mask(mask: np.ndarray) -> bytes:
    """Return a boolean mask as a PNG in the NICE.I convention: iris black, the rest white."""
    return encode_png(~mask * np.uint8(255))


def read_labels(path: Path, coding: Coding) -> np.ndarray:
    """Read a mask file as a `Label` for each pixel."""
    drawing = _read(path)
    if coding == "labels":
        if drawing.values.max() > max(Label):
            raise InputError(f"{path}: not a label map, which has values from 0 to {max(Label):d}")
        return drawing.values.astype(np.uint8)
    if coding not in CODINGS:
        marks = _marks(coding)
        places = [_where(drawing, mark) for _, mark in marks]
        return np.select(places, [label for label, _ in marks]).astype(np.uint8)
    if drawing.opaque is not None and (coding == "alpha" or not drawing.opaque.any()):
        return drawing.opaque * np.uint8(Label.IRIS)
    if coding == "alpha":
        raise InputError(f"{path}: has no transparent pixels, so its alpha channel marks nothing")
    if (light := _light(drawing)) is None:
        raise InputError(f"{path}: has more than two levels ({_contents(drawing)})")
    return (light == (coding == "white")) * np.uint8(Label.IRIS)


def folder_coding(folder: Path, paths: list[Path], stated: object, option: str) -> Coding:
    """Return how the iris is marked in a folder's files. This alone decides it, once for all.

    One coding holds for the whole folder, so that a mask that claims everything is not taken for
    an empty one. Unless it is ``stated``, small values in a folder called ``labels`` are our
    labels, and of two colours the one along the border is the background.

    Raises
    ------
    InputError
        For anything else, naming the keyword ``option`` by which the user states the coding.
    """
    if stated is not None:
        return _checked(str(stated).lower().replace(" ", ""), paths, option)
    seen: dict[str, Path] = {}
    for file, drawing in _readable(paths):
        if folder.name.lower() == "labels" and Label.IRIS <= drawing.values.max() <= max(Label):
            return "labels"
        seen.setdefault(_looks(drawing), file)

    if path := seen.get("colours"):
        doubt = f"as it has more than two levels ({_contents(_read(path))})"
    elif "black" in seen and (path := seen.get("white")):
        doubt = f"as it is white here, but black in {seen['black']}"
    elif "black" in seen or "white" in seen:  # a stray photograph is named when it is read
        return "black" if "black" in seen else "white"
    elif path := seen.get("photograph"):
        doubt = f"as it is a photograph. {NO_OUTLINES}"
    elif path := seen.get("unclear"):
        doubt = "as no colour clearly surrounds the other"
    else:
        return "black"  # every file is blank
    flag = "--" + option.replace("_", "-")
    raise InputError(
        f"{path}: cannot tell which is the iris, {doubt}. "
        f"Say how the iris is marked with {flag} ({option}= in Python): {HOW_TO_SAY}"
    )


def photographs_among(paths: Iterable[Path]) -> list[Path]:
    """Return the files that are photographs, and not drawings in a few colours."""
    return [path for path, drawing in _readable(paths) if _is_photograph(drawing)]


def _checked(coding: Coding, paths: list[Path], option: str) -> Coding:
    """Return a stated coding, unless it marks no iris in any file."""
    if coding in ("black", "white", "alpha"):
        return coding
    marks = _marks(f"{Label.IRIS:d}" if coding == "labels" else coding)
    irises = [mark for label, mark in marks if label == Label.IRIS]
    if not any(_where(drawing, mark).any() for _, drawing in _readable(paths) for mark in irises):
        held = _contents(_read(paths[0]))
        raise InputError(
            f"{option} is {coding}, but no file has such pixels: {paths[0]} has {held}"
        )
    return coding


def _marks(coding: Coding) -> list[tuple[Label, int | str]]:
    """Read "iris=1,pupil=2", "iris=blue" or just "blue"."""
    marks: list[tuple[Label, int | str]] = []
    try:
        for name, _, mark in (part.rpartition("=") for part in coding.split(",")):
            if not mark.isdecimal():
                PIL.ImageColor.getrgb(mark)
            label = Label[name.upper().replace("BACKGROUND", "SKIN") or "IRIS"]
            marks.append((label, int(mark) if mark.isdecimal() else mark))
    except (KeyError, ValueError):
        raise InputError(f"{coding!r} does not say how the iris is marked: {HOW_TO_SAY}") from None
    return marks


def _where(drawing: Drawing, mark: int | str) -> np.ndarray:
    """Return the pixels that have a value, or a colour."""
    if isinstance(mark, int) and (mark < 2 * NOISE or drawing.values.dtype != np.uint8):
        return (drawing.values == mark) & (True if drawing.opaque is None else drawing.opaque)
    colour = np.array((mark,) * 3 if isinstance(mark, int) else PIL.ImageColor.getrgb(mark)[:3])
    if mark in ("red", "green", "blue"):  # tools draw these at half or at full strength
        return ((drawing.colours > 2 * NOISE) == (colour > 0)).all(axis=2)
    return _near(drawing, colour, NOISE if _levels(drawing) > FEW else 1)


def _readable(paths: Iterable[Path]) -> Iterator[tuple[Path, Drawing]]:
    """Pass over a file that cannot be read: `read_labels` names it."""
    for path in paths:
        with suppress(InputError):
            yield path, _read(path)


def _read(path: Path) -> Drawing:
    with decoding.opened(read_whole(path), str(path)) as stored:
        picture = decoding.upright(stored)
        if picture.mode in ("1", "L") and not picture.has_transparency_data:
            grey = np.array(picture.convert("L"))
            return Drawing(grey[..., None], grey)
        if picture.mode[0] in "IF":
            deep = np.array(picture).astype(np.float32)
            grey = cv2.convertScaleAbs(deep, alpha=255 / max(float(deep.max()), 1))
            return Drawing(grey[..., None], deep)
        rgba = np.array(picture.convert("RGBA"))
        colours, alpha = rgba[..., :3].copy(), rgba[..., 3]
        values = colours.max(axis=2)
        # A palette's indices are its values, unless it holds our labels as grey levels.
        if picture.mode == "P" and values.max() > max(Label):
            values = np.array(picture)
    opaque = alpha > alpha.max() // 2
    if opaque.all() or (not opaque.any() and np.ptp(values)):  # the alpha channel is not in use
        return Drawing(colours, values)
    shown = colours[opaque] if opaque.any() else colours[0]
    opposite = 255 if shown.max() < NOISE else 0
    colours[~opaque] = THIRD_COLOUR if np.ptp(shown, axis=0).max() > 2 * NOISE else opposite
    return Drawing(colours, values, opaque)


def _looks(drawing: Drawing) -> str:
    """Say what one file, taken alone, seems to be."""
    if (light := _light(drawing)) is None:
        return "photograph" if _is_photograph(drawing) else "colours"
    if light.all() or (drawing.opaque is not None and not drawing.opaque.any()):
        return "blank"
    border = np.r_[light[0], light[-1], light[:, 0], light[:, -1]].mean()
    if border > MOSTLY:
        return "black"
    return "white" if border < 1 - MOSTLY and light.any() else "unclear"


def _light(drawing: Drawing) -> np.ndarray | None:
    """Return the lighter of a mask's two colours, or None if it has more than two."""
    grey, levels = _grey(drawing), _levels(drawing)
    low, high, *_ = cv2.minMaxLoc(grey)
    if levels == 1 or (levels > 2 and low > 255 - NOISE):
        return (grey > 127) | (grey == 1)
    light = grey > int((low + high) / 2)
    if levels == 2:
        return light
    if high <= max(Label) or _is_photograph(drawing):
        return None
    # Soft edges pass. A flat area that is far from both colours does not.
    noise = NOISE * int(np.ptp(drawing.colours)) // 255 if levels > FEW else 1
    both = (np.median(drawing.colours[part], axis=0) for part in (light, ~light))
    near = np.any([_near(drawing, colour, noise) for colour in both], axis=0)
    third = cv2.erode((~near).view(np.uint8), EDGE).view(bool)
    return None if (third & _flat(drawing, NOISE)).any() else light


def _is_photograph(drawing: Drawing) -> bool:
    return _levels(drawing) > FEW and bool(_flat(drawing, 0).mean() < FLAT)


def _grey(drawing: Drawing) -> np.ndarray:
    colours = drawing.colours
    return cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY) if colours.shape[2] == 3 else colours[..., 0]


def _levels(drawing: Drawing) -> int:
    """Count a picture's grey levels."""
    return int(np.count_nonzero(cv2.calcHist([_grey(drawing)], [0], None, [256], [0, 256])))


def _flat(drawing: Drawing, noise: int) -> np.ndarray:
    """Return the pixels round which the colour changes by no more than ``noise``."""
    change = cv2.morphologyEx(drawing.colours, cv2.MORPH_GRADIENT, EDGE)
    return np.atleast_3d(change).max(axis=2) <= noise


def _near(drawing: Drawing, colour: np.ndarray, noise: int) -> np.ndarray:
    return (np.abs(drawing.colours - colour.astype(np.int16)) <= noise).all(axis=2)


def _contents(drawing: Drawing, most: int = 6) -> str:
    """List a file's commonest values or colours."""
    in_colour = np.ptp(drawing.colours, axis=2).any() and drawing.values.max() > max(Label)
    pixels = drawing.colours @ np.array([1 << 16, 1 << 8, 1]) if in_colour else drawing.values
    found, counts = np.unique(pixels, return_counts=True)
    commonest = np.sort(found[np.argsort(-counts)[:most]])
    words = [f"#{value:06x}" if in_colour else f"{value:g}" for value in commonest]
    return ", ".join(words + ["..."] * (len(found) > most))
