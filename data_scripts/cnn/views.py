"""Cut random training views out of scenes, and photograph them badly."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from iristeach.cnn.inputs import CELL, MAPS, PATCH, PATCH_RADIUS, Pose, local_contrast, standardise

from .retouch import smooth_noise
from .scenes import Scene

T = TypeVar("T")
VIEW = 96, 80
RADII = 2.2, 19
"""The finder's training view, and the iris radii in it to which it learns to answer."""

GRAIN = np.random.default_rng(0).standard_normal((400, 400, 3), np.float32)
GRAIN += GRAIN[..., :1]


class World(NamedTuple):
    """All that views are cut from. A decoy is a place with no eye at which the finder fires."""

    faces: list[Scene]
    rendered: list[Scene]
    eyeless: list[Scene]
    decoys: list[tuple[Scene, Pose]]


def pick(things: Sequence[T], rng: np.random.Generator) -> T:
    """Return one of ``things``."""
    return things[int(rng.integers(len(things)))]


def anywhere(scene: Scene, rng: np.random.Generator, zoom: tuple[float, float], r: float) -> Pose:
    """Return a random place, which a view with an iris radius of ``r`` magnifies by ``zoom``."""
    x, y = rng.uniform(0.1, 0.9, 2) * scene.image.shape[1::-1]
    return Pose(x, y, r / np.exp(rng.uniform(*np.log(zoom))), rng.normal(0, 0.6))


def framing(pose: Pose, size: tuple[int, int], r: float, rng: np.random.Generator) -> np.ndarray:
    """Return `Pose.to_patch`, a little stretched and sheared, and mirrored half of the time."""
    stretch = np.diag((rng.choice((-1, 1)), 1)) @ (
        np.eye(2) + rng.normal(0, rng.choice((0.04, 0.12)), (2, 2))
    )
    middle = (np.array(size) - 1) / 2
    warp = stretch @ pose.to_patch(size, r)
    warp[:, 2] += middle - stretch @ middle
    return warp


def cut(
    scene: Scene, warp: np.ndarray, size: tuple[int, int], behind: np.ndarray | None = None
) -> np.ndarray:
    """Warp a scene without aliasing. Past its edge lies ``behind``, or its last pixels."""
    level = int(np.clip(-np.log2(abs(np.linalg.det(warp[:, :2]))) / 2 + 0.1, 0, 4))
    border = cv2.BORDER_REPLICATE if behind is None else cv2.BORDER_TRANSPARENT
    warp = warp * (2**level, 2**level, 1)
    return cv2.warpAffine(scene.pyramid[level], warp, size, behind, cv2.INTER_LINEAR, border)


def photograph(view: np.ndarray, r: float, blur: float, rng: np.random.Generator) -> np.ndarray:
    """Change light, colour, focus and noise. ``r`` is the iris radius and ``blur`` σ, in pixels."""
    chance, picture = rng.random(6), view * np.float32(1 / 255)
    if chance[0] < 0.7:
        shade = rng.uniform(0, 0.6) * smooth_noise(rng, view.shape, r * rng.uniform(2, 8))
        if chance[0] < 0.15:  # a hard shadow
            shade -= rng.random() * (smooth_noise(rng, view.shape, 5 * r) * 6 - 2).clip(0, 1)
        picture *= cv2.merge([np.exp(shade)] * 3)
    picture = cv2.pow(picture, np.exp(rng.normal(0.1, 0.3)))
    grey = np.tile(rng.dirichlet((2, 1, 0.5)), (3, 1))  # near infrared is most like red
    colour = 0 if chance[1] < 0.15 else rng.uniform(0.35, 1.35)
    cast = np.exp(rng.normal(0, 0.14, (3, 1)) * (colour > 0))
    exposure = rng.uniform(0.25, 0.75) / (cv2.mean(picture)[0] + 0.02) if chance[2] < 0.6 else 1
    mix = exposure * cast * (grey + colour * (np.eye(3) - grey))
    picture = cv2.threshold(cv2.transform(picture, mix), 1, 1, cv2.THRESH_TRUNC)[1]
    if chance[5] < 0.25:  # crushed blacks
        picture = (picture - rng.uniform(0, 0.4) * cv2.mean(picture)[1]).clip(0)
    if blur > 0.3:
        picture = cv2.GaussianBlur(picture, (0, 0), blur * rng.uniform(0.8, 1.2), sigmaY=blur)
    gain = rng.uniform(0.1, 0.6) if chance[3] < 0.4 else 1
    haze = (1 - gain) * rng.uniform(0, 0.35) * cast ** rng.normal()
    picture = cv2.transform(picture, 255 * np.c_[gain * np.eye(3), haze])
    y, x = rng.integers(250, size=2)
    grain = GRAIN[y : y + view.shape[0], x : x + view.shape[1]]
    noise = 5 * rng.random() ** 2 * gain**0.5
    result = cv2.addWeighted(picture, 1, grain, noise, 0, dtype=cv2.CV_8U)
    if chance[4] < 0.2:
        jpeg = cv2.imencode(".jpg", result, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 95))))
        return np.asarray(cv2.imdecode(jpeg[1], cv2.IMREAD_COLOR))
    return result


