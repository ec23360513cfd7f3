"""Run the shipped networks through OpenCV."""

import threading
from pathlib import Path

import cv2
import numpy as np

WEIGHTS = Path(__file__).with_name("weights")

# OpenCV keeps a network's input and working memory inside it, so each thread loads its own.
_loaded = threading.local()


def run(name: str, picture: np.ndarray, *outputs: str) -> list[np.ndarray]:
    """Give an (h, w, 3) float32 picture to the "finder" or the "segmenter".

    Returns
    -------
    list of (channels, rows, columns) arrays
        One for each of ``outputs``.
    """
    if not hasattr(_loaded, name):
        stored = np.fromfile(WEIGHTS / f"{name}.onnx", np.uint8)
        setattr(_loaded, name, cv2.dnn.readNetFromONNX(stored))
    network = getattr(_loaded, name)
    network.setInput(np.ascontiguousarray(picture.transpose(2, 0, 1)[None]))
    return [output[0] for output in network.forward(outputs)]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    """Turn log-odds into probabilities."""
    return 0.5 + 0.5 * np.tanh(logits / 2)


def log_odds(probability: float) -> float:
    """Undo `sigmoid`, short of infinity."""
    p = min(max(probability, 1e-4), 1 - 1e-4)
    return float(np.log(p / (1 - p)))
