"""Questions on the method of Li et al.: lessons 3 to 9."""

from math import atan2, degrees, sqrt
from random import Random

import numpy as np
from scipy import ndimage, stats
from skimage.transform import integral_image

from iristeach.core.geometry import Circle, Parabola, fit_parabola
from iristeach.core.histograms import valleys
from iristeach.li2010.circles import Candidate, integro_differential, limbus
from iristeach.li2010.closed import is_closed
from iristeach.li2010.skin import likelihood_ratios
from iristeach_lecturer.questions.tasks import Task, chart, listed, numerical, question


@question(3, "medium", "reading")
def integral_table(rng: Random) -> Task:
    picture = np.array([[rng.randint(1, 9) for _ in range(6)] for _ in range(4)])
    table = integral_image(picture)
    top, left, bottom, right = rng.randint(1, 2), rng.randint(1, 2), 3, rng.randint(3, 5)
    axes = chart(f"A table with these rows: {'; '.join(map(listed, table))}.", height=1.7)
    rows, columns = [f"row {n}" for n in range(4)], [f"column {n}" for n in range(6)]
    axes.table(table.astype(str).tolist(), rowLabels=rows, colLabels=columns, loc="center")
    d, b = table[bottom, right], table[top - 1, right]
    c, a = table[bottom, left - 1], table[top - 1, left - 1]
    return numerical(
        "This is an integral image: each entry is the sum of all pixels in its own or an earlier "
        f"row and column. What is the sum of the pixels in rows {top} to {bottom} and columns "
        f"{left} to {right}, ends included?",
        f"We need the entry at the last corner ({d}), those just above ({b}) and just left "
        f"({c}) of the rectangle, and the one diagonally before it ({a}).",
        f"The sum is {d} − {b} − {c} + {a} = {d - b - c + a}.",
        value=picture[top : bottom + 1, left : right + 1].sum(),
        figure=axes,
    )


@question(3, "easy", "calculation")
def cascade_stages(rng: Random) -> Task:
    stages, keeps = rng.randrange(12, 26), rng.choice([98, 98.5, 99, 99.5])
    return numerical(
        f"A cascade has {stages} stages. Each passes {keeps}% of the eyes that reach it. What "
        "percentage of all eyes does the whole cascade find?",
        f"An eye must pass every stage: 100 × {keeps / 100:g}^{stages} = "
        f"{100 * (keeps / 100) ** stages:.1f}.",
        value=100 * stats.binom.pmf(stages, stages, keeps / 100),
        decimals=1,
    )


@question(4, "medium", "calculation")
def two_histograms(rng: Random) -> Task:
    first, second = (rng.sample([1, 1, 2, 4], 4), rng.sample([0, 1, 3, 4], 4))
    products = [a * b for a, b in zip(first, second, strict=True)]
    roots = np.sqrt(np.array([first, second]) / 8)
    return numerical(
        f"Two co-occurrence histograms have the counts ({listed(first)}) and ({listed(second)}). "
        "Normalise each to a sum of 1. What is their Bhattacharyya coefficient, Σ √(p q)?",
        "Each histogram sums to 8, so each count is divided by 8.",
        f"The coefficient is ({' + '.join(f'√{n}' for n in products)}) / 8 = "
        f"{sum(map(sqrt, products)) / 8:.2f}.",
        value=1 - np.sum((roots[0] - roots[1]) ** 2) / 2,
        decimals=2,
    )


@question(5, "medium", "calculation")
def angle_of_a_vote(rng: Random) -> Task:
    dx, dy = rng.choice([(30, 40), (40, 30), (48, 14), (14, 48)])
    ix, iy = rng.choice([(12, 5), (5, 12), (8, 15), (15, 8)])
    normal, gradient = degrees(atan2(dy, dx)), degrees(atan2(iy, ix))
    sine = (iy * dx - ix * dy) / (np.hypot(ix, iy) * np.hypot(dx, dy))  # equation 3
    return numerical(
        f"An edgel at ({100 + dx}, {80 + dy}) has the gradient ({ix}, {iy}). It may vote for a "
        "circle only if its gradient is within the angle ε of that circle's outward normal. What "
        "is the smallest ε, in degrees, that lets it vote for the centre (100, 80)?",
        f"The outward normal runs from the centre to the edgel: ({dx}, {dy}), at {normal:.2f}°.",
        f"The gradient points at {gradient:.2f}°, so ε must be at least "
        f"{abs(normal - gradient):.1f}.",
        value=degrees(np.arcsin(abs(sine))),
        decimals=1,
    )


