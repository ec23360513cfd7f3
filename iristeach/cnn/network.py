"""Load the networks, and run them through OpenCV."""

import math
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from iristeach.cnn.inputs import MAPS, PATCH
from iristeach.core.errors import InputError
from iristeach.core.files import read_whole, write_whole

WEIGHTS = Path(__file__).with_name("weights")

SEGMENTER_OUTPUTS = {"maps": (len(MAPS), PATCH[1] // 2, PATCH[0] // 2), "verdict": (6, 1, 1)}
"""The shapes by which a file is known to be a segmenter."""


@dataclass(frozen=True)
class Model:
    """A network.

    Attributes
    ----------
    onnx : bytes
        The contents of its ONNX file.
    note : str
        What it was trained on, if it has just been trained.
    """

    onnx: bytes = field(repr=False)
    note: str = field(default="", compare=False)

    def run(self, picture: np.ndarray, *outputs: str) -> list[np.ndarray]:
        """Return a (channels, rows, columns) array for each of ``outputs``.

        ``picture`` is (h, w, channels) float32, as the functions in `inputs` make it.
        """
        network = _threads.parsed(self.onnx)
        network.setInput(np.ascontiguousarray(picture.transpose(2, 0, 1)[None]))
        return [output[0] for output in network.forward(outputs)]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the ONNX file, which ``model=`` and ``--model`` take."""
        write_whole(path, self.onnx)


class _Threads(threading.local):
    """OpenCV keeps a network's input and working memory inside it, so each thread has its own."""

    def __init__(self) -> None:
        self.parsed = lru_cache(maxsize=8)(
            lambda onnx: cv2.dnn.readNetFromONNX(np.frombuffer(onnx, np.uint8))
        )


_threads = _Threads()


@cache
def shipped(name: str) -> Model:
    """Return the package's "finder", "segmenter" or "refiner"."""
    return Model((WEIGHTS / f"{name}.onnx").read_bytes())


def load_model(model: Any = None) -> Model:
    """Return a segmenter: the shipped one for None, or one from ``iristeach train --method cnn``.

    Raises
    ------
    InputError
        If ``model`` is neither such a model nor the path of one.
    """
    if model is None or isinstance(model, Model):
        return model or shipped("segmenter")
    if not isinstance(model, str | PathLike):
        raise InputError(f"cnn takes an .onnx file or a model trained for it, not {model!r:.60}")
    loaded = Model(read_whole(model))
    if loaded.onnx.startswith(b"PK"):
        raise InputError(f"{model}: an archive, as for tan2011 or zernike; cnn takes an .onnx file")
    with suppress(cv2.error):
        outputs = loaded.run(np.zeros((*PATCH[::-1], 3), np.float32), *SEGMENTER_OUTPUTS)
        if [o.shape for o in outputs if np.isfinite(o).all()] == list(SEGMENTER_OUTPUTS.values()):
            return loaded
    raise InputError(f"{model}: damaged, or not an .onnx file from `iristeach train --method cnn`")


def sigmoid(logits: np.ndarray) -> np.ndarray:
    """Turn log-odds into probabilities."""
    return 0.5 + 0.5 * np.tanh(logits / 2)


def log_odds(probability: float) -> float:
    """Undo `sigmoid`, short of infinity."""
    p = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(p / (1 - p))
