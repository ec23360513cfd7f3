"""A picture from which training views are cut, and how its labels are stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import cv2
import numpy as np

from iristeach.cnn.inputs import MAPS
from iristeach.core.geometry import Ellipse, Pose

T = TypeVar("T")
BIT = {name: 1 << place for place, name in enumerate(MAPS)}
UNKNOWN = {name: bit << 8 for name, bit in BIT.items()}
"""Each pixel has a bit for each map, and another that says that its truth is not known."""

NOTHING_KNOWN = sum(UNKNOWN.values())


@dataclass
class Scene:
    """A picture with all its eyes.

    Attributes
    ----------
    bits : uint16 array or None
        Labels, as `pack` stores them.
    blur : float
        σ of the blur that the picture has to begin with, in iris radii.
    closed : bool or None
        None if it is not known.
    infrared : bool or None
        None if it may be photographed either way.
    unsure : list of Pose
        Places that may hold an eye that has no label.
    """

    image: np.ndarray
    eyes: list[Pose] = field(default_factory=list)
    bits: np.ndarray | None = None
    closed: bool | None = False
    blur: float = 0.0
    infrared: bool | None = None
    unsure: list[Pose] = field(default_factory=list)

    @cached_property
    def pyramid(self) -> list[np.ndarray]:
        """The picture, halved again and again."""
        levels = [self.image]
        for _ in range(5):
            levels.append(cv2.pyrDown(levels[-1]))
        return levels


def pack(maps: Mapping[str, np.ndarray], unknown: Mapping[str, np.ndarray]) -> np.ndarray:
    """Store boolean pictures, by the name of their map, as the bits of one picture."""
    planes = [plane * np.uint16(BIT[name]) for name, plane in maps.items()]
    planes += [plane * np.uint16(UNKNOWN[name]) for name, plane in unknown.items()]
    return np.bitwise_or.reduce(planes)


def roughly(irises: Sequence[Ellipse], shape: tuple[int, ...]) -> np.ndarray:
    """Return the labels of a picture of which nothing is known but about where its irises are."""
    inner, outer = np.zeros((2, *shape[:2]), np.uint8)
    for x, y, a, b, angle in irises:
        for plane, size in ((inner, 1.7), (outer, 2.3)):
            cv2.ellipse(plane, ((x, y), (size * a, size * b), np.degrees(angle)), 1, -1)
    bits = pack({"whole iris": inner}, {"whole iris": outer - inner, "disc": outer})
    bits |= UNKNOWN["opening"] | UNKNOWN["reflection"] | UNKNOWN["lash"]
    return bits | outer * np.uint16(UNKNOWN["whole pupil"])


def pick(things: Sequence[T], rng: np.random.Generator) -> T:
    """Return one of ``things``."""
    return things[int(rng.integers(len(things)))]


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    """Return a number between two others, each ratio being as likely as any other."""
    return float(low * (high / low) ** rng.random())


def smooth_noise(
    rng: np.random.Generator, shape: tuple[int, ...], across: float, down: float = 0
) -> np.ndarray:
    """Return noise of about unit strength in blotches of the given size."""
    cells = int(shape[0] / (down or across)) + 2, int(shape[1] / across) + 2
    noise = rng.standard_normal(cells, np.float32)
    return cv2.resize(noise, shape[1::-1], interpolation=cv2.INTER_CUBIC)


def bell(x: np.ndarray, width: float | np.ndarray) -> np.ndarray:
    """Return a bump that is 1 at 0 and has fallen to a third at ``width``."""
    return np.exp(-np.square(x / width))


def ramp(x: np.ndarray, width: float) -> np.ndarray:
    """Return a step from 0 to 1 at 0, spread over ``width``."""
    return (x / width + 0.5).clip(0, 1)
