"""What shows between the lids: sclera, iris and pupil."""

import cv2
import numpy as np

from iristeach.data.sample import Label
from iristeach.data.synthetic.canvas import Canvas, bell, ramp, rgb, shade_of

IRISES = [
    (88, 112, 136),  # blue
    (104, 114, 118),  # grey
    (88, 98, 78),  # green
    (94, 78, 52),  # hazel
    (78, 52, 36),  # brown
    (52, 36, 29),
    (31, 25, 24),
]
SHEET = (48, 384)  # rows from the pupil to the limbus, columns once round


def iris_sheet(identity: int, colour: float) -> np.ndarray:
    """Return one person's iris unrolled, as an RGB picture of shape `SHEET`.

    A point keeps its place on this sheet whatever the pupil, the head and the camera do.
    """
    rng = np.random.default_rng([4, identity])
    down, round_ = np.fft.fftfreq(SHEET[0])[:, None], np.fft.rfftfreq(SHEET[1])

    def streaks(length: float, width: float) -> np.ndarray:
        # Smoothing in the Fourier domain wraps round, so the iris has no seam.
        spectrum = np.fft.rfft2(rng.standard_normal(SHEET, np.float32))
        noise = np.fft.irfft2(spectrum * bell(np.hypot(down * length, round_ * width), 0.225))
        return (noise - noise.mean()) / noise.std()

    rho = np.linspace(0, 1, SHEET[0])[:, None]
    patches = streaks(4, 5)
    collarette = rho - rng.uniform(0.25, 0.4) + 0.045 * streaks(30, 4)
    crypts = (streaks(3, 2.2) - 1.2).clip(0, 1) * bell(collarette - 0.15, 0.3)
    relief = 0.1 * streaks(9, 0.8) + 0.08 * streaks(5, 2) + 0.08 * patches - 0.55 * crypts
    relief += 0.18 * bell(collarette, 0.08) - 0.5 * bell(rho, 0.06)
    relief -= rng.uniform(0.3, 0.8) * bell(1 - rho, rng.uniform(0.12, 0.26))  # the limbal ring

    outer = shade_of(IRISES, colour) * rng.uniform(0.85, 1.15)
    amber = shade_of(IRISES, max(colour, 0.55)) * (1.2, 1.12, 1)
    pigment = rng.uniform(0, 0.9) * ramp(0.04 * patches - collarette, 0.35)
    sheet = (outer + (amber - outer) * pigment[..., None]) * np.exp(relief)[..., None]
    return sheet.astype(np.float32)


def draw_eyeball(canvas: Canvas, rng: np.random.Generator) -> np.ndarray:
    """Fill the gap between the lids and return the labels so far."""
    labels = np.full(canvas.shape, Label.SKIN, np.uint8)
    where = canvas.region((-canvas.half_width, canvas.half_width), (-1.4, 1.4))
    u, v = canvas.u[where], canvas.v[where]
    upper, lower = canvas.lids(u)
    inside = np.minimum(v - upper, lower - v)

    ball, caruncle = _sclera(canvas, where, rng)
    iris, to_limbus, to_pupil = _iris(canvas, where)
    covers = ramp(to_limbus, rng.uniform(0.08, 0.18)), ramp(to_pupil, 0.045)
    for channel, tissue, black in zip(ball, iris, (0.04, 0.038, 0.045), strict=True):
        channel += (tissue - channel) * covers[0]
        channel += (black - channel) * covers[1]
    shadow = rng.uniform(0.4, 0.7) * bell(v - upper, rng.uniform(0.22, 0.48))
    ball *= (1 - shadow) * (1 - 0.22 * bell(lower - v, 0.1))
    canvas.paint(ball, ramp(inside, 0.07) * ((lower - upper) / 0.07).clip(0, 1), where)

    parts = [inside <= 0, to_pupil >= 0, to_limbus >= 0, caruncle > 0.5]
    names = [Label.SKIN, Label.PUPIL, Label.IRIS, Label.SKIN]
    labels[where] = np.select(parts, names, Label.SCLERA)
    return labels


def _sclera(
    canvas: Canvas, where: tuple, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return a shaded, veined ball and the opacity of the pink caruncle in its corner."""
    t, skin = canvas.u[where] / canvas.half_width, float(canvas.controls.skin)
    white = shade_of(
        [(212, 212, 216), (200, 196, 190), (164, 154, 136)], skin * rng.uniform(0.6, 1)
    )
    ball = rgb(white * rng.uniform(0.85, 1.05)) * (1 - rng.uniform(0.25, 0.6) * t * t).clip(0)

    corner = rng.choice((-1, 1), (14, 1))
    u = corner * (canvas.half_width - np.linspace(0, 1, 12) * rng.uniform(0.7, 1.5, (14, 1)))
    wander = rng.normal(rng.normal(0, 0.05, (14, 1)), 0.04, u.shape).cumsum(axis=1)
    veins = canvas.strokes(u, rng.uniform(-0.1, 0.6, (14, 1)) + wander, 0.014)[where]
    blood = rng.uniform(0.08, 0.35) * veins + rng.uniform(0.1, 0.3) * t * t
    ball *= 1 - rgb((0.15, 0.85, 0.85)) * blood.clip(0, 1)

    lumps = canvas.mottle(rng, 0.12)[where]
    caruncle = ramp(rng.uniform(-0.84, -0.74) - t + 0.008 * lumps, 0.09)
    flesh = rgb(shade_of([(196, 138, 130), (104, 72, 64)], skin)) * (1 + 0.07 * lumps)
    return ball + (flesh - ball) * caruncle, caruncle


def _iris(canvas: Canvas, where: tuple) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the sheet wrapped round the pupil, and the depth inside the limbus and the pupil."""
    controls, limbus, pupil = canvas.controls, canvas.limbus, canvas.pupil
    y, x = (axis.astype(np.float32) for axis in np.ogrid[where])
    to_limbus = 1 - np.sqrt((x - limbus.x) ** 2 + (y - limbus.y) ** 2) / limbus.r
    to_pupil = (pupil.r - np.sqrt((x - pupil.x) ** 2 + (y - pupil.y) ** 2)) / limbus.r
    rho = (to_pupil / (to_pupil - to_limbus)).clip(0, 1)
    dx, dy = x - pupil.x - rho * (limbus.x - pupil.x), y - pupil.y - rho * (limbus.y - pupil.y)
    turns = np.arctan2(dy, dx) / (2 * np.pi) - float(controls.roll) / 360

    sheet = iris_sheet(controls.identity, controls.iris_colour)
    sheet = cv2.GaussianBlur(sheet, (0, 0), 30 / limbus.r)  # no detail finer than a pixel
    column, row = turns * SHEET[1], rho * (SHEET[0] - 1)
    iris = cv2.remap(sheet, column, row, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    # The cornea gathers light from above on the lower half.
    return np.stack(cv2.split(iris)) * (1 + 0.16 * dy / limbus.r), to_limbus, to_pupil
