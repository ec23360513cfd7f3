"""Panels that show a picture, with shapes marked on it."""

from itertools import cycle
from typing import Any, NamedTuple

import cv2
import matplotlib
import numpy as np

from iristeach.core import drawing
from iristeach.core.drawing import BLUE, GREEN, ORANGE, PINK, RED, YELLOW, Colour
from iristeach.core.geometry import Box, Circle, Ellipse, Parabola
from iristeach.core.images import resize_mask
from iristeach.core.metrics import score
from iristeach.core.result import Eye, Result
from iristeach.course.eyes import Unlabelled
from iristeach.course.page import Panel, text
from iristeach.data import Sample

# Light against dark, so that the two errors differ without colour vision too.
FALSE_POSITIVE, FALSE_NEGATIVE = (90, 255, 140), (200, 0, 0)


class mark(NamedTuple):
    """Something to draw on a `picture`, with its entry in the legend.

    Attributes
    ----------
    shape
        A Circle, an Ellipse, a Parabola, a Box, a boolean picture, (n, 2) points x, y, a list of
        any of these, or None, which draws nothing.
    label : str
    colour : (r, g, b), optional
    solid : bool
        Join points into a line, paint a boolean picture opaque, or draw a curve thicker.
    """

    shape: Any
    label: str = ""
    colour: Colour | None = None
    solid: bool = False


def picture(
    image: np.ndarray | Sample,
    title: str = "",
    *marks: Any,
    zoom: Circle | Box | None = None,
    cmap: str | None = None,
    limits: tuple[float, float] | None = None,
    unit: str = "",
) -> Panel:
    """Describe a panel that shows a picture.

    Parameters
    ----------
    image : Sample or array
        RGB, grey uint8 and boolean pictures are shown as they are. Any other 2-D array is a heat
        map with a colour bar. A Sample is credited.
    title : str
    *marks
        Each a `mark`, or just its shape.
    zoom : Circle or Box, optional
        Show only the surroundings of this circle, or this box.
    cmap, limits, unit
        A heat map's matplotlib colour map, the values at its ends, and what the values are.
    """
    pixels = image.image if isinstance(image, Sample) else np.asarray(image)
    colours = cycle((YELLOW, ORANGE, PINK, GREEN, RED))
    given = [each if isinstance(each, mark) else mark(each) for each in marks]
    given = [
        m._replace(colour=m.colour or (BLUE if _is_mask(m.shape) else next(colours))) for m in given
    ]
    if isinstance(zoom, Circle):
        zoom = Box.around(zoom.x, zoom.y, 4 * zoom.r, 3 * zoom.r, pixels.shape)
    box = zoom or Box.whole(pixels.shape)
    heat = pixels.ndim == 2 and bool(cmap or limits or pixels.dtype not in (bool, np.uint8))

    def draw(width: int, height: int) -> np.ndarray:
        scale = min(width / box.width, height / box.height)
        size = max(1, round(box.width * scale)), max(1, round(box.height * scale))
        part, bar = pixels[box.slices], np.zeros((0, width, 3), np.uint8)
        if heat:
            part, bar = _heat_map(part, cmap or "viridis", limits, unit, width)
        shown = _resized(part, size, smooth=pixels.ndim == 3 and scale < 6)
        for shape, _, colour, solid in given:
            _draw(shown, shape, colour, solid, box, scale)
        if pixels.dtype == bool:  # or its white would run into the page
            cv2.rectangle(shown, (0, 0, *size), (150, 150, 150))
        left = (width - size[0]) // 2
        padding = 0, 0, left, width - size[0] - left, cv2.BORDER_CONSTANT
        return np.vstack([cv2.copyMakeBorder(shown, *padding, value=(255, 255, 255)), bar])

    legend = tuple((m.label, m.colour) for m in given if m.label and m.colour)
    return Panel(title, draw, legend, image.credit if isinstance(image, Sample) else "")


def errors(
    eye: Sample, mask: np.ndarray, truth: np.ndarray, title: str = "", *marks: Any, **options: Any
) -> Panel:
    """Describe a panel of a mask against the truth, with E1 and IoU under its title."""
    if isinstance(eye, Unlabelled):
        title = f"{title}\nnot scored: this eye has no truth".strip()
        return picture(eye, title, mark(mask, "mask"), *marks, **options)
    scores = score(mask, truth)
    return picture(
        eye,
        f"{title}\nE1 {scores.e1:.2%}, IoU {scores.iou:.2f}".strip(),
        mark(mask & truth, "right", BLUE),
        mark(mask & ~truth, "extra", FALSE_POSITIVE, solid=True),
        mark(truth & ~mask, "missed", FALSE_NEGATIVE, solid=True),
        *marks,
        **options,
    )