@question(5, "easy", "calculation")
def votes_saved(rng: Random) -> Task:
    edgels, radii, eps = rng.randrange(400, 900, 100), rng.choice([10, 20]), rng.choice([6, 9, 12])
    return numerical(
        f"A circular Hough transform tries {radii} radii on {edgels} edgels. For each radius, an "
        "edgel could vote for 180 centres, evenly spread round it. With the gradient test, it "
        f"votes only for those within {eps}° either side of one direction. Take their share to be "
        "that of the angles. How many votes are cast in all?",
        f"The test keeps {2 * eps}° of 360°, which is {eps} of the 180 centres.",
        f"The votes are {edgels} × {radii} × {eps} = {edgels * radii * eps}.",
        value=edgels * radii * 180 * 2 * eps / 360,
    )


@question(5, "easy", "reading")
def steepest_ring(rng: Random) -> Task:
    pupil, iris = rng.randrange(15, 26, 5), rng.randrange(45, 66, 5)
    greys = rng.choice([(15, 45, 170), (15, 120, 165)])
    radius = np.hypot(*(np.indices((201, 201)) - 100))
    grey = ndimage.gaussian_filter(np.choose(np.digitize(radius, [pupil, iris]), greys) * 1.0, 2)
    radii = np.arange(5.0, 81)
    cids = integro_differential(grey, np.array([100.0]), np.array([100.0]), radii[None], 1.0)[0]
    axes = chart("A curve that rises in two steps.", "radius, pixels", "mean grey on the circle")
    axes.plot(radii, grey[100, 105:181], "k")
    axes.set(xticks=range(5, 81, 5), ylim=(0, 200))
    small, large = sorted([(greys[1] - greys[0], pupil), (greys[2] - greys[1], iris)])
    return numerical(
        "The curve shows the mean grey level on circles round one centre. Of all the radii shown, "
        "whether or not a limbus could have them, at which is the integro-differential operator "
        "(the CID) greatest?",
        "The CID is the smoothed slope of this curve, so it is greatest at the steepest rise.",
        f"The rise by {large[0]} levels is steeper than that by {small[0]}. Its middle is at the "
        f"radius {large[1]}.",
        value=radii[cids.argmax()],
        tolerance=2,
        figure=axes,
    )


@question(6, "medium", "calculation")
def which_circle(rng: Random) -> Task:
    a, b, skin = rng.randint(3, 7), rng.choice([2, 8, 9, 11]), rng.choice([2, 4, 25, 40])
    ra, rb = rng.sample(range(38, 66), 2)
    first, second = Candidate(Circle(0, 0, ra), a), Candidate(Circle(0, 0, rb), b)
    chosen = limbus(first, second, skin / 100, 0.1)
    assert chosen
    return numerical(
        f"In the method of Li et al., let ε_iris be 10, and let a circle count as free of skin if "
        f"at most 10% of it is skin. The eye is open. Algorithm A finds a circle of radius {ra} "
        f"with a CID of {a}. Algorithm B, if it runs, finds one of radius {rb} with a CID of {b}, "
        f"of which {skin}% is skin. What is the radius of the limbus that the method returns?",
        f"A's CID of {a} is below ε_iris and the eye is open, so B runs.",
        f"B's circle needs the higher CID, which it {'has' if b > a else 'lacks'}, and must be "
        f"free of skin, which it {'is' if skin <= 10 else 'is not'}. So the radius is "
        f"{rb if b > a and skin <= 10 else ra}.",
        value=chosen.r,
    )


@question(6, "hard", "reading")
def skin_rate(rng: Random) -> Task:
    skin, other = [0, 5, 10, 15, 30, 40], [35, 25, 20, 10, 5, 5]
    order, eps = rng.sample(range(6), 6), rng.choice([0.35, 1, 3, 7])
    shares = np.array([skin, other])[:, order]
    axes = chart("Two bars for each of six colours.", "colour", "share of the class, %")
    for offset, heights, name, fill in zip(
        (-0.2, 0.2), shares, ("skin", "not skin"), "kw", strict=True
    ):
        axes.bar(np.arange(6) + offset, heights, 0.4, label=name, color=fill, edgecolor="k")
    axes.set(xticks=range(6), xticklabels=list("ABCDEF"), yticks=range(0, 51, 5))
    axes.legend(ncols=2, loc="upper center")
    called = [n for n in range(6) if shares[0, n] > eps * shares[1, n]]
    ratios = listed(f"{a / b:.2g}" for a, b in shares.T)
    return numerical(
        "The chart shows how the skin pixels and the other pixels are spread over six colours. A "
        f"colour is called skin if its likelihood ratio is above ε_skin = {eps}. What percentage "
        "of the pixels that are not skin is then called skin?",
        f"The ratios p(colour | skin) / p(colour | not skin) of A to F are {ratios}.",
        f"Above {eps} are {listed('ABCDEF'[n] for n in called)}.",
        f"Their white bars add up to {sum(shares[1, n] for n in called)}.",
        value=shares[1, likelihood_ratios(shares * 10**6) > eps].sum(),
        figure=axes,
    )


