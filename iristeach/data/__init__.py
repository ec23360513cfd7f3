"""Eyes with truth: real portraits, synthetic eyes, and labelled folders. `labelled` reads all."""

from pkgutil import iter_modules
from typing import TYPE_CHECKING

import lazy_loader

from iristeach.data.sample import Label, Sample

if TYPE_CHECKING:
    from iristeach.data.sources import labelled

__all__ = ["Label", "Sample", "labelled"]
_MODULES = [module.name for module in iter_modules(__path__)]
__getattr__, __dir__, _ = lazy_loader.attach(__name__, _MODULES, {"sources": ["labelled"]})
