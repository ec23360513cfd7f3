"""Give a real eye what the portraits lack: other gazes, lids and irises, glasses, infrared."""

import cv2
import numpy as np

from iristeach.core.geometry import Box, Pose
from iristeach.data import Sample

from .irises import SHEET, tissue
from .scene import Scene, bell, log_uniform, pack, ramp, smooth_noise

LASH_LINE = 0.08
"""The landmarks of the upper lid lie on the lashes, up to this many iris radii too high."""

WIDE_PUPIL = 0.6, 0.82
"""The radius of a pupil in the dark, which is easily taken for a black iris."""

PALE = 70
"""Only an iris that is brighter than this gets such a pupil, or the two could not be told apart."""


class RealEye:
    """The surroundings of one eye of a portrait. Lengths are in iris radii from the limbus centre.

    Landmarks do not show pupil, reflections or lashes. Those are labelled where they are
    beyond doubt or where we paint them, and left unknown elsewhere. So is the band under the
    upper lid's landmarks.
    """

    def __init__(self, truth: Sample, scene: Scene, rng: np.random.Generator) -> None:
        assert truth.limbus and truth.pupil and truth.lids
        self.scene, self.rng, self.limbus = scene, rng, truth.limbus
        x, y, r = truth.limbus
        self.where = Box.around(x, y, 9 * r, 6 * r, truth.image.shape).slices
        rows, columns = np.mgrid[self.where].astype(np.float32)
        self.u, self.v = (columns - x) / r, (rows - y) / r
        lids = [(lid[lid[:, 0].argsort()] - (x, y)) / r for lid in truth.lids]
        self.upper, self.lower = (
            np.asarray(np.interp(self.u[0], *lid.T), np.float32) for lid in lids
        )
        self.along = np.asarray(np.interp(self.u[0], lids[0][[0, -1], 0], (-1, 1)), np.float32)
        self.picture = truth.image[self.where].astype(np.float32)
        self.pose, self.lid_doubt, self.closed = Pose(x, y, r), LASH_LINE, bool(scene.closed)

        self.to_limbus = np.hypot(self.u, self.v)
        self.to_pupil = np.hypot(columns - truth.pupil.x, rows - truth.pupil.y) / r
        self.pupil_range = self._pupil_range()
        darkest = cv2.min(self.picture[..., 0], self.picture[..., 2])
        self.white = np.percentile(self.picture[truth.sclera[self.where]], 75, axis=0)
        excess = darkest - cv2.morphologyEx(darkest, cv2.MORPH_OPEN, np.ones((int(r / 2) | 1,) * 2))
        self.glint = excess / 110 * (self.to_limbus < 0.85) * (self.depth > 0.1)
        self.lashes, self.painted = np.zeros_like(self.glint), False

    @property
    def depth(self) -> np.ndarray:
        """How far each pixel is inside the lids."""
        corners = (np.abs(self.along) == 1) / np.float32(9)
        return np.minimum(self.v - self.upper, self.lower - self.v) - corners

    @property
    def tone(self) -> np.ndarray:
        """The colour of the outer iris."""
        return np.median(self.picture[np.abs(self.to_limbus - 0.8) < 0.1], axis=0)

    def _pupil_range(self) -> tuple[float, float]:
        """Bracket the pupil's radius: tightly if the red channel shows a clear step."""
        radii, seen = np.arange(0.12, 0.7, 0.05), (self.v > -0.15) & (self.to_pupil < 0.8)
        red, distance = self.picture[seen, 0], self.to_pupil[seen]
        rings = np.log([np.median(red[np.abs(distance - r) < 0.06]) + 10 for r in radii])
        steps = rings[2:] - rings[:-2]
        best = float(radii[1 + steps.argmax()])
        return (best - 0.06, best + 0.06) if steps.max() > 0.22 else (0.18, 0.6)

    def paint(self, colour: np.ndarray | float, opacity: np.ndarray) -> None:
        """Lay a colour or a picture over the eye."""
        change = np.asarray(colour, np.float32) - self.picture
        self.picture += change * cv2.merge([np.asarray(opacity, np.float32)] * 3)

    def tan(self, factors: np.ndarray) -> None:
        """Darken the skin by a factor for each channel, and the eyeball much less."""
        self.picture *= factors + (factors**0.35 - factors) * ramp(self.depth, 0.2)[..., None]
        self.white *= factors**0.35

    def alter(self) -> None:
        """Apply a random choice of the changes below."""
        rng, chance, infrared = self.rng, self.rng.random(9), bool(self.scene.infrared)
        downcast = rng.random() < 0.25 and not self.closed
        if self.closed:
            self.move_lid(0)
        elif downcast:
            self.move_lid(rng.uniform(0.35, 0.85))
            self.bend(rng.uniform(-0.07, 0.02))
            self.new_eyeball(margin=0)
        elif chance[0] < (0.7 if infrared else 0.45):
            self.move_lid(rng.uniform(0.6, 1.45))
            if chance[1] < 0.35:
                self.bend(rng.uniform(-0.04, 0.16))
            height = float((self.lower - self.upper).max())
            self.new_eyeball(margin=rng.uniform(0.03, 0.16) * height * (chance[2] < 0.45))
        else:
            if infrared or chance[7] < 0.5:
                self.new_pupil()
            if chance[1] < 0.5 and not infrared:
                self.darken_iris()
            elif rng.random() < (0.3 if infrared else 0.08 * (self.tone.mean() > PALE)):
                self.dilate(rng.uniform(*WIDE_PUPIL))
            if chance[2] < 0.3:
                self.move_lid(rng.uniform(0.35, 0.9))
            if chance[3] < 0.5:
                self.look_aside()
        if not self.closed and not downcast and rng.random() < 0.12:
            self.raise_lid(rng.uniform(0.15, 0.45))
        if infrared:
            self.in_infrared()
        elif not self.closed and rng.random() < (0.55 if downcast else 0.2):
            self.shade_white()
        for _ in range(0 if self.closed else rng.choice(4, p=(0.55, 0.3, 0.1, 0.05)) + infrared):
            self.add_glint()
        if chance[8] < 0.25:  # a corner in deep shadow
            corner = np.hypot(self.u - float(rng.choice((-2.3, 2.3))), 1.3 * self.v)
            self.paint(0, rng.uniform(0.5, 0.9) * bell(corner, rng.uniform(0.8, 1.8)))
        if chance[4] < 0.25 and not infrared:
            self.make_up()
        if chance[5] < (0.7 if self.closed or downcast else 0.4):
            self.add_lashes(self.closed or downcast or rng.random() < 0.3, thick=downcast)
        if chance[6] < 0.2:
            self.add_glasses()

    def _pull(
        self, layer: np.ndarray, du: np.ndarray | float, dv: np.ndarray | float
    ) -> np.ndarray:
        x, y = (self.u - self.u[0, 0] - du, self.v - self.v[0, 0] - dv)
        x, y = (np.asarray(axis * self.limbus.r, np.float32) for axis in (x, y))
        return cv2.remap(
            np.asarray(layer, np.float32), x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )

    def move_lid(self, opening: float) -> None:
        """Stretch the upper lid so that the gap is ``opening`` times as high."""
        drop = (1 - opening) * (self.lower - self.upper)
        self.upper = self.upper + drop
        share = (1 - (self.upper - self.v - 0.1) / (0.8 + np.abs(drop))).clip(0, 1)
        self.paint(self._pull(self.picture, 0, drop * share), ramp(self.upper - self.v + 0.05, 0.1))
        if opening < 0.85 and self.rng.random() < 0.65:
            self.smooth_lid()
        shadow = self.rng.uniform(0, 0.6) * bell(self.v - self.upper, 0.2)
        self.paint(0, shadow * np.tanh(drop.clip(0) ** 2))
        self.glint *= self.depth > 0
        self.lid_doubt = 0.03
        if not opening:
            y = self.limbus.y + self.limbus.r * (self.lower[len(self.lower) // 2] - 0.3)
            self.pose, self.to_limbus = self.pose._replace(y=y), self.to_limbus + 9
            self.to_pupil += 9

    def raise_lid(self, share: float) -> None:
        """Stretch the lower lid over a share of the gap, as in a smile or seen from below."""
        lift = share * (self.lower - self.upper)
        self.lower = self.lower - lift
        pull = (1 - (self.v - self.lower - 0.1) / (0.8 + 2 * np.abs(lift))).clip(0, 1)
        self.paint(self._pull(self.picture, 0, -lift * pull), ramp(self.v - self.lower + 0.05, 0.1))
        self.glint *= self.depth > 0

    def smooth_lid(self) -> None:
        """Cover the stretched lashes and crease with the bare, bulging skin of a lowered lid."""
        rng, above, r = self.rng, self.upper - self.v, self.limbus.r
        skin = cv2.dilate(self.picture, np.ones((int(r / 3) | 1,) * 2))
        skin = cv2.blur(skin, (int(r / 2) | 1,) * 2)
        cheek = self.picture[np.abs(self.v - self.lower - 0.7) < 0.2].mean(axis=0)
        bulge = rng.uniform(0.7, 0.95) + rng.uniform(0, 0.4) * bell(
            np.hypot(self.u / 2, above - 0.5), 0.6
        )
        bulge += 0.03 * smooth_noise(rng, above.shape, r, r / 10)
        bare = ramp(above - rng.uniform(0.02, 0.2), 0.12) * ramp(1.2 - above, 0.6)
        self.paint((0.4 * skin + 0.6 * cheek) * bulge[..., None], bare * bell(self.u**2, 6))

    def bend(self, curve: float) -> None:
        """Arch the whole eye, as a camera sees it from below: the lower lid becomes straight."""
        drop = curve * (np.minimum(self.u[0] ** 2, 9) - 2) * bell(self.u[0] ** 2, 12)
        layers = self.picture, self.to_limbus, self.to_pupil, self.glint
        bent = (self._pull(layer, 0, drop * bell(self.v**2, 6)) for layer in layers)
        self.picture, self.to_limbus, self.to_pupil, self.glint = bent
        sag = np.interp((self.pose.x - self.limbus.x) / self.limbus.r, self.u[0], drop)
        self.pose = self.pose._replace(y=self.pose.y + float(sag) * self.limbus.r)
        self.upper, self.lower = self.upper + drop, self.lower + drop

    def darken_iris(self) -> None:
        """Make the iris darker, down to a black in which no pupil shows."""
        strength = self.rng.uniform(0.4, 0.95)
        opacity = ramp(1 - self.to_limbus, 0.14) * ramp(self.depth + 0.05, 0.15)
        colour = self.rng.uniform(5, 35) * np.array([1.2, 0.9, 0.9])
        self.paint(colour, strength * opacity * (1 - self.glint.clip(0, 1)))

    def shade_white(self) -> None:
        """Put the white in shadow round a black iris, so that the two resemble iris and pupil."""
        rng = self.rng
        self.darken_iris()
        flesh = rng.uniform(0.35, 0.85) * rng.uniform(0.8, 1) ** np.array([0, 1.2, 1])
        white = ramp(self.to_limbus - 1, 0.12) * ramp(self.depth + 0.05, 0.2)
        self.paint(self.picture * flesh, white)

    def new_pupil(self) -> None:
        """Stretch the lower iris, which no lamp hides, round a pupil of a known size."""
        rng, pupil = self.rng, self.rng.uniform(0.18, 0.62)
        x, y = rng.normal(0, 0.025, 2).tolist()
        self.to_pupil = np.hypot(self.u - x, self.v - y)
        inner = max(self.pupil_range[1], 0.5)
        source = inner + (0.9 - inner) * ((self.to_limbus - pupil) / (0.9 - pupil)).clip(0, 1)
        stretch = source / (self.to_limbus + 1e-3)
        below = np.abs(self.v) * stretch * min(float(self.lower.max()), 1)
        iris = self._pull(self.picture, self.u * (1 - stretch), self.v - below)
        iris *= (1 - rng.uniform(0, 0.6) * bell(self.v - self.upper, 0.4))[..., None]
        opacity = ramp(0.8 - self.to_limbus, 0.2) * ramp(self.depth - 0.12, 0.15)
        self.paint(iris, opacity)
        self.glint *= 1 - opacity
        tone = np.median(iris[self.to_limbus < 0.8], axis=0)
        edge = ramp(pupil - self.to_pupil, rng.uniform(0.03, 0.12)) * ramp(self.depth - 0.05, 0.1)
        self.paint(self._pupil_colour(tone), edge)
        self.pupil_range = pupil, pupil

    def dilate(self, pupil: float) -> None:
        """Paint a wider pupil over the iris, but not over its glints."""
        black = self.tone * self.rng.uniform(0.05, 0.55 if self.scene.infrared else 0.3)
        edge = ramp(pupil - self.to_pupil, self.rng.uniform(0.02, 0.1)) * ramp(self.depth, 0.08)
        self.paint(black, edge * (1 - self.glint.clip(0, 1) ** 2))
        self.pupil_range = pupil, pupil

    def _pupil_colour(self, iris: np.ndarray) -> np.ndarray:
        """Return black, a grey not far below the iris, or the glow of a lit retina."""
        rng = self.rng
        if rng.random() < 0.1:
            return iris + rng.random() ** 2 * np.array([130, *rng.uniform(10, 120) * np.ones(2)])
        if self.scene.infrared:
            return iris * rng.uniform(0.1, 0.8)
        return np.minimum(rng.uniform(3, 24) * rng.uniform(0.9, 1.1, 3), rng.uniform(0.6, 1) * iris)

    def look_aside(self) -> None:
        """Drag the iris sideways, which squeezes the white on one side."""
        shift = self.rng.uniform(-0.85, 0.85)
        du = shift * bell((np.abs(self.u - shift) - 0.9).clip(0), 1.1) * bell(self.v**2, 3)
        du *= ramp(self.depth + 0.2, 0.5) * 0.3 + 0.7
        self.picture, self.glint = self._pull(self.picture, du, 0), self._pull(self.glint, du, 0)
        self.to_limbus = self._pull(self.to_limbus, du, 0)
        self.to_pupil = self._pull(self.to_pupil, du, 0)
        self.upper, self.lower, self.along = (
            np.asarray(np.interp(self.u[0] - du[len(du) // 2], self.u[0], line), np.float32)
            for line in (self.upper, self.lower, self.along)
        )
        self.pose = self.pose._replace(x=self.pose.x + shift * self.limbus.r)

    def new_eyeball(self, margin: float) -> None:
        """Paint a ball between the real lids, with an iris that may look far aside.

        ``margin`` is the width of the upper lid's bare rim, between the lashes and the ball.
        """
        rng, (x, y, r), infrared = self.rng, self.limbus, bool(self.scene.infrared)
        size, dark = rng.uniform(0.85, 1.3), rng.random() < 0.55 and not infrared
        pupil = rng.uniform(0.25, 0.52) if dark else rng.triangular(0.14, 0.35, 0.7)
        if not dark and rng.random() < (0.25 if infrared else 0.02):
            pupil = rng.uniform(*WIDE_PUPIL)
        across = rng.uniform(-1, 1) * float(rng.choice((0.6, 1.2, 1.7)))
        column = np.abs(self.u[0] - across).argmin()
        down = float(self.upper[column] + self.lower[column] + margin) / 2 + rng.normal(-0.12, 0.22)
        narrow = 1 - rng.uniform(0.04, 0.13) * across**2  # a turned iris is foreshortened
        u, v = (self.u - across) / (size * narrow), (self.v - down) / size
        self.to_limbus = np.hypot(u, v)
        self.to_pupil = np.hypot(u - rng.normal(0, 0.03), v - rng.normal(0, 0.03))
        self.pupil_range, self.glint, self.painted = (pupil, pupil), 0 * self.glint, True
        self.pose = Pose(x + across * r, y + down * r, r * size * narrow**0.5)

        shade = 1 - rng.uniform(0.1, 0.9) * self.along**2 + 0.05 * smooth_noise(rng, u.shape, r / 2)
        shade *= np.exp(-(rng.normal(0, 0.65) * self.along).clip(0))  # light from one side
        shade *= 1 + rng.uniform(0, 0.07) * smooth_noise(
            rng, u.shape, r / rng.uniform(4, 15), r / 4
        )
        pink = 1 - np.outer(self.along**4 + 0.5 * rng.random() ** 2, (0, 0.25, 0.22))
        white = self.white * rng.uniform(0.85, 1.45) * pink
        ball: np.ndarray = np.asarray(white, np.float32) * shade.clip(0.5 * infrared)[..., None]
        sheet = tissue(rng, infrared) * rng.uniform(0.4, 1.15)
        if infrared:
            sheet *= float(self.white[0] * rng.uniform(0.25, 0.7) / sheet.mean())
        elif dark:  # most of the world's irises are so dark that little shows
            sheet = rng.uniform(10, 45) * (sheet / sheet.mean()) ** 0.4
        sheet *= min(float(0.6 * white.mean() / sheet.mean()), 1)
        sheet = cv2.GaussianBlur(sheet, (0, 0), 40 / r)
        turn = (np.arctan2(v, u) / np.pi / 2 + rng.random()) % 1 * (SHEET[1] - 1)
        rho = ((self.to_limbus - pupil) / (1 - pupil)).clip(0, 1) * (SHEET[0] - 1)
        iris = cv2.remap(sheet, turn, rho, cv2.INTER_LINEAR)
        gathered = rng.normal(0, 0.25) * u + rng.normal(0.2, 0.25) * v  # light, by the cornea
        iris *= np.exp(gathered.clip(-1, 0.6))[..., None]
        ball += (iris - ball) * ramp(1 - self.to_limbus, rng.uniform(0.05, 0.25))[..., None]
        black = np.asarray(self._pupil_colour(sheet.mean(axis=(0, 1))), np.float32)
        ball += (black - ball) * ramp(pupil - self.to_pupil, rng.uniform(0.02, 0.09))[..., None]
        ball += rng.uniform(0, 3.5) ** 2 * smooth_noise(rng, u.shape, r * 0.7).clip(0)[..., None]

        within = ramp(0.95 - np.abs(self.along), 0.15)
        if margin:
            cheek = self.picture[np.abs(self.v - self.lower - 0.6) < 0.2].mean(axis=0)
            flesh = cheek * rng.uniform(0.4, 1.05) * (1, *rng.uniform(0.85, 1) * np.ones(2))
            self.paint(flesh, ramp(self.depth, 0.14) * within)
            self.upper += margin * np.sqrt(1 - self.along**2)
        shadow = rng.uniform(*(0, 0.6) if margin else (0.2, 0.95)) * bell(
            self.v - self.upper, log_uniform(rng, 0.08, 0.6)
        )
        ball *= 1 - (shadow + rng.uniform(-0.1, 0.25) * bell(self.v - self.lower, 0.1))[..., None]
        ball = cv2.GaussianBlur(ball, (0, 0), 0.4 + rng.random() ** 2 * self.scene.blur * r)
        self.paint(ball, ramp(self.depth, rng.uniform(0.03, 0.14)) * within)
        self.lid_doubt = 0.0

    def in_infrared(self) -> None:
        """Make the white no brighter than skin, the iris paler and the lash line fainter."""
        rng, gap = self.rng, ramp(self.depth, 0.1)
        skin = float(np.median(self.picture[::8, ::8, 0]))
        white = min(rng.uniform(0.5, 1.1) * skin / self.white[0], 1.2)
        self.paint(white * self.picture, gap)
        if not self.painted:
            iris = ramp(1 - self.to_limbus, 0.15) * ramp(self.to_pupil - self.pupil_range[0], 0.08)
            self.paint(white * self.white[0], rng.uniform(0.05, 0.5) * iris * gap)
        lash_line = bell(self.v - self.upper + 0.15, 0.35) * bell(self.u**2, 7) * (1 - gap)
        self.paint(rng.uniform(0.6, 0.9) * skin, rng.uniform(0, 0.7) * lash_line)

    def add_glint(self) -> None:
        """Mirror a small lamp in the cornea, and at times in the tears along the lids."""
        rng, (x, y, r) = self.rng, self.limbus
        u, v = (np.subtract(self.pose[:2], (x, y)) / r + rng.normal(0, 0.4, 2)).tolist()
        size = rng.uniform(0.17, 0.33 if self.scene.infrared else 0.4) ** 2
        width, height = (size * rng.uniform(0.8, 1.25, 2)).tolist()
        width *= rng.uniform(1, 4) if rng.random() < 0.08 else 1  # smeared along the sensor's rows
        reach = np.hypot((self.u - u) / width, (self.v - v) / height)
        if self.scene.infrared and rng.random() < 0.5:  # two lamps, side by side
            across, down = (size * rng.normal((3.2, 0), 0.8)).tolist()
            twin = np.hypot((self.u - u - across) / width, (self.v - v - down) / height)
            reach = np.minimum(reach, twin)
        glint = ramp(1 - reach, rng.uniform(0.3, 0.9)) * (self.depth > 0)
        glint = np.maximum(glint, rng.uniform(0, 0.2) * bell(reach, 2))
        for lid in (self.upper, self.lower):
            if rng.random() < 0.3:
                spot = bell(np.hypot(self.u - u, self.v - lid), 0.7 * size)
                glint = np.maximum(glint, rng.uniform(0.1, 0.8) * spot)
        self.paint(300 if self.scene.infrared else rng.uniform(170, 330), glint)
        self.glint = np.maximum(self.glint, 1.3 * glint)

    def make_up(self) -> None:
        """Add eye shadow and liner."""
        rng, within = self.rng, bell(self.u**2, 7) * ramp(0.02 - self.depth, 0.08)
        above, below = self.upper - self.v, self.v - self.lower - 0.12
        self.paint(rng.uniform(0, 110, 3), rng.uniform(0, 0.6) * within * bell(above - 0.4, 0.6))
        self.paint(12, rng.uniform(0.6, 1) * within * bell(above - 0.1, rng.uniform(0.1, 0.4)))
        self.paint(12, rng.uniform(0, 0.9) * within * bell(below, rng.uniform(0.06, 0.2)))

    def add_lashes(self, downwards: bool, thick: bool) -> None:
        """Draw tapering hairs from the upper lid."""
        rng, r, t = self.rng, self.limbus.r, np.linspace(0, 1, 7)
        count = int(log_uniform(rng, 30, 110) if thick else log_uniform(rng, 8, 80))
        roots = rng.choice(np.flatnonzero(np.abs(self.along) < 0.9), (count, 1))
        length = (
            rng.uniform(0.3, 0.9 if downwards and not thick else 1.3)
            * rng.uniform(0.4, 1, roots.shape)
            * r
        )
        fan = 0.6 * self.along[roots] + rng.normal(rng.normal(0, 0.4), 0.2, roots.shape)
        y = (self.upper[roots] - self.v[0, 0] - rng.uniform(0.05, 0.3)) * r
        y = y + length * t * (1 if downwards else -1)
        hairs = np.asarray(np.stack([roots + length * fan * t**1.5, y], axis=-1) * 32, np.int32)
        layer, width = np.zeros(np.multiply(self.u.shape, 2), np.uint8), rng.uniform(0.03, 0.08) * r
        for end, share in ((7, 0.4), (5, 0.7), (3, 1)):
            thickness = max(round(share * width), 1)
            cv2.polylines(layer, list(hairs[:, :end]), False, 255, thickness, cv2.LINE_AA, shift=4)
        layer = cv2.resize(layer, self.u.shape[::-1], interpolation=cv2.INTER_AREA)
        self.lashes = layer / np.float32(255) * rng.uniform(0.7, 1)
        gloss = (rng.random() < 0.3) * 60 * smooth_noise(rng, layer.shape, 2, r / 4).clip(0)
        colour = rng.uniform(8, 45) * np.array([1.2, 0.9, 0.8]) + gloss[..., None]
        self.paint(colour, cv2.GaussianBlur(self.lashes, (0, 0), rng.uniform(0.2, 0.3 + r / 60)))

    def add_glasses(self) -> None:
        """Draw a frame, and a veil of glare on its lens."""
        rng = self.rng
        u, v, power = self.u - rng.normal(0, 0.15), self.v - rng.uniform(0, 0.7), rng.uniform(2, 5)
        reach = (
            np.abs(u / rng.uniform(2.9, 4.2)) ** power + np.abs(v / rng.uniform(1.3, 2.4)) ** power
        )
        outside = 2.5 * (reach ** (1 / power) - 1)
        veil = smooth_noise(rng, u.shape, self.limbus.r * rng.uniform(1.5, 3)).clip(0, 1)
        self.paint(rng.uniform(130, 255, 3), rng.uniform(0, 0.3) * veil * (outside < 0))
        frame = ramp(log_uniform(rng, 0.05, 0.5) - np.abs(outside), 0.06)
        self.paint(rng.random() ** 3 * rng.uniform(120, 220, 3), frame * ramp(-self.depth, 0.1))

    def paste(self) -> None:
        """Write the eye, its labels and its pose into the scene."""
        assert self.scene.bits is not None
        depth, below_lid = self.depth, self.v - self.upper
        gap, iris = (depth > 0) & (not self.closed), self.to_limbus < 1
        low, high = self.pupil_range
        maps = {"opening": gap, "disc": gap & iris, "whole iris": iris}
        maps |= {"whole pupil": self.to_pupil < low, "reflection": self.glint > 0.5}
        maps |= {"lash": self.lashes > 0.5}
        lash_line = gap & (below_lid < self.lid_doubt)
        unpainted = gap & (self.to_limbus > 0.85) & (not self.painted)
        hairy = (depth > -1.1) & ((depth < 0) | (below_lid < 1.5 * self.lid_doubt))
        unknown = {
            "opening": lash_line,
            "disc": lash_line & iris,
            "whole pupil": ~maps["whole pupil"] & (self.to_pupil < high),
            "reflection": ~maps["reflection"] & ((self.glint > 0.22) | unpainted & ~iris),
            "lash": ~maps["lash"] & hairy,
        }
        self.scene.image[self.where] = self.picture.clip(0, 255)
        self.scene.bits[self.where] |= pack(maps, unknown)
        self.scene.eyes.append(self.pose)
