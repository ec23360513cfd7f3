"""Training on more varied eyes and on harder pixels than the paper's."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from iristeach.classifiers.recipe import SIDE, Column, Example, Recipe, Truth, svm
from iristeach.core.geometry import Box, Circle
from iristeach.core.images import resize, resize_mask
from iristeach.tan2011 import classification
from iristeach.zernike import features

if TYPE_CHECKING:
    from iristeach.data.sample import Sample

PUPIL, DULL = 0.35, 95
"""Where the truth is only the disc, so many radii of its middle are not taught as iris, nor what
is brighter than this percentile."""

ZOOM, OFF_CENTRE = (0.6, 1), 0.4
"""A second framing's share of the picture, and how far the iris may lie towards its border."""

DOUBTFUL, NEAR = 1, 10
"""Negatives lie further than the first from a positive, and a third of them within the second.
Both are in pixels of the small copy."""

POOL = 30
"""For each negative that is wanted, so many are tried on a first, small network."""

SCOUT = {"hidden": 14, "max_iter": 50}


def sure_iris(sample: "Sample") -> np.ndarray:
    """Return the pixels that surely show iris, and not pupil, reflection or lash."""
    if sample.exact or sample.closed:
        return sample.iris
    y, x = np.nonzero(sample.disc)
    limbus = sample.limbus or Circle(x.mean(), y.mean(), np.ptp(x) / 2)
    red = sample.image[..., 0]
    dull = red <= np.percentile(red[sample.disc], DULL)
    return sample.iris & dull & ~limbus._replace(r=PUPIL * limbus.r).mask(red.shape)


def varied(sample: "Sample", rng: np.random.Generator) -> list[Example]:
    """Return an eye as it is, and again mirrored, framed more tightly and degraded."""
    from iristeach.data.degrade import degrade
    from iristeach.data.sample import Label

    # The rest of the disc is neither: the later steps, not the classifier, cut it out.
    masks = sample.sclera, sure_iris(sample), sample.disc | (sample.labels == Label.PUPIL)
    size = np.array(sample.disc.shape[::-1])
    half = size * rng.uniform(*ZOOM) / 2
    y, x = np.nonzero(sample.disc if sample.disc.any() else ~sample.disc)
    wanted = (x.mean(), y.mean()) + rng.uniform(-OFF_CENTRE, OFF_CENTRE, 2) * half
    across, down = np.clip(wanted, half, size - half)
    window = Box.around(across, down, 2 * half[0], 2 * half[1], sample.disc.shape).slices
    poor = degrade(resize(cv2.flip(sample.image[window], 1), SIDE), rng)
    mirrored = (mask[window][:, ::-1] for mask in masks)
    return [_example(resize(sample.image, SIDE), *masks), _example(poor, *mirrored)]


def _example(image: np.ndarray, *masks: np.ndarray) -> Example:
    height, width = resize(image, features.SIDE).shape[:2]
    sclera, iris, disc = (resize_mask(mask, width, height) for mask in masks)
    return Example(
        image, Truth(sclera, ~_grown(sclera, DOUBTFUL)), Truth(iris, ~_grown(disc, DOUBTFUL))
    )


def _grown(mask: np.ndarray, pixels: int) -> np.ndarray:
    return cv2.dilate(mask.astype(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)) > 0


def hard_negatives(
    features: Iterable[np.ndarray], truths: Sequence[Truth], count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draw pixels evenly from the pictures, and prefer the negatives that fool a first network.

    Most negatives are plain skin, which teaches little. Those in brows, lashes and shine teach
    more. The arguments are those of `iristeach.classifiers.recipe.at_random`.
    """
    from iristeach.classifiers.network import FletcherReevesNetwork
    from iristeach.classifiers.training import fitted

    positives_each = count // sum(truth.positive.any() for truth in truths) + 1
    negatives_each = POOL * count // sum(truth.negative.any() for truth in truths) + 1
    yes, no = [], []
    for maps, truth in zip(features, truths, strict=True):
        positive, negative = truth.resized(maps.shape)
        if positive.any():
            yes.append(rng.choice(maps[positive], positives_each))
        if negative.any():
            near = _grown(positive, NEAR)[negative]
            chance = 2 / len(near) + near / max(near.sum(), 1)
            no.append(rng.choice(maps[negative], negatives_each, p=chance / chance.sum()))
    positives, pool = rng.permutation(np.vstack(yes))[:count], rng.permutation(np.vstack(no))

    fooled = fitted(FletcherReevesNetwork(**SCOUT), positives, pool[:count])(pool).astype(float)
    chance = fooled + fooled.mean() + np.finfo(float).eps
    return positives, rng.choice(pool, count, p=chance / chance.sum())


def for_any_light(name: str, sclera: Column, iris: Column) -> Recipe:
    """Return the recipe that trains the paper's classifiers on all eyes, and on harder pixels."""
    columns = sclera._replace(images=None), iris._replace(images=None)
    return Recipe(name, Path(__file__).parent, *columns, varied, hard_negatives)


RBF = classification.SVMS.sclera._replace(classifier=partial(svm, "rbf", C=3, gamma=0.05))
NETWORKS = for_any_light("zernike", classification.NETWORKS.sclera, classification.NETWORKS.iris)
SVMS = for_any_light("zernike-svm", RBF, classification.SVMS.iris)
