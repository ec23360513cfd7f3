"""What the method learns from labelled eyes, and the file that holds it. See `training`."""

import json
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import numpy as np

from iristeach.core.errors import InputError
from iristeach.core.files import read_whole, write_whole
from iristeach.li2010.parameters import FILE, LiParameters

FORMAT, VERSION = "iristeach li2010 model", 1
BINS = 16
"""Of the colour histograms, along each of red, green and blue. The paper gives no number."""


@dataclass(frozen=True, eq=False)
class Model:
    """What `iristeach.train` returns for ``li2010``, and ``segment(..., model=...)`` takes.

    Attributes
    ----------
    thresholds : dict
        Values of `LiParameters`, by name. One that is given together with the model overrides it.
    counts : (2, BINS³) int
        How often each colour was seen on skin, and on lashes, iris and sclera (4.2).
    note : str
        How it was trained, in a sentence or two.
    """

    thresholds: dict[str, Any]
    counts: np.ndarray = field(repr=False)
    note: str = ""

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to ``path`` as JSON text, with a line for each of its parts."""
        parts = {"format": FORMAT, "version": VERSION, "note": self.note}
        parts |= {"thresholds": self.thresholds, "counts": self.counts.tolist()}
        lines = ",\n".join(f'"{key}": {json.dumps(part)}' for key, part in parts.items())
        write_whole(path, f"{{\n{lines}\n}}\n".encode())


def load_model(model: Model | str | PathLike[str] | None) -> Model:
    """Return a loaded model.

    Parameters
    ----------
    model : Model, path or None
        A path is read as `Model.save` wrote it. None stands for the shipped model.

    Raises
    ------
    InputError
        If it is anything else, or a later release wrote it.
    """
    if not isinstance(model, str | PathLike):
        if isinstance(model, Model | None):
            return model or SHIPPED
        raise InputError("this is not a model for li2010")
    text = read_whole(model)
    try:
        parts = json.loads(text)
        counts = np.array(parts["counts"], np.int64).reshape(2, BINS**3)
        if (parts["format"], parts["version"]) != (FORMAT, VERSION) or counts.min() < 0:
            raise ValueError
        LiParameters().replace(**parts["thresholds"])
        return Model(parts["thresholds"], counts, str(parts["note"]))
    except InputError as error:
        raise InputError(f"{model}: {error}") from None
    except Exception:  # another file can fail in a dozen ways
        raise InputError(
            f"{model}: damaged, or not from `iristeach train --method li2010` (version {VERSION})"
        ) from None


SHIPPED = load_model(FILE)
