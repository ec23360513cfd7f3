"""Put the parts together, light them and take the photograph."""

import cv2
import numpy as np

from iristeach.data.sample import Label, Sample
from iristeach.data.synthetic.canvas import Canvas, bell, ramp, rgb
from iristeach.data.synthetic.controls import Controls
from iristeach.data.synthetic.eyeball import draw_eyeball
from iristeach.data.synthetic.face import draw_brow, draw_lashes, draw_lid_edges, draw_skin


def render(controls: Controls, size: tuple[int, int] = (400, 300)) -> Sample:
    """Draw an eye of ``size`` (width, height). The same controls give the same picture.

    A pixel is labelled a lash or a reflection if that hides more than half of what is behind
    it, before blur. A faint veil is therefore not a reflection. Brow, caruncle and spectacle
    frame count as skin. ``disc`` takes no notice of pupil, lashes or reflections.
    """
    person = np.random.default_rng([5, controls.identity]).spawn(5)
    lamps, optician, sensor = np.random.default_rng([6, controls.shot]).spawn(3)
    canvas = Canvas(controls, size)
    draw_skin(canvas, person[0])
    draw_brow(canvas, person[1])
    draw_lid_edges(canvas, person[2])
    labels = draw_eyeball(canvas, person[3])
    disc = (labels == Label.IRIS) | (labels == Label.PUPIL)

    glints = _glints(canvas, lamps) * (labels != Label.SKIN)
    lashes = draw_lashes(canvas, person[4])
    labels[lashes > 0.5] = Label.LASH
    glints *= 1 - lashes
    if controls.glasses:
        glints = np.maximum(glints, _draw_glasses(canvas, optician))
    labels[glints > 0.5] = Label.REFLECTION

    u = np.linspace(-1, 1, 33)[:: canvas.side] * canvas.half_width
    upper, lower = (canvas.pixels(u, v) for v in canvas.lids(u))
    return Sample(
        name=f"synthetic_{controls.identity}_{controls.shot}",
        image=_photograph(canvas, glints, sensor),
        labels=labels,
        disc=disc,
        exact=True,
        limbus=canvas.limbus,
        pupil=canvas.pupil,
        lids=(upper, lower),
        person=f"synthetic_{controls.identity}",
        credit="A synthetic eye, drawn by iristeach",
    )


def _patch(u: np.ndarray, v: np.ndarray, size: float, rng: np.random.Generator) -> np.ndarray:
    """Return the opacity of a mirrored lamp (round) or window (square) at u = v = 0."""
    power, aspect = int(rng.choice((1, 1, 2))), rng.uniform(0.75, 1.35)
    reach = np.square(u / (size * aspect)) ** power + np.square(v * (aspect / size)) ** power
    return rng.uniform(0.8, 1) * np.maximum(ramp(1 - reach, 1.2 * power), 0.4 / (1 + reach))


def _glints(canvas: Canvas, rng: np.random.Generator) -> np.ndarray:
    """Return the opacity of what the wet eye mirrors: the room, the lamps and their sparkle."""
    controls, glints = canvas.controls, np.zeros(canvas.shape, np.float32)
    where = canvas.region((-canvas.half_width, canvas.half_width), (-1.4, 1.4))
    u = canvas.u[where] - 0.6 * canvas.side * float(controls.gaze_x)
    v = canvas.v[where] - 0.6 * float(controls.gaze_y)
    room = bell(u - rng.uniform(-0.5, 0.5), 0.5) * bell(v - rng.uniform(-0.5, 0.2), 0.3)
    layer = rng.uniform(0, 0.13) * room
    tears = bell(canvas.lids(canvas.u[where])[1] - canvas.v[where] - 0.03, 0.025)
    tears *= (canvas.mottle(rng, 0.2)[where] - 0.4).clip(0, 1)
    layer += 0.15 * min(controls.reflections, 3) * tears
    for _ in range(controls.reflections):
        across, down, size = rng.normal(0, 0.33), rng.normal(-0.08, 0.25), rng.uniform(0.22, 0.38)
        layer = np.maximum(layer, _patch(u - across, v - down, size**2, rng))
    glints[where] = layer
    return glints


def _draw_glasses(canvas: Canvas, rng: np.random.Generator) -> np.ndarray:
    """Draw a frame that clears the eye, with its shadow, and return the glare on its lens."""
    u, v = canvas.u - rng.uniform(0, 0.3), canvas.v - rng.uniform(0.1, 0.5)
    width, height = rng.uniform(3.4, 4.1), rng.uniform(2.3, 3)
    thickness = rng.uniform(0.05, 0.22)
    outside = height * (
        np.sqrt(np.sqrt(np.square(u / width) ** 2 + np.square(v / height) ** 2)) - 1
    )
    canvas.picture *= 1 - 0.25 * bell(outside + 0.2 * np.tanh(-v), 0.1 + thickness)
    colour = rgb(rng.uniform(0.04, 0.4) * rng.uniform(0.7, 1) ** np.arange(3))
    frame = colour + 0.22 * bell(outside + thickness / 3, thickness / 4) * bell(u, 2.5)
    canvas.paint(frame, ramp(thickness - np.abs(outside), 0.04))

    lens = ramp(-outside - thickness, 0.04)
    veil = bell(u + rng.uniform(-1, 1) * v - rng.uniform(-2, 2), rng.uniform(0.6, 2))
    canvas.paint(rng.uniform(0.7, 0.9, 3), rng.uniform(0.04, 0.22) * veil * lens)
    glare = _patch(u - rng.uniform(-2, 2), v - rng.uniform(-1.6, 1), rng.uniform(0.15, 0.45), rng)
    return glare * lens * (canvas.controls.reflections > 0)


def _photograph(canvas: Canvas, glints: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Expose, add the glints (bright in any light), defocus and add noise."""
    controls = canvas.controls
    sideways = np.tanh(rng.uniform(-0.25, 0.25) * canvas.u + rng.uniform(-0.1, 0.1) * canvas.v)
    canvas.picture *= 1 + 0.2 * sideways
    canvas.picture *= rgb(controls.light * rng.uniform(0.985, 1.015, 3))
    canvas.paint((1.05, 1.07, 1.1), glints)
    image: np.ndarray = cv2.merge(list(canvas.picture))
    cv2.GaussianBlur(image, (0, 0), np.hypot(0.6, controls.blur), dst=image)
    grain = rng.standard_normal(image.shape, np.float32)
    cv2.scaleAdd(grain, controls.noise, image, dst=image)
    return cv2.convertScaleAbs(image.clip(0, 1, out=image), alpha=255)
