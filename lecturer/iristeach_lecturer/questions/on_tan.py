"""Questions on the method of Tan and Kumar: lessons 10 to 16."""

from math import exp, hypot, sqrt, tanh
from random import Random

import numpy as np
from scipy.special import expit, logit

from iristeach.classifiers.scoring import LinearSvm, Network
from iristeach.core.geometry import Circle, fit_circle
from iristeach.tan2011.cleaning import pupil_threshold, reflection_threshold, transform_histogram
from iristeach.tan2011.iris import sclera_proportions
from iristeach.tan2011.moments import radial_polynomial
from iristeach.tan2011.sclera import local_statistics
from iristeach_lecturer.questions.tasks import Task, chart, numerical, question, squares


@question(10, "medium", "calculation")
def window_deviation(rng: Random) -> Task:
    columns, low, high = (
        rng.randint(1, 4),
        rng.choice([0.1, 0.15, 0.2]),
        rng.choice([0.5, 0.6, 0.7]),
    )
    window = np.tile(np.where(np.arange(5) < columns, low, high), (5, 1))
    share = columns / 5
    middle = share * low + (1 - share) * high
    return numerical(
        f"A window of 5 × 5 pixels lies on the edge of the sclera. Of its pixels, {5 * columns} "
        f"have the saturation {low}, and the others {high}. What is the window's standard "
        "deviation, with 25 as the divisor?",
        f"The mean is {share:g} × {low} + {1 - share:g} × {high} = {middle:.3g}.",
        f"The deviation is √({share:g} × {middle - low:.3g}² + {1 - share:g} × "
        f"{high - middle:.3g}²) = {(high - low) * sqrt(share * (1 - share)):.3f}.",
        value=local_statistics(window, 2)[1][2, 2],
        decimals=3,
    )


@question(11, "medium", "calculation")
def zernike_weight(rng: Random) -> Task:
    dx, dy = rng.choice([(1, 1), (2, 0), (2, 1), (2, 2), (3, 1), (3, 2), (4, 1), (4, 2)])
    s = (dx * dx + dy * dy) / 25
    return numerical(
        "Tan and Kumar's Zernike template has the weight R(ρ) = 20ρ⁶ − 30ρ⁴ + 12ρ² − 1, where ρ is "
        "0 at the centre of the patch and 1 at its rim. In a patch of radius 5 pixels, what is R "
        f"at the point {dx} to the right of the centre and {dy} below it?",
        f"ρ² = ({dx}² + {dy}²) / 5² = {s:g}.",
        f"R = 20 × {s:g}³ − 30 × {s:g}² + 12 × {s:g} − 1 = "
        f"{20 * s**3 - 30 * s**2 + 12 * s - 1:.2f}.",
        value=radial_polynomial(6, 0, np.array([hypot(dx, dy) / 5]))[0],
        decimals=2,
    )


@question(11, "easy", "reading")
def sclera_to_the_south(rng: Random) -> Task:
    sclera = np.zeros((7, 11), bool)
    sclera[3:5, 1:4] = sclera[2:6, 2:4] = sclera[3:5, 7:10] = sclera[2:5, 7:9] = True
    row, column = rng.randint(0, 1), rng.choice([1, 2, 3, 7, 8, 9])
    axes = squares("A grid with two shaded patches, and a cross above one of them.", sclera)
    axes.plot(column + 0.5, row + 0.5, "kx", markersize=10)
    found = sclera[row:, column].sum()
    return numerical(
        "The shaded pixels were classified as sclera. What is the southward sclera proportion of "
        "the pixel with the cross, from 0 to 1? Count that pixel itself too.",
        f"From the cross down to the border there are {7 - row} pixels, of which {found} are "
        f"sclera: {found} / {7 - row} = {found / (7 - row):.2f}.",
        value=sclera_proportions(sclera * 1.0)[row, column, 3],
        decimals=2,
        figure=axes,
    )


@question(12, "medium", "calculation")
def small_network(rng: Random) -> Task:
    x, w = [rng.choice([0.2, 0.4, 0.8]) for _ in "12"], [rng.randint(1, 3), -rng.randint(1, 3)]
    b, v, c = rng.choice([0.3, 0.5]), rng.randint(2, 4), rng.choice([0.5, 1])
    total = w[0] * x[0] + w[1] * x[1] + b
    network = Network(np.c_[w] * 1.0, np.array([b]), np.array([v]), np.array([-c]))
    return numerical(
        f"A network has one hidden neuron, h = tanh({w[0]} x₁ − {-w[1]} x₂ + {b}). Its score is "
        f"the logistic function 1 / (1 + exp(−z)) of z = {v} h − {c}. What is the score of a pixel "
        f"with x₁ = {x[0]} and x₂ = {x[1]}?",
        f"h = tanh({total:z.1f}) = {tanh(total):z.3f}, so z = {v * tanh(total) - c:.3f}.",
        f"The score is {1 / (1 + exp(c - v * tanh(total))):.2f}.",
        value=network(np.array([x]))[0],
        decimals=2,
    )


@question(12, "hard", "calculation")
def balanced_score(rng: Random) -> Task:
    said, share = rng.choice([80, 90, 95]), rng.choice([4, 5, 8, 10])
    odds = said / (100 - said) * share / (100 - share)
    return numerical(
        "A network was trained on pixels of which half were iris, and for such pixels its score is "
        f"the true probability of iris. In whole pictures only {share}% of the pixels are iris. A "
        f"pixel of a whole picture gets the score {said / 100}. By Bayes' rule, what is the "
        "probability that it is iris, from 0 to 1?",
        f"With equal classes, the odds {said} / {100 - said} are the likelihood ratio.",
        f"Times the prior odds {share} / {100 - share}, the odds of iris are {odds:.3f}.",
        f"The probability is {odds:.3f} / (1 + {odds:.3f}) = {odds / (1 + odds):.2f}.",
        value=expit(logit(said / 100) + logit(share / 100)),
        decimals=2,
    )


