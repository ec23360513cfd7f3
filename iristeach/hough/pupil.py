"""The pupil and the specular highlights (Li et al., sections 3.4 and 6)."""

import cv2
import numpy as np

from iristeach.geometry import Box, Circle
from iristeach.histograms import histogram, peaks, valleys
from iristeach.hough.greys import sample


def highlight_threshold(greys: np.ndarray, contrast: float) -> int:
    """Return the grey level above which pixels of the visible disc are highlights (section 6).

    The paper takes the valley left of the filtered histogram's rightmost peak. In an eye with no
    highlight that peak is the iris, and a blurred highlight has several. So this takes the first
    valley that is clearly brighter than the iris, or 255 if there is none.

    Parameters
    ----------
    greys : (n,) uint8
    contrast : float
        How much brighter, as a multiple of the iris's own range of greys.
    """
    if not greys.size:
        return 255
    counts = histogram(greys, 64, 1)
    cuts = 4 * valleys(counts, peaks(counts))
    dark, light = np.percentile(greys, [1, 70])
    return int(cuts[cuts > light + contrast * (light - dark + 25)].min(initial=255))


def find_pupil(
    red: np.ndarray, usable: np.ndarray, limbus: Circle, ratios: tuple[float, float]
) -> Circle:
    """Find the pupil with the circular integro-differential operator (section 3.4).

    The centre is sought in a small square round the limbus's. Where a dark iris shows no edge,
    a slight preference for a central pupil of usual size decides.

    Parameters
    ----------
    red : (h, w) uint8
    usable : (h, w) bool
        The visible disc less the highlights. Arcs outside it are left out.
    limbus : Circle
    ratios : (float, float)
        The least and the greatest radius, over the limbus's.
    """
    box = Box.around(limbus.x, limbus.y, 2 * limbus.r, 2 * limbus.r, red.shape)
    smooth = cv2.GaussianBlur(red[box.slices].astype(np.float32), (0, 0), 0.025 * limbus.r + 0.01)
    clear = cv2.erode(usable[box.slices].astype(np.uint8), np.ones((5, 5), np.uint8))
    logs = np.where(clear, np.log(smooth + 15), np.float32("nan"))

    dx, dy = np.mgrid[-3:4, -3:4].reshape(2, -1, 1, 1).astype(np.float32) * 0.04
    radii = np.arange(ratios[0] - 0.04, ratios[1] + 0.05, 0.02)
    turn = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    u, v = (np.outer(radii, f(turn)).astype(np.float32) for f in (np.cos, np.sin))
    x, y, r = limbus.moved(1, -box.x, -box.y)
    rings = sample(logs, x + r * (dx + u), y + r * (dy + v))  # centre, radius, angle
    steps, radii = rings[:, 4:] - rings[:, :-4], radii[2:-2]
    total = np.nansum(np.copysign(np.abs(steps) ** 0.7, steps), axis=2)
    values = total / (np.isfinite(steps).sum(axis=2) + 6)  # a short arc proves little
    values -= (dx**2 + dy**2)[:, 0] + 0.6 * (radii - 0.35) ** 2
    i, j = np.unravel_index(values.argmax(), values.shape)
    return Circle(limbus.x + r * dx[i].item(), limbus.y + r * dy[i].item(), r * radii[j].item())
