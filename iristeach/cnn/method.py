"""The `cnn` method: its thresholds, its steps and the diagram that joins them."""

import cmath
from dataclasses import dataclass, replace

import cv2
import numpy as np

from iristeach.cnn import finding, labelling, outlines, pictures
from iristeach.cnn.labelling import Detail, Reading, above
from iristeach.cnn.network import Model, load_model, log_odds, shipped
from iristeach.cnn.outlines import filled
from iristeach.core.flow import Steps
from iristeach.core.framing import STEEPEST_LID
from iristeach.core.geometry import Circle, Ellipse, Parabola, Pose, Sighting
from iristeach.core.kinds import Mask
from iristeach.core.method import Method, steps_of
from iristeach.core.parameters import Parameters, parameter
from iristeach.core.result import Eye, Status

REFLECTION_GAP = 0.04
"""The widest gap in a reflection that is closed, as a share of the crop: a tenth of a radius."""

BURNT_OUT, WHITE, NEIGHBOURS = np.full(3, 240), np.full(3, 255), np.ones((3, 3), np.uint8)
CERTAIN = 5.0
"""The log-odds that a pixel between those two colours, or next to one, is a reflection."""


@dataclass(frozen=True)
class CnnParameters(Parameters):
    """The few thresholds that are not learned."""

    confidence: float = parameter(
        0.15, 0.02, 0.98, "probability above which a pixel is in the disc"
    )
    occlusion: float = parameter(
        0.5, 0.02, 0.98, "probability above which a pixel is a reflection or a lash"
    )
    min_radius: float = parameter(7.0, 0, 100, "smallest limbus radius, in pixels")
    max_blur: float = parameter(0.15, 0.02, 0.5, "largest σ of the blur, in iris radii")


def reading(image: np.ndarray, model: Model, *, sighting: Sighting | None = None) -> Reading | None:
    """Return what the segmenter makes of the eye, or None if there is no eye.

    The eye finder has as a rule looked already, and its reading is used again.
    """
    if (sighting := sighting or next(iter(finding.find_eyes(image)), None)) is None:
        return None
    if not isinstance(sighting.evidence, Reading) or model != shipped("segmenter"):
        first = labelling.look_closely(image, sighting.pose, model)
        return labelling.reconsidered(image, first, model)

    # The evidence is in the photograph's coordinates, and the pose in those of this picture.
    there, here, cut = sighting.evidence.seen, sighting.pose, sighting.evidence.pose
    zoom, turn = here.r / there.r, here.roll - there.roll
    offset = complex(cut.x - there.x, cut.y - there.y) * cmath.rect(zoom, turn)
    moved = Pose(here.x + offset.real, here.y + offset.imag, cut.r * zoom, cut.roll + turn)
    return sighting.evidence._replace(pose=moved)


def status(reading: Reading, min_radius: float, max_blur: float, *, scale: float = 1.0) -> Status:
    """Say whether the eye is large, sharp and open enough to be segmented."""
    if reading.seen.r * scale < min_radius:
        return Status.TOO_SMALL
    if reading.blur > max_blur:
        return Status.BLURRED
    return Status.CLOSED if reading.closed else Status.OK


def detail(image: np.ndarray, reading: Reading) -> Detail:
    """Label the iris again with the refiner, at the photograph's own resolution."""
    return labelling.refine(image, reading)


def limbus(detail: Detail) -> Ellipse | None:
    """Fit an ellipse to the edge of the whole iris. It is a circle unless the eye is turned."""
    if (blob := outlines.blob_ellipse(detail.maps["whole iris"])) is None:
        return None
    fit = outlines.fitted(detail.maps["whole iris"], outlines.rounded(blob))
    return fit.warped(detail.to_image)


def pupil(detail: Detail, limbus: Ellipse) -> Ellipse | None:
    """Fit an ellipse of the limbus's shape to the edge of the pupil. A turn squeezes both alike."""
    if (blob := outlines.blob_ellipse(detail.maps["whole pupil"])) is None:
        return None
    turn = np.arctan2(detail.to_image[1, 0], detail.to_image[0, 0])
    guess = outlines.with_shape(blob, limbus.a / limbus.b, float(limbus.angle - turn))
    return outlines.fitted(detail.maps["whole pupil"], guess).warped(detail.to_image)


