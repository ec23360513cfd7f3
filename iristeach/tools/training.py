"""Training a method on labelled eyes: one call for both papers and the network."""

from importlib import import_module
from typing import Any

from iristeach import methods
from iristeach.data.folders import Folder
from iristeach.data.sources import Source, is_built_in, listed, samples_of


def train(
    data: Source,
    method: methods.MethodLike = "zernike",
    *,
    seed: int = 0,
    split: str | None = None,
    images: Folder | None = None,
    truth_iris: object = None,
    layout: str | None = None,
    **options: Any,
) -> Any:
    """Fit Li et al.'s method, train Tan and Kumar's classifiers, or fine-tune the network.

    Parameters
    ----------
    data : folder, "portraits", "synthetic" or samples
        Anything that `iristeach.data.labelled` reads.
    method : str or Method
        "li2010", "tan2011", "tan2011-svm", "zernike", "zernike-svm" or "cnn", or one of them with
        steps replaced. The network needs PyTorch.
    seed : int
        The same data and seed give the same model.
    split, images, truth_iris, layout
        For `iristeach.data.labelled`, but the built-in eyes' split is "train" by default.
    **options
        For `iristeach.classifiers.training.train`: ``sclera_classifier``, ``iris_classifier``,
        ``sclera_pixels``, ``iris_pixels`` and ``max_eyes``. Or for
        `iristeach.li2010.training.train` or `iristeach.cnn.training.fine_tune`.

    Returns
    -------
    model
        For ``segment(..., model=model)``. Its ``save`` writes it to a file, and its ``note`` says
        what was trained.
    """
    chosen = methods.method(method)
    split = "train" if split is None and is_built_in(data) else split
    listing = listed(data, split, images, truth_iris, layout)
    for note in listing.notes:
        print(note)
    samples = samples_of(listing)
    if chosen.diagram is methods.method("cnn").diagram:
        return import_module("iristeach.cnn.training").fine_tune(samples, seed=seed, **options)
    paper = "li2010" if chosen.diagram is methods.method("li2010").diagram else "classifiers"
    trainer = import_module(f"iristeach.{paper}.training")
    return trainer.train(samples, chosen, seed=seed, **options)
