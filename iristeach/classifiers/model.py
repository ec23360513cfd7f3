"""The two trained classifiers, and the file that holds them."""

import io
import zipfile
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np

from iristeach.classifiers.scoring import Foreign, LinearSvm, Network, RbfSvm, Scorer, refuse_large
from iristeach.core.errors import InputError
from iristeach.core.files import write_whole
from iristeach.core.kinds import Kind

FORMAT = "iristeach zernike model"
NOT_A_MODEL = "not a model made by `iristeach train`"
VERSIONS = ("1", "2", "3")
"""Version 2 added the kind `Foreign`, and version 3 ``subpixels`` and the probes."""

PARTS = ("sclera", "iris")

SUBPIXELS = 40
"""A Zernike polynomial is averaged over so many by so many points of each pixel.

At both of the paper's radii, the moment of a flat white patch is then below 0.001.
"""

ARRAY_KINDS: dict[str, Any] = {kind.__name__: kind for kind in (Network, LinearSvm, RbfSvm)}

Features = Annotated[
    np.ndarray,
    Kind(
        "an (h, w, n) array with n floats for each pixel",
        lambda array, _: array.ndim == 3 and array.dtype.kind == "f" and array.size > 0,
    ),
]


class PixelClassifier(NamedTuple):
    """Standardises each pixel's features, and scores them from 0 to 1.

    Attributes
    ----------
    mean, deviation : (features,) float32
        Of the training pixels.
    score : Network, LinearSvm, RbfSvm or Foreign
    """

    mean: np.ndarray
    deviation: np.ndarray
    score: Scorer

    def standardised(self, features: np.ndarray) -> np.ndarray:
        """Turn (..., n) features into (pixels, n) rows on the scale that `score` was trained on."""
        if features.shape[-1] != len(self.mean):
            raise InputError(
                f"the classifier was trained on {len(self.mean)} features, not "
                f"{features.shape[-1]}; train a model for this method with iristeach.train"
            )
        rows = np.subtract(features.reshape(-1, len(self.mean)), self.mean, dtype=np.float32)
        rows /= self.deviation
        return rows

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """Turn (..., n) features into (...) float32 scores."""
        scores = self.score(self.standardised(features))
        return scores.reshape(features.shape[:-1]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Model:
    """What `iristeach.train` returns, and ``segment(..., model=...)`` takes.

    Attributes
    ----------
    method : {"tan2011", "tan2011-svm", "zernike", "zernike-svm"}
    sclera, iris : PixelClassifier
    note : str
        How it was trained, in a sentence or two.
    subpixels : int
        With which its Zernike moments are computed. Files of versions 1 and 2 were trained with 1.
    probes : dict of array
        For each of `PARTS`, the features that its training steps gave on a fixed picture. See
        `iristeach.classifiers.probe`. Files of versions 1 and 2 have none.
    """

    method: str
    sclera: PixelClassifier = field(repr=False)
    iris: PixelClassifier = field(repr=False)
    note: str = ""
    subpixels: int = SUBPIXELS
    probes: dict[str, np.ndarray] = field(default_factory=dict, repr=False)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as a NumPy ``.npz`` archive of numbers and text, with no pickle."""
        path = Path(path).expanduser()
        arrays: dict[str, Any] = {"format": FORMAT, "version": int(VERSIONS[-1])}
        arrays |= {"method": self.method, "note": self.note, "subpixels": self.subpixels}
        arrays |= {f"{part}.probe": probe for part, probe in self.probes.items()}
        try:
            arrays |= _as_arrays(self.sclera, "sclera") | _as_arrays(self.iris, "iris")
            refuse_large(sum(np.asarray(each).nbytes for each in arrays.values()))
        except InputError as error:
            advice = "pass the model itself to segment(model=...)"
            raise InputError(f"{path}: the model cannot be saved, as {error}; {advice}") from None
        archive = io.BytesIO()
        np.savez_compressed(archive, **arrays)
        write_whole(path, archive.getvalue())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Model":
        """Read what `save` wrote. Any other file raises `InputError`."""
        arrays = _read_arrays(Path(path).expanduser())
        if str(arrays.get("format")) != FORMAT:
            raise InputError(f"{path}: {NOT_A_MODEL}")
        if (version := str(arrays.get("version"))) not in VERSIONS:
            raise InputError(f"{path}: has format version {version}; upgrade iristeach to read it")
        try:
            sclera, iris = _from_arrays(arrays, "sclera"), _from_arrays(arrays, "iris")
            subpixels = int(arrays.get("subpixels", 1))
            if not 1 <= subpixels <= SUBPIXELS:
                raise ValueError
            probes = {p: _numbers(arrays[f"{p}.probe"]) for p in PARTS if f"{p}.probe" in arrays}
            return cls(str(arrays["method"]), sclera, iris, str(arrays["note"]), subpixels, probes)
        except InputError as error:
            raise InputError(f"{path}: the model is not loaded, as {error}") from None
        except Exception:  # wrong arrays can fail in a dozen ways
            raise InputError(f"{path}: the model is damaged; train it again") from None


def _read_arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        with path.open("rb") as file:
            refuse_large(sum(part.file_size for part in zipfile.ZipFile(file).infolist()))
            return dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
    except Exception as error:  # and so can a damaged archive
        cause = getattr(error, "strerror", None)
        raise InputError(f"{path}: {cause or f'damaged, or {NOT_A_MODEL}'}") from None


def _numbers(array: np.ndarray) -> np.ndarray:
    """Return a stored array as float32. A narrower type is refused, as it would grow."""
    if array.itemsize < np.float32().itemsize:
        raise ValueError
    return np.asarray_chkfinite(array, np.float32)


def _as_arrays(classifier: PixelClassifier, name: str) -> dict[str, Any]:
    mean, deviation, score = classifier
    parts = {"kind": type(score).__name__, "mean": mean, "deviation": deviation}
    if isinstance(score, Foreign):
        from iristeach.classifiers import foreign

        parts["estimator"] = np.frombuffer(foreign.dumps(score.estimator), np.uint8)
    else:
        parts |= score._asdict()
    return {f"{name}.{key}": part for key, part in parts.items()}


def _from_arrays(arrays: dict[str, np.ndarray], name: str) -> PixelClassifier:
    """Put one classifier together, and try it out: wrong shapes or numbers raise an error."""
    kind = str(arrays[f"{name}.kind"])
    mean, deviation = _numbers(arrays[f"{name}.mean"]), _numbers(arrays[f"{name}.deviation"])
    score: Scorer
    if kind == Foreign.__name__:
        from iristeach.classifiers import foreign

        score = Foreign(foreign.loads(arrays[f"{name}.estimator"].tobytes()))
    else:
        layers = (_numbers(arrays[f"{name}.{key}"]) for key in ARRAY_KINDS[kind]._fields)
        score = ARRAY_KINDS[kind](*layers)
    if not (deviation > 0).all():
        raise ValueError
    classifier = PixelClassifier(mean, deviation, score)
    np.asarray_chkfinite(classifier(np.tile(mean, (5, 1))))
    return classifier
