"""Find eyes of any size and roll: the finder proposes places, and the segmenter checks them."""

from typing import NamedTuple

import cv2
import numpy as np

from iristeach.cnn.inputs import CELL, STRIDE, local_contrast
from iristeach.cnn.labelling import Reading, look_closely, reconsidered
from iristeach.cnn.network import log_odds, shipped, sigmoid
from iristeach.core.framing import CLOSE_UP
from iristeach.core.geometry import Pose, Sighting

GLIMPSE, GLANCE, FINER = 64, 96, 300
"""The longer sides, in pixels, at which a small picture is searched, until it is plainly a
close-up."""

SHRINK = 4
"""A large picture is searched this many times smaller: enough for irises from 20 pixels wide."""

BARELY_SEEN = 3.5
"""The iris radius, in pixels of the searched picture, below which the finder misses some."""

MAX_SEARCHED = 2_000_000
"""The most pixels that the finder is given, which bounds its time and memory."""

COARSEST = 20
"""The search goes on at a third of a large size, or half of a small one, down to this side."""

FAINTEST = -4.0
"""The lowest log-odds at which a cell votes."""

APART = 2.5
"""Two eyes are at least this many iris radii apart."""

ALIKE, PLAIN = 1.5, 9.0
"""Votes whose radii differ by more than this factor are rivals. A vote with more than these
log-odds silences its rivals, and otherwise the segmenter chooses between them."""

WORTH_A_LOOK = -2.0
"""The lowest log-odds of a vote that the segmenter is asked about."""

ALONE, SUBJECT, LEADER, PARTNER = 12.0, 7.0, 6.0, 2.0
"""The summed log-odds of both networks that an eye needs: by itself, as the one large eye of a
close-up, as the surer of a pair, and as the other."""

LARGE = 0.04
"""The subject of a close-up has an iris radius of this share of the longer side, or more."""

PAIR_DISTANCE = 4.5, 15
"""Between the eyes of one face, in iris radii. A turned head brings them together."""

PAIR_SLANT, PAIR_RATIO = np.radians(35), 1.6
"""How far the line between them may be from level, and one radius from the other."""

PAIR_TWIST = np.radians(45)
"""How far their rolls may differ, apart from half a turn: one eye may be read upside down."""


class Vote(NamedTuple):
    """A place that may be an eye, and the finder's log-odds that it is."""

    odds: float
    pose: Pose


class Candidate(NamedTuple):
    """A vote that the segmenter has looked at. ``belief`` is the sum of both log-odds."""

    belief: float
    reading: Reading


def answers(picture: np.ndarray) -> np.ndarray:
    """Return the finder's (6, rows, columns) output for an RGB picture.

    For each cell: the log-odds of an eye, its offset x and y in cells, the logarithm of its iris
    radius, and the cosine and sine of its roll.
    """
    down, across = (-side % STRIDE for side in picture.shape[:2])
    padded = cv2.copyMakeBorder(local_contrast(picture), 0, down, 0, across, cv2.BORDER_CONSTANT)
    return shipped("finder").run(padded, "cells")[0]


def _shrunk(picture: np.ndarray, factor: float) -> np.ndarray:
    """Shrink a picture by exactly ``factor``. Halving comes first, as it is many times quicker."""
    while factor >= 2:
        picture, factor = cv2.resize(picture, None, None, 0.5, 0.5, cv2.INTER_AREA), factor / 2
    return cv2.resize(picture, None, None, 1 / factor, 1 / factor, cv2.INTER_LINEAR)


def votes(image: np.ndarray, side: float, coarsest: float = COARSEST) -> list[Vote]:
    """Search a picture at a longer side of ``side`` pixels, and at coarser levels down to another.

    Every cell that sees an eye votes for its pose. Votes that agree are averaged, and the surest
    comes first.
    """
    longer, shorter = max(image.shape[:2]), min(image.shape[:2])
    level, scale, factor, cast = image, 1.0, longer / side, [np.empty((0, 6))]
    while longer / (scale := scale * factor) >= coarsest and shorter / scale >= 1:
        level = _shrunk(level, factor)
        factor = 3 if longer / scale > FINER else 2
        cells = answers(level)
        rows, columns = np.nonzero(cells[0] > FAINTEST)
        odds, dx, dy, log_r, cos, sin = cells[:, rows, columns]
        x, y = (np.array([columns + dx, rows + dy]) + 0.5) * (CELL * scale) - 0.5
        cast.append(np.array([odds, x, y, np.exp(log_r) * scale, cos, sin]).T)
    left, merged = np.concatenate(cast), []
    while len(left):
        odds, x, y, r, *_ = left[left[:, 0].argmax()]
        distance = np.hypot(left[:, 1] - x, left[:, 2] - y)
        alike = np.abs(np.log(left[:, 3] / r)) < np.log(ALIKE)
        agree = left[alike & (distance < r)]
        weights = sigmoid(agree[:, 0]) ** 2
        x, y, r, cos, sin = (weights @ agree[:, 1:] / weights.sum()).tolist()
        merged.append(Vote(float(odds), Pose(x, y, r, float(np.arctan2(sin, cos)))))
        left = left[(distance > APART * r) | (~alike & (odds < PLAIN))]
    return merged


