"""What the lessons stand on. This is the only part of iristeach that uses Jupyter or matplotlib.

`eyes` has the pictures, `plots` the panels, `explorer` the sliders, `exercises` and `checks` the
feedback, and `lab` the student's copies.
"""
