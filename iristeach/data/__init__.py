"""Eyes with truth: real portraits, synthetic eyes, and labelled folders. `labelled` reads all."""

from typing import TYPE_CHECKING

import lazy_loader

from iristeach.data.sample import Label, Sample

if TYPE_CHECKING:
    from iristeach.data.sources import labelled

__all__ = ["Label", "Sample", "labelled"]
__getattr__, __dir__, _ = lazy_loader.attach(
    __name__,
    ["closeups", "crops", "degrade", "infrared", "portraits", "synthetic"],
    {"sources": ["labelled"]},
)
