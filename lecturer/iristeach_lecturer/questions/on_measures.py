"""Questions on the eye, on measuring a method, and on what lies beyond the two papers."""

from math import exp, pi, sqrt
from random import Random
from statistics import mean, stdev

import numpy as np
from scipy.ndimage import distance_transform_edt

from iristeach.core.geometry import Circle, Parabola
from iristeach.core.metrics import Scores, score
from iristeach.data import Label
from iristeach.data.synthetic import Controls, render
from iristeach.tools.intervals import paired_difference
from iristeach_lecturer.questions.tasks import Task, chart, listed, numerical, question, squares


def scores_of(hits: int, extra: int, missed: int, pixels: int) -> Scores:
    """Score a mask that has these counts of right and wrong pixels."""
    counts = hits, extra, missed, pixels - hits - extra - missed
    return score(np.repeat([1, 1, 0, 0], counts) > 0, np.repeat([1, 0, 1, 0], counts) > 0)


@question(1, "easy", "calculation")
def usable_share(rng: Random) -> Task:
    r, p, hidden = rng.randrange(50, 75, 2), rng.randrange(14, 28, 2), rng.randrange(20, 45, 5)
    # Five times as fine as the picture, so that counting pixels comes close to the formula.
    outer, inner = (Circle(200, 150, radius).moved(5).mask((1500, 2000)) for radius in (r, p))
    ring = outer & ~inner
    area = pi * (r * r - p * p)
    return numerical(
        f"In a picture of 400 × 300 pixels, the limbus has a radius of {r} pixels and the pupil "
        f"one of {p}. Lids, lashes and reflections hide {hidden}% of the ring between them. What "
        "percentage of the picture is usable iris?",
        f"The ring has π ({r}² − {p}²) = {area:.0f} pixels.",
        f"The percentage is {100 - hidden} × {area:.0f} / 120000 = "
        f"{(100 - hidden) * area / 120000:.1f}.",
        value=(100 - hidden) * ring.mean(),
        decimals=1,
    )


@question(1, "medium", "calculation")
def under_the_lid(rng: Random) -> Task:
    a, c, dx = rng.choice([0.002, 0.004, 0.005]), rng.randrange(122, 136), rng.choice([14, 30, 40])
    lid, top = a * dx * dx + c, 150 - sqrt(50**2 - dx**2)
    return numerical(
        "A limbus has its centre at (200, 150) and a radius of 50 pixels; y grows downwards. The "
        f"upper eyelid is y = {a} (x − 200)² + {c}. In the column x = {200 + dx}, the lid hides "
        "the top of the limbus's disc. How high is the hidden part, in pixels?",
        f"There the top of the limbus is at y = 150 − √(50² − {dx}²) = {top:.0f}.",
        f"The lid is at y = {a} × {dx}² + {c} = {lid:.2f}, and hides what is above it: "
        f"{lid:.2f} − {top:.0f} = {lid - top:.1f}.",
        value=float(Parabola(a, 200, c)(200 + dx)) - top,
        decimals=1,
    )


@question(1, "easy", "reading")
def usable_spots(rng: Random) -> Task:
    eye = render(Controls(identity=rng.randrange(10**6), radius=80, iris_colour=0.1, opening=0.65))
    y, x = np.indices(eye.labels.shape)
    assert eye.limbus
    beneath_lid = eye.limbus.mask(x.shape) & ~eye.disc
    left = x < eye.limbus.x
    regions = {
        "iris on the left": eye.iris & left,
        "iris on the right": eye.iris & ~left,
        "pupil": eye.labels == Label.PUPIL,
        "sclera": eye.labels == Label.SCLERA,
        "eyelid": beneath_lid & (y < eye.limbus.y),
    }
    names = rng.sample([*list(regions)[2:], rng.choice(list(regions)[:2])], 4)
    axes = chart("A drawn eye, on which four white dots are numbered from 1 to 4.", height=3)
    axes.imshow(eye.image)
    axes.set(ylim=(260, 40))
    on_iris = []
    for number, name in enumerate(names, 1):
        deepest = distance_transform_edt(regions[name]).argmax()
        row, column = y.flat[deepest], x.flat[deepest]
        axes.plot(column, row, "o", markersize=7, color="white", markeredgecolor="black")
        box = {"facecolor": "white", "pad": 1.5}
        axes.annotate(str(number), (column, row), (7, -4), textcoords="offset points", bbox=box)
        on_iris.append(eye.iris[row, column])
    wanted = next(number for number, name in enumerate(names, 1) if "iris" in name)
    each = listed(f"{number} is {name.split()[0]}" for number, name in enumerate(names, 1))
    return numerical(
        "Which of the four white dots lies on usable iris?",
        f"Of the dots, {each}. So the answer is {wanted}.",
        value=on_iris.index(True) + 1,
        figure=axes,
    )


