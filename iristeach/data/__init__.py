"""Eyes with their truth: real portraits, synthetic eyes and your own folders."""

from iristeach.data.sample import Label, Sample

__all__ = ["Label", "Sample"]
