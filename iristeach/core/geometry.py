"""Curves and boxes, in pixels: x to the right, y downwards, and pixel centres on integers."""

import cmath
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Circle(NamedTuple):
    """A limbus or a pupil."""

    x: float
    y: float
    r: float

    def mask(self, shape: tuple[int, ...]) -> np.ndarray:
        """Return a boolean picture of ``shape`` that is True inside the circle."""
        y, x = np.ogrid[: shape[0], : shape[1]]
        return (x - self.x) ** 2 <= self.r**2 - (y - self.y) ** 2

    def points(self, angles: ArrayLike) -> np.ndarray:
        """Return the (n, 2) points x, y at ``angles``, in radians clockwise from 3 o'clock."""
        return np.column_stack([self.x + self.r * np.cos(angles), self.y + self.r * np.sin(angles)])

    def moved(self, scale: float, dx: float = 0.0, dy: float = 0.0) -> "Circle":
        """Return the circle after its picture is resized by ``scale`` and then shifted."""
        return Circle(_resized(self.x, scale) + dx, _resized(self.y, scale) + dy, self.r * scale)

    def warped(self, matrix: np.ndarray) -> "Circle":
        """Return the circle after a 2x3 matrix has turned, resized and shifted its picture."""
        return Circle(*Ellipse(self.x, self.y, self.r, self.r).warped(matrix)[:3])


class Ellipse(NamedTuple):
    """The outline of an eye, or the limbus or pupil of one that is turned away.

    The semi-axis ``a`` lies at ``angle``, in radians clockwise from 3 o'clock, and the semi-axis
    ``b`` across it.
    """

    x: float
    y: float
    a: float
    b: float
    angle: float = 0.0

    def mask(self, shape: tuple[int, ...]) -> np.ndarray:
        """Return a boolean picture of ``shape`` that is True inside the ellipse."""
        x, y = np.arange(shape[1]) - self.x, np.arange(shape[0])[:, None] - self.y
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        along, across = x * cos + y * sin, y * cos - x * sin
        return (along / self.a) ** 2 + (across / self.b) ** 2 <= 1

    def points(self, angles: ArrayLike) -> np.ndarray:
        """Return the (n, 2) points to which squeezing a circle takes those at ``angles``.

        Each point of an iris therefore keeps its angle, however the eye is turned.
        """
        from_axis = np.asarray(angles) - self.angle
        upright = self.a * np.cos(from_axis) + 1j * self.b * np.sin(from_axis)
        turned = upright * np.exp(1j * self.angle)
        return np.column_stack([self.x + turned.real, self.y + turned.imag])

    def moved(self, scale: float, dx: float = 0.0, dy: float = 0.0) -> "Ellipse":
        """Return the ellipse after its picture is resized by ``scale`` and then shifted."""
        x, y = _resized(self.x, scale) + dx, _resized(self.y, scale) + dy
        return Ellipse(x, y, self.a * scale, self.b * scale, self.angle)

    def warped(self, matrix: np.ndarray) -> "Ellipse":
        """Return the ellipse after a 2x3 matrix has turned, resized and shifted its picture."""
        x, y = (matrix @ (self.x, self.y, 1)).tolist()
        zoom, turn = cmath.polar(complex(matrix[0, 0], matrix[1, 0]))
        return Ellipse(x, y, float(self.a * zoom), float(self.b * zoom), self.angle + turn)


class Parabola(NamedTuple):
    """An eyelid, y = a (x - b)² + slope (x - b) + c.

    With no slope this is equation 6 of Li et al., with its vertex at (b, c). The slope lets a
    fitted lid be a tilted straight line, which has no vertex. An upper lid has a > 0.
    """

    a: float
    b: float
    c: float
    slope: float = 0.0

    def __call__(self, x: ArrayLike) -> np.ndarray:
        """Return y at each ``x``."""
        along = np.asarray(x) - self.b
        return (self.a * along + self.slope) * along + self.c

    def below(self, shape: tuple[int, ...]) -> np.ndarray:
        """Return a boolean picture of ``shape`` that is True under the curve."""
        first_rows = np.ceil(self(np.arange(shape[1]))).astype(np.float32)
        return np.arange(shape[0], dtype=np.float32)[:, None] >= first_rows

    def moved(self, scale: float, dx: float = 0.0, dy: float = 0.0) -> "Parabola":
        """Return the parabola after its picture is resized by ``scale`` and then shifted."""
        b, c = _resized(self.b, scale) + dx, _resized(self.c, scale) + dy
        return Parabola(self.a / scale, b, c, self.slope)


