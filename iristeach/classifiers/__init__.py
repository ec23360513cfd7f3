"""What Tan and Kumar take for granted: pixel classifiers, their training and their files.

`scoring` holds the forward pass and the SVMs' decision functions, `network` backpropagation and
conjugate gradients, `recipe` and `training` the way from labelled eyes to a `Model`, and `model`
and `foreign` its file.
"""

from typing import TYPE_CHECKING

import lazy_loader

if TYPE_CHECKING:
    from iristeach.classifiers.model import Model, PixelClassifier
    from iristeach.classifiers.recipe import Recipe

__all__ = ["Model", "PixelClassifier", "Recipe"]
__getattr__, __dir__, _ = lazy_loader.attach(
    __name__, submod_attrs={"model": ["Model", "PixelClassifier"], "recipe": ["Recipe"]}
)
