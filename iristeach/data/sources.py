"""The one reader of labelled eyes, whatever their source."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from os import PathLike

from iristeach.core.errors import InputError, check_choice
from iristeach.core.files import expanded
from iristeach.data.folders import Folder, Listing, list_folder, parts_of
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
    layout: str | None = None,
) -> Iterator[Sample]:
    """Yield eyes with their truth, one at a time.

    Parameters
    ----------
    source : "portraits", "synthetic", a folder or samples
        A folder holds ``images/`` and one of ``labels/``, ``masks/`` or ``truth/``, with the same
        tree under each. Images without truth are passed over.
    split : {"train", "dev", "test"}, optional
        Which of the portraits or synthetic eyes; by default "dev". The synthetic "train" has closed
        eyes too.
    images : folder, optional
        The photographs, if ``source`` is a folder that holds only their truth.
    truth_iris : str or int, optional
        How the iris is marked, where the files leave doubt: "black", "white", "labels", "alpha",
        a value, a colour, or several as in "iris=1,pupil=2".
    layout : str, optional
        How a folder's paths name people and eyes, as in ``"{person}/{eye}/*"``, if not in one of
        the plain forms of `iristeach.data.layout`.

    Examples
    --------
    >>> next(labelled("synthetic")).image.shape
    (300, 400, 3)
    """
    return samples_of(listed(source, split, images, truth_iris, layout))


def samples_of(listing: Listing) -> Iterator[Sample]:
    """Read the eyes of a listing, but for truth that has no photograph."""
    for eye in listing.eyes:
        if isinstance(eye, Sample):
            yield eye
        elif eye.photograph:
            yield eye.read()
        else:
            warnings.warn(f"Passed over {eye.truth}, which has no photograph", stacklevel=2)


def listed(
    source: Source,
    split: str | None,
    images: Folder | None,
    truth_iris: object,
    layout: str | None,
    needs_images: bool = True,
) -> Listing:
    """List the eyes that `labelled` reads, and leave the files to be read later."""
    check_choice("split", split or "dev", SPLITS)
    if split and not is_built_in(source):  # so that nobody takes a whole set for its test part
        raise InputError(f"only the built-in eyes have splits; give just your {split} eyes")
    if isinstance(source, str | PathLike) and not is_built_in(source):
        if not (folder := expanded(source)).is_dir():
            raise InputError(f'{source}: no such folder, and not "portraits" or "synthetic"')
        if needs_images and not images and not parts_of(folder):
            raise InputError(
                f"{folder}: needs the folders images/ and labels/, masks/ or truth/. Or name the "
                "photographs' folder with --images (images= in Python); it may be this one"
            )
        return list_folder(folder, expanded(images) if images else None, truth_iris, layout)
    if (images, truth_iris, layout) != (None, None, None):
        raise InputError("images, truth_iris and layout go only with a folder")
    if isinstance(source, str):
        return Listing(_built_in(source, split or "dev"), source == "synthetic", [])
    # An iterator may hold more eyes than memory does, so its first speaks for all.
    rest = map(_checked, source if isinstance(source, Iterable) else [source])
    first = list(rest if isinstance(source, Sequence) else islice(rest, 1))
    eyes = first if isinstance(source, Sequence) else chain(first, rest)
    return Listing(eyes, all(eye.exact for eye in first), [])


def is_built_in(source: Source) -> bool:
    """Say whether the source is "portraits" or "synthetic"."""
    return isinstance(source, str) and source in BUILT_IN


def _built_in(name: str, split: str) -> Iterable[Sample]:
    from iristeach.data import crops, synthetic

    if name == "portraits":
        return crops.eyes(split)
    closed = synthetic.closed_eyes(split, CLOSED_FOR_TRAINING if split == "train" else 0)
    return chain(synthetic.eyes(split), closed)


def _checked(sample: object) -> Sample:
    if not isinstance(sample, Sample):
        kinds = '"portraits", "synthetic", a folder or iristeach.data.Sample objects'
        raise InputError(f"labelled eyes are {kinds}, not {type(sample).__name__}")
    return sample
