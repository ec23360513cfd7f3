"""Trained classifiers. Each maps (n, features) standardised rows to n scores from 0 to 1.

The paper's kinds are plain arrays, so segmenting does not wait for scikit-learn to load.
"""

from typing import Any, NamedTuple

import cv2
import numpy as np
from scipy.special import expit

from iristeach.core.errors import InputError
from iristeach.core.threads import one_thread

ROWS_AT_ONCE = 64
"""So few rows keep their distances to every support vector in the processor's cache."""

LEAST_EXPONENT = -60
"""A smaller one adds nothing to a score, and gives numbers so tiny that processors slow down."""


MAX_BYTES = 500_000_000
"""The most that a stored model may unpack to."""


def refuse_large(size: int) -> None:
    """Raise `InputError` if a model takes ``size`` bytes, and that is more than `MAX_BYTES`."""
    if size > MAX_BYTES:
        raise InputError(f"it is larger than {MAX_BYTES // 10**6} MB")


def svm_score(decision: np.ndarray) -> np.ndarray:
    """Squash an SVM's decision function. Its border scores 0.5, and its margins 0.12 and 0.88."""
    return expit(2 * decision)


class Network(NamedTuple):
    """A feed-forward network with one layer of tanh neurons and a logistic output.

    Attributes
    ----------
    hidden_weights : (features, neurons) float32
    hidden_bias, output_weights : (neurons,) float32
    output_bias : (1,) float32
    """

    hidden_weights: np.ndarray
    hidden_bias: np.ndarray
    output_weights: np.ndarray
    output_bias: np.ndarray

    def hidden(self, X: np.ndarray) -> np.ndarray:
        """Return the (n, neurons) activity of the hidden layer."""
        sums = X @ self.hidden_weights
        sums += self.hidden_bias
        return np.tanh(sums, out=sums)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        with one_thread():
            return expit(self.hidden(X) @ self.output_weights + self.output_bias)


class LinearSvm(NamedTuple):
    """A plane in feature space, with (features,) ``weights`` and a (1,) ``bias``."""

    weights: np.ndarray
    bias: np.ndarray

    def decision(self, X: np.ndarray) -> np.ndarray:
        """Return what scikit-learn calls the decision function."""
        return X @ self.weights + self.bias

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return svm_score(self.decision(X))


class RbfSvm(NamedTuple):
    """A weighted sum of Gaussian bumps, one on each support vector.

    Attributes
    ----------
    vectors : (vectors, features) float32
    weights : (vectors,) float32
    bias : (1,) float32
    gamma : () float32
    """

    vectors: np.ndarray
    weights: np.ndarray
    bias: np.ndarray
    gamma: np.ndarray

    def decision(self, X: np.ndarray) -> np.ndarray:
        """Return Σ weight · exp(-γ ‖x - vector‖²) + bias for each row x.

        As ‖x - v‖² = ‖x‖² - 2 x·v + ‖v‖², one matrix product gives all the exponents.
        """
        v = self.vectors
        left = np.column_stack([X, (X * X).sum(axis=1), np.ones(len(X), X.dtype)])
        right = np.vstack([2 * v.T, -np.ones(len(v), v.dtype), -(v * v).sum(axis=1)]) * self.gamma
        sums = np.empty(len(X), X.dtype)
        scratch = np.empty((ROWS_AT_ONCE, len(v)), X.dtype)  # asking for new memory is slow
        with one_thread():
            for first in range(0, len(X), ROWS_AT_ONCE):
                rows = slice(first, first + ROWS_AT_ONCE)
                exponents = np.matmul(left[rows], right, out=scratch[: len(sums[rows])])
                if exponents.min() < LEAST_EXPONENT:
                    exponents.clip(LEAST_EXPONENT, out=exponents)
                sums[rows] = cv2.exp(exponents, exponents) @ self.weights  # faster than np.exp
        return sums + self.bias

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return svm_score(self.decision(X))


class Foreign(NamedTuple):
    """Any other fitted scikit-learn classifier."""

    estimator: Any

    def __call__(self, X: np.ndarray) -> np.ndarray:
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(X)[:, 1]
        if hasattr(self.estimator, "decision_function"):
            return svm_score(self.estimator.decision_function(X))
        return self.estimator.predict(X)


Scorer = Network | LinearSvm | RbfSvm | Foreign
