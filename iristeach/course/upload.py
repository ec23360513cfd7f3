"""An explorer that also takes the student's own photograph, and never lets it be saved.

The photograph, its name and all pictures of it travel as messages, as `Screen` explains.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from iristeach.core.errors import InputError
from iristeach.core.images import decode_image
from iristeach.course.explorer import Explorer
from iristeach.course.eyes import Unlabelled
from iristeach.course.page import Panel
from iristeach.data import Sample

YOURS = "your photograph"
MAX_BYTES = 100_000_000
PART = 2**20
"""A file is sent in parts of this many bytes, since a server drops a message of over 10 MB."""


class Picker(anywidget.AnyWidget):
    """The buttons that choose a file and forget it."""

    _esm = Path(__file__).with_name("picker.js").read_text("utf-8")
    part = traitlets.Int(PART).tag(sync=True)


class Uploader(Explorer):
    """An `Explorer` with a button that adds a photograph, without truth, to the choice of eye.

    The photograph is written to no file, and is no part of the saved notebook.
    """

    def __init__(self, view: Callable[..., Sequence[Panel]], /, **options: Any) -> None:
        super().__init__(view, **options)
        self._received = bytearray()
        self.picker = Picker()
        self.picker.on_msg(self._receive)
        self.widget.children = self.picker, *self.widget.children

    def forget(self) -> None:
        """Take the photograph out of the explorer."""
        self._received = bytearray()
        self.picture.value = ""
        self._offer({})

    def _offer(self, photograph: dict[str, Sample]) -> None:
        """Put a photograph, or none, in the place of the last one, and draw."""
        self._put({"eye": next(iter(self.eyes))})
        self.eyes.pop(YOURS, None)
        self.eyes |= photograph
        self.controls["eye"].options = list(self.eyes)
        self.set(eye=next(iter(photograph or self.eyes)))

    def _is_private(self) -> bool:
        return True

    def _receive(self, picker: Picker, message: dict[str, Any], parts: list[memoryview]) -> None:
        """Act on a message. The browser always gets an answer, for it waits for one."""
        reply: dict[str, Any] = {"note": "Forgotten."}
        try:
            if message.get("forget"):
                self.forget()
            else:
                reply = {"note": "The file was not used: see below."}
                reply = self._take(message["name"], message["size"], message["start"], parts)
        except InputError as error:
            self.forget()  # or the last photograph's result might be taken for this one's
            self.picture.value = f"This file was not used. {error}"
        finally:
            picker.send(reply | {"job": message["job"]})

    def _take(self, name: str, size: int, start: int, parts: list[memoryview]) -> dict[str, Any]:
        """Take one part of a file. Answer with where the next should start, or show the whole."""
        if size > MAX_BYTES:
            raise InputError(f"{name}: it is larger than {MAX_BYTES // 10**6} MB")
        self._received[start:] = b"".join(parts)
        if len(self._received) < size:
            return {"next": len(self._received)}
        data, self._received = bytes(self._received), bytearray()
        image = decode_image(data, name)
        self._offer({YOURS: Unlabelled.of(YOURS, image)})
        return {"note": f"Read {image.shape[1]} × {image.shape[0]} pixels."}
