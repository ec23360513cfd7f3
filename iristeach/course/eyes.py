"""The eyes of the lessons: real ones, or synthetic stand-ins when there is no network.

A photograph is downloaded only when a lesson shows it, and the whole course shares a few.
"""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np

from iristeach import data, methods, pipeline
from iristeach.core import framing
from iristeach.core.errors import InputError
from iristeach.core.flow import Flow
from iristeach.core.geometry import Box, Circle
from iristeach.core.method import Method
from iristeach.core.result import Eye, Result
from iristeach.data import Sample, closeups, crops, portraits
from iristeach.data import infrared as frames
from iristeach.data.synthetic import Controls, random_eye, render
from iristeach.methods import MethodLike

# Each real eye, with the synthetic one that stands in for it. All six people are of the dev
# split, so no shipped model was trained on them.
REAL = {
    "grey": ("025f", Controls(identity=11, skin=0.2, iris_colour=0.25)),
    "blue": ("039_03", Controls(identity=12, skin=0.1, iris_colour=0.0)),
    "brown": ("142_03", Controls(identity=13, skin=0.45, iris_colour=0.75)),
    "dark": ("099_03", Controls(identity=14, skin=0.85, iris_colour=0.95)),
    "narrow": ("067_03", Controls(identity=15, skin=0.35, iris_colour=0.85, opening=0.55)),
    "lashes": ("008f", Controls(identity=16, skin=0.2, iris_colour=0.3, lashes=0.9)),
}
SYNTHETIC = {
    "synthetic": Controls(identity=1, iris_colour=0.4),
    "synthetic dark": Controls(identity=2, skin=0.8, iris_colour=0.85),
    "synthetic lashes": Controls(identity=3, iris_colour=0.15, lashes=1.0, opening=0.55),
    "synthetic glare": Controls(identity=4, shot=3, iris_colour=0.6, glasses=True, reflections=4),
    "synthetic sideways": Controls(identity=5, skin=0.45, iris_colour=0.6, gaze_x=0.8, roll=8.0),
    "closed": Controls(identity=6, opening=0.0),
}
NAMES = (*REAL, *SYNTHETIC)

# Each sharp close-up, with its limbus (model-labelled, for framing only) and its stand-in.
CLOSEUPS = {
    "amber": (Circle(271, 209, 102), Controls(identity=21, iris_colour=0.75, reflections=3)),
    "feral": (Circle(131, 123, 65), Controls(identity=22, iris_colour=0.5, reflections=2)),
    "ice": (Circle(122, 134, 47), Controls(identity=23, iris_colour=0.0, reflections=2)),
    "stare": (Circle(262, 174, 114), Controls(identity=24, iris_colour=0.55, reflections=4)),
}
CLOSEUP_RADIUS = 62.0
"""The limbus radius at which `get` frames a close-up: large, but within both papers' ranges."""

Choice = Iterable[str | Sample] | str | PathLike[str]
T = TypeVar("T")
_failures: list[InputError] = []


class Unlabelled(Sample):
    """A picture without truth. Its ``labels`` and ``disc`` are blank, and it is never scored."""

    @classmethod
    def of(cls, name: str, image: np.ndarray, **known: Any) -> "Unlabelled":
        """Wrap an RGB picture. ``known`` are other attributes of a `Sample`."""
        blank = np.zeros(image.shape[:2], np.uint8)
        return cls(name, image, blank, blank.view(bool), exact=False, **known)

    @property
    def closed(self) -> bool:
        """False: blank truth does not mean that the lids hide the iris."""
        return False


@cache
def get(name: str = "grey") -> Sample:
    """Return the 400x300 eye that has one of the `NAMES` or `CLOSEUPS`. It is read-only."""
    if name in SYNTHETIC:
        eye = render(SYNTHETIC[name])
    elif name in CLOSEUPS:
        eye = _framed_closeup(name)
    elif name not in REAL:
        raise InputError(f"no eye {name!r}; choose from {', '.join([*NAMES, *CLOSEUPS])}")
    elif photograph := _photograph(REAL[name][0]):
        eye = crops.crop_eyes(photograph)[0]
    else:
        eye = render(replace(REAL[name][1], radius=52.0))
    eye.image.flags.writeable = False
    return replace(eye, name=name)


@cache
def sharp(name: str = "amber") -> Sample:
    """Return one of the `CLOSEUPS` with all its own pixels, 260 to 512 px wide."""
    image = _fetched(lambda: closeups.image(name))
    limbus, stand_in = CLOSEUPS[name]
    if image is None:
        return replace(render(replace(stand_in, radius=90.0), size=(512, 384)), name=name)
    return Unlabelled.of(name, image, limbus=limbus, credit=closeups.CREDIT)


def gallery() -> tuple[Sample, ...]:
    """Return twelve eyes, both of each of the six people, at random sizes, tilts and places."""
    return dev(len(REAL))


