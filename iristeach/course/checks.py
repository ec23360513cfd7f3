"""The checks of the exercises. They are lesson content, and lie in ``checks/`` beside the lessons.

A lesson imports its own as ``iristeach.course.checks.lessonNN``.
"""

from iristeach.course.copies import FOLDER

__path__ = [str(FOLDER / "checks")]
