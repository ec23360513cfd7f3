"""What Tan and Kumar take for granted: pixel classifiers, their training and their files.

`scoring` holds the forward pass and the SVMs' decision functions, `network` backpropagation and
conjugate gradients, `recipe` and `training` the way from labelled eyes to a `Model`, and `model`
and `foreign` its file.
"""

from iristeach.classifiers.model import Model, PixelClassifier
from iristeach.classifiers.recipe import Recipe

__all__ = ["Model", "PixelClassifier", "Recipe"]