def lids(reading: Reading) -> tuple[Parabola | None, Parabola | None]:
    """Fit the lid that is higher in the picture and the lid that is lower.

    The lids of an eye that lies on its side are no functions of x, and are given as None.
    So is a lid that lies outside the photograph.
    """
    if reading.iris is None or abs(np.cos((seen := reading.seen).roll)) < np.cos(STEEPEST_LID):
        return None, None
    edges = outlines.lid_edges(reading.maps["opening"], reading.inside, reading.iris)
    upper, lower = (outlines.lid_curve(edge, reading.to_image, seen.r) for edge in edges)
    return (upper, lower) if np.cos(reading.pose.roll) > 0 else (lower, upper)


def disc(image: np.ndarray, detail: Detail, limbus: Ellipse, confidence: float) -> Mask:
    """Return all that is inside both the limbus and the lids."""
    threshold, odds = log_odds(confidence), detail.maps["disc"]
    strays = (likely := odds > threshold) ^ outlines.largest_blob(likely)
    odds = np.where(strays, np.float32(labelling.OUTSIDE), odds)
    return above(odds, threshold, detail.to_image, image.shape) & filled(limbus, image.shape)


def reflections(image: np.ndarray, detail: Detail, occlusion: float) -> Mask:
    """Return where the eye mirrors a light so strongly that the iris is lost behind it.

    A burnt-out pixel holds no iris, whatever the networks say, and nor do its neighbours.
    Narrow gaps are closed: they are window bars and mirrored lashes, and no iris.
    """
    width = int(REFLECTION_GAP * len(detail.crop)) | 1
    brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width))
    burnt = cv2.dilate(cv2.inRange(detail.crop, BURNT_OUT, WHITE), NEIGHBOURS)
    odds = np.where(burnt, np.float32(CERTAIN), detail.maps["reflection"])
    odds = cv2.morphologyEx(odds, cv2.MORPH_CLOSE, brush)
    return above(odds, log_odds(occlusion), detail.to_image, image.shape)


def lashes(image: np.ndarray, detail: Detail, occlusion: float) -> Mask:
    """Return the lashes on and near the iris."""
    return above(detail.maps["lash"], log_odds(occlusion), detail.to_image, image.shape)


def segment(image: np.ndarray, steps: Steps, p: CnnParameters, model: Model) -> Eye:
    """Look at the whole eye, then closely at its iris, and read curves and masks off the maps."""
    if (coarse := steps.reading(image, model)) is None:
        return Eye.without_iris(Status.NO_EYE, image.shape)
    if (verdict := steps.status(coarse, p.min_radius, p.max_blur)) != Status.OK:
        return Eye.without_iris(verdict, image.shape)
    fine = steps.detail(image, coarse)
    if (outer := steps.limbus(fine)) is None:
        return Eye.without_iris(Status.CLOSED, image.shape)
    inner = steps.pupil(fine, outer)
    upper_lid, lower_lid = steps.lids(coarse)
    visible = steps.disc(image, fine, outer, p.confidence)
    noise = steps.reflections(image, fine, p.occlusion) | steps.lashes(image, fine, p.occlusion)
    mask = visible & ~(noise | filled(inner, image.shape) if inner else noise)
    if not mask.any():
        return Eye.without_iris(Status.CLOSED, image.shape)
    circles = _same_area(outer), _same_area(inner) if inner else None
    eye = Eye(Status.OK, mask, visible, *circles, upper_lid, lower_lid, roll=coarse.seen.roll)
    return replace(eye, limbus_ellipse=outer, pupil_ellipse=inner)


def _same_area(ellipse: Ellipse) -> Circle:
    return Circle(ellipse.x, ellipse.y, (ellipse.a * ellipse.b) ** 0.5)


CNN = Method(
    "cnn",
    segment,
    steps_of(reading, status, detail, limbus, pupil, lids, disc, reflections, lashes),
    CnnParameters(),
    finder="cnn",
    working_size=None,
    load_model=load_model,
    extras={"labels": pictures.labels, "pictures": pictures.pictures, "keys": pictures.keys},
)
