"""A model serves only a method whose features are those on which it was trained.

Names cannot tell: a function is edited, or has none, and a student's own step may compute just what
ours does. So training runs the feature steps on a fixed picture, the probe, and stores what they
gave. A method that is handed the model must give the same.
"""

from collections import deque
from dataclasses import replace
from typing import Any

import numpy as np

from iristeach.classifiers.model import Model
from iristeach.core.errors import InputError
from iristeach.core.flow import Flow
from iristeach.core.method import Method, is_ours

# Stored models hold the features of this very picture, so nothing below may change.
SHAPE, GRID = (75, 100), 8
"""The probe's height and width, and the spacing of the pixels whose features are kept."""

TOLERANCE = 0.02
"""How far a feature may differ, in deviations of the training pixels. Rounding is far less."""

_accepted: deque[tuple[Any, ...]] = deque(maxlen=16)
"""The latest models and steps that agreed, as each move of a slider would check them again."""


def probe(method: Method, model: Model, part: str) -> np.ndarray:
    """Return the (pixels, n) "sclera" or "iris" features that a method gives on the probe."""
    y, x, channel = np.indices((*SHAPE, 3))
    waves = np.sin(x / 9 + channel) * np.cos(y / (5 + 2 * channel)) + np.sin(x * y) / 4
    image = np.rint(128 + 90 * waves).astype(np.uint8)

    def fixed_scores(features: np.ndarray, classifier: Any) -> np.ndarray:
        rows, columns = np.arange(len(features))[:, None], np.arange(features.shape[1])
        return (rows // 7 + columns // 11) % 4 / 3  # no score is near a threshold such as 0.5

    unchecked = replace(method, model=replace(model, probes={}))
    flow = Flow(unchecked.replace(sclera_scores=fixed_scores), image)
    features = getattr(flow, f"{part}_features")[::GRID, ::GRID]
    return np.nan_to_num(features.reshape(-1, features.shape[-1]).astype(np.float32))


def gives(method: Method, model: Model, part: str) -> bool:
    """Whether a method gives the features that a model holds. Older files hold none."""
    if part not in model.probes:
        return True
    found, trained = probe(method, model, part), model.probes[part]
    allowed = TOLERANCE * getattr(model, part).deviation
    return found.shape == trained.shape and bool((np.abs(found - trained) <= allowed).all())


def refuse_other_features(method: Method) -> None:
    """Raise `InputError` if a method was handed a model that was trained on other features."""
    model, pair = method.model, (method.model, *method.steps.values())
    if model is None or not model.probes or pair in _accepted:
        return
    for part in model.probes:
        if not gives(method, model, part):
            raise InputError(
                f"the model was trained on other {part} features than {method.name} computes; "
                "use it with the method that it was trained with, or train one for this method"
            )
    if all(map(is_ours, method.steps.values())):  # a user's step may change with its globals
        _accepted.append(pair)
