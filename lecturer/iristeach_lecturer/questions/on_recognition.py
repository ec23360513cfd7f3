"""Questions on the iris code, its error rates, attacks and people: lessons 21 to 25."""

from itertools import combinations
from math import cos, radians, sqrt
from random import Random

import numpy as np
from scipy import ndimage, stats

from iristeach.core.geometry import Circle
from iristeach.recognition import (
    Code,
    decidability,
    det_curve,
    equal_error_rate,
    hamming_distances,
    ranks,
)
from iristeach_lecturer.questions.tasks import Task, chart, listed, numerical, question


def rates_at(threshold: float, genuine: np.ndarray, impostor: np.ndarray) -> tuple[float, float]:
    """Return the FMR and the FNMR, as percentages."""
    thresholds, fmr, fnmr = det_curve(genuine, impostor)
    place = np.flatnonzero(thresholds <= threshold)[-1]
    return 100 * fmr[place], 100 * fnmr[place]


@question(21, "medium", "calculation")
def point_of_the_sheet(rng: Random) -> Task:
    pupil = Circle(200 + rng.choice([-6, -4, 4, 6]), 150, rng.randrange(16, 27, 2))
    limbus = Circle(200, 150, rng.randrange(54, 67, 2))
    rho, angle = rng.choice([0.25, 0.4, 0.75]), rng.choice([60, 120, 180])
    inner, outer = (circle.x + circle.r * cos(radians(angle)) for circle in (pupil, limbus))
    ends = [circle.points([radians(angle)])[0, 0] for circle in (pupil, limbus)]
    return numerical(
        f"A pupil has its centre at ({pupil.x}, 150) and the radius {pupil.r}. The limbus has its "
        f"centre at (200, 150) and the radius {limbus.r}. In the rubber sheet, ρ is 0 at the pupil "
        f"and 1 at the limbus, and θ = 0 points to the right. At which x is the point ρ = {rho}, "
        f"θ = {angle}° read?",
        f"At that angle the pupil's edge is at x = {inner:.0f}, and the limbus at x = {outer:.0f}.",
        f"x = {1 - rho:g} × {inner:.0f} + {rho} × {outer:.0f} = "
        f"{(1 - rho) * inner + rho * outer:.1f}.",
        value=float(np.interp(rho, [0, 1], ends)),
        decimals=1,
    )


