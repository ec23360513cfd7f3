"""Iris segmentation: two classic papers as published, our improvements, and a learned segmenter.

Read `iristeach.li2010` and `iristeach.tan2011` first: they are the papers, and nothing else.

>>> import iristeach
>>> result = iristeach.segment("eye.jpg")  # doctest: +SKIP
>>> result.mask  # True on usable iris  # doctest: +SKIP
"""

from pkgutil import iter_modules
from typing import TYPE_CHECKING

import lazy_loader

from iristeach.core.errors import InputError
from iristeach.methods import method

if TYPE_CHECKING:
    from iristeach.core.method import Method
    from iristeach.core.result import Eye, Result, Status
    from iristeach.pipeline import segment
    from iristeach.tools.batch import segment_files
    from iristeach.tools.comparison import compare
    from iristeach.tools.evaluation import evaluate
    from iristeach.tools.training import train

__version__ = "0.3.0"
__all__ = [
    "Eye",
    "InputError",
    "Method",
    "Result",
    "Status",
    "compare",
    "evaluate",
    "method",
    "segment",
    "segment_files",
    "train",
]

# Imported on first use, so that `iristeach --help` does not wait for NumPy.
_MODULES = [module.name for module in iter_modules(__path__) if module.name != "__main__"]
__getattr__, __dir__, _ = lazy_loader.attach(
    __name__,
    _MODULES,
    {
        "core.result": ["Eye", "Result", "Status"],
        "core.method": ["Method"],
        "tools.comparison": ["compare"],
        "tools.evaluation": ["evaluate"],
        "pipeline": ["segment"],
        "tools.batch": ["segment_files"],
        "tools.training": ["train"],
    },
)
