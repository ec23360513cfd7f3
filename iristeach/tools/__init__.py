"""The command line, and work on many files: batches, evaluation and comparison."""

from pkgutil import iter_modules

import lazy_loader

_MODULES = [module.name for module in iter_modules(__path__)]
__getattr__, __dir__, _ = lazy_loader.attach(__name__, _MODULES)
