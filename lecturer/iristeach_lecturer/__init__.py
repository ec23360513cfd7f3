"""For lecturers: `assignments` and their `marking`; a class `challenge` and its `ranking`.

This is a distribution of its own, because it holds the solutions.
"""
