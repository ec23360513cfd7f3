"""The ``nbgrader_config.py`` of a course that release 0.2.0 wrote names this preprocessor."""

from typing import Any


def for_nbgrader(notebook: Any, resources: Any) -> tuple[Any, Any]:
    """Put back the cells that a student has deleted or changed. This needs the lecturer's kit."""
    from iristeach_lecturer import restoring

    return restoring.for_nbgrader(notebook, resources)