@question(21, "easy", "calculation")
def masked_bits(rng: Random) -> Task:
    first = [rng.choice("01") for _ in range(12)]
    second = list(first)
    for place in rng.sample(range(12), rng.randint(3, 5)):
        second[place] = "10"[int(first[place])]
    for code, start in (first, rng.randint(0, 3)), (second, rng.randint(5, 10)):
        code[start : start + 2] = "??"
    pairs = [(a, b) for a, b in zip(first, second, strict=True) if "?" not in a + b]
    differ = sum(a != b for a, b in pairs)
    a, b = (Code(np.array([[c]]) == "1", np.array([[c]]) != "?") for c in (first, second))
    distances = hamming_distances([a], [b])[0].ravel()
    first_text, second_text = (
        "\N{NO-BREAK SPACE}".join("".join(code[n : n + 4]) for n in (0, 4, 8))
        for code in (first, second)
    )
    return numerical(
        f"Two short iris codes are {first_text} and {second_text}, where ? stands for a masked "
        "bit. What is their Hamming distance, from 0 to 1, without any rotation?",
        f"{len(pairs)} places are usable in both codes, and the bits differ at {differ} of them.",
        f"The distance is {differ} / {len(pairs)} = {differ / len(pairs):.3f}.",
        value=distances[len(distances) // 2],
        decimals=3,
    )


@question(21, "medium", "reading")
def tilt_from_distances(rng: Random) -> Task:
    columns, shift = rng.choice([90, 120, 180]), rng.choice([2, 3, 4, 5, 6])
    noise = np.random.default_rng(rng.randrange(10**8))
    waves = ndimage.gaussian_filter1d(noise.normal(size=(2, 16, columns)), 1, mode="wrap")
    waves -= ndimage.gaussian_filter1d(waves, 3, mode="wrap")
    usable = np.ones((1, 16, columns), bool)
    first = Code(waves[:1] > 0, usable)
    second = Code(np.roll(waves[:1] + 0.6 * waves[1:], shift, axis=-1) > 0, usable)
    distances = hamming_distances([first], [second])[0].ravel()
    shifts = np.arange(len(distances)) - len(distances) // 2
    axes = chart("A curve with one deep dip.", "shift, columns", "Hamming distance")
    axes.plot(shifts, distances, "k.-")
    axes.set(xticks=range(-8, 9), xlim=(-8.5, 8.5), ylim=(0, 0.7))
    return numerical(
        f"Two codes of one iris have {columns} columns, which go once round the iris. The chart "
        "shows their distance at each shift. By how many degrees is the eye turned between the "
        "two photographs?",
        f"The distance is least at a shift of {shift} columns.",
        f"The angle is {shift} × 360 / {columns} = {shift * 360 // columns}.",
        value=shifts[distances.argmin()] * 360 / columns,
        figure=axes,
    )


@question(21, "hard", "calculation")
def unmasked_lid(rng: Random) -> Task:
    clean, covered = rng.choice([10, 15, 20]), rng.choice([20, 30, 40, 60])
    bits = np.arange(2000)
    differ = np.where(bits < 20 * covered, bits % 2 == 0, bits % 20 < clean / 5)
    a, b = (
        Code(code.reshape(1, 1, -1), np.ones((1, 1, 2000), bool)) for code in (bits < 0, differ)
    )
    distances = hamming_distances([a], [b])[0].ravel()
    return numerical(
        f"In two pictures of one iris, {clean}% of the bits that come from the iris differ. In one "
        f"of the pictures an eyelid covers {covered}% of the code, and the segmenter fails to mask "
        "it. The lid's bits have nothing to do with the iris. What Hamming distance do you expect, "
        "from 0 to 1?",
        "Under the lid, half of the bits differ by chance.",
        f"The other {100 - covered}% of the bits differ as before.",
        f"The distance is {covered / 100} × 0.5 + {1 - covered / 100:g} × {clean / 100} = "
        f"{covered / 200 + (1 - covered / 100) * clean / 100:.3f}.",
        value=distances[len(distances) // 2],
        decimals=3,
    )


@question(22, "easy", "calculation")
def separation(rng: Random) -> Task:
    genuine, impostor = rng.randrange(10, 26) / 100, rng.randrange(44, 49) / 100
    wide, narrow = rng.randint(5, 9) / 100, rng.randint(2, 3) / 100
    pooled, both = sqrt((wide**2 + narrow**2) / 2), np.array([-1, 1])
    return numerical(
        f"Genuine distances have the mean {genuine} and the standard deviation {wide}. Impostor "
        f"distances have {impostor} and {narrow}. The decidability d′ is the gap between the "
        "means, divided by the root of the mean of the two variances. What is it?",
        f"The divisor is √(({wide}² + {narrow}²) / 2) = {pooled:.4f}.",
        f"d′ = {impostor - genuine:.2f} / {pooled:.4f} = {(impostor - genuine) / pooled:.1f}.",
        value=decidability(genuine + wide * both, impostor + narrow * both),
        decimals=1,
    )


@question(22, "medium", "calculation")
def equal_errors(rng: Random) -> Task:
    crossed = rng.randint(1, 3)
    values = [value / 100 for value in sorted(rng.sample(range(15, 50), 16))]
    genuine = values[: 8 - crossed] + values[8 : 8 + crossed]
    impostor = values[8 - crossed : 8] + values[8 + crossed :]
    return numerical(
        f"Eight genuine pairs have the distances {listed(f'{d:.2f}' for d in genuine)}. Eight "
        f"impostor pairs have {listed(f'{d:.2f}' for d in impostor)}. A pair matches if its "
        "distance is at most the threshold. What is the equal error rate, as a percentage?",
        f"At the threshold {values[7]:.2f}, the impostor pairs that match and the genuine pairs "
        f"that do not are equally many: {crossed} of each.",
        f"The EER is 100 × {crossed} / 8 = {12.5 * crossed:.1f}.",
        value=100 * equal_error_rate(np.array(genuine), np.array(impostor)),
        decimals=1,
    )


@question(22, "medium", "reading")
def det_at_a_limit(rng: Random) -> Task:
    wanted, limit = rng.choice([10, 15, 20, 25, 30]), rng.choice([0.1, 1])
    impostor = stats.norm.ppf((np.arange(20000) + 0.5) / 20000)
    threshold = stats.norm.ppf(limit / 100)
    genuine = threshold + 2 * (impostor + stats.norm.ppf(wanted / 100))
    _, fmr, fnmr = det_curve(genuine, impostor)
    axes = chart("A falling curve, on a logarithmic axis of the FMR.", "FMR", "FNMR, %")
    axes.semilogx(fmr[fmr > 0], 100 * fnmr[fmr > 0], "k")
    axes.set(xlim=(1e-4, 1), ylim=(0, 50), yticks=range(0, 51, 5))
    axes.set_xticks([1e-4, 1e-3, 1e-2, 0.1, 1], ["0.01%", "0.1%", "1%", "10%", "100%"])
    return numerical(
        f"This is a system's DET curve. A bank allows one false match in {100 / limit:.0f} "
        "impostor attempts. Of 200 attempts by honest customers, how many do you expect to fail?",
        f"That is an FMR of {limit}%, at which the curve shows an FNMR of {wanted}%.",
        f"The failures are {wanted}% of 200, which is {2 * wanted}.",
        value=2 * rates_at(threshold, genuine, impostor)[1],
        tolerance=4,
        figure=axes,
    )


@question(22, "medium", "reading")
def rank_two(rng: Random) -> Task:
    places, table = [rng.choice([1, 1, 2, 2, 3, 4]) for _ in range(5)], []
    for own, place in enumerate(places):
        row = sorted(rng.sample(range(25, 50), 5))
        mate = row.pop(place - 1)
        rng.shuffle(row)
        table.append([f"0.{value}" for value in [*row[:own], mate, *row[own:]]])
    axes = chart(f"A table with these rows: {'; '.join(map(listed, table))}.", height=1.9)
    rows, columns = ([f"{word} {letter}" for letter in "ABCDE"] for word in ("probe", "gallery"))
    axes.table(table, rowLabels=rows, colLabels=columns, loc="center")
    return numerical(
        "The table has the distance from each of five probes to each iris of a gallery. The same "
        "letter means the same iris. What is the identification rate at rank 2, as a percentage?",
        f"Within its row, each probe's own iris has the rank {listed(places)}, from A to E.",
        f"Rank 2 counts the ranks 1 and 2, so the percentage is "
        f"{20 * sum(place <= 2 for place in places)}.",
        value=100 * np.mean(ranks(np.array(table, float), np.arange(5)) <= 2),
        figure=axes,
    )


@question(23, "easy", "calculation")
def impostor_pairs(rng: Random) -> Task:
    people, each = rng.randint(9, 20), rng.randint(3, 5)
    n, genuine = people * each, people * each * (each - 1) // 2
    return numerical(
        f"A test set has {each} pictures of one eye of each of {people} people. Every two pictures "
        "are compared once. How many of these pairs are impostor pairs?",
        f"There are {n} × {n - 1} / 2 = {n * (n - 1) // 2} pairs, of which {people} × "
        f"{genuine // people} = {genuine} are genuine.",
        f"That leaves {n * (n - 1) // 2 - genuine}.",
        value=sum(a // each != b // each for a, b in combinations(range(n), 2)),
    )


@question(23, "medium", "calculation")
def refusals_count(rng: Random) -> Task:
    refused, missed = rng.choice([10, 20, 30]), rng.choice([2, 4, 5, 10])
    compared = (100 - refused) ** 2
    genuine = np.full(10**6, np.nan)
    genuine[: 100 * compared] = np.tile(np.arange(100) < missed, compared)
    return numerical(
        f"A system refuses {refused}% of all pictures as too poor, each one independently. It "
        f"compares a pair only if it accepted both pictures, and then misses {missed}% of the "
        "genuine pairs. What percentage of all genuine pairs ends without a match?",
        f"Both are accepted in {1 - refused / 100:g}² = {compared / 10**4:g} of the pairs.",
        f"The percentage is 100 − {compared / 10**4:g} × {100 - missed} = "
        f"{100 - compared * (100 - missed) / 10**4:.2f}.",
        value=rates_at(0.5, genuine, np.ones(1))[1],
        decimals=2,
        tolerance=0.1,
    )


@question(23, "medium", "reading")
def no_false_match(rng: Random) -> Task:
    edges, start = np.arange(10, 55, 5) / 100, rng.randint(4, 5)
    genuine = [rng.randrange(5, 30, 5) for _ in range(4)] + [rng.choice([5, 10]) for _ in range(3)]
    impostor = [0] * start + [5, 15, 30, 45][: 8 - start]
    middles, genuine = edges[:-1] + 0.025, [*genuine, 0]
    axes = chart("Two histograms of distances, which overlap.", "distance", "pairs")
    axes.bar(middles - 0.01, genuine, 0.02, color="k", label="genuine")
    axes.bar(middles + 0.01, impostor, 0.02, color="w", edgecolor="k", label="impostor")
    axes.set(xticks=edges, yticks=range(0, 51, 5))
    axes.legend(loc="upper left", ncols=2)
    lost, scores = sum(genuine[start:]), (np.repeat(middles, n) for n in (genuine, impostor))
    _, fmr, fnmr = det_curve(*scores)
    return numerical(
        "Each two bars count the pairs whose distance lies between two lines of the grid. The "
        "threshold is put on the highest line at which no impostor pair matches. What percentage "
        "of the genuine pairs then fail to match (the FNMR)?",
        f"The threshold is {edges[start]:.2f}. Above it lie {lost} of the {sum(genuine)} genuine "
        "pairs.",
        f"The percentage is 100 × {lost} / {sum(genuine)} = {100 * lost / sum(genuine):.1f}.",
        value=100 * fnmr[fmr == 0].min(),
        decimals=1,
        figure=axes,
    )


@question(24, "hard", "calculation")
def three_bits_in_one(rng: Random) -> Task:
    d = rng.randrange(8, 24, 2) / 100
    one, three = 3 * d * (1 - d) ** 2, d**3
    return numerical(
        "A cancellable code shuffles the bits, and replaces each three of them by their exclusive "
        "or. In two plain codes of one iris, each bit differs independently with the probability "
        f"{d}. What distance do you expect between the two protected codes, made with one key?",
        "A new bit differs if an odd number of its three old bits differ: one, or all three.",
        f"One differs with the probability 3 × {d} × {1 - d:g}² = {one:.4f}, and three with {d}³ = "
        f"{three:.4f}.",
        f"The sum is {one + three:.3f}.",
        value=(1 - (1 - 2 * d) ** 3) / 2,
        decimals=3,
    )


@question(24, "easy", "reading")
def worst_attack(rng: Random) -> Task:
    axes = chart("Four rows of ten dots each, and a dashed line across them.", "attack score")
    below = dict(zip(["prints", "lenses", "screens"], rng.sample(range(7), 3), strict=True))
    scores = {}
    for row, (kind, count) in enumerate({"bona fide": rng.randint(8, 9), **below}.items()):
        low, high = rng.sample(range(4, 48, 3), count), rng.sample(range(54, 98, 3), 10 - count)
        scores[kind] = np.array(low + high)
        axes.plot(scores[kind], [row] * 10, "ko", markersize=5)
    axes.axvline(50, color="black", linestyle="--")
    axes.set(yticks=range(4), yticklabels=list(scores), ylim=(3.5, -0.5))
    return numerical(
        "A detector raises the alarm at an attack score above the dashed line. It was tested on "
        "ten presentations of each kind. What single APCER should be reported, as a percentage?",
        "An attack is missed if it lies left of the line. The misses are: "
        f"{listed(f'{kind} {count}' for kind, count in below.items())}.",
        f"We report the worst kind, so the percentage is {10 * max(below.values())}.",
        value=max(rates_at(50, scores["bona fide"], scores[kind])[0] for kind in below),
        figure=axes,
    )


@question(25, "hard", "calculation")
def true_alarms(rng: Random) -> Task:
    names, one_in = rng.choice([500, 1000, 2000]), rng.choice([10_000, 20_000, 50_000])
    found, false = rng.choice([0.9, 0.95]), 1 - (1 - 1e-6) ** names
    right, wrong = found / one_in, (1 - 1 / one_in) * false
    return numerical(
        f"A border gate compares each traveller with a watch list of {names} irises. Each "
        "comparison has an independent false match rate of one in a million. One traveller in "
        f"{one_in:,} is on the list, and is then found with the probability {found}. What "
        "percentage of the alarms concerns somebody who really is on the list?",
        f"An innocent traveller raises an alarm with the chance 1 − (1 − 10⁻⁶)^{names}, which is "
        f"about {false:.4f}.",
        f"A million travellers bring {10**6 * right:.1f} true alarms, and about "
        f"{10**6 * wrong:.0f} false ones.",
        f"The percentage is 100 × {10**6 * right:.1f} / {10**6 * (right + wrong):.1f} = "
        f"{100 * right / (right + wrong):.1f}.",
        value=100 * right / (right + (1 - 1 / one_in) * stats.binom.sf(0, names, 1e-6)),
        decimals=1,
    )
