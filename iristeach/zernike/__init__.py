"""Our improvements on Tan and Kumar: `iristeach.tan2011` with some of its steps replaced.

Read `method` first, which lists each replacement with the failure that it cures. Then:

- `features` and `training`: classifiers that cope with any light
- `region`: one patch of iris
- `edges`, `contrast`, `centre`, `lids` and `fitting`: the outline
- `cleaning`: pupil and lashes
- `closed`: the test for a closed eye

`refinement` applies the steps after classification to another method's result.
"""

from pkgutil import iter_modules

import lazy_loader

from iristeach.zernike.method import ZERNIKE, ZERNIKE_SVM
from iristeach.zernike.refinement import refine

__all__ = ["ZERNIKE", "ZERNIKE_SVM", "refine"]

_MODULES = [module.name for module in iter_modules(__path__)]
__getattr__, __dir__, _ = lazy_loader.attach(__name__, _MODULES)
