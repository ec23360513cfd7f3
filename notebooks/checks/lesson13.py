"""Checks for lesson 13, on support vector machines."""

from functools import cache

import numpy as np

from iristeach.classifiers.model import PixelClassifier
from iristeach.classifiers.scoring import LinearSvm, RbfSvm
from iristeach.course import eyes
from iristeach.course.exercises import Answer, Case, Checks, compare
from iristeach.tan2011 import TAN2011_SVM
from iristeach.tan2011.classification import classify

check = Checks()

ROWS, WEIGHTS = np.random.default_rng(13).normal(size=(2, 6, 6)).round(1)


def _hinges(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    return (1 - y * (X @ w + b)).clip(0)


@check.exercise()
def svm_objective(answer: Answer) -> None:
    compare(
        answer,
        lambda X, y, w, b, C: w @ w / 2 + C * _hinges(X, y, w, b).sum(),
        [
            Case(np.array([[3.0], [0.0], [1.0]]), np.array([1, -1, -1]), np.ones(1), -0.5, 2.0),
            Case(ROWS[:, :3], np.array([1, -1, -1, 1, 1, -1]), WEIGHTS[0, :3], 0.4, 0.3),
        ],
        mistakes={
            "Add the hinge losses up; do not take their mean.": lambda X, y, w, b, C: (
                w @ w / 2 + C * _hinges(X, y, w, b).mean()
            ),
            "A hinge loss is never below 0.": lambda X, y, w, b, C: (
                w @ w / 2 + C * np.sum(1 - y * (X @ w + b))
            ),
        },
    )


def _decision(x: np.ndarray, vectors: np.ndarray, a: np.ndarray, b: float, gamma: float) -> float:
    return RbfSvm(vectors, a, np.array(b), np.array(gamma)).decision(x[None])[0]


@check.exercise()
def rbf_decision(answer: Answer) -> None:
    compare(
        answer,
        _decision,
        [
            Case(np.zeros(2), np.array([[1.0, 0], [0, 2]]), np.array([1.0, -1]), 0.7, 0.5),
            Case(WEIGHTS[2, :3], ROWS[:, :3], WEIGHTS[0], -0.2, 0.1),
        ],
        tolerance=1e-5,
        mistakes={
            "The kernel takes the squared distance.": lambda x, vectors, a, b, gamma: (
                a @ np.exp(-gamma * np.linalg.norm(vectors - x, axis=1)) + b
            ),
            "Add the bias b.": lambda x, vectors, a, b, gamma: _decision(x, vectors, a, 0, gamma),
        },
    )


@cache
def _realistic() -> list[Case]:
    flow, model = eyes.flow("tan2011", "synthetic"), TAN2011_SVM.load_model(None)
    some = np.s_[120:181:20, ::40]
    return [
        Case(flow.sclera_features[some].copy(), model.sclera),
        Case(flow.iris_features[some].copy(), model.iris),
    ]


@check.exercise("tan2011-svm", step=["sclera_scores", "iris_scores"])
def svm_scores(answer: Answer) -> None:
    rows, weights = ROWS.astype(np.float32), WEIGHTS.astype(np.float32)
    mean, deviation = np.array([[0.2, -0.4, 0.1], [0.5, 2, 1.5]], np.float32)
    linear = LinearSvm(weights[0, :3], weights[1, :1])
    rbf = RbfSvm(rows[:, :3], weights[0], weights[1, :1], np.array(0.3, np.float32))
    features = np.random.default_rng(0).normal(size=(4, 5, 3)).round(1).astype(np.float32)
    compare(
        answer,
        classify,
        [
            Case(part, PixelClassifier(mean, deviation, svm))
            for part in (features[:1, :2], features)
            for svm in (linear, rbf)
        ]
        + _realistic(),
        tolerance=5e-4,
        mistakes={
            "Standardise the features first.": lambda features, classifier: classify(
                features,
                classifier._replace(mean=0 * classifier.mean, deviation=classifier.deviation**0),
            )
        },
    )
