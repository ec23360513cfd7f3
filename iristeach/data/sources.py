"""The one reader of labelled eyes, whatever their source."""

from collections.abc import Iterable, Iterator
from itertools import chain
from os import PathLike

from iristeach.core.errors import InputError, check_choice
from iristeach.data.folders import Folder, read_folder
from iristeach.data.sample import Sample

Source = str | PathLike[str] | Sample | Iterable[Sample]

BUILT_IN, SPLITS = ("portraits", "synthetic"), ("train", "dev", "test")
CLOSED_FOR_TRAINING = 40


def labelled(
    source: Source,
    split: str | None = None,
    *,
    images: Folder | None = None,
    truth_iris: object = None,
) -> Iterator[Sample]:
    """Yield eyes with their truth, one at a time.

    Parameters
    ----------
    source : "portraits", "synthetic", a folder or samples
        A folder holds ``images/`` and one of ``labels/``, ``masks/`` or ``truth/``, with the same
        tree under each. Each eye's ``person`` is read from the tree: see `iristeach.data.layout`.
    split : {"train", "dev", "test"}, optional
        Which of the portraits or synthetic eyes; by default "dev". The synthetic "train" has closed
        eyes too.
    images : folder, optional
        The photographs, if ``source`` is a folder that holds only their truth.
    truth_iris : str or int, optional
        How the iris is marked, where the files leave doubt: "black", "white", "labels", "alpha",
        a value, a colour, or several as in "iris=1,pupil=2".

    Examples
    --------
    >>> next(labelled("synthetic")).image.shape
    (300, 400, 3)
    """
    check_split(source, split)
    split = split or "dev"
    if folder := folder_of(source):
        return read_folder(folder, images, truth_iris)
    if images is not None or truth_iris is not None:
        raise InputError("images and truth_iris go only with a folder of truth")
    if source == "portraits":
        from iristeach.data import crops

        return crops.eyes(split)
    if source == "synthetic":
        from iristeach.data import synthetic

        closed = synthetic.closed_eyes(split, CLOSED_FOR_TRAINING if split == "train" else 0)
        return chain(synthetic.eyes(split), closed)
    return map(_checked, source if isinstance(source, Iterable) else [source])


def check_split(source: Source, split: str | None) -> None:
    """Refuse a split that there is not, so that nobody takes a whole set for its test part."""
    if split is None:
        return
    check_choice("split", split, SPLITS)
    if not is_built_in(source):
        raise InputError(
            "only the portraits and the synthetic eyes have splits; leave the split out, and give "
            f"just your {split} eyes"
        )


def folder_of(source: Source) -> Folder | None:
    """Return the source if it names a folder."""
    return source if isinstance(source, str | PathLike) and not is_built_in(source) else None


def is_built_in(source: Source) -> bool:
    """Say whether the source is "portraits" or "synthetic"."""
    return isinstance(source, str) and source in BUILT_IN


def _checked(sample: object) -> Sample:
    if not isinstance(sample, Sample):
        raise InputError(
            'labelled eyes are "portraits", "synthetic", a folder, or iristeach.data.Sample '
            f"objects, not {type(sample).__name__}"
        )
    return sample
