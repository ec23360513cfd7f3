"""Checks for lesson 20, on the student's own photograph."""

import numpy as np

from iristeach.core.geometry import Circle
from iristeach.course.exercises import Answer, Case, Checks, compare, expect

check = Checks()


@check.exercise()
def farthest(answer: Answer) -> None:
    for focal_mm, width, metres in (26, 4000, 0.3), (120, 6000, 2.5), (50, 1920, 0.8):
        pixels = width * (focal_mm * 0.0117 / metres) / 36
        mistakes = {
            "That is in millimetres, but it should be in metres.": 1000 * metres,
            "The iris is 11.7 mm across: that is its diameter, not its radius.": 2 * metres,
        }
        expect(answer(pixels, focal_mm, width), metres, tolerance=1e-3, mistakes=mistakes)


def _painted(image: np.ndarray, disc: np.ndarray, axis: int | None = 0) -> np.ndarray:
    return np.where(disc[..., None], image[disc].mean(axis=axis), image).astype(np.uint8)


@check.exercise()
def hide_irises(answer: Answer) -> None:
    image = np.random.default_rng(0).integers(0, 120, (40, 70, 3), dtype=np.uint8)
    image[..., 0] += 130
    both = Circle(18, 20, 9).mask(image.shape) | Circle(50, 21, 8).mask(image.shape)
    compare(
        answer,
        _painted,
        [Case(image[:3, :4], Circle(1, 1, 1).mask((3, 4))), Case(image, both)],
        tolerance=0.025,  # the mean may be rounded either way
        mistakes={
            "That is one grey. Take the mean of each channel, with axis=0.": (
                lambda image, disc: _painted(image, disc, None)
            ),
            "The disc is unchanged, so its pattern can still be seen.": lambda image, disc: image,
        },
    )
