"""From a photograph to a result: find the eyes, run a method on each, and map back."""

from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from iristeach import methods
from iristeach.core import framing, kinds
from iristeach.core.errors import InputError
from iristeach.core.flow import Flow
from iristeach.core.geometry import Box, Sighting
from iristeach.core.images import ImageLike, as_rgb
from iristeach.core.method import Finder, Method
from iristeach.core.metrics import score
from iristeach.core.result import Eye, Result, Status
from iristeach.methods import DEFAULT_METHOD, MethodLike

MIN_SIDE = 16
"""No eye is looked for in a picture that is narrower than this many pixels."""

MAX_ASPECT = 8
"""Nor in a box that is more than this many times as long as it is wide."""

MAX_SHIFT, MAX_RATIO = 0.45, 1.35
"""A limbus contradicts the learned finder if their centres are further apart than this many
iris radii, or if one radius is more than this many times the other."""

MIN_OVERLAP = 0.5
"""So do the lids, if the IoU of the two visible discs is below this."""

COARSE = 4
"""The discs are compared at every so many pixels."""


def segment(
    image: ImageLike,
    method: MethodLike = DEFAULT_METHOD,
    *,
    finder: Finder | None = None,
    model: Any = None,
    **parameters: float,
) -> Result:
    """Find the usable iris in an eye close-up or a portrait.

    Parameters
    ----------
    image : path or array
        A file, or an RGB, RGBA or grey array.
    method : str, Method or function
        "cnn"; a paper's "li2010", "tan2011" or "tan2011-svm"; our improved "hough", "zernike" or
        "zernike-svm"; or anything else that `iristeach.method` takes.
    finder : {"adaboost", "cnn", "none"} or function, optional
        How to find the eyes, if not in the method's own way. With "none" the whole picture is
        taken as one eye. A function gets the picture, and returns a `Box` for each eye.
    model : path or model, optional
        A model from `iristeach.train`, in place of the shipped one.
    **parameters
        Thresholds of the method, such as ``tau=0.1``.

    Returns
    -------
    Result
        A closed eye or a picture with no eye is a result too, with an empty mask.

    Raises
    ------
    InputError
        If the picture, the model or a parameter cannot be used.
    """
    chosen = prepare(method, finder, model, **parameters)
    photograph = as_rgb(image)
    try:
        if chosen.check:
            chosen.check(photograph)
        eyes = [_eye_in(window, photograph, chosen) for window in windows(photograph, chosen)]
    except InputError as error:
        if isinstance(image, str | PathLike):
            raise InputError(f"{image}: {error}") from None
        raise
    return Result(photograph, tuple(e for e in eyes if e.status != Status.NO_EYE), chosen.name)


def prepare(
    method: MethodLike, finder: Finder | None = None, model: Any = None, **parameters: Any
) -> Method:
    """Check the arguments of `segment`, and return the one method that they amount to."""
    chosen = methods.method(method).replace(finder=finder, model=model, **parameters)
    methods.finder(chosen.finder)
    return chosen


def windows(photograph: np.ndarray, method: Method) -> list[framing.Window]:
    """Find the eyes, and return the picture of each that the method expects, left to right."""
    if min(photograph.shape[:2]) < MIN_SIDE:
        return []
    found, side = methods.finder(method.finder)(photograph), method.working_size
    if not kinds.conforms(found, list[Box] | list[Sighting], []):
        raise InputError(f"the eye finder returned {kinds.described(found)}, not a list of Box")
    cut = []
    for eye in sorted(found, key=lambda eye: eye.pose if isinstance(eye, Sighting) else eye):
        if isinstance(eye, Sighting) and side:
            cut.append(framing.upright(photograph, eye, side))
        elif isinstance(eye, Sighting):
            cut.append(framing.around(photograph, eye, alone=len(found) == 1))
        else:
            box = eye.within(photograph.shape)
            if not side or max(box[2:]) <= MAX_ASPECT * min(box[2:]):
                cut.append(framing.cut_out(photograph, box, side))
    return cut


def _eye_in(window: framing.Window, photograph: np.ndarray, method: Method) -> Eye:
    flow = Flow(method, window.image, window.scale, window.sighting)
    eye = flow.eye
    if window.sighting and method.working_size:
        eye = _if_agreed(eye, window.sighting)
    eye = replace(framing.put_back(eye, window), flow=flow)
    if eye.status == Status.OK and not eye.mask.any():  # a speck, lost in mapping back
        return replace(eye, status=Status.NO_EYE)
    return framing.with_quality(eye, photograph)


def _if_agreed(eye: Eye, sighting: Sighting) -> Eye:
    """Refuse a method's answer that contradicts what the learned finder saw."""
    if sighting.closed:
        return Eye.without_iris(Status.CLOSED, eye.mask.shape)
    if eye.status == Status.CLOSED:
        return eye
    if eye.limbus:
        x, y, r, _ = sighting.pose
        near = np.hypot(eye.limbus.x - x, eye.limbus.y - y) <= MAX_SHIFT * r
        if near and r / MAX_RATIO <= eye.limbus.r <= r * MAX_RATIO and _overlaps(eye, sighting):
            return eye
    return Eye.without_iris(Status.DISPUTED, eye.mask.shape)


def _overlaps(eye: Eye, sighting: Sighting) -> bool:
    if sighting.evidence is None:
        return True
    disc = eye.disc[COARSE // 2 :: COARSE, COARSE // 2 :: COARSE]
    seen = sighting.evidence.disc_in(disc.shape[::-1], sighting.pose.r / COARSE)
    return score(disc, seen).iou >= MIN_OVERLAP
