"""The one error that iristeach raises."""

from collections.abc import Sequence


class InputError(ValueError):
    """A file, array or parameter cannot be used. The message names it and the cause."""


def check_choice(name: str, value: object, choices: Sequence[str]) -> None:
    """Do for an argument from Python what ``choices`` does for one from the shell."""
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
