"""The method of Li et al.: K-Means, Hough transforms and integro-differential operators."""

from iristeach.hough.method import Hough

__all__ = ["Hough"]
