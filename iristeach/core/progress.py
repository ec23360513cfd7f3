"""The one progress bar, for training, batches, marking and downloads."""

import sys
from typing import Any

from tqdm import tqdm

LOG_SECONDS = 60
"""The time between two drawings of a bar in a file or a pipe."""


def progress_bar(items: Any, unit: str, show: bool = True, **options: Any) -> Any:
    """Return ``items`` wrapped in a `tqdm` bar, which takes the further ``options``.

    A terminal or a notebook draws each state over the last. A log keeps them all, so it gets one
    a minute, and none at all from a shorter run.
    """
    if not (sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel")):
        options |= {"mininterval": LOG_SECONDS, "delay": LOG_SECONDS, "miniters": 1}
    return tqdm(items, unit=unit, disable=not show, **options)
