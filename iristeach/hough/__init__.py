"""Our improvements on Li et al.: only the steps that replace those of `iristeach.li2010`.

Read `method` first: it lists each replacement with the failure that it cures. The other modules
are named after those of the paper's package whose steps they replace.
"""

import lazy_loader

__getattr__, __dir__, _ = lazy_loader.attach(__name__, submod_attrs={"method": ["HOUGH"]})
