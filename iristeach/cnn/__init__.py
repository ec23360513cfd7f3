"""The learned method: one small network finds eyes, and two more label their pixels."""

from pkgutil import iter_modules

import lazy_loader

from iristeach.cnn.finding import find_eyes
from iristeach.cnn.method import CNN, CnnParameters
from iristeach.cnn.network import load_model

__all__ = ["CNN", "CnnParameters", "find_eyes", "load_model"]

_MODULES = [module.name for module in iter_modules(__path__)]
__getattr__, __dir__, _ = lazy_loader.attach(__name__, _MODULES)
