"""Checks for lesson 4, on co-occurrence histograms and K-Means."""

import numpy as np
import scipy
import skimage as ski

from iristeach.core.histograms import histogram, valleys
from iristeach.core.kinds import described
from iristeach.core.method import Method
from iristeach.course.exercises import Answer, Case, Checks, Wrong, compare
from iristeach.li2010 import regions, voting

check = Checks()

COUNT = "counts[rows, columns, u * m + v]"
SLOPES = "slope[flattest - 1] * slope[flattest + 1]"


def _as_cuts(method: Method, answer: Answer) -> Method:
    return method.replace(cuts=lambda *given: np.asarray(answer(*given)))


@check.exercise("li2010", step=_as_cuts)
def grey_cuts(answer: Answer) -> None:
    rng = np.random.default_rng(4)
    three = np.array([[20, 20, 100, 100], [20, 100, 100, 220]], np.uint8)
    cases = [Case(three, 1.0, 0.0), Case(np.full((3, 4), 90, np.uint8), 1.0, 0.0)]
    for sigma, prominence in [(0.6, 0.0), (1.0, 0.1), (1.5, 0.02), (0.8, 0.3)]:
        greys = rng.normal(rng.choice([40, 95, 130, 130, 210], (20, 30)), 16)
        cases.append(Case(greys.clip(0, 255).astype(np.uint8), sigma, prominence))
    compare(
        answer,
        regions.cuts,
        cases,
        mistakes={
            "Those are bins. Multiply by 4 to get greys.": lambda small, sigma, prominence: (
                regions.cuts(small, sigma, prominence) / 4
            ),
            "The shoulders are missing.": lambda small, sigma, prominence: (
                4 * valleys(histogram(small, regions.BINS, sigma), prominence)
            ),
        },
    )


def _exchanged(levels: np.ndarray, m: int, d: int) -> np.ndarray:
    tables = regions.cooccurrence(levels, m, d).reshape(*levels.shape, m, m)
    return tables.swapaxes(2, 3).reshape(*levels.shape, m * m)


@check.exercise("li2010")
def cooccurrence(answer: Answer) -> None:
    rng = np.random.default_rng(4)
    compare(
        answer,
        regions.cooccurrence,
        [
            Case(np.array([[0, 0, 1, 1], [0, 0, 1, 1], [0, 0, 0, 1]]), 2, 1),
            Case(rng.integers(0, 3, (5, 7)), 3, 1),
            Case(rng.integers(0, 3, (9, 6)), 4, 2),
        ],
        tolerance=1e-5,
        mistakes={
            "You exchanged u and v: u is the level in the square, and v in the ring.": _exchanged,
            "Divide each pixel's histogram by its own sum.": lambda levels, m, d: (
                regions.cooccurrence(levels, m, d) * 8 * d * (2 * d + 1) ** 2
            ),
        },
    )


@check.exercise()
def bhattacharyya(answer: Answer) -> None:
    p, q = np.random.default_rng(4).dirichlet(np.ones(9), 2).reshape(2, 3, 3)
    compare(
        answer,
        lambda p, q: 1 - np.sum((np.sqrt(p) - np.sqrt(q)) ** 2) / 2,
        [Case(np.array([0.5, 0.5, 0]), np.array([0, 0.5, 0.5])), Case(p, q), Case(p, p)],
        mistakes={
            "Take the root of each product before you sum.": lambda p, q: np.sqrt(np.sum(p * q)),
            "The square root is missing.": lambda p, q: np.sum(p * q),
        },
    )


def _in_order(clusters: np.ndarray) -> np.ndarray:
    """Number the clusters in the order in which they first appear."""
    _, first, numbers = np.unique(clusters, return_index=True, return_inverse=True)
    return first.argsort().argsort()[numbers]


