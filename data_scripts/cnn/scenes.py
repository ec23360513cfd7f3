"""The stock of pictures from which views are cut: altered portraits, synthetic eyes, clutter."""

from collections import deque
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from iristeach.core.geometry import Ellipse, Pose, fit_circle
from iristeach.core.images import read_image
from iristeach.data import Label, crops, portraits, synthetic

from .clutter import clutter, dark_spots, sparse
from .everyday import Crowd
from .irises import fade_limbus, mirror
from .retouch import RealEye
from .scene import Scene, log_uniform, pack, pick, roughly
from .tables import read_table
from .tracker import Frame, tracked

CLOSED, INFRARED = 0.09, 0.18
"""The share of such scenes."""

RADII = 30, 84
"""Of the iris in a close-up scene, in pixels."""

KEPT = 400
"""How many scenes of each kind a `World` keeps."""


class Sitter(NamedTuple):
    """A train portrait, with the mean radius of its irises."""

    portrait: portraits.Portrait
    scene: Scene
    landmarks: np.ndarray
    radius: float


def sitter(portrait: portraits.Portrait) -> Sitter:
    """Load a portrait."""
    points = portrait.landmarks()
    eyes = [Pose(*fit_circle(points[crops.LIMBUS[side]])) for side in crops.SIDES]
    return Sitter(portrait, Scene(portrait.image(), eyes), points, (eyes[0].r + eyes[1].r) / 2)


def turned_heads(folder: Path) -> list[Scene]:
    """Return the three-quarter views. All that is known of them is roughly where the irises are."""
    scenes = []
    for photo, rows in read_table("turned_heads.csv").items():
        image, irises = read_image(folder / photo), [Ellipse(*row) for row in rows]
        eyes = [Pose(e.x, e.y, (e.a * e.b) ** 0.5) for e in irises]
        scenes.append(Scene(image, eyes, roughly(irises, image.shape), blur=0.8 / eyes[0].r))
    return scenes


def eyeless_parts(person: Sitter) -> list[Scene]:
    """Return what lies above and below the eyes in a portrait."""
    image, points = person.scene.image, person.landmarks
    top, bottom = int(points[18:34, 1].min()) - 25, int(points[18:34, 1].max()) + 25
    across = slice(max(int(points[:, 0].min()) - 60, 0), int(points[:, 0].max()) + 60)
    return [Scene(image[max(top - 400, 0) : top, across]), Scene(image[bottom:, across])]


def mouth(person: Sitter) -> Pose:
    """Return the mouth, posed as the eye that it resembles."""
    lips = person.landmarks[87:104]
    x, y = lips.mean(axis=0)
    return Pose(x, y, np.ptp(lips[:, 0]) / 4.8)


def whole(scene: Scene, rng: np.random.Generator) -> Pose:
    """Return the pose of an iris that would fill much of a scene."""
    x, y = rng.uniform(0.4, 0.6, 2) * scene.image.shape[1::-1]
    return Pose(x, y, rng.uniform(0.2, 0.45) * min(scene.image.shape[:2]))


def retouched(person: Sitter, head: bool, rng: np.random.Generator) -> Scene:
    """Return a person's whole head with small eyes, or a close-up of one eye. Most are altered."""
    sides = crops.SIDES if head else [pick(crops.SIDES, rng)]
    radius = 14 if head else log_uniform(rng, *RADII)
    scale, image = radius / person.radius, person.scene.image
    middle = np.mean([person.landmarks[crops.PUPIL[side]] for side in sides], axis=0)
    size = np.asarray(radius * np.array((36, 42) if head else (9, 6)), np.int32)
    warp = np.c_[scale * np.eye(2), size * (0.5, 0.42 if head else 0.5) - scale * middle]
    image, level = (person.scene.pyramid[1], 2) if scale < 0.55 else (image, 1)
    image = cv2.warpAffine(
        image, warp * (level, level, 1), size.tolist(), None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE
    )
    points, chance = cv2.transform(person.landmarks[None], warp)[0], rng.random(4)
    scene = Scene(image.copy(), [], np.zeros(image.shape[:2], np.uint16))
    scene.closed, scene.infrared = chance[0] < CLOSED, chance[1] < INFRARED
    scene.blur = 0.8 / min(person.radius, radius)
    tan = np.asarray(rng.uniform(0.35, 0.8) ** np.array([1, 1.15, 1.2]), np.float32)
    if tanned := chance[2] < 0.2 and not scene.infrared:
        scene.image = cv2.transform(image, np.diag(tan))
    for side in sides:
        eye = RealEye(crops.labelled(image, points, side, person.portrait), scene, rng)
        if tanned:
            eye.tan(tan)
        if scene.closed or scene.infrared or chance[3] < 0.85:
            eye.alter()
        eye.paste()
    return scene


