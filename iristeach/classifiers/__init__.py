"""What Tan and Kumar take for granted: pixel classifiers, their training and their files.

`scoring` holds the forward pass and the SVMs' decision functions, `network` backpropagation and
conjugate gradients, `recipe` and `training` the way from labelled eyes to a `Model`, and `model`
and `foreign` its file.
"""

from pkgutil import iter_modules

import lazy_loader

from iristeach.classifiers.model import Model, PixelClassifier
from iristeach.classifiers.recipe import Recipe

__all__ = ["Model", "PixelClassifier", "Recipe"]

_MODULES = [module.name for module in iter_modules(__path__)]
__getattr__, __dir__, _ = lazy_loader.attach(__name__, _MODULES)
