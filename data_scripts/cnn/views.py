"""Cut a random training example for each network out of the world's scenes."""

from collections.abc import Sequence

import cv2
import numpy as np

from iristeach.cnn import inputs
from iristeach.cnn.inputs import CELL, PATCH, PATCH_RADIUS, VERDICTS
from iristeach.core.geometry import Pose

from .camera import photograph
from .scene import BIT, NOTHING_KNOWN, UNKNOWN, Scene, log_uniform, pick
from .scenes import INFRARED, World

Size = tuple[int, int]
Example = tuple[np.ndarray, ...]

VIEW = 96, 80
RADII = 2.2, 21
"""The finder's training view, and the iris radii in it to which it learns to answer."""

CROPS = {96: (31, 41), 128: (41, 56), 192: (56, 84)}
"""The sides of the refiner's training crops, and the iris radii in each."""

EVERYDAY, TRACKED = 0.22, 0.15
"""About the share of eyes that come from the everyday faces, and from the eye tracker. The finder
gets more of the first, and the refiner none, as their irises are small."""

SOFT = 0.06
"""A scene that has more blur than this, in iris radii, is given little more."""


def framing(pose: Pose, size: Size, r: float, rng: np.random.Generator) -> np.ndarray:
    """Return `Pose.to_patch`, sheared a little, at times foreshortened, and mirrored or not."""
    narrow = log_uniform(rng, 0.58, 1.5) ** 0.5 if rng.random() < 0.15 else 1
    shear = np.eye(2) + rng.normal(0, rng.choice((0.03, 0.03, 0.1)), (2, 2))
    cos, sin = np.cos(pose.roll), np.sin(pose.roll)
    turn = np.array([[cos, sin], [-sin, cos]])
    squeeze = turn @ np.diag((narrow, 1 / narrow)) @ turn.T
    stretch = np.diag((rng.choice((-1, 1)), 1)) @ shear @ squeeze
    middle = (np.array(size) - 1) / 2
    warp = stretch @ pose.to_patch(size, r)
    warp[:, 2] += middle - stretch @ middle
    return warp


def warped(pose: Pose, warp: np.ndarray) -> Pose:
    """Return the pose of an eye after its picture is warped."""
    x, y = warp @ (pose.x, pose.y, 1)
    across, down = warp[:, :2] @ (-np.sin(pose.roll), np.cos(pose.roll))
    zoom = abs(warp[0, 0] * warp[1, 1] - warp[0, 1] * warp[1, 0]) ** 0.5
    return Pose(x, y, pose.r * zoom, np.arctan2(-across, down))


def cut(scene: Scene, warp: np.ndarray, size: Size, behind: np.ndarray | None = None) -> np.ndarray:
    """Warp a scene without aliasing. Past its edge lies ``behind``, or its last pixels."""
    level = int(min(max(-np.log2(warped(Pose(0, 0, 1), warp).r) + 0.1, 0), 5))
    border = cv2.BORDER_REPLICATE if behind is None else cv2.BORDER_TRANSPARENT
    warp = warp * (2**level, 2**level, 1)
    return cv2.warpAffine(scene.pyramid[level], warp, size, behind, cv2.INTER_LINEAR, border)


def cut_bits(scene: Scene, warp: np.ndarray, size: Size) -> np.ndarray:
    """Warp a scene's labels."""
    if scene.bits is None:
        return np.zeros(size[::-1], np.uint16)
    return cv2.warpAffine(scene.bits, warp, size, flags=cv2.INTER_NEAREST)


def anywhere(scene: Scene, rng: np.random.Generator, zoom: tuple[float, float], r: float) -> Pose:
    """Return a random place, which a view with an iris radius of ``r`` magnifies by ``zoom``."""
    x, y = rng.uniform(0.1, 0.9, 2) * scene.image.shape[1::-1]
    return Pose(x, y, r / log_uniform(rng, *zoom), any_roll(rng))


