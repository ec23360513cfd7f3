"""Whose eye each picture of a data set shows, as its path says.

`recognise`, `evaluate`, `compare` and `train` all read paths here. A few plain forms are read
unasked. Any other path could mean several things, so the user states its layout.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path, PurePath
from typing import NamedTuple

from iristeach.core.errors import InputError
from iristeach.data.listing import common_folder

SIDES = {"l": "L", "left": "L", "os": "L", "r": "R", "right": "R", "od": "R"}
"""Words for the two eyes. Eye doctors write OS and OD."""

LETTER = r"[^\W\d_]"
SIDE = rf"(?<!{LETTER})(?P<eye>{'|'.join(SIDES)})(?!{LETTER})"
NOT_A_NAME = "|".join([*SIDES, "train", "dev", "val", "test", "gallery", "probe"])
PERSON = rf"(?P<person>(p|person|subject)?\d+|(?!({NOT_A_NAME})[/_]){LETTER}+( {LETTER}+)*)"
"""A number or a name. ``week1`` and ``neutral_front`` say something more."""
SHOT = r"(img_\d+|\d\d?|(?![lr])[a-z])"
"""A small number or a letter. ``left1`` says something more, and ``001`` may be the person."""

PLAIN_FORMS = (
    r".*(?<![a-z])(?P<person>C\d+)_S\d+_I\d+\D*",  # UBIRIS.v2, in which C numbers the eyes
    rf"{PERSON}/{SIDE}/({SHOT}|[^/]*(?P=person)[^/]*)",  # 001/L/01, 001/L/S1001L01
    rf"{PERSON}/{SHOT}_{SIDE}",  # 001/01_L
    rf"{PERSON}/{SHOT}",  # 001/01
    rf"(?P<person>\d+)_{SIDE}/{SHOT}",  # 001_L/01
    rf"{PERSON}_{SIDE}(_\d+|_{SHOT})?",  # 001_L_1
)
"""The paths, without extension, that need no stated layout. One form must fit a whole set."""

FIELDS = {"*": ".*", "{person}": "(?P<person>[^/]+?)", "{eye}": "(?P<eye>[^/]+?)"}
"""What each special part of a stated layout stands for."""
WORD_ENDS = rf"(?!(?<=\d)\d|(?<={LETTER}){LETTER})"
"""Holds anywhere but inside a number or a word."""

OFFERS = ["{person}/{eye}/*", "*/{person}/{eye}/*", "{person}/{eye}*", "*/{person}_{eye}_*"]
OFFERS += ["{person}_*_{eye}_*", "*/{person}_*", "{person}/*", "*/{person}_{eye}.*", "*/{person}.*"]
OFFERS += ["*/{eye}/{person}.*"]
"""Common layouts. Those that fit are shown to the user, and none is ever chosen for them."""


class Identity(NamedTuple):
    """A person and a side, such as "L" or "R". Each is empty where the path does not tell."""

    person: str = ""
    side: str = ""


def identify(paths: Iterable[str | PathLike[str]], layout: str | None = None) -> list[Identity]:
    """Return the person and the side of each file of a data set.

    Parameters
    ----------
    paths : paths
        All of the set's files, from its top folder.
    layout : str, optional
        The form of a path: ``{person}``, perhaps ``{eye}``, and ``*`` for anything else. Without
        it, every identity is empty unless one of the `PLAIN_FORMS` fits the whole set.

    Examples
    --------
    >>> identify(["001/L/01.bmp", "002/right/01.bmp"])
    [Identity(person='001', side='L'), Identity(person='002', side='R')]
    >>> identify(["week1/001_2_1.png"], "*/{person}_{eye}_*")
    [Identity(person='001', side='2')]
    """
    files = [Path(path) for path in paths]
    if layout:
        return _as_stated([file.as_posix() for file in files], layout)
    for top in common_folder(files), Path():
        names = [file.relative_to(top).with_suffix("").as_posix() for file in files]
        # A picture that lies beside the people's folders, such as a preview, is nobody's.
        in_folders = [name for name in names if "/" in name] or names
        for form in PLAIN_FORMS:
            if all(_read(form, name).person for name in in_folders):
                return [_read(form, name) for name in names]
    return [Identity()] * len(files)


def how_read(paths: Sequence[str | PathLike[str]], identities: Sequence[Identity]) -> str:
    """Say how one path was read or, if none was, how to state the layout."""
    names = [PurePath(path).as_posix() for path in paths]
    for name, who in zip(names, identities, strict=True):
        if who.person:
            return f"Read {name} as {_in_words(who)}. If that is wrong, state the --layout."
    return ask_for_layout(names)


def ask_for_layout(names: list[str]) -> str:
    """Say how to state a layout, which common ones fit these paths, and what each would mean."""
    lines = [
        f"Cannot tell whose eye {names[0]} shows. State the --layout (layout= in Python): "
        "a path with {person} and {eye} in their places, and * for the rest."
    ]
    for layout in OFFERS:
        with suppress(InputError):
            people, sides = zip(*(found := _as_stated(names, layout)), strict=True)
            if all(people) and len(set(people)) > 1 and len(set(sides)) <= 2:
                lines.append(f'  --layout "{layout}" if it shows {_in_words(found[0])}')
    return "\n".join(lines)


def _as_stated(names: list[str], layout: str) -> list[Identity]:
    """Read paths by a user's layout, unless it fits none or would merge left eyes with right."""
    parts = re.split(r"(\{.*?\}|\*)", layout.replace("\\", "/"))
    if sorted(p for p in parts[1::2] if p != "*") not in (["{person}"], ["{eye}", "{person}"]):
        raise InputError(f"the layout {layout} needs {{person}} once, and may have {{eye}} once")
    form = "".join(FIELDS.get(part) or re.escape(part) for part in parts)
    # Next to a star, a field takes a whole word or number, as in "{eye}*" for "left1".
    form = form.replace(").*", f"){WORD_ENDS}.*").replace(".*(?P", f".*{WORD_ENDS}(?P")
    identities = [_read(form, name) for name in names]
    if not any(who.person for who in identities):
        raise InputError(f"no path fits the layout {layout}; one of them is {names[0]}")

    first: dict[Identity, tuple[str, set[str]]] = {}
    for name, who in zip(names, identities, strict=True):
        if who.person and (said := {SIDES[word] for word in re.findall(SIDE, name.lower())}):
            other, other_said = first.setdefault(who, (name, said))
            if not said & other_said:
                raise InputError(
                    f"the layout {layout} takes {other} and {name} for one iris, but they are a "
                    "left and a right eye. Put {eye} where the side stands"
                )
    return identities


def _read(form: str, name: str) -> Identity:
    found = re.fullmatch(form, name, re.IGNORECASE)
    side = found.groupdict().get("eye", "") if found else ""
    return Identity(found["person"] if found else "", SIDES.get(side.lower(), side))


def _in_words(who: Identity) -> str:
    side = f"eye {who.side}" if who.side else "in a portrait or always with the same eye"
    return f"person {who.person}, {side}"
