"""The steps after classification (section 2.3), applied to what another method found."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from iristeach.core import framing
from iristeach.core.flow import Flow
from iristeach.core.geometry import Circle, Pose, Sighting, fit_parabola
from iristeach.core.images import resize
from iristeach.core.method import Method
from iristeach.core.result import Eye, Result
from iristeach.tan2011.lids import assume_open
from iristeach.zernike.features import SIDE
from iristeach.zernike.method import ZERNIKE

SCORE_BLUR = 2
"""In pixels. It turns a disc into something like a classifier's scores."""


def refine(result: Result, *, keep_outline: bool = False, **parameters: Any) -> Result:
    """Run Tan and Kumar's post-classification steps on another method's result, colour or grey.

    Parameters
    ----------
    result : Result
        Such as ``segment(image, "hough")``, which has no step for lashes.
    keep_outline : bool
        Keep its limbus and lids, and only remove reflections, pupil and lashes afresh.
    **parameters
        Such as ``lash_band=0.5``.
    """
    method = ZERNIKE.replace(status=assume_open).replace(name="refine", **parameters)
    eyes = (_refined(eye, result.image, method, keep_outline) for eye in result.eyes)
    return Result(result.image, tuple(eyes), f"{result.method}, refined")


def _refined(eye: Eye, photograph: np.ndarray, method: Method, keep_outline: bool) -> Eye:
    if eye.limbus is None or not eye.disc.any():
        return eye
    sighting = Sighting(Pose(*eye.limbus, eye.roll))
    window = framing.upright(photograph, sighting, method.working_size or 0)
    to_window = cv2.invertAffineTransform(window.to_photograph)
    to_box = window.to_photograph - np.c_[np.zeros((2, 2)), eye.origin]

    # The other method's disc takes the place of the classifiers' verdict.
    disc = _warped(eye.disc, cv2.invertAffineTransform(to_box), window.image.shape)
    scores = resize(cv2.GaussianBlur(disc.astype(np.float32), (0, 0), SCORE_BLUR), SIDE)
    given: dict[str, Any] = {"sclera_scores": 0 * scores, "iris_scores": scores, "region": disc}
    if keep_outline and window.sighting:
        limbus = Circle(*window.sighting.pose[:3])
        given |= {"centre": limbus, "limbus": limbus, "disc": disc}
        if eye.upper_lid:
            across = eye.limbus.x + eye.limbus.r * np.linspace(-1, 1, 9)
            lid = np.c_[across, eye.upper_lid(across), np.ones(len(across))] @ to_window.T
            given["upper_lid"] = fit_parabola(lid)
    steps: dict[str, Any] = {name: _always(value) for name, value in given.items()}
    flow = Flow(method.replace(**steps), window.image, window.scale, window.sighting)

    new = replace(framing.put_back(flow.eye, window), flow=flow)
    if new.limbus is None:
        return new
    if keep_outline:
        mask = eye.disc & ~_warped(disc & ~flow.eye.mask, to_box, eye.disc.shape)
        new = replace(eye, mask=mask, pupil=new.pupil, pupil_ellipse=None, flow=flow)
    return framing.with_quality(new, photograph)


def _always(value: Any) -> Any:
    """Return a step that ignores its arguments."""
    return lambda *given: value


def _warped(mask: np.ndarray, matrix: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return cv2.warpAffine(mask * np.uint8(255), matrix, shape[1::-1]) > 127
