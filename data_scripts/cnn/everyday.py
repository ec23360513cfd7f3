"""Everyday faces: eyes behind spectacles and in poor light, and teeth and sunglasses as decoys.

The faces are aligned, so whatever is far from one band of the picture is no eye. That is used
only to label them. Every view is cut at a random place, size and roll, so no network can learn it.
"""

from pathlib import Path

import numpy as np

from iristeach.cnn import finding, labelling
from iristeach.cnn.finding import WORTH_A_LOOK
from iristeach.core.geometry import Ellipse, Pose
from iristeach.core.images import read_image

from .scene import NOTHING_KNOWN, Scene, log_uniform, pick, roughly
from .tables import read_table, rows_of

BAND, RADII = (35, 115), (4, 13)
"""The rows between which the eyes of an aligned face lie, and their iris radii, in pixels."""

ALL_OVER_THE_BAND = [Pose(x, y, 8) for x in range(22, 224, 26) for y in (55, 80, 105)]

EYEWEAR = {row[0]: row[1] for row in rows_of("everyday_eyewear.csv")}
"""Model-labelled, for the faces whose eyes were hard to find: "spectacles" or "sunglasses"."""

MORE_OFTEN = 4
"""A face with eyewear is drawn this many times as often as another."""

PLAINLY_OPEN = 0.95
LENSES = (72, 72), (152, 72)
MOUTH, MOUTH_SPREAD = (112, 160), (12, 6)
SECOND_FACE = 0.0
"""A small eye with more log-odds than this, if it is no mouth, may be that of someone else."""

SPECK = 6
"""Below this radius a decoy, once enlarged, looks too much like a dim and blurred eye."""

TOO_LARGE = 22
"""Nothing with this radius, in pixels, is an iris, even if it lies on an eye."""


def face(path: Path, rows: list[list[float]]) -> Scene:
    """Return a face with the eyes that are labelled in it."""
    image, eyes = read_image(path), [Pose(*row[:4]) for row in rows]
    bits = roughly([Ellipse(x, y, r, r) for x, y, r, _ in eyes], image.shape)
    scene = Scene(image, eyes, bits)
    if len(eyes) < 2 and EYEWEAR.get(path.name) != "sunglasses":
        scene.unsure = list(ALL_OVER_THE_BAND)
    if rows:
        scene.blur = min(row[4] for row in rows)  # the plainer eye tells it best
        scene.closed = None if min(row[5] for row in rows) < PLAINLY_OPEN else False
    if scene.unsure or scene.closed is None:
        bits[BAND[0] : BAND[1]] |= NOTHING_KNOWN
    return scene


def is_no_eye(scene: Scene, place: Pose) -> bool:
    """Say whether a place is certain not to be an iris."""
    clear = (
        np.hypot(place.x - x, place.y - y) > 2.5 * r for x, y, r, _ in scene.eyes + scene.unsure
    )
    return place.r > TOO_LARGE or all(clear)


def near_mouth(place: Pose) -> bool:
    """Say whether a place lies where an aligned face has its mouth."""
    return bool(np.all(np.abs(np.subtract(place[:2], MOUTH)) < 5 * np.array(MOUTH_SPREAD)))


class Crowd:
    """The train split of the everyday faces, and the places in it that fool the shipped networks.

    Attributes
    ----------
    faces : list of Scene
        Those with a labelled eye.
    shaded : list of Scene
        Those in sunglasses.
    tempting, fooling : list of (Scene, Pose)
        What is no eye although the finder votes for it, and although the segmenter agrees.
    """

    def __init__(self, folder: Path) -> None:
        table = read_table("everyday_faces.csv")
        self.everyone: list[Scene] = []
        self.shaded: list[Scene] = []
        self.tempting: list[tuple[Scene, Pose]] = []
        self.fooling: list[tuple[Scene, Pose]] = []
        for path in sorted(folder.glob("*.jpg")):
            scene = face(path, table.get(path.name, []))
            self.everyone += [scene] * (MORE_OFTEN if path.name in EYEWEAR else 1)
            self.shaded += [scene] * (EYEWEAR.get(path.name) == "sunglasses")
            self.add_decoys(scene)
        self.faces = [scene for scene in self.everyone if scene.eyes]

    def add_decoys(self, scene: Scene) -> None:
        """Note the hard negatives of one face."""
        for odds, pose in finding.votes(scene.image, len(scene.image)):
            if not is_no_eye(scene, pose):
                continue
            reading = labelling.look_closely(scene.image, pose) if odds > WORTH_A_LOOK else None
            if reading is None or reading.verdict["no eye"] > 0.5:
                self.tempting.append((scene, pose))
            elif odds > SECOND_FACE and pose.r < RADII[1] and not near_mouth(pose):
                scene.unsure.append(pose)
            elif is_no_eye(scene, reading.seen) and pose.r > SPECK:
                self.fooling += [(scene, pose), (scene, reading.seen)]

    def decoy(self, rng: np.random.Generator) -> tuple[Scene, Pose]:
        """Return a hard negative, a dark lens, a mouth, or any large part of a face."""
        chance = rng.random()
        if chance < 0.55 and (hard := self.fooling if chance < 0.25 else self.tempting):
            return pick(hard, rng)
        if chance < 0.75 and self.shaded:
            x, y = rng.normal(pick(LENSES, rng), 8)
            return pick(self.shaded, rng), Pose(x, y, log_uniform(rng, 14, 48))
        if chance < 0.9:
            x, y = rng.normal(MOUTH, MOUTH_SPREAD)
            return pick(self.everyone, rng), Pose(x, y, log_uniform(rng, 9, 24))
        x, y = rng.normal((112, 90), 30)
        return pick(self.everyone, rng), Pose(x, y, log_uniform(rng, 1.3 * TOO_LARGE, 120))
