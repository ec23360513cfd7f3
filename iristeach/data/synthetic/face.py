"""What surrounds the eye: skin, brow, the edges of the lids and the lashes."""

import cv2
import numpy as np

from iristeach.data.synthetic.canvas import Canvas, bell, ramp, rgb, shade_of

SKINS = [
    (226, 192, 174),
    (208, 164, 140),
    (184, 140, 106),
    (140, 98, 70),
    (92, 62, 46),
    (56, 41, 35),
]
HAIRS = [(112, 84, 60), (58, 42, 33), (32, 25, 22), (22, 18, 17), (16, 14, 14)]
# Light that has been through skin is red, so a shadow on skin takes more green and blue away.
SHADOW = rgb((0.88, 1.06, 1.1))


def draw_skin(canvas: Canvas, rng: np.random.Generator) -> None:
    """Fill the picture with skin, shaded by the socket, the nose and the folds of the lids."""
    u, v, controls = canvas.u, canvas.v, canvas.controls
    tone = shade_of(SKINS, controls.skin) * (1, rng.uniform(0.87, 1.03), 1)
    tone[2] *= tone[1] / shade_of(SKINS, controls.skin)[1] * rng.uniform(0.9, 1.1)
    depth = rng.uniform(0.5, 1.3)
    across = bell(np.square(u / canvas.half_width), 1.25)

    shadow = 0.035 * canvas.mottle(rng, 1.6) + 0.018 * canvas.mottle(rng, 0.35)
    shadow += 0.26 * depth * bell(u + 2.5, 1.0) * bell(v + 0.7, 1.6)  # beside the nose
    shadow += 0.2 * depth * bell(u - 2.5, 0.9) * bell(v - 0.1, 0.8)  # the outer corner
    shadow += rng.uniform(0, 0.5) * bell((u - 6).clip(max=0), 1.6)  # the temple turns away

    bend = 0.05 * u * u * (1 - across)
    above = canvas.lids(u, 0.45 + 0.5 * controls.opening)[0] + bend - v
    crease = above - rng.uniform(0.3, 0.65) + 0.025 * canvas.mottle(rng, 0.8)
    fold = rng.uniform(0.05, 0.45) * (0.35 + 0.65 * controls.opening)
    folds = fold * (bell(crease, 0.045) + 0.6 * bell(crease, 0.2)) + 0.2 * depth * bell(crease, 0.7)
    below = v - canvas.lids(u)[1] + bend
    bag = below - rng.uniform(0.6, 0.9) - 0.12 * u
    folds += rng.uniform(0.03, 0.16) * (bell(bag, 0.28) + 0.4 * bell(bag, 0.05))
    folds += 0.16 * depth * bell(below - 0.15, 0.25)
    shadow += folds * across

    pores = canvas.mottle(rng, 0.045)
    shadow += rng.uniform(0.008, 0.022) * pores + 0.012 * canvas.mottle(rng, 0.12)
    shadow += rng.uniform(0, 0.25) * (canvas.mottle(rng, 0.13) - 2.1).clip(0, 1)  # freckles
    np.multiply(rgb(tone), np.exp(-1.25 * SHADOW * shadow), out=canvas.picture)
    canvas.picture[0] *= 1 + 0.018 * canvas.mottle(rng, 0.9)

    sheen = bell(u + 1.6, 1.3) * bell(v - 1.7, 0.7) + 0.8 * bell(u - 0.7, 1.5) * bell(v + 1.9, 0.5)
    sheen += 0.7 * bell(u, 1.2) * bell(crease + 0.4, 0.25) * (v < 0) + bell(u + 4.6, 0.8)
    canvas.picture += rng.uniform(0.03, 0.11) * sheen * (1 + 0.25 * pores)


