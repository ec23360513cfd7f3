"""Fit what the paper leaves open to labelled eyes: the skin model, and the thresholds.

`iristeach.train` calls `train`, and so does data_scripts/calibrate_li2010.py for the shipped model.

1. The colours of skin, and of lashes, iris and sclera, are counted (4.2). ε_skin is the point of
   their ROC curve (figure 9) that is nearest to the perfect corner.
2. The detectors get the least number of votes at which they hardly ever cut an iris, as the authors
   tuned theirs for almost no false positives (3.1).
3. Each other open threshold in turn is tried at some multiples of its value, and keeps the one with
   the best mean IoU. The paper does not say how its thresholds were set, so this search is ours.
"""

from collections.abc import Iterable, Iterator
from heapq import nsmallest
from typing import Any

import cv2
import numpy as np
import scipy
from sklearn.metrics import roc_curve

from iristeach.core.cascades import find_eyes
from iristeach.core.errors import InputError
from iristeach.core.flow import Flow
from iristeach.core.images import resize
from iristeach.core.method import Method
from iristeach.core.metrics import score
from iristeach.core.parameters import Spec
from iristeach.core.progress import progress_bar
from iristeach.data import Label, Sample
from iristeach.li2010 import regions, skin
from iristeach.li2010.model import BINS, Model, load_model
from iristeach.li2010.parameters import LiParameters

SKIN_EYES = 300
"""Colours are counted on at most so many eyes."""
LASH_REACH, SCLERA_REACH, LASH_GREY = 0.3, 2.0, 0.6
"""Lashes and sclera end this many iris radii from the eye's opening and from the iris. A lash has
at most this share of the skin's median grey."""
VOTES, MAX_CUT = (1, 2, 3, 5, 8, 12, 20), 0.01
"""The detectors' votes that are tried, and the share of irises that their boxes may cut."""
FACTORS, NOISE = (2 / 3, 3 / 2, 1 / 3, 3), 0.01
"""The multiples that are tried, and the IoU that one must gain. Less is within chance."""


def train(samples: Iterable[Sample], method: Method, seed: int = 0, max_eyes: int = 50) -> Model:
    """Fit the skin model and the open thresholds to labelled eyes.

    Parameters
    ----------
    samples : iterable of Sample
        Close-ups or portraits. Closed eyes among them set the closed-eye test.
    method : Method
        ``li2010``, or a variant of it. The search starts from its thresholds.
    seed : int
        Draws the eyes that are used, if there are too many.
    max_eyes : int
        The thresholds are searched on at most so many eyes, which take a few seconds each.

    Returns
    -------
    Model
    """
    if method.load_model is not load_model:
        raise InputError(f"li2010 has a model to train, but not {method.name!r}")
    if seed < 0 or max_eyes < 1:
        raise InputError("training needs a seed of 0 or more, and 1 eye or more")
    rng = np.random.default_rng(seed)
    eyes = nsmallest(SKIN_EYES, close_ups(samples, method), key=lambda _: rng.random())
    counts = sum(map(colour_counts, eyes), np.zeros((2, BINS**3), int))
    if not counts.any(axis=1).all():
        raise InputError("training needs at least one labelled eye that shows iris and skin")
    thresholds: dict[str, Any] = {"eps_skin": skin_threshold(counts)}
    thresholds["detector_votes"] = detector_votes(eyes)
    method = method.replace(model=Model(thresholds, counts))

    some = eyes[:max_eyes]
    for name, spec in progress_bar(method.parameters.specs().items(), "threshold", leave=False):
        if spec.source == "calibrated" and name not in thresholds:
            thresholds[name] = best_value(method, name, some)
            method = method.replace(**thresholds)
    note = f"Skin colours from {len(eyes)} eyes, and thresholds from {len(some)} (seed {seed})."
    return Model(thresholds, counts, note)


