"""Train the sclera classifier, and then the iris classifier on its output (section 2.2)."""

import dataclasses
from collections.abc import Iterable
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.svm import SVC

from iristeach.classifiers.model import PARTS, Model, PixelClassifier
from iristeach.classifiers.network import FletcherReevesNetwork
from iristeach.classifiers.probe import gives, probe
from iristeach.classifiers.recipe import Column, Example, Recipe
from iristeach.classifiers.scoring import Foreign, LinearSvm, RbfSvm, Scorer
from iristeach.core.errors import InputError
from iristeach.core.flow import Flow
from iristeach.core.method import Method
from iristeach.data.sample import Sample

MIN_PIXELS = 20

LEAST_DEVIATION = 1e-4
"""Added to each feature's deviation, as three of the sclera features are always 0."""


def train(
    samples: Iterable[Sample],
    method: Method,
    *,
    seed: int = 0,
    sclera_classifier: Any = None,
    iris_classifier: Any = None,
    sclera_pixels: int | None = None,
    iris_pixels: int | None = None,
    max_eyes: int = 600,
) -> Model:
    """Train the two classifiers of Tan and Kumar, on the features that a method's steps give.

    Parameters
    ----------
    samples : iterable of Sample
        Eye close-ups in colour. If no truth marks the sclera, the method's sclera classifier is
        kept.
    method : Method
        `tan2011`, `tan2011-svm`, `zernike` or `zernike-svm`, with any steps replaced.
    seed : int
        The same data and seed give the same model.
    sclera_classifier, iris_classifier : scikit-learn classifier, optional
        In place of the method's own. A copy is fitted, to standardised features.
    sclera_pixels, iris_pixels : int, optional
        How many pixels to learn from, half of them positive, if not the paper's number.
    max_eyes : int
        Only this many eyes are read, which bounds the time and the memory.

    Returns
    -------
    Model
        Its ``note`` says what was trained.
    """
    recipe = method.load_model
    if not isinstance(recipe, Recipe):
        raise InputError(
            "only tan2011, tan2011-svm, zernike and zernike-svm have pixel classifiers to train, "
            f"not {method.name!r}"
        )
    if seed < 0 or max_eyes < 1:
        raise InputError("training needs a seed of 0 or more, and 1 eye or more")
    for_sclera = _changed(recipe.sclera, sclera_classifier, sclera_pixels)
    for_iris = _changed(recipe.iris, iris_classifier, iris_pixels)

    rng = np.random.default_rng(seed)
    eyes = [recipe.examples(_checked(eye, method), rng) for eye in islice(samples, max_eyes)]
    examples = [example for eye in eyes for example in eye]
    if not examples:
        raise InputError("there are no eyes to train on")
    note = f"Trained on {'the first ' * (len(eyes) == max_eyes)}{len(eyes)} eyes with seed {seed}."
    if for_iris.images and for_iris.images < len(examples):
        note += f" As in the paper, {for_sclera.images} were drawn for the sclera"
        note += f" and {for_iris.images} for the iris."

    def trained(part: str, column: Column, usable: list[Example], sclera: Any) -> PixelClassifier:
        rng = np.random.default_rng(seed)
        chosen = [usable[i] for i in rng.permutation(len(usable))[: column.images]]
        truths = [getattr(example, part) for example in chosen]
        if not (any(t.positive.any() for t in truths) and any(t.negative.any() for t in truths)):
            raise InputError(f"the truth must mark some pixels as {part}, and some as not {part}")
        # A flow runs only as far as it is asked, so it never misses the classifier in training.
        so_far = dataclasses.replace(method, model=Model(recipe.name, sclera, sclera))
        features = (getattr(Flow(so_far, each.image), f"{part}_features") for each in chosen)
        return fitted(
            column.classifier(), *recipe.draw(features, truths, column.pixels // 2, rng), seed
        )

    # An open eye with no sclera marked would teach that its sclera is skin.
    marked = [e for e in examples if e.sclera.positive.any() or not e.iris.positive.any()]
    if any(example.sclera.positive.any() for example in marked):
        sclera = trained("sclera", for_sclera, marked, None)
    elif sclera_classifier is not None:
        raise InputError("the truth marks no sclera, so no sclera classifier can be trained")
    else:
        kept = recipe(method.model)
        if not gives(method, kept, "sclera"):
            raise InputError("the truth marks no sclera, so the sclera features must stay the same")
        sclera = kept.sclera
        whose = "shipped" if method.model is None else "method's"
        note += f" Their truth marks no sclera, so the {whose} sclera classifier is kept."
    model = Model(recipe.name, sclera, trained("iris", for_iris, examples, sclera), note)
    return dataclasses.replace(model, probes={part: probe(method, model, part) for part in PARTS})


def fitted(
    estimator: Any, positive: np.ndarray, negative: np.ndarray, seed: int = 0
) -> PixelClassifier:
    """Fit a copy of a scikit-learn classifier to (n, features) rows of each class."""
    X = np.vstack([positive, negative]).astype(np.float32)
    y = np.repeat([1, 0], [len(positive), len(negative)])
    mean, deviation = X.mean(axis=0), X.std(axis=0) + LEAST_DEVIATION
    estimator = clone(estimator)
    estimator.set_params(**{k: seed for k in estimator.get_params() if k.endswith("random_state")})
    return PixelClassifier(mean, deviation, scorer(estimator.fit((X - mean) / deviation, y)))


def scorer(estimator: Any) -> Scorer:
    """Return what scores rows of features for a fitted classifier: plain arrays, if it can."""
    single = partial(np.asarray, dtype=np.float32)
    if isinstance(estimator, FletcherReevesNetwork):
        return estimator.network_
    if isinstance(estimator, SVC) and estimator.kernel == "linear":
        return LinearSvm(single(estimator.coef_[0]), single(estimator.intercept_))
    if isinstance(estimator, SVC) and estimator.kernel == "rbf":
        parts = estimator.support_vectors_, estimator.dual_coef_[0], estimator.intercept_
        return RbfSvm(*map(single, (*parts, estimator._gamma)))
    return Foreign(estimator)


def _changed(column: Column, classifier: Any, pixels: int | None) -> Column:
    if pixels is not None and pixels < MIN_PIXELS:
        raise InputError(f"training needs {MIN_PIXELS} pixels or more, not {pixels}")
    if classifier is None:
        return column._replace(pixels=pixels or column.pixels)
    is_estimator = hasattr(classifier, "__sklearn_tags__") and not isinstance(classifier, type)
    if not (is_estimator and is_classifier(classifier)):
        raise InputError(
            f"{classifier!r:.60} is not a scikit-learn classifier, such as RandomForestClassifier()"
        )
    return Column(column.images, pixels or column.pixels, lambda: classifier)


def _checked(sample: Sample, method: Method) -> Sample:
    try:
        if method.check:
            method.check(sample.image)
    except InputError as error:
        raise InputError(f"{sample.name}: {error}") from None
    return sample
