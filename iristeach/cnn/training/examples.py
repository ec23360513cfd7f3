"""Turn labelled pictures into altered views for the segmenter."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from iristeach.cnn import finding, inputs, labelling
from iristeach.cnn.inputs import PATCH, PATCH_RADIUS
from iristeach.cnn.outlines import chained
from iristeach.core.geometry import Pose
from iristeach.data.sample import Sample

SURROUNDINGS = 144, 112
"""The width and height of what is kept of each eye, at the patch's scale."""

JOINED = 0.02
"""Parts of a mask are one iris if they are nearer than this share of the picture's side."""

POSE_ERROR = 0.12, 0.12, 0.1, 0.15
"""The σ by which a view is misplaced: across and down in radii, in log radius, and in roll."""

GAMMA, TINT, NOISE = 0.25, 0.1, 3.0
"""The σ of a view's log gamma and of each channel's log gain, and the most σ of its noise."""


class LabelledEye(NamedTuple):
    """The upright surroundings of one eye.

    Attributes
    ----------
    picture : (h, w, 3) uint8
    planes : (h, w, 3) float32
        The true disc from 0 to 1; 1 where the photograph has pixels; and the refiner's log-odds
        of the disc, to which the segmenter's will be added.
    """

    picture: np.ndarray
    planes: np.ndarray


def _discs(disc: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the (n, 1, 2) convex outline of each iris in a mask."""
    gap = int(JOINED * max(disc.shape)) | 1
    _, groups = cv2.connectedComponents(cv2.dilate(disc.view(np.uint8), np.ones((gap, gap))))
    for group in np.unique(groups[disc]):
        yield cv2.convexHull(cv2.findNonZero((disc & (groups == group)).view(np.uint8)))


def _labelled_eyes(sample: Sample) -> Iterator[LabelledEye]:
    """Cut out each iris of a sample, posed as the finder sees it if that agrees with the mask."""
    sighted = [sighting.pose for sighting in finding.find_eyes(sample.image)]
    for outline in _discs(np.ascontiguousarray(sample.disc)):
        (x, y), r = cv2.minEnclosingCircle(outline)
        if r < PATCH_RADIUS / 4:  # a slip of the labeller's brush
            continue
        near = [pose for pose in sighted if np.hypot(pose.x - x, pose.y - y) < r]
        pose = Pose(x, y, r, near[0].roll if near else 0)
        pose = near[0] if near and abs(np.log(near[0].r / r)) < np.log(labelling.MAX_ZOOM) else pose
        picture, inside = inputs.cut_patch(sample.image, pose, SURROUNDINGS)
        filled = cv2.fillConvexPoly(np.zeros(sample.disc.shape, np.uint8), outline, 255)
        truth = inputs.cut_patch(filled, pose, SURROUNDINGS)[0] / np.float32(255)
        fine = labelling.look_finely(sample.image, pose, (labelling.WIDE_CROP,) * 2)
        warp = chained(fine.to_image, pose.to_patch(SURROUNDINGS, PATCH_RADIUS))
        said = cv2.warpAffine(fine.maps["disc"], warp, SURROUNDINGS)
        yield LabelledEye(picture, cv2.merge([truth, inside.astype(np.float32), said]))


def gather(samples: Iterable[Sample], most: int, seed: int) -> list[LabelledEye]:
    """Return the eyes of some samples, or a random ``most`` of them (reservoir sampling)."""
    rng, kept = np.random.default_rng(seed), []
    eyes = (eye for sample in samples if sample.disc.any() for eye in _labelled_eyes(sample))
    for count, eye in enumerate(eyes, 1):
        if count <= most:
            kept.append(eye)
        elif (place := int(rng.integers(count))) < most:
            kept[place] = eye
    return kept


def view(eye: LabelledEye, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return an input for the segmenter and its planes: misplaced, mirrored or not, and relit."""
    across, down, size, roll = rng.normal(0, POSE_ERROR)
    x, y = (np.array(SURROUNDINGS) - 1) / 2 + PATCH_RADIUS * np.array([across, down])
    warp = Pose(x, y, PATCH_RADIUS * np.exp(size), roll).to_patch(PATCH, PATCH_RADIUS)
    if rng.random() < 0.5:
        warp[0] = (0, 0, PATCH[0] - 1) - warp[0]
    planes = cv2.warpAffine(eye.planes, warp, PATCH)
    light = (cv2.warpAffine(eye.picture, warp, PATCH) / 255) ** rng.lognormal(0, GAMMA)
    grain = rng.normal(0, rng.uniform(0, NOISE), light.shape)
    patch = (255 * light * rng.lognormal(0, TINT, 3) + grain).clip(0, 255).astype(np.uint8)
    return inputs.standardise(patch, (planes[..., 1] > 0.5).view(np.uint8)), planes