def rendered(rng: np.random.Generator) -> Scene:
    """Return a synthetic eye from a train seed."""
    radius, chance = log_uniform(rng, *RADII), rng.random(4)
    closed, infrared = bool(chance[0] < CLOSED), bool(chance[1] < INFRARED)
    fixed = {
        "radius": radius,
        "x": 0,
        "y": 0,
        "blur": 0,
        "noise": 0,
        "light": rng.uniform(0.8, 1.2),
    }
    if chance[2] < 0.25:
        fixed |= {"gaze_x": rng.uniform(-1.2, 1.2), "gaze_y": rng.uniform(-0.5, 0.5)}
        widest = 0.8 if infrared else 0.64
        fixed |= {"dilation": rng.uniform(0.14, widest), "opening": rng.uniform(0.3, 1)}
    if chance[3] < 0.12:
        fixed["turn"] = rng.uniform(-50, 50)
    if rng.random() < 0.35 and not infrared:
        fixed["surroundings"] = rng.uniform(0.2, 1)
    if rng.random() < 0.15:  # downcast, with dark irises behind the lashes
        fixed |= {"opening": rng.uniform(0.35, 0.7), "lashes": rng.uniform(0.6, 1)}
        fixed |= {"iris_colour": rng.uniform(0.7, 1), "skin": rng.uniform(0, 0.6)}
    if closed:
        fixed["opening"] = 0
    controls = synthetic.random_controls(int(rng.integers(10**8)), infrared=infrared, **fixed)
    eye = synthetic.render(controls, (int(8.5 * radius), int(6 * radius)))
    limbus, pupil = eye.limbus_ellipse, eye.pupil_ellipse
    assert limbus and pupil and eye.lids
    outline = np.asarray(np.r_[eye.lids[0], eye.lids[1][::-1]] * 16, np.int32)
    gap = cv2.fillPoly(np.zeros_like(eye.labels), [outline], 1, shift=4) > 0
    maps = {"reflection": eye.labels == Label.REFLECTION, "lash": eye.labels == Label.LASH}
    if not eye.closed:
        maps |= {"opening": (gap & (eye.labels > Label.PUPIL)) | eye.disc | eye.sclera}
        maps |= {"disc": eye.disc, "whole iris": limbus.mask(gap.shape)}
        maps |= {"whole pupil": pupil.mask(gap.shape)}
    x, y = eye.lids[0][len(eye.lids[0]) // 2] - (0, 0.3 * radius) if eye.closed else limbus[:2]
    pose = Pose(x, y, radius if eye.closed else (limbus.a * limbus.b) ** 0.5)
    pose = pose._replace(roll=float(np.radians(controls.roll)))
    return Scene(eye.image, [pose], pack(maps, {}), eye.closed, 0.6 / radius, infrared)


class World:
    """All that views are cut from. It keeps making new scenes, and forgets the oldest.

    A decoy is a place with no eye that looks a little like one.
    """

    def __init__(
        self,
        people: list[portraits.Portrait],
        turned: list[Scene],
        crowd: Crowd | None,
        frames: list[Frame],
    ) -> None:
        self.crowd, self.frames = crowd, frames
        rng = np.random.default_rng(0)
        self.sitters, self.turned = [sitter(portrait) for portrait in people], turned
        self.parts = [part for person in self.sitters for part in eyeless_parts(person)]
        self.portraits = [person.scene for person in self.sitters] + turned
        self.face_decoys = [(s, spot) for s in self.portraits for spot in dark_spots(s, 12, rng)]
        self.face_decoys += 5 * [(person.scene, mouth(person)) for person in self.sitters]
        self.face_decoys += [(s, whole(s, rng)) for s in 3 * self.portraits + self.parts]
        self.heads: deque[Scene] = deque(maxlen=KEPT // 2)
        self.real: deque[Scene] = deque(maxlen=KEPT)
        self.rendered: deque[Scene] = deque(maxlen=KEPT)
        self.tracked: deque[Scene] = deque(maxlen=KEPT)
        self.clutter: deque[Scene] = deque(maxlen=KEPT)
        self.decoys: deque[tuple[Scene, Pose]] = deque(maxlen=7 * KEPT)

    def renew(self, rng: np.random.Generator) -> None:
        """Make a few more scenes of every kind."""
        for heap, things in (clutter(self.parts, rng), sparse(rng)):
            self.clutter.append(heap)
            spots = [*things, *dark_spots(heap, 1, rng), whole(heap, rng)]
            self.decoys.extend((heap, spot) for spot in spots)
        self.heads.append(retouched(pick(self.sitters, rng), True, rng))
        for _ in range(2):
            real, drawn = retouched(pick(self.sitters, rng), False, rng), rendered(rng)
            for scene, share in ((real, 0.55), (drawn, 0.25)):
                if scene.infrared:
                    fade_limbus(scene, scene.eyes[0], rng)
                if not scene.closed and rng.random() < share * (0.2 if scene.infrared else 1):
                    mirror(scene, scene.eyes[0], pick(self.clutter, rng).pyramid[1], rng)
            self.real.append(real)
            self.rendered.append(drawn)
            self.tracked.append(tracked(pick(self.frames, rng), log_uniform(rng, *RADII), rng))