def candidates(image: np.ndarray, cast: list[Vote]) -> list[Candidate]:
    """Ask the segmenter about each vote that is worth it, and return those it allows, in order."""
    found = []
    for odds, pose in cast:
        if odds > WORTH_A_LOOK:
            reading = look_closely(image, pose)
            if (doubt := reading.verdict["no eye"]) < 0.5:
                found.append(Candidate(odds - log_odds(doubt), reading))
    return sorted(found, key=lambda candidate: -candidate.belief)


def paired(eye: Pose, others: np.ndarray) -> np.ndarray:
    """Say which of (n, 4) poses are as large, far, level and rolled as the other eye of a face."""
    x, y, r, roll = others.T
    offset = (x - eye.x + 1j * (y - eye.y)) * np.exp(-1j * eye.roll) / ((r + eye.r) / 2)
    level = np.abs(offset.imag) < np.tan(PAIR_SLANT) * np.abs(offset.real)
    spaced = (PAIR_DISTANCE[0] < np.abs(offset)) & (np.abs(offset) < PAIR_DISTANCE[1])
    parallel = np.abs(np.cos(roll - eye.roll)) > np.cos(PAIR_TWIST)
    return level & spaced & parallel & (np.abs(np.log(r / eye.r)) < np.log(PAIR_RATIO))


def believed(found: list[Candidate], side: int) -> list[Reading]:
    """Keep the candidates that are eyes, in a picture whose longer side is ``side``.

    Much in a room looks a little like an eye, and every dark crease like a closed one. So an
    eye must have a partner, or be open and beyond doubt, or be the subject of a close-up.
    """
    poses = np.array([reading.seen for _, reading in found]).reshape(-1, 4)
    beliefs = np.array([belief for belief, _ in found])
    kept, taken = np.zeros((2, len(found)), bool)
    for place, (belief, reading) in enumerate(found):
        eye = Pose(*poses[place])
        if taken[place]:
            continue
        partners = paired(eye, poses) & (beliefs > PARTNER) & (belief > LEADER)
        kept[place] |= partners.any() or (belief > ALONE and not reading.closed)
        kept[np.flatnonzero(partners)[:1]] = True
        if kept[place]:  # a later candidate on the same eye is the same eye
            same = np.hypot(poses[:, 0] - eye.x, poses[:, 1] - eye.y) < APART * eye.r
            taken[place + 1 :] |= same[place + 1 :]
    if (kept := kept & ~taken).any():
        return [found[place].reading for place in np.flatnonzero(kept)]
    return [eye for belief, eye in found if belief > SUBJECT and eye.seen.r > LARGE * side][:1]


def _fills(found: list[Candidate], side: int) -> bool:
    """Say whether the surest candidate is beyond doubt, and makes its picture a close-up."""
    return any(belief > ALONE and eye.seen.r > CLOSE_UP * side for belief, eye in found[:1])


def readings(image: np.ndarray) -> list[Reading]:
    """Return the segmenter's reading of each eye in an RGB picture, the surest first.

    The search is repeated more finely if it has found a group, or eyes that it could barely see,
    as there may be more. So it is if the picture is small and not plainly a close-up.
    """
    side = max(image.shape[:2])
    if GLIMPSE < side < SHRINK * FINER:
        glimpsed = [vote for vote in votes(image, GLIMPSE, GLIMPSE - 1) if vote.odds > 0]
        if len(glimpsed) == 1 and _fills(found := candidates(image, glimpsed), side):
            return [found[0].reading]
    most = min(side * np.sqrt(MAX_SEARCHED / (image.shape[0] * image.shape[1])), side)
    first = min(max(side / SHRINK, GLANCE), most)
    found = candidates(image, votes(image, first))
    eyes = believed(found, side)

    if len(eyes) == 1 and _fills(found, side):
        return eyes
    more = len(eyes) > 2 or any(eye.seen.r * first / side < BARELY_SEEN for eye in eyes)
    finer = min(max(2 * first * more, FINER), most)
    if finer <= first:
        return eyes
    found += candidates(image, votes(image, finer))
    return believed(sorted(found, key=lambda candidate: -candidate.belief), side)


def find_eyes(image: np.ndarray) -> list[Sighting]:
    """Return every eye of an RGB picture, open or closed, with its `Reading` as the evidence."""
    eyes = (reconsidered(image, reading) for reading in readings(image))
    return [Sighting(eye.seen, eye.closed, eye) for eye in eyes]
