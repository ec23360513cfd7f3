"""Store a scikit-learn classifier of one's own without pickle, through skops.

skops checks the types in a file, and runs no code from it. It cannot check contents, and compiled
code follows the indices in trees and kernel SVMs blindly, so that a wrong one crashes Python. We
therefore check those before anything is predicted. Neighbour trees are built afresh instead.
"""

import io
import json
import zipfile
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np
import skops.io
from sklearn.base import is_classifier
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.ensemble._hist_gradient_boosting.predictor import TreePredictor
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm._base import BaseLibSVM
from sklearn.tree import BaseDecisionTree
from sklearn.tree._tree import TREE_LEAF, Tree

from iristeach.classifiers.scoring import refuse_large
from iristeach.core.errors import InputError

TRUSTED = [
    # Checked below.
    "sklearn.tree._tree.Tree",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    # Plain Python that holds arrays.
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.utils._bunch.Bunch",
    "iristeach.classifiers.network.FletcherReevesNetwork",
    "iristeach.classifiers.scoring.Network",
    "numpy.dtype",
]
"""What may be built, beside what skops trusts: scikit-learn's estimators, and NumPy's arrays."""

SCHEMA_GROWTH = 10
"""The objects that are built from a schema take about so many times the bytes of its text."""

INERT = (type(None), int, float, str, bytes, slice, type, np.generic, np.dtype, np.ufunc)
RANDOM = (np.random.RandomState, np.random.Generator)


def dumps(estimator: Any) -> bytes:
    """Return a fitted classifier as bytes. One that `loads` would refuse raises `InputError`."""
    estimator = deepcopy(estimator)
    for part in _parts(estimator):
        if isinstance(part, KNeighborsClassifier) and hasattr(part, "_tree"):
            part._tree = None
    data = skops.io.dumps(estimator)
    loads(data)
    return data


def loads(data: bytes) -> Any:
    """Return the classifier that `dumps` stored, if it is safe to use."""
    _refuse_large_when_built(zipfile.ZipFile(io.BytesIO(data)))
    if unknown := sorted(set(skops.io.get_untrusted_types(data=data)) - set(TRUSTED)):
        raise InputError(f"it holds {unknown[0]}, which is not known to be safe")
    estimator = skops.io.loads(data, trusted=TRUSTED)
    parts = list(_parts(estimator))
    if not (all(map(_is_sound, parts)) and is_classifier(estimator)):
        raise InputError("its classifier is damaged, or of a kind that cannot be checked")
    for part in parts:
        if isinstance(part, KNeighborsClassifier) and hasattr(part, "_tree"):
            part.fit(part._fit_X, part.classes_[part._y])
    return estimator


def _refuse_large_when_built(archive: zipfile.ZipFile) -> None:
    """skops reads an array anew each time that its schema names it, so each mention counts.

    A repeat costs twice its size: once as bytes, and once as an array.
    """
    sizes = [SCHEMA_GROWTH * archive.getinfo("schema.json").file_size]
    refuse_large(sum(sizes))
    named: set[str] = set()

    def count(node: dict[str, Any]) -> None:
        if isinstance(name := node.get("file"), str):
            sizes.append(archive.getinfo(name).file_size * (2 if name in named else 1))
            named.add(name)
        if node.get("__loader__") == "SparseMatrixNode":  # compressed again, so of unknown size
            raise InputError("it holds a sparse matrix, which cannot be checked")

    json.loads(archive.read("schema.json"), object_hook=count)
    refuse_large(sum(sizes))


def _parts(estimator: Any) -> Iterator[Any]:
    """Yield every object of scikit-learn's, or ours, that can be reached from an estimator."""
    waiting, seen = [estimator], set()
    while waiting:
        part = waiting.pop()
        if id(part) in seen or isinstance(part, INERT + RANDOM):
            continue
        seen.add(id(part))
        if isinstance(part, np.ndarray):
            waiting += list(part.flat) if part.dtype.hasobject else []
        elif isinstance(part, dict):
            waiting += [*part, *part.values()]
        elif isinstance(part, list | tuple | set):
            waiting += part
        elif type(part).__module__.split(".")[0] in ("sklearn", "_loss", "iristeach"):
            yield part
            waiting += getattr(part, "__dict__", {}).values()
        else:
            name = getattr(part, "__name__", type(part).__name__)
            raise InputError(f"it holds {name}, which is no part of scikit-learn")


def _is_sound(part: Any) -> bool:
    """Whether the indices that compiled code will follow stay inside their arrays."""
    own = getattr(part, "__dict__", {})
    if isinstance(part, BaseDecisionTree):
        return "tree_" not in own or _is_sound_tree(part.tree_, part.n_features_in_)
    if isinstance(part, GradientBoostingClassifier) and "estimators_" in own:
        # Its trees are walked together, and only the first looks at the width of the rows.
        trees = part.estimators_
        return trees.shape[1:] == (1,) and all(
            isinstance(each, BaseDecisionTree) and each.n_features_in_ == part.n_features_in_
            for each in trees.flat
        )
    if "_predictors" in own:
        return (
            isinstance(part, HistGradientBoostingClassifier)
            and part._preprocessor is None
            and not own.get("_in_fit")
            and all(_is_sound_predictor(p, part.n_features_in_) for (p,) in part._predictors)
        )
    if isinstance(part, BaseLibSVM) and "support_" in own:
        return _is_sound_svm(part)
    return not any(isinstance(value, Tree | TreePredictor) for value in own.values())


def _is_sound_tree(tree: Tree, features: int) -> bool:
    if not (0 < tree.node_count <= tree.capacity and tree.n_outputs == 1 <= tree.max_n_classes):
        return False
    forks = tree.children_left != TREE_LEAF
    return _leads_to_leaves(forks, tree.children_left, tree.children_right, tree.feature, features)


def _is_sound_predictor(tree: TreePredictor, features: int) -> bool:
    nodes = tree.nodes
    if not len(nodes) or nodes["is_categorical"].any():
        return False
    forks = nodes["is_leaf"] == 0
    return _leads_to_leaves(forks, nodes["left"], nodes["right"], nodes["feature_idx"], features)


def _leads_to_leaves(
    forks: np.ndarray, left: np.ndarray, right: np.ndarray, feature: np.ndarray, features: int
) -> bool:
    """Each fork must read a feature that exists, and lead on to later nodes, so never in a loop."""
    at, children = np.flatnonzero(forks), np.array([left[forks], right[forks]])
    onwards = (at < children) & (children < len(forks))
    return bool(onwards.all() and ((feature[forks] >= 0) & (feature[forks] < features)).all())


def _is_sound_svm(svm: Any) -> bool:
    count, features = svm.support_vectors_.shape
    return bool(
        is_classifier(svm)
        and svm.kernel in ("linear", "poly", "rbf", "sigmoid")
        and not svm._sparse
        and "_impl" not in vars(svm)
        and features == svm.n_features_in_
        and (svm.support_.shape, svm._dual_coef_.shape) == ((count,), (1, count))
        and (svm._n_support.shape, svm._intercept_.shape) == ((2,), (1,))
        and svm._n_support.min() >= 0
        and svm._n_support.sum() == count
        and svm._probA.shape == svm._probB.shape in ((0,), (1,))
    )
