"""Pairing the files of two folders, such as photographs and their truth, by relative path."""

import re
from collections import defaultdict
from pathlib import Path

from iristeach.core.errors import InputError
from iristeach.data.listing import folded

Keys = dict[Path, tuple[str, ...]]
"""The folders and then the name of each file, without extension or letter case."""

ROLES = "mask|label|truth|gt|seg|pred"
ROLE = re.compile(f"^({ROLES})|({ROLES})$")
"""Says what a file is for and not whose eye it shows, so that ``mask_7`` pairs with ``img_7``."""

EXAMPLES = 20
"""So many names may lack a partner before one shows the folder's prefix and suffix."""


def pair_files(first: dict[Path, Path], second: dict[Path, Path]) -> dict[Path, Path]:
    """Give each file of ``first`` its partner in ``second``, where it has one.

    Names may differ by a prefix or suffix that all files on one side share, as in
    ``OperatorA_C1_S1_I1`` or ``7m``. One side may lie deeper, if that leaves no doubt.

    Parameters
    ----------
    first, second : dict
        Each file, with its path from the top of its folder.

    Raises
    ------
    InputError
        If no files pair, or one could pair with two.
    """
    ours, theirs = _keys(first), _keys(second)
    if pairs := _equal(ours, theirs):
        return pairs
    ours, theirs = _without_role(ours), _without_role(theirs)
    (shorter, doubt), (their_shorter, their_doubt) = _cut(ours, theirs), _cut(theirs, ours)
    if pairs := _equal(shorter, theirs) or _equal(ours, their_shorter):
        return pairs
    cause = f"no names pair, as {next(iter(first))} and {next(iter(second))} show"
    raise InputError(
        f"{doubt or their_doubt or cause}. Give both files of a pair the same path; only a prefix "
        "or suffix that a whole folder shares may be added"
    )


def _keys(files: dict[Path, Path]) -> Keys:
    return {file: tuple(map(folded, (*p.parent.parts, p.stem))) for file, p in files.items()}


def _without_role(keys: Keys) -> Keys:
    if not all(ROLE.search(key[-1]) for key in keys.values()):
        return keys
    return {file: (*key[:-1], ROLE.sub("", key[-1]) or key[-1]) for file, key in keys.items()}


def _cut(keys: Keys, others: Keys) -> tuple[Keys, str]:
    """Cut from all names what one of them has more than its partner's, or say why not."""
    names, doubt = {key[-1]: file for file, key in others.items()}, ""
    for file, (*_, name) in list(keys.items())[:EXAMPLES]:
        # No number is cut in two, and a suffix has no digit: 7 is neither 17 nor 7_2.
        forms = {n: rf"(.*?)(?!(?<=\d)\d){re.escape(n)}(\D*)" for n in names if n in name}
        for partner in sorted(forms, key=len, reverse=True):
            if not (found := re.fullmatch(forms[partner], name)):
                continue
            shared = re.compile(f"{re.escape(found[1])}(.+){re.escape(found[2])}")
            cores = {each: shared.fullmatch(key[-1]) for each, key in keys.items()}
            if not (odd := [each for each, core in cores.items() if not core]):
                return {each: (*keys[each][:-1], c[1]) for each, c in cores.items() if c}, ""
            doubt = (
                doubt or f"{file} would pair with {names[partner]}, but {odd[0]} has another form"
            )
    return keys, doubt


def _equal(ours: Keys, theirs: Keys) -> dict[Path, Path]:
    """Pair equal paths or, if there are none, paths of which one is the end of the other."""
    for our_ends, their_ends in (False, False), (False, True), (True, False):
        first, second = _by_path(ours, our_ends), _by_path(theirs, their_ends)
        groups = [(files, second[path]) for path, files in first.items() if path in second]
        for files, partners in groups:
            (one, *_), (a, *rivals) = sorted([files, partners], key=len)
            if rivals:
                raise InputError(f"both {a} and {rivals[0]} could go with {one}; keep them apart")
        if groups:
            return {files[0]: partners[0] for files, partners in groups}
    return {}


def _by_path(keys: Keys, ends: bool) -> dict[tuple[str, ...], list[Path]]:
    """List the files under their paths and, if asked, under all the ``ends`` of these."""
    files = defaultdict(list)
    for file, key in keys.items():
        for start in range(len(key) if ends else 1):
            files[key[start:]].append(file)
    return files