@cache
def dev(people: int = 12) -> tuple[Sample, ...]:
    """Return both eyes of some of the 29 dev people, framed at random. The `REAL` come first."""
    stand_ins = dict(REAL.values())
    everyone = dict.fromkeys([*stand_ins, *(person.name for person in portraits.people("dev"))])
    rng, samples = np.random.default_rng(0), []
    for number, name in enumerate(islice(everyone, people)):
        if photograph := _photograph(name):
            samples += crops.crop_eyes(photograph, rng)
            continue
        fixed: dict[str, Any] = {"identity": 30 + number}
        if name in stand_ins:
            kept = "identity", "skin", "iris_colour", "lashes", "opening", "glasses", "reflections"
            fixed = {key: getattr(stand_ins[name], key) for key in (*kept, "gaze_x", "light")}
        drawn = [random_eye(int(seed), **fixed) for seed in rng.integers(1000, size=2)]
        samples += [replace(eye, person=name) for eye in drawn]
    return tuple(samples)


@cache
def portrait(name: str = "brown") -> Sample:
    """Return the whole face of one of the `REAL` people, with the truth of both eyes."""
    if photograph := _photograph(REAL[name][0]):
        image, landmarks = photograph.image(), photograph.landmarks()
        left, right = (crops.labelled(image, landmarks, side, photograph) for side in crops.SIDES)
        labels, disc = left.labels | right.labels, left.disc | right.disc
        return Sample("portrait", image, labels, disc, exact=False, credit=photograph.credit)
    half = render(replace(REAL[name][1], radius=20.0, x=55.0, y=-20.0), size=(320, 640))
    image, labels, disc = (np.hstack([a, a[:, ::-1]]) for a in (half.image, half.labels, half.disc))
    cv2.ellipse(image, (320, 490), (62, 16), 0, 0, 360, (140, 75, 70), -1, cv2.LINE_AA)  # a mouth
    head = cv2.ellipse(np.zeros_like(image), (320, 320), (225, 300), 0, 0, 360, (1, 1, 1), -1)
    image = np.where(head, image, np.uint8(225))
    return Sample("portrait", image, labels, disc, exact=True, credit=half.credit)


@cache
def infrared(person: str = "p13", number: int = 1) -> Sample:
    """Return a real near-infrared frame with all its own pixels, such as 654x480. It is read-only.

    The dev people are "p13" to "p24". Each has the frames 1 and 2, and most have six or seven.
    """
    frame = frames.frame(person, number)
    if (image := _fetched(frame.image)) is None:
        return _infrared_stand_in(frame)
    image.flags.writeable = False
    return Unlabelled.of(frame.name, image, person=person, credit=frames.CREDIT)


@cache
def infrared_set(split: str = "dev", each: int = 4) -> tuple[Sample, ...]:
    """Return the first frames of each infrared person of a split: by default 44 of 12 people.

    They are all real or all synthetic, so that no person is half the one and half the other.
    """
    chosen = [frame for frame in frames.frames(split) if frame.number <= each]
    if _fetched(lambda: [frame.path() for frame in chosen]):
        return tuple(infrared(frame.person, frame.number) for frame in chosen)
    return tuple(map(_infrared_stand_in, chosen))


@cache
def twice(people: int = 12) -> tuple[Sample, ...]:
    """Return two whole portraits, one after the other, of some of the 21 dev people who have two.

    A stand-in shows only the strip of the face with both eyes.
    """
    known = [name for name, _ in REAL.values()]  # their first portraits are downloaded already
    pairs = sorted(portraits.pairs("dev"), key=lambda pair: pair[0].name not in known)
    chosen = [photograph for pair in pairs[:people] for photograph in pair]
    if images := _fetched(lambda: [photograph.image() for photograph in chosen]):
        return tuple(
            Unlabelled.of(p.name, image, person=p.person, credit=p.credit)
            for p, image in zip(chosen, images, strict=True)
        )
    return tuple(_two_eyes(p.name, p.person, shot) for shot, p in enumerate(chosen))


@cache
def own() -> dict[str, Any]:
    """Return the first twelve eyes of the folder that IRISTEACH_EYES names, if it is set."""
    return choice(Path(folder)) if (folder := os.environ.get("IRISTEACH_EYES")) else {}


def choice(eyes: Choice) -> dict[str, Any]:
    """Return an explorer's menu: each eye, or the name of a lesson eye that is not loaded yet.

    Of a labelled folder, "portraits" or "synthetic", it has the first twelve eyes.
    """
    if isinstance(eyes, str) and eyes in {*NAMES, *CLOSEUPS} - {"synthetic"}:
        eyes = [eyes]
    elif isinstance(eyes, str | PathLike):
        eyes = islice(data.labelled(eyes), 12)
    return dict((e, e) if isinstance(e, str) else (e.name, _with_limbus(e)) for e in eyes)


