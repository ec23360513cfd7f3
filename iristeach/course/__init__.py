"""What the lessons stand on. This is the only part of iristeach that uses Jupyter or matplotlib.

`eyes` has the pictures, `plots` the panels, `explorer` the sliders, `exercises` and `checks` the
feedback, and `lab` the student's copies.
"""

from pkgutil import iter_modules

import lazy_loader

_MODULES = [module.name for module in iter_modules(__path__)]
__getattr__, __dir__, _ = lazy_loader.attach(__name__, _MODULES)