def any_roll(rng: np.random.Generator) -> float:
    """Return a roll: mostly near upright, often that of a picture stored on its side, or any."""
    chance = rng.random()
    if chance < 0.2:
        return rng.uniform(-np.pi, np.pi)
    return rng.normal(0, 0.3) + np.pi / 2 * int(rng.integers(1, 4)) * (chance < 0.35)


def random_blur(rng: np.random.Generator) -> float:
    """Return σ in iris radii: mostly slight, now and then hopeless."""
    return rng.random() * pick(
        (0.02, 0.03, 0.03, 0.05, 0.05, 0.08, 0.08, 0.12, 0.12, 0.12, 0.35), rng
    )


def backdrop(world: World, size: Size, rng: np.random.Generator) -> np.ndarray:
    """Return a view with no eye in it."""
    scene = pick(world.clutter if rng.random() < 0.75 else world.parts, rng)
    return cut(scene, framing(anywhere(scene, rng, (0.2, 1.3), 1), size, 1, rng), size)


def decoy(world: World, rng: np.random.Generator) -> tuple[Scene, Pose]:
    """Return a place that is no eye, at any roll."""
    if world.crowd and rng.random() < 0.45:
        scene, pose = world.crowd.decoy(rng)
        return scene, pose._replace(roll=pick((pose.roll, any_roll(rng)), rng))
    scene, pose = pick(world.decoys if rng.random() < 0.6 else world.face_decoys, rng)
    return scene, pose._replace(roll=any_roll(rng))


def intrude(
    view: np.ndarray, eyes: list[Pose], world: World, rng: np.random.Generator
) -> np.ndarray:
    """Let clutter, a wall or darkness cover the view beyond a line that stays clear of the eyes."""
    angle, size = rng.uniform(0, 2 * np.pi), view.shape[1::-1]
    cos, sin = float(np.cos(angle)), float(np.sin(angle))
    start = max(e.x * cos + e.y * sin + e.r * rng.uniform(1.3, 4) for e in eyes)
    y, x = np.ogrid[: size[1], : size[0]]
    cover = np.asarray((x * cos + y * sin - start) / rng.uniform(1, 8), np.float32).clip(0, 1)
    other = backdrop(world, size, rng) // pick((1, 1, 4, 12), rng)
    return cv2.blendLinear(~other if rng.random() < 0.3 else other, view, cover, 1 - cover)


