"""Checks for lesson 12, on neural networks."""

from functools import cache

import numpy as np
from scipy.special import expit

from iristeach.classifiers.model import PixelClassifier
from iristeach.classifiers.network import loss_and_gradient, unpack
from iristeach.classifiers.scoring import Network
from iristeach.course import eyes
from iristeach.course.exercises import Answer, Case, Checks, compare
from iristeach.tan2011.classification import classify

check = Checks()


def _layers(inputs: int, hidden: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Return random W, b, v and c, in numbers that are easy to read."""
    rows = np.random.default_rng(inputs).uniform(-1, 1, (inputs + 2, hidden)).round(1)
    return rows[:inputs], rows[inputs], rows[inputs + 1], 0.3


def _rows(*shape: int) -> np.ndarray:
    return np.random.default_rng(12).normal(size=shape).round(1)


@cache
def _realistic() -> Case:
    flow = eyes.flow("tan2011", "synthetic")
    return Case(flow.sclera_features[::10, ::10].copy(), flow.model.sclera)


def _without_tanh(features: np.ndarray, classifier: PixelClassifier) -> np.ndarray:
    assert isinstance(classifier.score, Network)
    W, b, v, c = classifier.score
    return expit((classifier.standardised(features) @ W + b) @ v + c).reshape(features.shape[:2])


@check.exercise("tan2011", step=["sclera_scores", "iris_scores"])
def network_scores(answer: Answer) -> None:
    def case(height: int, width: int, inputs: int, hidden: int) -> Case:
        W, b, v, c = _layers(inputs, hidden)
        mean, deviation = np.linspace([0.2, 0.5], [-0.4, 2], inputs, dtype=np.float32).T
        classifier = PixelClassifier(mean, deviation, Network(W, b, v, np.array([c])))
        return Case(_rows(height, width, inputs).astype(np.float32), classifier)

    compare(
        answer,
        classify,
        [case(1, 2, 2, 2), case(5, 7, 9, 14), _realistic()],
        tolerance=1e-4,
        mistakes={
            "Standardise the features first.": lambda features, classifier: classifier.score(
                features
            ),
            "The hidden layer needs its tanh.": _without_tanh,
            "The exponent needs its minus sign.": lambda f, net: 1 - classify(f, net),
        },
    )


def _backwards(
    X: np.ndarray, y: np.ndarray, W: np.ndarray, b: np.ndarray, v: np.ndarray, c: float
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray, float]:
    loss, gradient = loss_and_gradient(np.r_[W.ravel(), b, v, c], X, y)
    dW, db, dv, dc = unpack(gradient, len(W))
    return loss, dW, db, dv, dc[0]


@check.exercise()
def backpropagation(answer: Answer) -> None:
    compare(
        answer,
        _backwards,
        [
            Case(_rows(1, 2), np.ones(1), *_layers(2, 2)),
            Case(_rows(6, 3), np.array([1.0, 0, 0, 1, 1, 0]), *_layers(3, 4)),
        ],
        mistakes={
            "The loss is a mean, so divide the gradients by the number of pixels too.": lambda *a: (
                _backwards(*a)[0],
                *(len(a[0]) * part for part in _backwards(*a)[1:]),
            )
        },
    )