def draw_brow(canvas: Canvas, rng: np.random.Generator) -> None:
    """Draw an arch of hairs that lean towards the temple."""
    height, thickness, arch = rng.uniform(2.3, 3.4), rng.uniform(0.3, 0.6), rng.uniform(0.03, 0.1)
    density, count = rng.uniform(0.45, 1), 420
    root = rng.uniform(-2.9, 3.3, (count, 1))
    offset = rng.normal(0, 0.5, (count, 1)) * thickness * (1 - 0.12 * root)
    heading = 0.2 * root - 0.35 - 0.7 * offset + rng.normal(0, 0.16, (count, 1))
    along = np.linspace(0, 1, 4) * rng.uniform(0.3, 0.7, (count, 1))
    u = root + along * np.cos(heading)
    v = arch * (root - 0.7) ** 2 - height + offset + along * np.sin(heading) + 0.3 * along**2
    hairs = canvas.strokes(u, v, 0.018)
    mass = cv2.blur(hairs, (int(0.3 * canvas.radius) | 1,) * 2)
    opacity = density * (0.4 * hairs + 1.1 * mass).clip(0, 0.95)
    canvas.paint(shade_of(HAIRS, canvas.controls.skin + rng.uniform(0, 0.4)), opacity)


def draw_lid_edges(canvas: Canvas, rng: np.random.Generator) -> None:
    """Draw the moist rim of the lower lid and the dark lines from which the lashes grow."""
    controls, where = canvas.controls, canvas.region((-3.1, 3.1), (-1.9, 1.8))
    u, v = canvas.u[where], canvas.v[where]
    upper, lower = canvas.lids(u)
    t = u / canvas.half_width
    within = ramp(1.04 - np.abs(t), 0.2)
    rim = rng.uniform(0.08, 0.16) * min(1, 3 * float(controls.opening))

    flesh = 0.75 * shade_of(SKINS, controls.skin) + (0.15, 0.07, 0.08)
    canvas.paint(flesh, 0.8 * within * bell(v - lower - rim / 2, 0.01 + 0.7 * rim), where)
    outer = within * (0.7 + 0.3 * t.clip(-1, 1))
    line = (0.15 + 0.5 * controls.lashes**2) * outer * bell(v - lower - rim - 0.07, 0.08)
    width = (0.08 + 0.15 * float(controls.lashes)) * (0.4 + 0.8 * outer)
    above = upper - v + 0.02 * canvas.mottle(rng, 0.07)[where]
    top = (0.75 + 0.2 * controls.lashes) * bell(above - 0.03, width) + 0.3 * bell(above, 0.3)
    top *= ramp(1.1 - np.abs(t - 0.06), 0.3) * (0.85 + 0.15 * t.clip(-1, 0.3) / 0.5)
    canvas.paint((0.09, 0.055, 0.05), (top + line).clip(0, 0.95).astype(np.float32), where)


def draw_lashes(canvas: Canvas, rng: np.random.Generator) -> np.ndarray:
    """Draw both rows of lashes and return their opacity.

    Seen from in front, an upper lash first dips and then curls up. The lower the lid, the
    more it points down, until it hangs over the iris or lies on the cheek.
    """
    controls, along = canvas.controls, np.linspace(0, 1, 8)
    count, reach = int(55 + 55 * controls.lashes), 0.42 + 0.4 * controls.lashes
    t = rng.uniform(-0.8, 1, (count, 1))
    length = reach * rng.uniform(0.45, 1.1, t.shape) * (1 - 0.6 * (t - 0.35) ** 2)
    dip = 1.15 - 1.55 * controls.opening + rng.uniform(-0.2, 0.45) + rng.normal(0, 0.25, t.shape)
    curl = 0.25 + 0.6 * controls.opening
    fan = 0.65 * t + 0.12 + 0.15 * np.sin(25 * t) + rng.normal(0, 0.13, t.shape)
    root = t * canvas.half_width
    u = root + length * fan * (0.6 * along + 0.4 * along**2)
    v = canvas.lids(root)[0] - rng.uniform(0.01, 0.1, t.shape)
    opacity = canvas.strokes(u, v + length * (dip * along - curl * along**2), 0.02)

    t = rng.uniform(-0.6, 1, (count // 3, 1))
    length, root = reach * rng.uniform(0.2, 0.55, t.shape), t * canvas.half_width
    u = root + length * (0.7 * t + rng.normal(0.1, 0.25, t.shape)) * along**1.5
    v = canvas.lids(root)[1] + rng.uniform(0.1, 0.2, t.shape) + length * along
    opacity = np.maximum(opacity, 0.55 * canvas.strokes(u, v, 0.016))
    canvas.paint(shade_of(HAIRS, 0.2 + controls.skin + 0.5 * controls.lashes), 0.9 * opacity)
    return opacity
