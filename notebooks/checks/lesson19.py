"""Checks for lesson 19, on the eye's anatomy and near infrared."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage
from skimage import measure

from iristeach.course.exercises import Answer, Case, Checks, compare

check = Checks()


def reference_blob(
    grey: np.ndarray, thresholds: Sequence[float], min_area: int, fill: bool = True, order: int = 1
) -> tuple[float, float, float] | None:
    """Return x, y, r of the roundest dark blob. The lesson uses it until the student's passes."""
    found = []
    for threshold in thresholds:
        dark = ndimage.binary_fill_holes(grey < threshold) if fill else grey < threshold
        for blob in measure.regionprops(measure.label(dark, connectivity=1)):
            if blob.area >= min_area:
                (y, x), r = blob.centroid, blob.equivalent_diameter_area / 2
                roundness = np.mean(np.linalg.norm(blob.coords - (y, x), axis=1) <= r)
                found.append((roundness, (float(x), float(y), float(r))))
    return max(found[::order], key=lambda each: each[0])[1] if found else None


def _row_first(grey: np.ndarray, thresholds: Sequence[float], min_area: int) -> object:
    found = reference_blob(grey, thresholds, min_area)
    return (found[1], found[0], found[2]) if found else None


def _drawn(*rows: str) -> np.ndarray:
    """Turn rows of digits into a picture whose greys are ten times those digits."""
    return 10.0 * np.array([[int(digit) for digit in row] for row in rows])


@check.exercise()
def roundest_blob(answer: Answer) -> None:
    square = _drawn("99999", "99119", "99119", "99999")
    glint = _drawn("9999999", "9911199", "9919199", "9911199", "9999999", "9999999")
    lash = _drawn("11111119", "99999999", "99992229", "99992229", "99992229", "99999999")
    brow = _drawn("11111111", "11111111", "99999999", "99911999", "99911999")
    twins = _drawn("9999999", "9229999", "9229999", "9999119", "9999119")
    corners = _drawn("119999", "119999", "991119", "991119", "991119")
    y, x = np.indices((30, 44))
    oblongs = np.full(x.shape, 90.0)
    for across, down, a, b, grey in (9, 8, 7, 4, 10), (30, 19, 8, 6, 20), (10, 23, 7, 3, 30):
        oblongs[((x - across) / a) ** 2 + ((y - down) / b) ** 2 < 1] = grey
    compare(
        answer,
        reference_blob,
        [
            Case(square, [50], 4),
            Case(square, [50], 5),
            Case(square, [10], 1),
            Case(glint, [50], 4),
            Case(lash, [50], 4),
            Case(lash, [15], 4),
            Case(brow, [50], 4),
            Case(twins, [50], 4),
            Case(twins, [15, 50], 4),
            Case(corners, [50], 5),
            Case(oblongs, [15, 25, 35], 20),
        ],
        mistakes={
            "Fill the holes before you look for blobs.": (
                lambda grey, levels, area: reference_blob(grey, levels, area, fill=False)
            ),
            "Of several equally round blobs, keep the one that you met first.": (
                lambda grey, levels, area: reference_blob(grey, levels, area, order=-1)
            ),
            "Return x (the column) first, and then y (the row).": _row_first,
        },
    )
