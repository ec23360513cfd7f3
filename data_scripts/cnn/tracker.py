"""Real infrared eyes from an eye tracker, with wider pupils, narrower lids and other glints."""

from typing import NamedTuple

import cv2
import numpy as np

from iristeach.core.geometry import Circle, Ellipse, Pose
from iristeach.data import Label, Sample, crops, infrared

from .retouch import WIDE_PUPIL, RealEye
from .scene import BIT, UNKNOWN, Scene, bell, ramp
from .tables import read_table

LID_POINTS = 5
CLOSED = 0.16
"""The share of these scenes in which the eye is shut."""

CORNERS = 1.6
"""Beyond this many iris radii to the side, the labelled lids are not to be trusted."""


class Frame(NamedTuple):
    """A frame with its model-made labels. ``lids`` holds points x, y of the upper, then lower."""

    image: np.ndarray
    limbus: Ellipse
    pupil: Circle
    roll: float
    lids: np.ndarray


def frames() -> list[Frame]:
    """Return the labelled frames of the train people."""
    found = []
    sources = {frame.name: frame for frame in infrared.frames("train")}
    for name, (row,) in read_table("tracker_frames.csv").items():
        x, y, a, b, angle, pupil_x, pupil_y, pupil_r, roll, *points = row
        limbus, pupil = Ellipse(x, y, a, b, angle), Circle(pupil_x, pupil_y, pupil_r)
        lids = np.reshape(points, (2, LID_POINTS, 2))
        found.append(Frame(sources[name].image(), limbus, pupil, roll, lids))
    return found


def frontal(frame: Frame, radius: float) -> Sample:
    """Return a frame warped so that the eye is upright, and its limbus a circle of this radius."""
    x, y, a, b, angle = frame.limbus
    size, r = (int(9 * radius), int(6 * radius)), (a * b) ** 0.5
    axes = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    unsqueeze = axes @ np.diag((r / a, r / b)) @ axes.T
    warp = Pose(0, 0, r, frame.roll).to_patch(size, radius)
    warp[:, :2] = warp[:, :2] @ unsqueeze
    limbus = Circle((size[0] - 1) / 2, (size[1] - 1) / 2, radius)
    warp[:, 2] -= warp[:, :2] @ (x, y)
    image = cv2.GaussianBlur(frame.image, (0, 0), 0.3 * r / radius)
    image = cv2.warpAffine(image, warp, size, borderMode=cv2.BORDER_REPLICATE)

    pupil_x, pupil_y = (warp @ (*frame.pupil[:2], 1)).tolist()
    pupil = Circle(pupil_x, pupil_y, frame.pupil.r * radius / r)
    upper, lower = map(crops.lid_curve, cv2.transform(frame.lids, warp))
    labels = np.zeros(image.shape[:2], np.uint8)
    cv2.fillPoly(labels, [np.r_[upper, lower[::-1]].astype(np.int32)], int(Label.SCLERA))
    disc = limbus.mask(image.shape) & (labels == Label.SCLERA)
    labels[disc] = Label.IRIS
    return Sample("", image, labels, disc, False, limbus, pupil, (upper, lower))


class TrackedEye(RealEye):
    """An eye that is infrared already, and whose pupil and glints are plain."""

    def __init__(self, truth: Sample, scene: Scene, rng: np.random.Generator) -> None:
        super().__init__(truth, scene, rng)
        assert truth.pupil
        pupil, grey = truth.pupil.r / self.limbus.r, self.picture[..., 0]
        self.pupil_range, self.lid_doubt = (pupil - 0.02, pupil + 0.02), 0.06
        around = cv2.morphologyEx(grey, cv2.MORPH_OPEN, np.ones((int(self.limbus.r / 2) | 1,) * 2))
        excess = np.minimum(1.3 * (grey - around) / np.maximum(255 - around, 80), grey / 120 - 1)
        self.glint = excess.clip(0) * (self.depth > 0)

    def alter(self) -> None:
        """Apply a random choice of changes."""
        rng, chance = self.rng, self.rng.random(8)
        if self.closed:
            self.raise_lid(rng.uniform(0, 0.4))
            self.move_lid(0)
        else:
            if chance[0] < 0.15:
                self.new_eyeball(margin=0)
            elif chance[0] < 0.7:
                self.dilate(max(rng.uniform(0.45, WIDE_PUPIL[1]), self.pupil_range[1]))
            if chance[1] < 0.3:
                self.fade_iris()
            if chance[2] < 0.35:
                self.move_lid(rng.uniform(0.5, 0.95))
            if chance[3] < 0.35:
                self.raise_lid(rng.uniform(0.1, 0.45))
            for _ in range(rng.choice(3, p=(0.5, 0.35, 0.15))):
                self.add_glint()
        if chance[4] < 0.4:
            self.bend(rng.uniform(-0.1, 0.16))
        if chance[5] < (0.7 if self.closed else 0.25):
            self.add_lashes(self.closed or chance[5] < 0.12, thick=self.closed)
        if chance[6] < 0.25:  # a cheek so near the lamp that it is burnt out
            self.paint(300, rng.random() * ramp(self.v - self.lower - 0.15, 0.3))
        if chance[7] < 0.15:
            self.paint(0, rng.uniform(0.3, 0.8) * bell(self.v - self.upper, 0.3))

    def fade_iris(self) -> None:
        """Bring the iris nearer to the grey of the sclera, so that only the pupil stands out."""
        iris = ramp(1 - self.to_limbus, 0.2) * ramp(self.to_pupil - self.pupil_range[1], 0.08)
        opacity = iris * ramp(self.depth, 0.1) * (1 - self.glint.clip(0, 1))
        self.paint(0.9 * self.white, self.rng.uniform(0.2, 0.65) * opacity)


def tracked(frame: Frame, radius: float, rng: np.random.Generator) -> Scene:
    """Return a frame as a close-up. Most are altered."""
    truth, closed = frontal(frame, radius), rng.random() < CLOSED
    bits = np.zeros(truth.disc.shape, np.uint16)
    scene = Scene(truth.image, [], bits, closed, blur=0.025, infrared=True)
    eye = TrackedEye(truth, scene, rng)
    if closed or rng.random() < 0.88:
        eye.alter()
    eye.paste()
    bits[bits & BIT["lash"] == 0] |= UNKNOWN["lash"]
    bits[eye.where][np.abs(eye.u) > CORNERS] |= UNKNOWN["opening"]
    bits[bits & BIT["disc"] == 0] |= UNKNOWN["reflection"]
    return scene