def close_ups(samples: Iterable[Sample], method: Method) -> Iterator[Sample]:
    """Cut each eye out of its photograph, as the method will.

    Parameters
    ----------
    samples : iterable of Sample
    method : Method

    Returns
    -------
    iterator of Sample
        At the method's working size.
    """
    for sample in samples:
        for box in find_eyes(sample.image):
            image = resize(sample.image[box.slices], method.working_size or max(box[2:]))
            both = np.dstack([sample.labels, sample.disc])[box.slices].astype(np.uint8)
            truth = cv2.resize(both, image.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
            if sample.closed or truth[..., 1].any():  # a portrait's other eye may have no truth
                yield Sample(sample.name, image, truth[..., 0], truth[..., 1] > 0, sample.exact)


def colour_counts(eye: Sample) -> np.ndarray:
    """Count one eye's colours as positive and negative examples of skin (4.2).

    The authors labelled lashes by hand. Most truth calls them skin, so we take the dark pixels
    beside the eye's opening for lashes. Truth that marks no sclera calls that skin too, so its skin
    is counted only far from the iris.

    Parameters
    ----------
    eye : Sample

    Returns
    -------
    (2, BINS³) int
        The counts on skin, and on lashes, iris and sclera. An eye that is closed adds none.
    """
    if eye.closed:
        return np.zeros((2, BINS**3), int)
    grey, is_skin = regions.grey(eye.image), eye.labels == Label.SKIN
    radius = eye.disc.sum(axis=1).max() / 2
    away = scipy.ndimage.distance_transform_edt(is_skin) / radius
    lashes = is_skin & (away < LASH_REACH) & (grey < LASH_GREY * np.median(grey))
    positive = is_skin & ~lashes if eye.sclera.any() else away > SCLERA_REACH
    negative = lashes | np.isin(eye.labels, [Label.LASH, Label.IRIS, Label.SCLERA])
    bins = skin.colour_bins(eye.image)
    return np.array([np.bincount(bins[part], minlength=BINS**3) for part in (positive, negative)])


def skin_threshold(counts: np.ndarray) -> float:
    """Choose ε_skin on the ROC curve (4.2, figure 9).

    Parameters
    ----------
    counts : (2, BINS³) int

    Returns
    -------
    float

    Notes
    -----
    Our reading: the point nearest to the perfect corner. The paper marks one, and gives no rule.
    """
    is_skin, ratios = np.repeat([True, False], BINS**3), np.tile(skin.likelihood_ratios(counts), 2)
    false, detected, eps = roc_curve(is_skin, ratios, sample_weight=counts.ravel())
    best = np.hypot(false, 1 - detected).argmin()
    between = np.sqrt(eps[best] * eps[min(best + 1, len(eps) - 1)])  # equation 5 excludes ε itself
    return allowed(LiParameters.specs()["eps_skin"], between)


def detector_votes(eyes: list[Sample]) -> int:
    """Make the detectors strict enough to give almost no false positive (3.1).

    Parameters
    ----------
    eyes : list of Sample

    Returns
    -------
    int
        The least of the `VOTES` at which the coarse region cuts hardly any iris.
    """
    for votes in VOTES:
        inside = [eye.disc[regions.coarse_region(eye.image, votes).slices].sum() for eye in eyes]
        if np.mean(np.less(inside, [eye.disc.sum() for eye in eyes])) <= MAX_CUT:
            break
    return votes


def best_value(method: Method, name: str, eyes: list[Sample]) -> float:
    """Search one threshold.

    Parameters
    ----------
    method : Method
    name : str
        The threshold's.
    eyes : list of Sample

    Returns
    -------
    float
        Its value in the method, unless one of the `FACTORS` gains more than `NOISE`.
    """
    spec, now = method.parameters.specs()[name], getattr(method.parameters, name)
    values = list(dict.fromkeys([now, *(allowed(spec, now * factor) for factor in FACTORS)]))
    gains = np.mean([overlaps(method, name, values, eye) for eye in eyes], axis=0)
    gains[0] += NOISE
    return values[gains.argmax()]


def overlaps(method: Method, name: str, values: list[Any], eye: Sample) -> list[float]:
    """Score one eye at several values of a threshold.

    Parameters
    ----------
    method : Method
    name : str
    values : list of float
    eye : Sample

    Returns
    -------
    list of float
        The IoU of the usable iris where the truth knows it, and else of the visible disc. A closed
        eye scores 1 if it gets no mask, and 0 if it gets one.
    """
    flow, found = Flow(method, eye.image), []
    for value in values:
        flow = flow.replace(**{name: value})  # which repeats only the steps that it affects
        mask = flow.eye.mask if eye.exact else flow.eye.disc
        found.append(float(not mask.any()) if eye.closed else score(mask, eye.iris).iou)
    return found


def allowed(spec: Spec, value: float) -> float:
    """Make a value fit a threshold.

    Parameters
    ----------
    spec : Spec
    value : float

    Returns
    -------
    float
        Rounded to two digits, or to a whole number, and within the threshold's range.
    """
    rounded = round(value) if spec.whole else float(f"{value:.2g}")
    return min(max(rounded, spec.low), spec.high)