@question(12, "easy", "reading")
def when_to_stop(rng: Random) -> Task:
    steps, best = np.arange(1, 201), rng.randrange(40, 121, 20)
    training = 0.1 + 0.55 * np.exp(-steps / 45)
    gap = np.abs(steps - best)
    validation = 0.4 + np.where(steps < best, 0.3 * (gap / best) ** 1.3, 0.0012 * gap**1.1)
    axes = chart("Two curves of loss against the step of training.", "step", "loss")
    axes.plot(steps, training, "k--", label="training people")
    axes.plot(steps, validation, "k", label="validation people")
    axes.set(xticks=range(0, 201, 20))
    axes.legend(loc="lower left")
    return numerical(
        "The weights of a network were saved after every step of its training. Those of which "
        "step should be used on new people?",
        f"We choose by the validation loss, and not by the training loss. It is lowest at {best}.",
        value=steps[validation.argmin()],
        tolerance=10,
        figure=axes,
    )


@question(13, "medium", "calculation")
def distance_from_the_plane(rng: Random) -> Task:
    (w1, w2), b = rng.choice([(3, 4), (4, 3), (6, 8), (5, 12)]), rng.randint(2, 6)
    x1, x2 = rng.randint(1, 4), rng.randint(1, 3)
    f, length = w1 * x1 + w2 * x2 - b, hypot(w1, w2)
    svm = LinearSvm(np.array([w1, w2]), np.array([-b]))
    return numerical(
        f"A linear SVM has the decision function f = {w1} x₁ + {w2} x₂ − {b}. How far is the point "
        f"({x1}, {x2}) from the boundary f = 0, in the plane of the two features?",
        f"There f = {f}, and the weights have the length √({w1}² + {w2}²) = {length:g}.",
        f"The distance is {f} / {length:g} = {f / length:.2f}.",
        value=svm.decision(np.array([[x1, x2]]))[0] / np.linalg.norm(svm.weights),
        decimals=2,
    )


@question(14, "hard", "reading")
def centre_from_a_wave(rng: Random) -> Task:
    r, dy = rng.randrange(46, 57, 2), rng.choice([-8, -6, -4, 4, 6, 8])
    points = Circle(0, dy, r).points(np.radians(np.arange(0, 360, 10)))
    axes = chart("Dots along one period of a wave.", "angle, degrees", "distance, pixels")
    axes.plot(np.degrees(np.arctan2(*points.T[::-1])) % 360, np.hypot(*points.T), "k.")
    axes.set(xticks=range(0, 361, 45), yticks=range(r - 10, r + 11, 2))
    return numerical(
        "The edgels of a round limbus are shown in polar coordinates round a guessed centre at "
        "(200, 150). The angle runs clockwise from 3 o'clock, and y grows downwards. What is the y "
        "of the true centre?",
        f"Straight down, at 90°, the distance is {r + dy}. Straight up, at 270°, it is {r - dy}.",
        f"So the limbus runs from y = {150 - r + dy} to y = {150 + r + dy}.",
        f"The centre lies halfway between, at {150 + dy}.",
        value=150 + fit_circle(points).y,
        tolerance=1,
        figure=axes,
    )


@question(15, "medium", "calculation")
def alpha_for_a_pupil(rng: Random) -> Task:
    levels = np.arange(8, 256, 16).tolist()  # the middles of the 16 bins
    lowest, fullest = rng.choice(levels[:2]), rng.choice(levels[5:9])
    pupil = rng.randrange(30, 50, 2)
    counts = np.bincount([lowest, pupil, fullest], [1, 1, 10], minlength=256)
    return numerical(
        "Tan and Kumar call a pixel pupil if it is darker than α times the sum of two levels of "
        "the histogram: that of its fullest bin, and that of its darkest bin that is not empty. In "
        f"one eye these levels are {fullest} and {lowest}, and the brightest pixel of the pupil "
        f"has the level {pupil}. Above which α is the whole pupil masked?",
        f"The threshold is α × ({fullest} + {lowest}), and it must be above {pupil}.",
        f"So α must be above {pupil} / {fullest + lowest} = {pupil / (fullest + lowest):.2f}.",
        value=pupil / pupil_threshold(counts, 1.0, bins=16),
        decimals=2,
    )


@question(15, "medium", "reading")
def scan_for_reflections(rng: Random) -> Task:
    middle, bins = rng.randint(4, 7), np.arange(16)
    counts = np.rint(10**4 * np.exp(-((bins - middle) ** 2) / (2 * 1.6**2)))
    G, tau = transform_histogram(counts), rng.choice([0.06, 0.08, 0.2])
    axes = chart("A bell of 16 bars, each with its height.", "bin i", "G(i)")
    axes.bar_label(axes.bar(bins, G, color="0.6"), fmt="%.2f", size=8)
    axes.set(xticks=bins, ylim=(0, 1.1))
    shown = G.round(2)
    stop = max(i for i in bins[1:] if abs(shown[i] - shown[i - 1]) > tau)
    return numerical(
        "This is the bell curve G that Tan and Kumar put in place of an iris's histogram. Bin 0 is "
        "the darkest. Their scan for reflections stops at the first bin i that it meets with "
        f"|G(i) − G(i − 1)| > τ. With τ = {tau}, what is that i?",
        "The scan starts at the bright end, bin 15, and moves to the left.",
        f"The first step above τ is {shown[stop - 1]:.2f} − {shown[stop]:.2f}, at i = {stop}.",
        value=reflection_threshold(np.repeat(counts, 16), tau, bins=16) / 16,
        figure=axes,
    )