@question(2, "easy", "calculation")
def e2_from_counts(rng: Random) -> Task:
    iris, missed = rng.randrange(4000, 8001, 1000), rng.randrange(400, 1600, 100)
    extra = rng.randrange(1000, 4000, 200)
    fpr, fnr = extra / (120000 - iris), missed / iris
    return numerical(
        f"A picture has 120,000 pixels, of which {iris} are iris. A mask misses {missed} of those, "
        f"and claims {extra} others. What is its E2, the mean of the false positive rate and the "
        "false negative rate, as a percentage?",
        f"FPR = {extra} / {120000 - iris} = {fpr:.2%}, and FNR = {missed} / {iris} = {fnr:.2%}.",
        f"E2 = ({100 * fpr:.2f} + {100 * fnr:.2f}) / 2 = {50 * (fpr + fnr):.1f}.",
        value=100 * scores_of(iris - missed, extra, missed, 120000).e2,
        decimals=1,
    )


@question(2, "hard", "calculation")
def iou_from_rates(rng: Random) -> Task:
    share, fpr, fnr = rng.choice([4, 5, 8, 10]), rng.choice([1, 2, 3]), rng.randrange(10, 30, 5)
    iris = 100 * share
    missed, extra = iris * fnr // 100, (10000 - iris) * fpr // 100
    return numerical(
        f"On one picture, a method has a false positive rate of {fpr}% and a false negative rate "
        f"of {fnr}%. The iris fills {share}% of the picture. What is the IoU, from 0 to 1?",
        f"Of 10,000 pixels, {iris} are iris, and {iris} × {1 - fnr / 100:g} = {iris - missed} of "
        "them are found.",
        f"The false positives are {fpr}% of the other {10000 - iris}, which is {extra}.",
        f"IoU = {iris - missed} / ({iris} + {extra}) = {(iris - missed) / (iris + extra):.2f}.",
        value=scores_of(iris - missed, extra, missed, 10000).iou,
        decimals=2,
    )


@question(2, "easy", "reading")
def iou_of_squares(rng: Random) -> Task:
    truth, mask = np.zeros((2, 6, 10), bool)
    truth[1:5, 2 : rng.randint(6, 7)] = True
    mask[rng.randint(0, 2) : rng.randint(4, 6), rng.randint(3, 4) : rng.randint(8, 9)] = True
    axes = squares("A grid of pixels. Some are shaded, and some hold a dot.", truth)
    axes.plot(*(np.argwhere(mask).T[::-1] + 0.5), "ko")
    both, either = np.sum(mask & truth), np.sum(mask | truth)
    return numerical(
        "The shaded pixels are the true iris, and the dots are the pixels of a mask. What is the "
        "mask's IoU, from 0 to 1?",
        f"{both} pixels are shaded and dotted, and {either} are shaded or dotted.",
        f"IoU = {both} / {either} = {both / either:.2f}.",
        value=score(mask, truth).iou,
        decimals=2,
        figure=axes,
    )


@question(17, "hard", "calculation")
def paired_interval(rng: Random) -> Task:
    first = [rng.randrange(60, 90) / 100 for _ in range(4)]
    gains = [gain / 100 for gain in rng.sample(range(1, 9), 4)]
    second = [round(a + gain, 2) for a, gain in zip(first, gains, strict=True)]
    middle, spread = mean(gains), stdev(gains)
    return numerical(
        f"On four people, method A has the mean IoUs {listed(first)}. On the same people, in the "
        f"same order, B has {listed(second)}. Student's t for a 95% interval with 3 degrees of "
        "freedom is 3.182. What is the lower end of the 95% interval of B's gain over A?",
        f"The paired differences are {listed(gains)}, with the mean {middle:.4f}.",
        f"Their standard deviation, with n − 1 = 3 as the divisor, is {spread:.4f}.",
        f"The lower end is {middle:.4f} − 3.182 × {spread:.4f} / √4 = "
        f"{middle - 3.182 * spread / 2:z.3f}.",
        value=paired_difference(first, second, range(4)).low,
        decimals=3,
    )


