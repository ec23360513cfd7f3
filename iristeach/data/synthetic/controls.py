"""Everything that can be chosen about a synthetic eye."""

from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

import numpy as np

from iristeach.errors import InputError


def _control(default: float, low: float, high: float, drawn: tuple[float, float] = ()) -> Any:  # type: ignore[assignment]
    """Declare a field with its allowed range, and a narrower one for random eyes if needed."""
    return field(default=default, metadata={"range": (low, high), "drawn": drawn or (low, high)})


@dataclass(frozen=True)
class Controls:
    """A person and one photograph of their eye.

    Attributes
    ----------
    identity : int
        Seed of the iris texture and of the shape of the lids, lashes and brow.
    skin, iris_colour : float
        From 0 (pale; blue) to 1 (very dark; almost black). The iris passes through grey, green,
        hazel and brown.
    lashes : float
        From 0 (short and sparse) to 1 (long and made up).
    shot : int
        Seed of what changes between photographs: the lamps, the spectacle frame and the noise.
    radius : float
        Of the limbus, in pixels. Random eyes have 36 to 70.
    x, y : float
        The middle of the eye, in pixels from the middle of the picture.
    roll : float
        Tilt of the head, in degrees clockwise.
    gaze_x, gaze_y : float
        Shift of the iris to the right and downwards, in iris radii. It stays a circle.
    dilation : float
        The pupil's radius over the iris's.
    opening : float
        From 0 (closed) to 1 (staring). Random eyes are open: 0.4 or more.
    glasses : bool
        A frame round the eye and a lens that mirrors the lamps.
    reflections : int
        How many lamps the cornea mirrors.
    blur : float
        σ of the defocus, in pixels.
    light : float
        Exposure, 1 being right.
    noise : float
        σ of the sensor noise, white being 1.
    """

    identity: int = _control(0, 0, np.inf)
    skin: float = _control(0.25, 0, 1)
    iris_colour: float = _control(0.4, 0, 1)
    lashes: float = _control(0.5, 0, 1)
    shot: int = _control(0, 0, np.inf)
    radius: float = _control(55.0, 8, 300, drawn=(36, 70))
    x: float = _control(0.0, -2000, 2000, drawn=(-65, 65))
    y: float = _control(0.0, -2000, 2000, drawn=(-50, 50))
    roll: float = _control(0.0, -15, 15)
    gaze_x: float = _control(0.0, -0.85, 0.85)
    gaze_y: float = _control(0.0, -0.3, 0.3)
    dilation: float = _control(0.35, 0.2, 0.65)
    opening: float = _control(0.78, 0, 1, drawn=(0.4, 1))
    glasses: bool = _control(False, 0, 1)
    reflections: int = _control(1, 0, 4)
    blur: float = _control(0.0, 0, 2)
    light: float = _control(1.0, 0.55, 1.25)
    noise: float = _control(0.006, 0, 0.025)

    def __post_init__(self) -> None:
        for control in fields(self):
            value, (low, high) = getattr(self, control.name), control.metadata["range"]
            kind, noun = (Real, "number") if control.type is float else (Integral, "whole number")
            if not (isinstance(value, kind | np.bool_) and low <= value <= high):
                raise InputError(f"{control.name} must be a {noun} in {low}..{high}, not {value!r}")


def random_controls(seed: int, **fixed: Any) -> Controls:
    """Draw each control that is not ``fixed`` evenly from its range. One eye in five has glasses.

    Skin, iris colour and lashes follow from the identity, so that ``identity=7`` with several
    seeds gives several photographs of one person.
    """
    identity = Controls(identity=fixed.get("identity", seed), shot=seed).identity
    person, shot = np.random.default_rng([1, identity]), np.random.default_rng([2, seed])
    drawn: dict[str, Any] = {"identity": identity, "shot": seed}
    for control in fields(Controls):
        if control.type is float:
            rng = person if control.name in ("skin", "iris_colour", "lashes") else shot
            drawn[control.name] = rng.uniform(*control.metadata["drawn"])
    drawn |= {"glasses": shot.random() < 0.2, "reflections": int(shot.integers(5))}
    return Controls(**drawn | fixed)
