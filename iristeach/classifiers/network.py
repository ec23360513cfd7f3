"""A three-layer network trained by Fletcher-Reeves conjugate gradients (Tan and Kumar, table 1)."""

import warnings
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Self

import numpy as np
from scipy.optimize import line_search
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from iristeach.classifiers.scoring import Network
from iristeach.core.threads import one_thread

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]
"""A function of a vector that returns its value and its gradient."""

CURVATURE = 0.3
"""How far a line search must flatten the slope. Fletcher-Reeves needs less than 0.5."""

RESTART = 0.9
"""The overlap of two successive gradients at which the last direction is forgotten."""

FLAT = 1e-18
"""A squared gradient that counts as zero."""


def unpack(weights: np.ndarray, inputs: int) -> Network:
    """Cut one long vector of weights into the layers of a network with ``inputs`` inputs."""
    rows = weights[:-1].reshape(inputs + 2, -1)
    return Network(rows[:inputs], rows[inputs], rows[inputs + 1], weights[-1:])


def loss_and_gradient(
    weights: np.ndarray, X: np.ndarray, y: np.ndarray, decay: float = 0.0
) -> tuple[float, np.ndarray]:
    """Return the mean cross-entropy and, by back-propagation, its gradient.

    Parameters
    ----------
    weights : vector
        See `unpack`.
    X : (n, inputs) float
        The sums are done in this array's precision.
    y : (n,) of 0 and 1
    decay : float
        Half of this times the sum of the squared weights is added to the loss.
    """
    net = unpack(weights.astype(X.dtype), X.shape[1])
    hidden = net.hidden(X)
    output = hidden @ net.output_weights + net.output_bias
    softplus = np.maximum(output, 0) + np.log1p(np.exp(-np.abs(output)))
    loss = np.mean(softplus - y * output, dtype=float) + decay / 2 * weights @ weights
    at_output = ((expit(output) - y) / len(y)).astype(X.dtype)
    at_hidden = (1 - hidden * hidden) * at_output[:, None]
    first = np.vstack([X.T @ at_hidden, at_hidden.sum(axis=0)]) * net.output_weights
    return float(loss), np.r_[first.ravel(), at_output @ hidden, at_output.sum()] + decay * weights


def fletcher_reeves(objective: Objective, start: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    """Yield the point and its value after each step of conjugate gradients.

    Each direction is the steepest descent plus β times the last direction, where
    β = ‖new gradient‖² / ‖old gradient‖². The memory is dropped when two gradients are far from
    perpendicular (Powell's restart). It ends when no step lowers the value.
    """
    latest: dict[bytes, tuple[float, np.ndarray]] = {}

    def at(point: np.ndarray) -> tuple[float, np.ndarray]:  # SciPy asks for each half in turn
        if (key := point.tobytes()) not in latest:
            latest.clear()
            latest[key] = objective(point)
        return latest[key]

    point, (value, gradient) = start, at(start)
    direction, before = -gradient, None
    while gradient @ gradient > FLAT:
        with warnings.catch_warnings(action="ignore"):  # a failed search returns None
            step = line_search(
                lambda p: at(p)[0], lambda p: at(p)[1], point, direction, gradient, value, before,
                c2=CURVATURE,
            )[0]  # fmt: skip
        if step is None:
            if before is None:
                return
            direction, before = -gradient, None
            continue
        point, before, old = point + step * direction, value, gradient
        value, gradient = at(point)
        restart = abs(gradient @ old) > RESTART * (gradient @ gradient)
        beta = 0 if restart else (gradient @ gradient) / (old @ old)
        direction = beta * direction - gradient
        yield point, value


class FletcherReevesNetwork(ClassifierMixin, BaseEstimator):
    """The paper's feed-forward network, as a scikit-learn classifier for two classes.

    Parameters
    ----------
    hidden : int
        Neurons in the hidden layer: 28 for sclera and 14 for iris in the paper.
    max_iter : int
        Steps of conjugate gradients.
    decay : float
        The penalty on large weights.
    random_state : int
        Seed of the first weights.

    Attributes
    ----------
    network_ : Network
    loss_curve_ : list of float
        The loss after each step.
    """

    def __init__(
        self, hidden: int = 28, max_iter: int = 400, decay: float = 1e-4, random_state: int = 0
    ) -> None:
        self.hidden, self.max_iter = hidden, max_iter
        self.decay, self.random_state = decay, random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Learn from (n, features) ``X``, best standardised, and (n,) classes ``y``."""
        X, y = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if type_of_target(y) != "binary" or len(self.classes_) < 2:
            raise ValueError("Only binary classification is supported: not 1 class, nor 3 or more")
        target = (y == self.classes_[1]).astype(np.float32)
        inputs = X.shape[1]
        rng = np.random.default_rng(self.random_state)
        weights = rng.normal(0, inputs**-0.5, (inputs + 2) * self.hidden + 1)
        descent = fletcher_reeves(lambda w: loss_and_gradient(w, X, target, self.decay), weights)
        with one_thread():
            steps = list(islice(descent, self.max_iter))
        self.loss_curve_, self.n_iter_ = [loss for _, loss in steps], len(steps)
        self.network_ = unpack((steps[-1][0] if steps else weights).astype(np.float32), inputs)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Return the (n, 2) probabilities of the classes."""
        check_is_fitted(self)
        positive = self.network_(validate_data(self, X, dtype=np.float64, reset=False))
        return np.c_[1 - positive, positive]

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return the likelier class of each row."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def __sklearn_tags__(self) -> object:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