def outcome(
    found: Eye | Result, eye: Sample, title: str = "", *, exact_only: bool = False, **options: Any
) -> Panel:
    """Describe a panel of a method's mask (``flow.eye``, or a `Result`) and its error.

    The portraits' truth is the visible disc, so on them the method's disc is scored. That says
    nothing of the steps that remove pupil, reflections and lashes: give those ``exact_only``,
    and a portrait is shown with its mask alone. ``options`` go to `picture`.
    """
    mask, disc = masks(found, eye)
    title = f"{title}: {found.status}" if title else f"Status: {found.status}"
    if isinstance(eye, Unlabelled):
        return errors(eye, mask, mask, title, **options)
    if eye.exact:
        return errors(eye, mask, eye.iris, f"{title} (usable iris)", **options)
    if exact_only:
        title += "\nnot scored: this truth includes the pupil"
        return picture(eye, title, mark(mask, "mask"), **options)
    return errors(eye, disc, eye.disc, f"{title} (visible disc)", **options)


def masks(found: Eye | Result, eye: Sample) -> tuple[np.ndarray, np.ndarray]:
    """Return the mask and the disc of ``flow.eye`` or of a `Result`, at the size of ``eye``."""
    height, width = eye.disc.shape
    if isinstance(found, Eye) and found.quality:  # one eye of a result, which covers its box only
        found = Result(eye.image, (found,), "")
    if found.mask.shape == (height, width):
        return found.mask, found.disc
    return resize_mask(found.mask, width, height), resize_mask(found.disc, width, height)


def iou(found: Eye | Result, eye: Sample) -> float:
    """Return the IoU that `outcome` shows: of the usable iris, or of a portrait's visible disc."""
    mask, disc = masks(found, eye)
    return score(mask if eye.exact else disc, eye.iris).iou


def _is_mask(shape: Any) -> bool:
    return isinstance(shape, np.ndarray) and shape.dtype == bool


def _resized(pixels: np.ndarray, size: tuple[int, int], smooth: bool = False) -> np.ndarray:
    """Return RGB uint8 pixels of ``size``. Unless ``smooth``, enlarged pixels stay square."""
    if pixels.dtype != np.uint8:
        pixels = (pixels.clip(0, 1) * 255).astype(np.uint8)
    larger = cv2.INTER_CUBIC if smooth else cv2.INTER_NEAREST_EXACT
    how = cv2.INTER_AREA if size[0] < pixels.shape[1] else larger
    pixels = cv2.resize(pixels, size, interpolation=how)
    return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)


def _heat_map(
    values: np.ndarray, cmap: str, limits: tuple[float, float] | None, unit: str, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the values in colour, and their colour bar."""
    values = values.astype(np.float32)
    finite = values[np.isfinite(values)]
    low, high = limits or ((finite.min(), finite.max()) if finite.size else (0, 1))
    palette = matplotlib.colormaps[cmap](np.linspace(0, 1, 256), bytes=True)[:, :3]
    levels = np.nan_to_num((values - low) * (255 / (high - low or 1))).clip(0, 255)
    strip = np.full((22, width - 160, 3), 255, np.uint8)
    strip[6:18] = palette[np.linspace(0, 255, width - 160).astype(int)]
    ends = [
        text(f"{end:.0f}" if abs(end) >= 100 else f"{end:z.2g}", 80, 14)[:22] for end in (low, high)
    ]
    bar = np.vstack([np.hstack([ends[0], strip, ends[1]]), text(unit, width, 15)])
    return palette.take(levels.astype(np.uint8), axis=0), bar


def _draw(shown: np.ndarray, shape: Any, colour: Any, solid: bool, box: Box, scale: float) -> None:
    """Draw a shape, in place, on ``box`` of its picture enlarged by ``scale``."""
    if shape is None:
        return
    if isinstance(shape, list):
        for each in shape:
            _draw(shown, each, colour, solid, box, scale)
    elif _is_mask(shape):
        size = shown.shape[1], shown.shape[0]
        where = cv2.resize(
            shape[box.slices].view(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT
        )
        strength = 1 if solid else 0.45
        blend = np.c_[(1 - strength) * np.eye(3), np.multiply(strength, colour)]
        cv2.copyTo(cv2.transform(shown, blend), where, shown)
    else:
        points = (_points(shape, box) + 0.5 - box[:2]) * scale - 0.5
        if isinstance(shape, Circle | Ellipse | Parabola | Box):
            drawing.curve(shown, points, colour, 1 + solid)
        elif solid:
            drawing.curve(shown, points, colour)
        else:
            radius = 4 if len(points) < 20 else 2 if len(points) < 400 else 1
            for centre in np.rint(points.clip(-1e4, 1e4)).astype(int).tolist():
                cv2.circle(shown, centre, radius, colour, -1, cv2.LINE_AA)


def _points(shape: Any, box: Box) -> np.ndarray:
    match shape:
        case Circle() | Ellipse():
            return shape.points(np.linspace(0, 2 * np.pi, 73))
        case Parabola():
            across = np.linspace(box.x, box.x + box.width, 80)
            return np.c_[across, shape(across)]
        case Box(x, y, width, height):
            return np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) * (width, height) + (
                x - 0.5,
                y - 0.5,
            )
    points = np.reshape(shape, (-1, 2))
    return points[np.isfinite(points).all(axis=1)]
