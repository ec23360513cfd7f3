"""Whose iris a picture shows."""

from collections.abc import Sequence

from iristeach.core.errors import InputError
from iristeach.data.layout import Identity, how_read, identify


def owners(names: Sequence[str], layout: str | None = None) -> dict[str, Identity]:
    """Return the person and the side of each picture whose path names a person."""
    identities = identify(names, layout)
    if not any(who.person for who in identities):
        raise InputError(how_read(names, identities))
    return {name: who for name, who in zip(names, identities, strict=True) if who.person}


def check_unambiguous(found: dict[str, Identity]) -> None:
    """Do nothing: `owners` refuses what is ambiguous."""
