"""What surrounds the eye: skin, brow, the edges of the lids and the lashes."""

import cv2
import numpy as np

from iristeach.data.synthetic.canvas import Canvas, bell, ramp, rgb, shade_of

SKINS = [
    (218, 188, 172),
    (202, 164, 144),
    (180, 142, 114),
    (136, 100, 76),
    (92, 66, 52),
    (56, 43, 38),
]
HAIRS = [(112, 84, 60), (58, 42, 33), (32, 25, 22), (22, 18, 17), (16, 14, 14)]
# Light that has been through skin is red, so a shadow on skin takes more green and blue away.
SHADOW = rgb((0.88, 1.06, 1.1))


def draw_skin(canvas: Canvas, rng: np.random.Generator) -> None:
    """Fill the picture with skin. All but the pores is smooth, and is drawn at half size."""
    u, v = canvas.u[::2, ::2].copy(), canvas.v[::2, ::2].copy()
    flush = rng.uniform(0.88, 1.02)
    tone = shade_of(SKINS, canvas.controls.skin) * (1, flush, flush * rng.uniform(0.92, 1.1))
    depth = rng.uniform(0.6, 1.4)

    shadow = 0.035 * canvas.mottle(rng, 1.6, 2) + 0.015 * canvas.mottle(rng, 0.35, 2)
    shadow += 0.015 * canvas.mottle(rng, 0.12, 2)
    shadow += rng.uniform(0, 0.3) * (canvas.mottle(rng, 0.13, 2) - 2.1).clip(0, 1)  # freckles
    shadow += 0.26 * depth * bell(u + 2.6, 1.0) * bell(v + 0.8, 1.6)  # beside the nose
    shadow += 0.26 * depth * bell(u - 2.4, 0.9) * bell(v - 0.1, 0.8)  # the outer corner
    shadow += rng.uniform(0, 0.6) * bell((u - 6).clip(max=0), 1.8)  # the temple turns away
    shadow += _folds(canvas, u, v, depth, rng)
    skin = rgb(tone) * np.exp(-1.25 * SHADOW * shadow)
    skin[0] *= 1 + 0.018 * canvas.mottle(rng, 0.9, 2)

    sheen = bell(u + 1.6, 1.3) * bell(v - 1.7, 0.7) + 0.8 * bell(u - 0.7, 1.5) * bell(v + 1.9, 0.5)
    sheen += bell(u + 4.6, 0.8)
    skin += rng.uniform(0.03, 0.12) * sheen * (1 + 0.3 * canvas.mottle(rng, 0.06, 2))
    pores = 1 + rng.uniform(0.01, 0.028) * canvas.mottle(rng, 0.045)
    for channel, half in zip(canvas.picture, skin, strict=True):
        np.multiply(cv2.resize(half, canvas.shape[::-1]), pores, out=channel)


def _folds(
    canvas: Canvas, u: np.ndarray, v: np.ndarray, depth: float, rng: np.random.Generator
) -> np.ndarray:
    """Return the shadow of the crease above the eye, and of the bag and wrinkles below it."""
    opening = float(canvas.controls.opening)
    across = bell(np.square(u / canvas.half_width), 1.4)
    bend, wobble = 0.05 * u * u * (1 - across), 0.025 * canvas.mottle(rng, 0.8, 2)
    upper, lower = canvas.lids(u, 0.5 + 0.45 * opening)

    crease = upper + bend - v - rng.uniform(0.28, 0.62) + wobble
    fold = rng.uniform(0.05, 0.5) * (0.25 + 0.75 * opening)
    shadow = fold * (bell(crease, 0.05) + 0.6 * bell(crease, 0.2)) + 0.2 * depth * bell(crease, 0.7)
    shadow -= 0.14 * bell(u, 1.3) * bell(crease + 0.5, 0.4)  # the lid bulges into the light

    below = v - lower + bend
    bag = below - rng.uniform(0.6, 0.9) - 0.12 * u + wobble
    wrinkles = 1 + rng.uniform(0, 0.4) * np.sin(24 * (bag + wobble))
    shadow += rng.uniform(0.04, 0.17) * bell(bag, 0.3) * wrinkles
    return across * (shadow + 0.2 * depth * bell(below - 0.18, 0.28))