def backdrop(world: World, size: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """Return a view with no eye in it."""
    scene = pick(world.eyeless, rng)
    return cut(scene, framing(anywhere(scene, rng, (0.2, 1.3), 1), size, 1, rng), size)


def intrude(
    view: np.ndarray, eyes: list[Pose], world: World, rng: np.random.Generator
) -> np.ndarray:
    """Let clutter or darkness cover the view beyond a line that stays clear of the eyes."""
    angle, size = rng.uniform(0, 2 * np.pi), view.shape[1::-1]
    cos, sin = float(np.cos(angle)), float(np.sin(angle))
    start = max(e.x * cos + e.y * sin + e.r * rng.uniform(1.4, 3 + 2 * abs(cos)) for e in eyes)
    y, x = np.ogrid[: size[1], : size[0]]
    cover = np.asarray((x * cos + y * sin - start) / rng.uniform(1, 8), np.float32).clip(0, 1)
    other = backdrop(world, size, rng) // int(rng.choice((1, 1, 4, 12)))
    return cv2.blendLinear(other, view, cover, 1 - cover)


def finder_example(world: World, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return an input, and per cell: is it an eye, four pose targets and two weights."""
    chance, r = rng.random(6), np.exp(rng.uniform(*np.log(RADII)))
    view, eyes = backdrop(world, VIEW, rng), []
    window = np.array(VIEW)
    if chance[0] < 0.3:  # the small pictures at the top of a pyramid
        window = np.minimum(
            np.asarray(np.maximum(r * rng.uniform(3, 11), 16) * np.r_[1, 0.8], np.int32), VIEW
        )
    if chance[1] < 0.66:
        scene = pick(world.faces if chance[2] < 0.75 else world.rendered, rng)
        roll = rng.normal(0, 0.3) if chance[3] < 0.85 else rng.uniform(-1.65, 1.65)
        if len(scene.eyes) == 2 and rng.random() < 0.1:  # a whole head is no eye
            r = rng.uniform(0.5, 2)
        elif rng.random() < (0.25 if scene.eyes[0].r > 40 else 0.04):  # nor is a pupil
            r = rng.uniform(27, 70)
        warp = framing(pick(scene.eyes, rng)._replace(roll=roll), VIEW, r, rng)
        warp[:, 2] += window * (rng.beta(1.3, 1.3, 2) * 1.06 - 0.03) - np.divide(VIEW, 2)
        view = cut(scene, warp, VIEW, view if chance[4] < 0.6 else None)
        zoom = abs(np.linalg.det(warp[:, :2])) ** 0.5
        roll = np.arctan2(-warp[0, 1], warp[1, 1])
        eyes = [Pose._make([*warp @ (e.x, e.y, 1), e.r * zoom, roll]) for e in scene.eyes]
        if chance[5] < 0.4:
            view = intrude(view, eyes, world, rng)
    elif world.decoys and chance[2] < 0.6:
        scene, pose = pick(world.decoys, rng)
        warp = framing(pose._replace(roll=rng.normal(0, 0.15)), VIEW, r, rng)
        warp[:, 2] += window * rng.uniform(0.25, 0.75, 2) - np.divide(VIEW, 2)
        view = cut(scene, warp, VIEW)
    view = photograph(view, r, r * random_blur(rng), rng)[: window[1], : window[0]]
    padded = np.zeros((*VIEW[::-1], 3), np.float32)
    padded[: window[1], : window[0]] = local_contrast(view)
    return padded, _cell_targets(eyes, window)


def _cell_targets(eyes: list[Pose], window: np.ndarray) -> np.ndarray:
    y, x = np.indices((VIEW[1] // CELL, VIEW[0] // CELL)) * CELL + (CELL - 1) / 2
    targets = np.zeros((7, *x.shape), np.float32)
    targets[5] = 1
    for eye in (eye for eye in eyes if eye.r < 26):
        distance = np.hypot(x - eye.x, y - eye.y)
        near = distance < max(1.3 * eye.r, 10)
        targets[5, near] = 0  # close to an eye either answer will do
        if 2 < eye.r < 24 and np.all(np.abs(eye[:2] - window / 2) < window / 2 + 0.3 * eye.r):
            hit = distance < max(0.6 * eye.r, 5.7)
            targets[0, hit], targets[5, hit] = 1, 4 / max(hit.sum(), 1)
            targets[1:3, near] = (eye.x - x[near]) / CELL, (eye.y - y[near]) / CELL
            targets[3:5, near] = [[np.log(eye.r)], [eye.roll]]
            targets[6, near] = (0.3 + hit[near]) / max(near.sum(), 1)
    return targets


def random_blur(rng: np.random.Generator) -> float:
    """Return σ in iris radii: mostly slight, now and then hopeless."""
    return rng.random() * (0.03, 0.03, 0.05, 0.08, 0.12, 0.12, 0.35)[rng.integers(7)]


def add_hair(view: np.ndarray, bits: np.ndarray, rng: np.random.Generator) -> None:
    """Let a few strands fall across a patch, in place. They are labelled as lashes."""
    t, count = np.linspace(-1, 1, 9), (rng.integers(1, 9), 1)
    slant, bend = rng.normal(rng.normal(0, 25), 8, count), rng.normal(0, 8, count)
    x = rng.normal(rng.uniform(0, PATCH[0]), 14, count) + slant * t + bend * t**2
    points = np.stack(np.broadcast_arrays(x, (t + 1) * PATCH[1] / 2), -1).astype(np.int32)
    hair = np.zeros(bits.shape, np.uint8)
    cv2.polylines(hair, list(points), False, int(rng.integers(110, 256)), 1, cv2.LINE_AA)
    colour = rng.random() ** 2 * np.array([190, 150, 110])
    view[:] = view + (colour - view) * (hair / 255)[..., None]
    bits[hair > 127] |= 1 << MAPS.index("lash")


def frame(
    eye: Pose, sides: np.ndarray, reach: tuple[float, float], rng: np.random.Generator
) -> np.ndarray:
    """Return 1 inside a photograph that ends ``reach`` radii from the eye on some sides."""
    rows, columns = np.ogrid[: PATCH[1], : PATCH[0]]
    inside = np.ones(PATCH[::-1], np.uint8)
    for angle in sides * np.pi / 2 + rng.normal(0, 0.25):
        along = (columns - eye.x) * np.cos(angle) + (rows - eye.y) * np.sin(angle)
        inside &= along < eye.r * rng.uniform(*reach)
    return inside


def segmenter_example(world: World, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Return an input, its labels as bits, its place in `VERDICTS` and its blur in radii."""
    chance, blur = rng.random(5), random_blur(rng)
    if chance[0] < 0.82:
        scene = pick(world.faces if chance[1] < 0.66 else world.rendered, rng)
        eye, verdict = pick(scene.eyes, rng), int(scene.closed)
    else:
        scene, eye = pick(world.decoys, rng)
        eye, verdict = (anywhere(scene, rng, (0.2, 3), 20) if chance[1] < 0.25 else eye), 2
    error = rng.normal(0, (0.12, 0.12, 0.09, 0.16)) * (2.2 if chance[2] < 0.2 else 1)
    x, y = eye[:2] + eye.r * error[:2]
    guess = Pose(x, y, eye.r * np.exp(error[2]), eye.roll + error[3])
    warp, r = framing(guess, PATCH, PATCH_RADIUS, rng), PATCH_RADIUS * eye.r / guess.r
    view, (x, y) = cut(scene, warp, PATCH), warp @ (eye.x, eye.y, 1)
    bits = np.zeros(PATCH[::-1], np.uint16)
    if scene.bits is not None:
        bits = cv2.warpAffine(scene.bits, warp, PATCH, flags=cv2.INTER_NEAREST)
    if chance[3] < 0.15:
        view = intrude(view, [Pose(x, y, r)], world, rng)
        bits |= 1 << 8  # it may hide a corner of the eye
    if rng.random() < 0.07:
        add_hair(view, bits, rng)
    if chance[4] > (0.75 if verdict == 2 else 0.95):  # the iris, or its double, fills the frame
        inside = frame(Pose(x, y, r), np.arange(4), (0.6, 2), rng)
    else:
        sides = rng.integers(4, size=rng.integers(1, 4) if chance[4] < 0.28 else 0)
        inside = frame(Pose(x, y, r), sides, (0.2, 3), rng)
    bits[inside == 0] |= 0b111011 << 8  # out there, only the whole iris can be inferred
    patch = standardise(photograph(view, r, r * blur, rng), inside)
    return (
        patch,
        bits.astype(np.int16),
        np.array(verdict),
        np.asarray(np.hypot(blur, scene.blur), np.float32),
    )
