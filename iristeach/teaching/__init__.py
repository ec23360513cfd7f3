"""The two names that handed-out notebooks and lecturers' courses import.

Everything else for lecturers, the assignments' solutions included, is in the separate
distribution ``iristeach-lecturer``, which a student does not need.
"""