@question(6, "medium", "reading")
def closed_lash_line(rng: Random) -> Task:
    x = np.linspace(-40, 40, 21)
    bends = rng.sample([0.008, 0.014, -0.002, -0.016], 4)
    axes = chart("Four curved lines of dots, numbered from 1 to 4.", height=1.6)
    closed = []
    for number, bend in enumerate(bends):
        axes.plot(x + 100 * number, bend * (x**2 - 800), "k.")
        axes.text(100 * number, 32, str(number + 1), ha="center", size=13)
        closed.append(is_closed(np.c_[x, bend * x**2], 0.01))
    axes.set(aspect=1, ylim=(36, -20))
    return numerical(
        "These four lines were traced along the lashes in four upright photographs. The test of Li "
        "et al. calls exactly one of the eyes closed. Which one?",
        "An arch, which opens downwards, is the lid of an open eye. That rules out two lines.",
        f"The line must also be nearly flat, which leaves number {bends.index(-0.002) + 1}.",
        value=closed.index(True) + 1,
        figure=axes,
    )


@question(7, "medium", "calculation")
def lid_through_three(rng: Random) -> Task:
    step, y, sag = rng.choice([10, 20]), rng.randrange(170, 200), rng.randint(2, 5)
    tilt = rng.choice([-2, -1, 1, 2])
    points = [(200 - step, y - sag - tilt), (200, y), (200 + step, y - sag + tilt)]
    return numerical(
        f"A trial of RANSAC draws the edgels {listed(points)} from a lower lid, and fits a "
        f"parabola y(x) through them. What is its y at x = {200 + 2 * step}?",
        f"With u = (x − 200) / {step}, the parabola is y = {y} + p u + q u².",
        f"The points at u = −1 and u = 1 give p = {tilt} and q = {-sag}.",
        f"At u = 2, y = {y} + 2 × ({tilt}) + 4 × ({-sag}) = {y + 2 * tilt - 4 * sag}.",
        value=float(fit_parabola(np.array(points, float))(200 + 2 * step)),
    )


@question(7, "easy", "reading")
def inliers(rng: Random) -> Task:
    lid, x = Parabola(-0.006, 200, 190), np.arange(150, 251, 10)
    off = [rng.choice([-1, 0, 1, -1, 1, 7, -8, -12]) for _ in x]
    axes = chart("Eleven dots, and a curve that passes near most of them.", "x", "y")
    axes.plot(np.arange(145, 256), lid(np.arange(145, 256)), "k")
    axes.plot(x, y := lid(x) + off, "ko")
    axes.set(ylim=(200, 160), yticks=range(160, 201, 4))
    far = sum(abs(step) > 4 for step in off)
    return numerical(
        "The curve is one trial of RANSAC for a lower lid, and the 11 dots are the edgels. An "
        "edgel supports a curve if it lies within 4 pixels above or below it. How many do?",
        f"Each row of the grid is 4 pixels high. The edgels that lie farther off number {far}, "
        f"which leaves {11 - far}.",
        value=np.sum(np.abs(y - lid(x)) <= 4),
        figure=axes,
    )


@question(8, "easy", "reading")
def highlight_valley(rng: Random) -> Task:
    levels, valley = np.arange(256), rng.randrange(160, 211, 10)
    knots = [0, 25, 55, 100, valley, 240, 255], [20, 300, 110, 520, 15, 170, 40]
    counts = ndimage.gaussian_filter1d(np.interp(levels, *knots), 2)
    axes = chart("A histogram with three peaks.", "grey level", "pixels")
    axes.plot(levels, counts, "k")
    axes.set(xticks=range(0, 256, 20), ylim=(0, None))
    return numerical(
        "This is the smoothed histogram inside a limbus. Above which grey level does the rule of "
        "Li et al. call a pixel a highlight?",
        "The rule takes the rightmost peak, at 240, although it is not the highest.",
        f"The threshold is the valley just left of that peak, at {valley}.",
        value=valleys(counts)[-1],
        tolerance=8,
        figure=axes,
    )
