"""Trained classifiers as plain arrays (section 2.2). Each maps rows of features to 0..1.

They do without scikit-learn, so segmenting does not wait for it to load.
"""

from typing import NamedTuple

import cv2
import numpy as np


def logistic(z: np.ndarray) -> np.ndarray:
    """Return 1 / (1 + exp(-z)), in a form that cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * z)


class Network(NamedTuple):
    """A feed-forward network with one layer of tanh neurons and a logistic output."""

    hidden_weights: np.ndarray
    hidden_bias: np.ndarray
    output_weights: np.ndarray
    output_bias: np.ndarray

    def hidden(self, X: np.ndarray) -> np.ndarray:
        """Return the (n, neurons) activity of the hidden layer."""
        return np.tanh(X @ self.hidden_weights + self.hidden_bias)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return logistic(self.hidden(X) @ self.output_weights + self.output_bias)


class LinearSvm(NamedTuple):
    """A plane in feature space. Its margins, at ±1, score 0.12 and 0.88."""

    weights: np.ndarray
    bias: np.ndarray

    def decision(self, X: np.ndarray) -> np.ndarray:
        """Return what scikit-learn calls the decision function."""
        return X @ self.weights + self.bias

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return logistic(2 * self.decision(X))


class RbfSvm(NamedTuple):
    """A weighted sum of Gaussian bumps, one on each support vector. Scored as `LinearSvm` is."""

    vectors: np.ndarray
    weights: np.ndarray
    bias: np.ndarray
    gamma: np.ndarray

    def decision(self, X: np.ndarray) -> np.ndarray:
        """Return Σ weight · exp(-γ ‖x - vector‖²) + bias for each row x, with no approximation.

        As ‖x - v‖² = ‖x‖² - 2 x·v + ‖v‖², one matrix product gives all the exponents. A few rows
        at a time keep that matrix in the processor's cache.
        """
        v = self.vectors
        left = np.column_stack([X, (X * X).sum(axis=1), np.ones(len(X), X.dtype)])
        right = np.vstack([2 * v.T, -np.ones(len(v), v.dtype), -(v * v).sum(axis=1)]) * self.gamma
        sums = np.empty(len(X), X.dtype)
        for row in range(0, len(X), 64):
            exponents = left[row : row + 64] @ right
            sums[row : row + 64] = cv2.exp(exponents) @ self.weights  # faster than np.exp
        return sums + self.bias

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return logistic(2 * self.decision(X))
