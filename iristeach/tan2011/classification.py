"""Classification by networks or by support vector machines (section 2.2).

The paper does not invent these. `iristeach.classifiers` holds them, and trains them.
"""

from functools import partial
from pathlib import Path

import numpy as np

from iristeach.classifiers.model import PixelClassifier
from iristeach.classifiers.recipe import Column, Recipe, network, svm
from iristeach.core.kinds import Mask, Plane

NETWORKS = Recipe(
    "tan2011",
    Path(__file__).parent,
    sclera=Column(images=30, pixels=35_000, classifier=partial(network, hidden=28)),
    iris=Column(images=35, pixels=35_000, classifier=partial(network, hidden=14)),
)
"""Table 1: networks of 22-28-1 and 9-14-1 neurons, trained by Fletcher-Reeves."""

SVMS = Recipe(
    "tan2011-svm",
    Path(__file__).parent,
    sclera=Column(images=30, pixels=10_000, classifier=partial(svm, kernel="rbf")),
    iris=Column(images=35, pixels=5_000, classifier=partial(svm, kernel="linear")),
)
"""Table 2. The pixels are a subset of the networks' (footnote 1)."""


def classify(features: np.ndarray, classifier: PixelClassifier) -> Plane:
    """Score every pixel from 0 (surely not) to 1 (surely so), as in section 2.2.

    Our reading: each feature is standardised with the training pixels' mean and deviation.

    Parameters
    ----------
    features : (h, w, n) float
    classifier : PixelClassifier
        Its ``score`` is the trained network or SVM.

    Returns
    -------
    (h, w) float32
    """
    X = classifier.standardised(features)  # a row for each pixel
    return classifier.score(X).reshape(features.shape[:2]).astype(np.float32)


def classified_iris(iris_scores: np.ndarray, threshold: float) -> Mask:
    """Return the coarse iris mask, which the post-classification stage refines (section 2.2).

    Our reading: the paper gives no threshold, so we calibrate it. The mask is not cleaned.

    Parameters
    ----------
    iris_scores : (h, w) float from 0 to 1
    threshold : float

    Returns
    -------
    (h, w) bool
    """
    return iris_scores > threshold