def is_public(eye: str | Sample) -> bool:
    """Whether an eye is one of the course's, whose picture may be saved with a notebook."""
    photographs = *portraits.CREDITS.values(), closeups.CREDIT, frames.CREDIT
    return isinstance(eye, str) or eye.credit in photographs or eye.credit == get("closed").credit


def sample(eye: str | Sample) -> Sample:
    """Return the eye of a name, or the eye itself."""
    return get(eye) if isinstance(eye, str) else eye


def flow(method: MethodLike, eye: str | Sample, **changes: Any) -> Flow:
    """Return a method's `Flow` on a close-up, resized as `iristeach.segment` would resize it.

    No eye finder runs. ``changes`` go to `Method.replace`.
    """
    chosen, image = methods.method(method).replace(**changes), sample(eye).image
    window = framing.cut_out(image, Box.whole(image.shape), chosen.working_size)
    return Flow(chosen, window.image, window.scale)


def outcomes(eye: Sample, first: Method, second: Method) -> list[Eye] | list[Result]:
    """Run two methods on an eye, and the steps that they share only once.

    The eye finders run only on a portrait, or where the methods differ in them.
    """
    if first.finder != second.finder or eye.name == "portrait":
        return [pipeline.segment(eye.image, method) for method in (first, second)]
    one = flow(first, eye)
    return [replace(one.eye, flow=one), replace((other := one.using(second)).eye, flow=other)]


def _framed_closeup(name: str) -> Sample:
    whole, stand_in = sharp(name), CLOSEUPS[name][1]
    if not isinstance(whole, Unlabelled):
        return render(replace(stand_in, radius=CLOSEUP_RADIUS))
    limbus = CLOSEUPS[name][0]
    scale = CLOSEUP_RADIUS / limbus.r
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    resized = cv2.resize(whole.image, None, fx=scale, fy=scale, interpolation=how)
    x, y, _ = limbus.moved(scale)
    shift = np.array([[1, 0, round(200 - x)], [0, 1, round(150 - y)]], float)
    image = cv2.warpAffine(resized, shift, (400, 300), borderMode=cv2.BORDER_REPLICATE)
    # Beyond the photograph's edge its colours run on, blurred, so that they add no edges.
    inside = cv2.warpAffine(np.ones(resized.shape[:2], np.float32), shift, (400, 300))
    weight = (2 * cv2.blur(inside, (21, 21)) - 1).clip(0)
    image = cv2.blendLinear(image, cv2.stackBlur(image, (121, 121)), weight, 1 - weight)
    centred = Circle(200.0, 150.0, CLOSEUP_RADIUS)
    return Unlabelled.of(name, image, limbus=centred, credit=whole.credit)


@cache
def _infrared_stand_in(frame: frames.Frame) -> Sample:
    identity = 100 + int(frame.person[1:])
    steady: dict[str, Any] = {"radius": 70.0, "glasses": False, "turn": 0.0, "nod": 0.0}
    eye = random_eye(frame.line, identity=identity, infrared=True, light=1.0, **steady)
    return replace(eye, name=frame.name, person=frame.person)


def _two_eyes(name: str, person: str, shot: int) -> Sample:
    """Draw two different irises side by side. Shots 0 and 1 show one person, 2 and 3 the next."""
    first = 200 + shot // 2 * 2
    looks = Controls(
        shot=shot, radius=30.0, iris_colour=first % 7 / 8, dilation=0.3 + shot % 3 / 20
    )
    left, right = (render(replace(looks, identity=first + i), size=(260, 180)) for i in (0, 1))
    image = np.hstack([left.image, right.image[:, ::-1]])
    return Unlabelled.of(name, image, person=person, credit=left.credit)


def _with_limbus(eye: Sample) -> Sample:
    """A mask comes with no limbus, so take the smallest circle round it."""
    if eye.limbus or isinstance(eye, Unlabelled) or eye.name == "portrait":
        return eye
    if eye.closed:
        return replace(eye, limbus=Circle(eye.disc.shape[1] / 2, eye.disc.shape[0] / 2, 50))
    (x, y), r = cv2.minEnclosingCircle(cv2.findNonZero(eye.disc.view(np.uint8)))
    return replace(eye, limbus=Circle(x, y, r))


@cache
def _photograph(name: str) -> portraits.Portrait | None:
    photograph = portraits.catalogue()[name]
    return photograph if _fetched(lambda: (photograph.path(), photograph.landmarks())) else None


def _fetched(fetch: Callable[[], T]) -> T | None:
    """After one download has failed no other is tried, so that nobody waits twice."""
    if _failures:
        return None
    try:
        return fetch()
    except InputError as error:
        _failures.append(error)
        print(f"The photographs are not at hand, so synthetic eyes stand in for them.\n({error})")
        return None