def draw_brow(canvas: Canvas, rng: np.random.Generator) -> None:
    """Draw an arch of hairs that lean towards the temple."""
    height, thickness, arch = rng.uniform(2.4, 3.4), rng.uniform(0.4, 0.75), rng.uniform(0.03, 0.1)
    density, count = rng.uniform(0.55, 1), 450
    root = rng.triangular(-3.1, -1, 4.4, (count, 1))
    offset = rng.normal(0, 0.5, (count, 1)) * thickness * (1 - 0.12 * root)
    heading = 0.17 * root - 0.3 - 0.5 * offset + rng.normal(0, 0.16, (count, 1))
    along = np.linspace(0, 1, 4) * rng.uniform(0.3, 0.7, (count, 1))
    u = root + along * np.cos(heading)
    v = arch * (root - 0.7) ** 2 - height + offset + along * np.sin(heading) + 0.3 * along**2
    where = canvas.region((u.min() - 0.3, u.max() + 0.3), (v.min() - 0.3, v.max() + 0.3))
    hairs = canvas.strokes(u, v, 0.018)[where]
    mass = cv2.blur(hairs, (int(0.45 * canvas.radius) | 1,) * 2)
    opacity = density * (0.35 * hairs + 1.3 * mass).clip(0, 0.95)
    canvas.paint(shade_of(HAIRS, canvas.controls.skin + rng.uniform(0, 0.4)), opacity, where)


def draw_lid_edges(canvas: Canvas, rng: np.random.Generator) -> None:
    """Draw the moist rim of the lower lid and the dark lines from which the lashes grow."""
    controls, where = canvas.controls, canvas.region((-3, 3.3), (-2, 1.8))
    u, v = canvas.u[where], canvas.v[where]
    upper, lower = canvas.lids(u)
    t = u / canvas.half_width
    within = ramp(1.04 - np.abs(t), 0.2)
    rim = rng.uniform(0.08, 0.16) * min(1, 3 * float(controls.opening))

    flesh = shade_of(SKINS, controls.skin) * rng.uniform(0.6, 0.85) + (0.11, 0.05, 0.07)
    canvas.paint(flesh, 0.8 * within * bell(v - lower - rim / 2, 0.01 + 0.7 * rim), where)
    outer = within * (0.7 + 0.3 * t.clip(-1, 1))
    line = (0.15 + 0.5 * float(controls.lashes) ** 2) * outer * bell(v - lower - rim - 0.07, 0.11)
    width = (0.08 + 0.15 * float(controls.lashes * (0.5 + 0.6 * controls.opening))) * (
        0.4 + 0.8 * outer
    )
    above = upper - v + 0.02 * canvas.mottle(rng, 0.07)[where]
    top = (0.55 + 0.35 * float(controls.lashes)) * bell(above - 0.03, width) + 0.3 * bell(
        above, 0.3
    )
    top *= ramp(1.1 - np.abs(t - 0.06), 0.3) * (0.85 + 0.15 * t.clip(-1, 0.3) / 0.5)
    canvas.paint((0.09, 0.055, 0.05), (top + line).clip(0, 0.95), where)


def draw_lashes(canvas: Canvas, rng: np.random.Generator) -> np.ndarray:
    """Draw both rows of lashes and return their opacity.

    Seen from in front, an upper lash first dips and then curls up. The lower the lid, the
    more it points down, until it hangs over the iris or lies on the cheek.
    """
    controls, along = canvas.controls, np.linspace(0, 1, 8)
    count, reach = int(55 + 55 * controls.lashes), 0.4 + 0.33 * controls.lashes
    t = rng.uniform(-0.8, 1, (count, 1))
    length = reach * rng.uniform(0.45, 1.1, t.shape) * (1 - 0.6 * (t - 0.35) ** 2)
    dip = 1.15 - 1.55 * controls.opening + rng.uniform(-0.2, 0.45) + rng.normal(0, 0.25, t.shape)
    strays = rng.random(t.shape) < rng.uniform(0.1, 0.5) * controls.lashes
    dip = np.where(strays, rng.uniform(0.9, 1.5, t.shape), dip)
    curl = 0.25 + 0.6 * controls.opening
    fan = 0.65 * t + 0.12 + 0.15 * np.sin(25 * t) + rng.normal(0, 0.13, t.shape)
    root = t * canvas.half_width
    u = root + length * fan * (0.3 * along + 0.8 * along**2)
    v = canvas.lids(root)[0] - rng.uniform(0.01, 0.1, t.shape)
    opacity = canvas.strokes(u, v + length * (dip * along - curl * along**2), 0.02)

    t = rng.uniform(-0.6, 1, (count // 2, 1))
    length, root = reach * rng.uniform(0.2, 0.55, t.shape), t * canvas.half_width
    u = root + length * (0.7 * t + rng.normal(0.1, 0.25, t.shape)) * along**1.5
    v = canvas.lids(root)[1] + rng.uniform(0.1, 0.24, t.shape) + length * along
    opacity = np.maximum(0.9 * opacity, 0.42 * canvas.strokes(u, v, 0.016))
    where = canvas.region((-3.2, 3.6), (-2.4, 2))
    colour = shade_of(HAIRS, 0.2 + controls.skin + 0.5 * controls.lashes)
    canvas.paint(colour, opacity[where], where)
    return opacity
