"""The method of Tan and Kumar: classify each pixel, then refine the outline and clean the mask.

C.-W. Tan and A. Kumar, "Automated segmentation of iris images using visible wavelength face
images", CVPR Workshops, 2011. Each module holds one step; `pipeline` joins them.
"""

from iristeach.zernike.model import Model
from iristeach.zernike.pipeline import Zernike, ZernikeParameters, ZernikeSvm
from iristeach.zernike.refinement import refine

__all__ = ["Model", "Zernike", "ZernikeParameters", "ZernikeSvm", "refine"]
