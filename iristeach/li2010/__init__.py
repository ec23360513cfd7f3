"""The method of Li, Liu, Xiao and Song as published, and nothing else.

"Robust and accurate iris segmentation in very noisy iris images", Image and Vision Computing, 2010.

Read `method` first: it is the paper's flow diagram. Then follow the paper through `regions`
(3.1, 3.2), `voting` (3.3), `circles` (3.3, 3.4), `closed` (4.1), `skin` (4.2), `lids` (5) and
`highlights` (6). Where the paper is silent, a function's notes say "Our reading".

`parameters` lists every threshold, `training` fits the open ones and the skin `model` to labelled
eyes, and `pictures` draws the steps.
"""

from pkgutil import iter_modules

import lazy_loader

_MODULES = [module.name for module in iter_modules(__path__)]
__getattr__, __dir__, _ = lazy_loader.attach(__name__, _MODULES, {"method": ["LI2010"]})
