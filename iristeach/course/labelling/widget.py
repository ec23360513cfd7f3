"""The labelling widget: it hands photographs to the editor in the browser, and saves each edit.

Photographs and their names travel only in messages. The widget's state, which JupyterLab may save
in the notebook, holds none of them.
"""

import os
from collections.abc import Iterable
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
from ipywidgets import Box

from iristeach.core.errors import InputError
from iristeach.core.files import expanded
from iristeach.core.images import decode_image, encode_png, read_image, resize
from iristeach.course import frontend, page, plots
from iristeach.course.labelling.drawing import Drawing, labels_of, proposal, rough_eye
from iristeach.course.labelling.store import Place, digest
from iristeach.data.listing import folded
from iristeach.data.sample import Label, Sample
from iristeach.methods import DEFAULT_METHOD, MethodLike
from iristeach.pipeline import prepare, segment
from iristeach.tools.outputs import photographs_in
from iristeach.tools.workers import cause

HERE = Path(__file__).parent
ASLEEP = "Run this cell again to go on labelling where you stopped."

MAX_SIDE = 6000
"""The longest side of a picture that is sent to the browser."""


class Labeller(anywidget.AnyWidget):
    """Label photographs in a notebook. Every edit is saved at once in a labelled folder.

    Parameters
    ----------
    photographs : path or samples
        A photograph, or a folder of them with its subfolders.
    folder : path
        Gets ``images/``, ``labels/`` and ``drawings/``. Labelling goes on from what it holds.
    method : str, Method, function or None
        Draws the curves to start from. With None they start as a rough eye in the middle.

    Attributes
    ----------
    names : list of str
        Each photograph's path within ``images/``.
    """

    _esm = "".join((HERE / name).read_text("utf-8") for name in ("geometry.js", "editor.js"))
    _css = (HERE / "editor.css").read_text("utf-8")

    def __init__(
        self,
        photographs: str | PathLike[str] | Iterable[Sample],
        folder: str | PathLike[str],
        method: "MethodLike | None" = DEFAULT_METHOD,
    ) -> None:
        folder = expanded(folder).resolve()
        self._method = None if method is None else prepare(method)
        self._sources = _sources(photographs, folder)
        self._places = {name: Place(folder, name) for name in self._sources}
        self.names = list(self._sources)
        _check_distinct(self._places.values())
        self._read = lru_cache(1)(self._read_anew)
        super().__init__()
        self.on_msg(self._answer)

    def is_saved(self, name: str) -> bool:
        """Return whether a photograph has a label that was made here."""
        return self._places[name].record.exists()

    def labels(self, name: str) -> np.ndarray:
        """Return a `Label` for each pixel: as saved, or else from the curves to start from."""
        return labels_of(self._drawing(name)[0], self._read(name)[1].shape)

    def save(self, name: str) -> None:
        """Save a photograph's curves as they are, like the button of that name.

        That is no edit, so the drawing keeps its time, and an open editor can go on with it.
        """
        self._places[name].save(*self._read(name), *self._drawing(name))
        self._reply({})

    def _ipython_display_(self) -> None:
        first = self._sources[self.names[0]]
        if os.environ.get("IRISTEACH_STILL") and isinstance(first, Sample):
            disc = plots.mark(self.labels(self.names[0]) == Label.IRIS, "inside the curves")
            title = "In a running notebook, you drag the curves on this picture"
            plots.show(plots.picture(first, title, disc), alt=f"{title}.")
        else:  # what stands in for the editor is saved with the notebook, so it is only words
            frontend.show_live(Box([self]), page.text(ASLEEP, 600), ASLEEP)

    def _read_anew(self, name: str) -> tuple[bytes, np.ndarray]:
        """Return the contents of a photograph's file, and its pixels."""
        source = self._sources[name]
        if isinstance(source, Sample):
            copy = self._places[name].image  # another OpenCV may have packed the same pixels
            same = copy.exists() and np.array_equal(read_image(copy), source.image)
            return copy.read_bytes() if same else encode_png(source.image), source.image
        contents = source.read_bytes()
        return contents, decode_image(contents, str(source))

    def _drawing(self, name: str) -> tuple[Drawing, int]:
        """Return the saved drawing and its time. The curves to start from have the time 0."""
        contents, image = self._read(name)
        record = self._places[name].load(contents)
        return (record["drawing"], record["time"]) if record else (self._proposal(image)[0], 0)

    def _proposal(self, image: np.ndarray) -> tuple[Drawing, str]:
        """Return the curves to start from, and what to tell the student about them."""
        note = "Drag these rough curves into place."
        if self._method:
            try:
                found = proposal(segment(image, self._method))
            except InputError as error:  # as for a grey picture, with a method that needs colour
                note = f"{error}. {note}"
            else:
                if found["eyes"]:
                    return found, f"These are the curves of {self._method.name}. Correct them."
                note = f"{self._method.name} found no open eye. {note} If there is none, remove it."
        return Drawing(eyes=[rough_eye(image.shape)], strokes=[]), note

    def _answer(self, _: object, message: dict[str, Any], buffers: list) -> None:
        """Act on a message from a view. An error goes back to it, or nobody would see it."""
        index = self._latest() if message["index"] is None else message["index"]
        act = self._open if message["type"] == "open" else self._save
        try:
            act(self.names[index], message | {"index": index})
        except Exception as error:
            why = str(error) if isinstance(error, InputError) else cause(error)
            self._reply(message | {"index": index, "error": why})

    def _reply(self, message: dict[str, Any], *pixels: bytes) -> None:
        """Tell all views, and give them what their menus need."""
        menu = [
            {"name": name, "saved": self.is_saved(name), "place": digest(bytes(place.image))}
            for name, place in self._places.items()
        ]
        self.send(message | {"menu": menu}, list(pixels))

    def _open(self, name: str, request: dict[str, Any]) -> None:
        place, (contents, image) = self._places[name], self._read(name)
        start, note = self._proposal(image)
        if record := place.load(contents):
            place.finish(contents, image, record)
        photo = {
            "key": _key(place, contents),
            "width": image.shape[1],
            "height": image.shape[0],
            "drawing": record["drawing"] if record else start,
            "time": record["time"] if record else 0,
            "proposal": start,
            "rough": rough_eye(image.shape),
            "note": "This is your saved label." if record else f"Not labelled yet. {note}",
        }
        shown = resize(image, min(MAX_SIDE, max(image.shape)))
        self._reply(request | photo, page.jpeg(shown, 100))

    def _save(self, name: str, edit: dict[str, Any]) -> None:
        """Save an edit. If it would replace one that its view has not seen, the student chooses."""
        place, (contents, image) = self._places[name], self._read(name)
        if edit["key"] != _key(place, contents):
            raise InputError(f"{name} has changed since it was opened")
        if (record := place.load(contents)) and record["time"] not in edit["known"]:
            self._reply(edit | {"error": "it was changed in another window", "other": record})
        else:
            place.save(contents, image, edit["drawing"], edit["time"])
            self._reply(edit | {"note": f'Saved in the folder "{place.folder.name}".'})

    def _latest(self) -> int:
        """Return the place in `names` of the photograph that was last worked on."""
        records = (place.record for place in self._places.values())
        return int(np.argmax([path.stat().st_mtime if path.exists() else 0 for path in records]))


def _sources(
    photographs: str | PathLike[str] | Iterable[Sample], folder: Path
) -> dict[str, Path | Sample]:
    """Return each photograph by the name that it will have in the labelled folder."""
    if not isinstance(photographs, str | PathLike):
        return {f"{sample.name}.png": sample for sample in photographs}
    top = expanded(photographs).resolve()
    if top.is_file():
        return {top.name: top}
    found, notes = photographs_in(top)
    for note in notes:
        print(note)
    copies = folder / "images"
    originals = {p.relative_to(top).as_posix(): p for p in found if not p.is_relative_to(copies)}
    return dict(originals or {path.relative_to(copies).as_posix(): path for path in found})


def _check_distinct(places: Iterable[Place]) -> None:
    first: dict[str, str] = {}
    for place in places:
        if (twin := first.setdefault(folded(str(place.labels)), place.name)) != place.name:
            raise InputError(f"{twin} and {place.name} would share one label file; rename one")
    if not first:
        raise InputError("there are no photographs to label")


def _key(place: Place, contents: bytes) -> str:
    """Return a name for one photograph in one folder, from which neither can be told."""
    return digest(bytes(place.image) + contents)
