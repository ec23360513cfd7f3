"""Our improvements on Li et al.: only the steps that replace those of `iristeach.li2010`.

Read `method` first: it lists each replacement with the failure that it cures. The other modules
are named after those of the paper's package whose steps they replace.
"""

from pkgutil import iter_modules

import lazy_loader

_MODULES = [module.name for module in iter_modules(__path__)]
__getattr__, __dir__, _ = lazy_loader.attach(__name__, _MODULES, {"method": ["HOUGH"]})
