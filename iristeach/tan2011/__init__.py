"""The method of Tan and Kumar as published: classify each pixel, then refine and clean the mask.

C.-W. Tan and A. Kumar, "Automated segmentation of iris images using visible wavelength face
images", CVPR Workshops, 2011.

Read `method` first, which is the paper's figure 2. Then, in the paper's order:

- `sclera`: the 22 colour features (2.1.1)
- `moments` and `iris`: Zernike moments and the 9 iris features (2.1.2)
- `classification`: the networks and the support vector machines (2.2)
- `centre`, `boundary` and `lids`: the outline (2.3.1 to 2.3.3)
- `cleaning`: reflections, pupil and lashes (2.3.4 to 2.3.6)

`parameters` holds the thresholds. Our improvements are in `iristeach.zernike`.
"""

from pkgutil import iter_modules

import lazy_loader

from iristeach.tan2011.method import TAN2011, TAN2011_SVM

__all__ = ["TAN2011", "TAN2011_SVM"]

_MODULES = [module.name for module in iter_modules(__path__)]
__getattr__, __dir__, _ = lazy_loader.attach(__name__, _MODULES)