@question(17, "easy", "reading")
def clear_gains(rng: Random) -> Task:
    axes = chart("Six intervals, named A to F, round a line at 0.", "change in IoU")
    # Each change is given as its mean and the half width of its interval, in hundredths.
    shapes = [(2, 1), (1, 0.5), (3, 2), (4, 5), (1, 2), (-3, 1.5), (-1, 2.5), (5, 6), (4, 1.5)]
    better, verdicts = [], []
    for row, (letter, (gain, half)) in enumerate(zip("ABCDEF", rng.sample(shapes, 6), strict=True)):
        gains = (gain + half / 2.484 * np.array([-1, 0, 1])) / 100  # t / √3 is 2.484
        change = paired_difference(np.zeros(3), gains, range(3))
        axes.plot([change.low, change.mean, change.high], [row] * 3, "k-o", markevery=[1])
        better += [letter] * (gain > half)
        verdicts.append(change.verdict)
    axes.axvline(0, color="black", linestyle="--")
    axes.set(yticks=range(6), yticklabels=list("ABCDEF"), ylim=(5.5, -0.5))
    return numerical(
        "Six changes to a method were each compared with the unchanged method on the same people. "
        "The chart shows each mean difference with its 95% interval. How many of the changes are "
        "clearly better?",
        "A change is clearly better only if its whole interval lies above 0, however large its "
        f"mean is. That holds for {listed(better)}, so the count is {len(better)}.",
        value=verdicts.count("better"),
        figure=axes,
    )


@question(18, "hard", "calculation")
def receptive_field(rng: Random) -> Task:
    strides = [rng.choice([1, 2]), 2, rng.choice([1, 2]), 1]
    apart = np.cumprod([1, *strides[:-1]]).tolist()
    seen = {0}
    for stride in reversed(strides):
        seen = {place * stride + tap for place in seen for tap in (-1, 0, 1)}
    return numerical(
        "A network begins with four convolution layers of 3 × 3 filters. Their strides are "
        f"{listed(strides)}, in that order. How many pixels wide is the square of the picture on "
        "which one output of the fourth layer depends?",
        f"The neighbouring inputs of the four layers lie {listed(apart)} pixels apart.",
        "Each layer widens the square by two such distances, one on each side.",
        f"The width is 1 + 2 × ({' + '.join(map(str, apart))}) = {1 + 2 * sum(apart)}.",
        value=max(seen) - min(seen) + 1,
    )


@question(19, "medium", "calculation")
def light_through_melanin(rng: Random) -> Task:
    visible, infrared = rng.choice([1.4, 1.6, 1.8, 2.0]), rng.choice([0.3, 0.4, 0.5])
    return numerical(
        "A layer of melanin lets the share exp(−A) of the light pass. In a brown eye, let A be "
        f"{visible} for green light and {infrared} for near-infrared light. The light crosses the "
        "layer, is reflected by the tissue behind it, and crosses it again. How many times more of "
        "the infrared light comes back than of the green?",
        "The light crosses twice, so the share that comes back is exp(−2A).",
        f"The ratio is exp(2 × ({visible} − {infrared})) = {exp(2 * (visible - infrared)):.1f}.",
        value=(exp(-infrared) / exp(-visible)) ** 2,
        decimals=1,
    )


@question(20, "medium", "calculation")
def pixels_across(rng: Random) -> Task:
    width, far = rng.choice([1920, 3000, 4000]), rng.randrange(300, 900, 100)
    view = rng.choice([50, 60, 70])
    span = 2 * far * np.tan(np.radians(view / 2))
    return numerical(
        f"A camera's picture is {width} pixels wide, and spans an angle of {view}° from side to "
        f"side. An iris of 11.7 mm is in the middle of the picture, {far} mm from the camera. How "
        "many pixels across is it?",
        f"At that distance the picture spans 2 × {far} × tan({view / 2:g}°) = {span:.0f} mm.",
        f"The iris gets {width} × 11.7 / {span:.0f} = {width * 11.7 / span:.0f}.",
        value=11.7 / far * width / 2 / np.tan(np.radians(view / 2)),
        tolerance=1,
    )