@check.exercise("li2010", step="clusters")
def cluster_pixels(answer: Answer) -> None:
    """The groups are so clear that K-Means finds them from any start."""

    def renumbered(histograms: np.ndarray, k: int) -> np.ndarray:
        got = answer(histograms, k)
        if not isinstance(got, np.ndarray) or got.dtype.kind not in "iu":
            raise Wrong(f"You returned {described(got)}, but it should be an array of integers.")
        return _in_order(got)

    # The middle histogram is nearer to the first, but its root is nearer to the last one's.
    kinds = np.array([[1, 0, 0, 0], [0.8, 0.1, 0.1, 0], [0.56, 0.22, 0.22, 0], [0, 0, 0, 1]])
    layout = np.array([[0, 0, 1, 1, 2], [0, 1, 2, 2, 2], [3, 3, 3, 0, 1]])
    compare(
        renumbered,
        lambda histograms, k: _in_order(regions.clusters(histograms, k)),
        [Case(kinds[[[0, 0, 3], [0, 3, 3]]], 2), Case(kinds[layout], 3), Case(kinds[layout], 4)],
        mistakes={
            "Cluster the square roots of the histograms.": lambda histograms, k: _in_order(
                regions.clusters(histograms**2, k)
            )
        },
    )


def _changes(clusters: np.ndarray, axis: int) -> np.ndarray:
    return np.diff(clusters, axis=axis, append=clusters.take([-1], axis)) != 0


@check.exercise()
def borders(answer: Answer) -> None:
    blocks = np.random.default_rng(4).integers(0, 4, (3, 4)).repeat(3, 0).repeat(2, 1)
    compare(
        answer,
        lambda clusters: _changes(clusters, 0) | _changes(clusters, 1),
        [Case(np.array([[0, 0, 1, 1], [0, 0, 1, 1], [2, 2, 2, 1]])), Case(blocks)],
        mistakes={
            "Do not compare the last row and column with the first.": lambda c: (
                (c != np.roll(c, -1, 0)) | (c != np.roll(c, -1, 1))
            ),
            "Compare with the lower neighbour too.": lambda c: _changes(c, 1),
            "Compare with the right neighbour too.": lambda c: _changes(c, 0),
            "One different neighbour is enough.": lambda c: _changes(c, 0) & _changes(c, 1),
        },
    )


@check.exercise("li2010", step="edges")
def edge_map(answer: Answer) -> None:
    rng = np.random.default_rng(4)
    halves = np.indices((6, 8))[1] // 3
    cases = [Case(halves, rng.integers(0, 60, (6, 8), np.uint8) + np.uint8(90 * halves))]

    # Parts of nearly the same mean grey have faint borders, which test the thresholds.
    for count, contrast in [(2, 60), (4, 60), (6, 2), (9, 3)]:
        noise = scipy.ndimage.gaussian_filter(rng.normal(size=(count, 24, 30)), (0, 2, 2))
        parts = noise.argmax(axis=0)
        small = (100 + rng.integers(0, contrast, parts.shape) + parts * contrast // 9).astype("u1")
        cases.append(Case(parts > 0 if count == 2 else parts, small))
    compare(
        answer,
        regions.edges,
        cases,
        mistakes={
            "Paint each part with its mean grey first.": lambda _, small: ski.feature.canny(
                small.astype(float), 1, 1, 1, mode="nearest"
            )
        },
    )


def _as_gradient(method: Method, answer: Answer) -> Method:
    return method.replace(gradient=lambda small: np.asarray(answer(small)))


@check.exercise("li2010", step=_as_gradient)
def sobel_gradient(answer: Answer) -> None:
    ramp = np.array([[30, 20, 10, 0]] * 3, np.uint8)
    compare(
        answer,
        voting.gradient,
        [Case(ramp), Case(np.random.default_rng(4).integers(0, 256, (5, 7), np.uint8))],
        mistakes={
            "Ix comes first, and it belongs to axis 1.": lambda s: voting.gradient(s)[::-1],
            "Divide by 8.": lambda s: 8 * voting.gradient(s),
            "Convert the picture to floats first.": lambda s: 8 * voting.gradient(s) % 256 / 8,
        },
    )