class Box(NamedTuple):
    """An upright rectangle of whole pixels."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def whole(cls, shape: tuple[int, ...]) -> "Box":
        """Return the box that covers a picture of ``shape``."""
        return cls(0, 0, shape[1], shape[0])

    @classmethod
    def around(
        cls, x: float, y: float, width: float, height: float, shape: tuple[int, ...]
    ) -> "Box":
        """Return the box centred on (x, y), cut to a picture of ``shape`` and never empty."""
        left = min(max(round(x + 0.5 - width / 2), 0), shape[1] - 1)
        top = min(max(round(y + 0.5 - height / 2), 0), shape[0] - 1)
        right = min(max(round(x + 0.5 + width / 2), left + 1), shape[1])
        bottom = min(max(round(y + 0.5 + height / 2), top + 1), shape[0])
        return cls(left, top, right - left, bottom - top)

    def within(self, shape: tuple[int, ...]) -> "Box":
        """Return the box cut to a picture of ``shape``."""
        x, y = self.x + (self.width - 1) / 2, self.y + (self.height - 1) / 2
        return Box.around(x, y, self.width, self.height, shape)

    @property
    def slices(self) -> tuple[slice, slice]:
        """The index that cuts the box out of a picture: ``image[box.slices]``."""
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)


class Pose(NamedTuple):
    """Where an eye is: the iris's centre and radius, and the roll in radians clockwise."""

    x: float
    y: float
    r: float
    roll: float = 0.0

    def to_patch(self, size: tuple[int, int], radius: float) -> np.ndarray:
        """Return the 2x3 matrix that puts the eye upright in the middle of a patch.

        ``size`` is the patch's width and height, and ``radius`` that of the iris in it.
        """
        zoom = radius / self.r
        cos, sin = zoom * math.cos(self.roll), zoom * math.sin(self.roll)
        dx = (size[0] - 1) / 2 - cos * self.x - sin * self.y
        dy = (size[1] - 1) / 2 + sin * self.x - cos * self.y
        return np.array([[cos, sin, dx], [-sin, cos, dy]])


class Sighting(NamedTuple):
    """An eye that the learned finder saw. ``evidence`` is its `cnn.labelling.Reading`."""

    pose: Pose
    closed: bool = False
    evidence: Any = None


def _resized(position: float, scale: float) -> float:
    """Resizing keeps the picture's corner, at -0.5, in place."""
    return (position + 0.5) * scale - 0.5


def fit_circle(points: np.ndarray) -> Circle:
    """Fit a circle to (n, 2) points x, y by linear least squares.

    Three points give their circumcircle.
    """
    middle = points.mean(axis=0)
    centred = points - middle
    design = np.c_[2 * centred, np.ones(len(points))]
    x, y, k = np.linalg.lstsq(design, (centred**2).sum(axis=1))[0]
    return Circle(float(x + middle[0]), float(y + middle[1]), float(np.sqrt(k + x * x + y * y)))


def fit_parabola(points: np.ndarray) -> Parabola:
    """Fit y as a quadratic in x to (n, 2) points x, y by least squares."""
    middle = float(points[:, 0].mean())
    a, slope, c = np.linalg.lstsq(np.vander(points[:, 0] - middle, 3), points[:, 1])[0]
    return Parabola(float(a), middle, float(c), float(slope))


def between_lids(
    shape: tuple[int, ...], upper: Parabola | None, lower: Parabola | None
) -> np.ndarray:
    """Return a boolean picture that is True between the lids. A lid of None hides nothing."""
    opening = upper.below(shape) if upper else np.ones(shape[:2], bool)
    return opening & ~lower.below(shape) if lower else opening