def cut_out(view: np.ndarray, kept: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return what is ``kept`` of a view on a plain ground, mostly black."""
    ground = np.full_like(view, pick((0, 0, 0, 255, int(rng.integers(256))), rng))
    opacity = cv2.GaussianBlur(kept.astype(np.float32), (3, 3), rng.uniform(0.3, 0.8))
    return cv2.blendLinear(view, ground, opacity, 1 - opacity)


def in_infrared(scene: Scene, rng: np.random.Generator) -> bool:
    """Say whether to photograph a scene in infrared. Grey must be no sign of an eye."""
    return rng.random() < INFRARED if scene.infrared is None else scene.infrared


def wide_open(bits: np.ndarray) -> bool:
    """Say whether enough of an iris shows to be known when it is cut out."""
    shown, whole = (np.count_nonzero(bits & BIT[name]) for name in ("disc", "whole iris"))
    return bool(shown > 0.6 * whole)


def round_hole(pose: Pose, size: Size) -> np.ndarray:
    """Return a boolean picture of the disc that an iris would cover at a pose."""
    y, x = np.ogrid[: size[1], : size[0]]
    return np.hypot(x - pose.x, y - pose.y) < pose.r


def finder_example(world: World, rng: np.random.Generator) -> Example:
    """Return an input, and per cell: is it an eye, five pose targets and two weights."""
    chance, r = rng.random(7), log_uniform(rng, *RADII)
    window, behind, isolated = np.array(VIEW), None, chance[6] < 0.07
    if chance[0] < 0.35 or isolated:  # the small pictures at the top of a pyramid
        r = log_uniform(rng, 5, RADII[1])
        sides = r * log_uniform(rng, 2.2, 11) * rng.uniform(0.8, 1.2, 2)
        window = np.clip(sides, 12, VIEW).astype(int)
    place = window * (rng.beta(1.3, 1.3, 2) * 1.06 - 0.03)
    if window.max() < 3.6 * r or chance[1] >= 0.62:
        place = window * rng.uniform(0.33, 0.67, 2)
    if chance[1] < 0.62:
        close_ups = [world.real, world.real, world.rendered]
        heads = [world.heads, world.heads, world.turned or world.heads]
        kind: Sequence[Scene] = pick(close_ups if chance[2] < r / 18 or isolated else heads, rng)
        if (source := rng.random()) < TRACKED * r / 9:
            kind = world.tracked
        elif world.crowd and source > 1 - 1.5 * EVERYDAY and r < 14 and not isolated:
            kind = world.crowd.faces
        scene = pick(kind, rng)
        pose = pick(scene.eyes, rng)._replace(roll=any_roll(rng))
        if len(scene.eyes) == 2 and chance[3] < 0.08:  # a whole head is no eye
            r = rng.uniform(0.5, 2)
        elif len(scene.eyes) == 1 and chance[3] < 0.1:  # nor is a pupil
            r, isolated = rng.uniform(29, 60), False
        behind = backdrop(world, VIEW, rng) if chance[4] < 0.5 else None
    elif chance[1] < 0.85:
        scene, pose = decoy(world, rng)
    else:
        scene = pick(world.clutter if chance[2] < 0.6 else world.portraits, rng)
        pose = anywhere(scene, rng, (0.2, 1.3) if chance[2] < 0.6 else (0.06, 0.6), r)
    warp = framing(pose, VIEW, r, rng)
    warp[:, 2] += place - np.divide(VIEW, 2)
    view, bits = cut(scene, warp, VIEW, behind), cut_bits(scene, warp, VIEW)
    eyes = [warped(eye, warp) for eye in scene.eyes]
    if chance[1] < 0.62 and chance[5] < 0.35:
        view = intrude(view, eyes, world, rng)
    glints = bits & BIT["reflection"] > 0
    blur = random_blur(rng) * (0.3 if isolated or scene.blur > SOFT else 1)
    view = photograph(view, r, r * blur, rng, in_infrared(scene, rng), glints)
    if isolated and chance[1] < 0.62 and wide_open(bits):
        view = cut_out(view, bits & BIT["disc"] > 0, rng)
    elif isolated and not eyes:
        view = cut_out(view, round_hole(warped(pose, warp), VIEW), rng)
    padded = np.zeros((*VIEW[::-1], 3), np.float32)
    padded[: window[1], : window[0]] = inputs.local_contrast(view[: window[1], : window[0]])
    return padded, _cell_targets(eyes, [warped(place, warp) for place in scene.unsure], window)


def _cell_targets(eyes: list[Pose], unsure: list[Pose], window: np.ndarray) -> np.ndarray:
    y, x = np.indices((VIEW[1] // CELL, VIEW[0] // CELL)) * CELL + (CELL - 1) / 2
    targets = np.zeros((8, *x.shape), np.float32)
    targets[6] = 1
    for place in (place for place in unsure if place.r > 1.5):
        targets[6, np.hypot(x - place.x, y - place.y) < max(2.5 * place.r, 10)] = 0
    for eye in (eye for eye in eyes if 1.5 < eye.r < 29):
        distance = np.hypot(x - eye.x, y - eye.y)
        near = distance < max(1.3 * eye.r, 10)
        targets[6, near] = 0  # close to an eye either answer will do
        if 2 < eye.r < 25 and np.all(np.abs(eye[:2] - window / 2) < window / 2 + 0.3 * eye.r):
            hit = distance < max(0.6 * eye.r, 5.7)
            targets[0, hit], targets[6, hit] = 1, 4 / max(hit.sum(), 1)
            targets[1:3, near] = (eye.x - x[near]) / CELL, (eye.y - y[near]) / CELL
            targets[3:6, near] = [[np.log(eye.r)], [np.cos(eye.roll)], [np.sin(eye.roll)]]
            targets[7, near] = (0.3 + hit[near]) / max(near.sum(), 1)
    return targets


def add_hair(view: np.ndarray, bits: np.ndarray, rng: np.random.Generator) -> None:
    """Let a few strands fall across a view, in place. They are labelled as lashes."""
    t, count, (height, width) = np.linspace(-1, 1, 9), (rng.integers(1, 9), 1), bits.shape
    slant, bend = rng.normal(rng.normal(0, 25), 8, count), rng.normal(0, 8, count)
    x = rng.normal(rng.uniform(0, width), 14, count) + slant * t + bend * t**2
    points = np.stack(np.broadcast_arrays(x, (t + 1) * height / 2), -1).astype(np.int32)
    hair = np.zeros(bits.shape, np.uint8)
    cv2.polylines(hair, list(points), False, int(rng.integers(110, 256)), 1, cv2.LINE_AA)
    colour = rng.random() ** 2 * np.array([190, 150, 110])
    view[:] = view + (colour - view) * (hair / 255)[..., None]
    bits[hair > 127] |= BIT["lash"]


def frame(eye: Pose, size: Size, tight: bool, rng: np.random.Generator) -> np.ndarray:
    """Return 1 inside a photograph that ends close round the iris, or at times on some sides."""
    inside, tilt = np.ones(size[::-1], np.uint8), rng.normal(0, 0.2)
    sides = np.arange(4) if tight else rng.integers(4) + np.arange(pick((0,) * 6 + (1, 1, 2), rng))
    reach = rng.uniform(0.95, 2)
    rows, columns = np.ogrid[: size[1], : size[0]]
    for angle in sides * np.pi / 2 + tilt:
        along = (columns - eye.x) * np.cos(angle) + (rows - eye.y) * np.sin(angle)
        inside &= along < eye.r * (
            reach * rng.uniform(0.75, 1.25) if tight else rng.uniform(-0.1, 2.5)
        )
    return inside


def _labelled_view(
    scene: Scene, eye: Pose, warp: np.ndarray, size: Size, blur: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a photographed view of an eye or a decoy, its labels and where it has pixels."""
    chance, seen = rng.random(3), warped(eye, warp)
    view, bits = cut(scene, warp, size), cut_bits(scene, warp, size)
    if chance[0] < 0.05:
        add_hair(view, bits, rng)
    glints = bits & BIT["reflection"] > 0
    view = photograph(view, seen.r, seen.r * blur, rng, infrared := in_infrared(scene, rng), glints)
    disc = bits & BIT["disc"] > 0
    if isolated := chance[1] < 0.05 and blur < 0.08 and (wide_open(bits) or scene.bits is None):
        view = cut_out(view, disc if disc.any() else round_hole(seen, size), rng)
        bits &= ~np.uint16(UNKNOWN["disc"] | UNKNOWN["opening"])
        bits[~disc] &= BIT["whole iris"] | BIT["whole pupil"] | UNKNOWN["whole pupil"]
    inside = frame(seen, size, chance[2] < (0.6 if isolated or infrared else 0.12), rng)
    if scene.infrared is None and rng.random() < 0.5:  # the photograph ends where it really does
        inside &= cv2.warpAffine(np.ones(scene.image.shape[:2], np.uint8), warp, size)
    bits[inside == 0] |= NOTHING_KNOWN - UNKNOWN["whole iris"]  # only that can be inferred there
    return view, bits, inside


def segmenter_example(world: World, rng: np.random.Generator) -> Example:
    """Return an input, its labels as bits, and which `VERDICTS` are right, blur and roll."""
    chance, blur = rng.random(5), random_blur(rng)
    if chance[0] < 0.82:
        kind: Sequence[Scene] = world.real if chance[1] < 0.68 else world.rendered
        if (source := rng.random()) < TRACKED:
            kind = world.tracked
        elif world.crowd and source < TRACKED + EVERYDAY / 2:
            kind = world.crowd.faces
        scene = pick(world.turned if world.turned and chance[1] < 0.05 else kind, rng)
        eye, blur = pick(scene.eyes, rng), blur * (0.3 if scene.blur > SOFT else 1)
        right = {"open": not scene.closed, "closed": scene.closed is None or scene.closed}
    else:
        (scene, eye), right = decoy(world, rng), {"no eye": True}
    error = rng.normal(0, (0.11, 0.11, 0.09, 0.17)) * (2.2 if chance[2] < 0.2 else 1)
    if chance[3] > (0.95 if scene.infrared else 0.87):  # or a dark iris for a pupil
        error[2] += rng.uniform(0.1, 0.7)
    elif chance[3] > 0.84:  # or a pupil for an iris
        error[2] -= rng.uniform(0.2, 0.8)
    elif chance[3] < 0.07:  # the finder takes an eye for upside down now and then
        error[3] += np.pi if chance[3] < 0.04 else rng.uniform(-np.pi, np.pi)
    x, y = eye[:2] + eye.r * error[:2]
    guess = Pose(x, y, eye.r * np.exp(error[2]), eye.roll + error[3])
    warp = framing(guess, PATCH, PATCH_RADIUS, rng)
    view, bits, inside = _labelled_view(scene, eye, warp, PATCH, blur, rng)
    seen = warped(eye, warp)
    if chance[4] < 0.12:
        view = intrude(view, [seen], world, rng)
        bits |= UNKNOWN["opening"] | UNKNOWN["lash"]  # it may hide a corner of the eye
    if "no eye" in right and scene.eyes:  # a real eye may show at the edge
        bits[~round_hole(seen._replace(r=1.5 * seen.r), PATCH)] |= NOTHING_KNOWN
    total_blur = np.hypot(blur, scene.blur) / inputs.BLUR_UNIT
    verdicts = (right.get(verdict, False) for verdict in VERDICTS)
    whole = *verdicts, total_blur, np.cos(seen.roll), np.sin(seen.roll)
    return inputs.standardise(view, inside), bits.view(np.int16), np.array(whole, np.float32)


def refiner_example(side: int, world: World, rng: np.random.Generator) -> Example:
    """Return an input and its labels. Half are cut from a scene without resampling its pixels."""
    chance, (least, most), size = rng.random(5), CROPS[side], (side, side)
    kind = world.real if chance[0] < 0.62 else world.rendered
    kind = world.tracked if chance[0] < TRACKED else kind
    for _ in range(12):
        eye = (scene := pick(kind, rng)).eyes[0]
        if least <= eye.r <= most and not scene.closed:
            break
    shift = rng.normal(0, 0.05, 2)
    if chance[1] < (
        0.3 if kind is world.rendered else 0.05
    ):  # lashes are labelled all round the eye
        shift = rng.uniform(-1, 1, 2) * (2.2, 0.9)
    x, y = eye[:2] + eye.r * shift
    if chance[2] < 0.55 and least <= eye.r <= most:
        flip = pick((-1, 1), rng)
        warp = np.array(
            [[flip, 0, side // 2 - flip * round(x)], [0, 1, side // 2 - round(y)]], float
        )
    else:
        roll = rng.normal(0, 0.15) if chance[3] < 0.5 else rng.uniform(-0.85, 0.85)
        roll += np.pi * (chance[3] < 0.03)
        warp = framing(Pose(x, y, eye.r, eye.roll + roll), size, rng.uniform(least, most), rng)
    blur = rng.random() * pick((0, 0, 0.02, 0.04, 0.06, 0.1), rng)
    view, bits, inside = _labelled_view(scene, eye, warp, size, blur, rng)
    seen, error = (
        warped(eye, warp),
        rng.normal(0, (0.04, 0.05, 0.04, 0.12)) * (3 if chance[4] < 0.2 else 1),
    )
    x, y = seen[:2] + seen.r * error[:2]
    guess = Pose(x, y, seen.r * np.exp(error[2]), seen.roll + error[3])
    return inputs.with_places(inputs.standardise(view, inside), guess), bits.view(np.int16)
