"""Print the tables of docs/results-recognition.md.

python benchmarks/recognition.py dev|test    real eyes, with both controls, and the verdicts
python benchmarks/recognition.py ablation    each improvement in turn, on train and dev
python benchmarks/recognition.py segmenters dev|test
python benchmarks/recognition.py size
"""

import sys
import time
from collections.abc import Iterable
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import roc_auc_score

from iristeach import recognition as rec
from iristeach.course.eyes import Unlabelled
from iristeach.data import Sample, infrared, portraits
from iristeach.data.synthetic import random_eye
from iristeach.data.synthetic.sets import FIRST_SEED
from iristeach.recognition.normalisation import Outline

PEOPLE, SHOTS = 60, 3
RING = 1.15, 1.7
"""The ring of the first control, in iris radii."""

RATES = "EER", "From", "To", "Rank 1", "EER outside the iris", "Left with right"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def frames(*splits: str) -> list[Sample]:
    chosen = [frame for split in splits for frame in infrared.frames(split)]
    return [Unlabelled.of(f.name, f.image(), person=f.person) for f in chosen]


def faces(split: str) -> list[Sample]:
    chosen = [portrait for pair in portraits.pairs(split) for portrait in pair]
    return [Unlabelled.of(p.name, p.image(), person=p.person) for p in chosen]


def drawn(split: str, in_infrared: bool) -> list[Sample]:
    first = FIRST_SEED[split]
    return [
        random_eye(first + i, identity=first + i // SHOTS, infrared=in_infrared)
        for i in range(PEOPLE * SHOTS)
    ]


def ring_outside(
    image: np.ndarray, mask: np.ndarray, limbus: Outline, pupil: Outline
) -> tuple[np.ndarray, np.ndarray]:
    """The first control: unroll the skin and sclera round the iris."""
    inner, outer = (limbus.moved(k, (1 - k) * limbus.x, (1 - k) * limbus.y) for k in RING)
    return rec.rubber_sheet(image, np.ones_like(mask), outer, inner)


def left_with_right(found: rec.Experiment) -> str:
    """The second control: the AUC of a person's two eyes against strangers', if both are there."""
    pairs = [pair for pair in found.pairs() if not (pair.genuine or np.isnan(pair.score))]
    own = [pair.first.person == pair.second.person for pair in pairs]
    return f"{roc_auc_score(own, [-pair.score for pair in pairs]):.2f}" if any(own) else ""


def measured(
    titles: Iterable[str], eyes: list[Sample], recogniser: rec.Recogniser, method: str = "cnn"
) -> rec.Experiment:
    """Print a line of `RATES`, and return the experiment."""
    found = rec.recognise(eyes, method, recogniser=recogniser)
    outside = rec.recognise(eyes, method, recogniser=recogniser.replace(normalise=ring_outside))
    shares = *found.eer, found.identified().value, outside.eer.value
    row(*titles, *(f"{share:.1%}" for share in shares), left_with_right(found))
    return found


def accuracy(split: str) -> None:
    """Measure both recognisers on the real eyes, and count the default's verdicts."""
    sets = {"infrared, train and dev": frames("train", "dev")}
    if split == "test":
        sets = {"infrared, all": frames(*infrared.SPLITS), "infrared, test": frames("test")}
    sets[f"portraits, {split}"] = faces(split)

    header("Eyes", "Recogniser", *RATES)
    found = {}
    for title, eyes in sets.items():
        found[title] = measured([title, "default"], eyes, rec.recogniser())
        measured([title, "daugman"], eyes, rec.recogniser("daugman"))

    header("Eyes", "Pairs", "Number", *rec.Verdict)
    for title, experiment in found.items():
        for kind, counts in experiment.verdicts.items():
            total = sum(counts.values())
            row(title, kind, total, *(f"{n / total:.1%}" if n else 0 for n in counts.values()))
    print("False matches:", [each.verdicts["impostor"]["match"] for each in found.values()])


def ablation() -> None:
    """Add our improvements to Daugman's code one by one."""
    header("Eyes", "Recogniser", *RATES)
    for title, eyes in {"infrared": frames("train", "dev"), "portraits": faces("dev")}.items():
        for name, recogniser in list(rec.recogniser().rungs().items())[:-1]:
            measured([title, name], eyes, recogniser)  # the last one changes no score


def segmenters(split: str) -> None:
    """Measure what each segmenter costs the default recogniser."""
    header("Eyes", "Segmenter", *RATES)
    eyes = faces(split)
    for method in ("hough", "zernike"):
        measured([f"portraits, {split}", method], eyes, rec.recogniser(), method)

    header("Synthetic eyes", "Segmenter", "EER", "Rank 1", "Genuine matched", "False matches")
    for light, methods in {"colour": ("cnn", "hough", "zernike"), "infrared": ("cnn",)}.items():
        eyes = drawn(split, light == "infrared")
        found = {"truth": rec.Experiment(map(true_capture, eyes))}
        for name, each in (found | {m: rec.recognise(eyes, m) for m in methods}).items():
            genuine, impostor = (counts["match"] for counts in each.verdicts.values())
            shares = each.eer.value, each.identified().value, genuine / len(each.genuine)
            row(light, name, *(f"{share:.1%}" for share in shares), impostor)


def true_capture(eye: Sample) -> rec.Capture:
    """Encode a synthetic eye with its true outlines and mask."""
    limbus, pupil = eye.limbus_ellipse, eye.pupil_ellipse
    assert limbus and pupil
    code = rec.recogniser().code(eye.image, eye.iris, limbus, pupil)
    return rec.Capture(eye.name, eye.person, "", code)


def size(pictures: int = 3000) -> None:
    """Time all that follows segmenting, on random codes: two each of as many people as can be."""
    import resource

    rng, shape = np.random.default_rng(0), (7, rec.BANDS, rec.ANGLES)
    captures = []
    for person in (f"{number:04}" for number in range(pictures // 2)):
        bits = rng.random(shape) < 0.5
        for shot in range(2):
            signs = 2 * (bits ^ (rng.random(shape) < 0.3)) - 1
            code = rec.Code(signs.astype(np.float16), rng.random(shape) < 0.7)
            captures.append(rec.Capture(f"{person}/L/{shot:02}.bmp", person, "L", code))
    start = time.process_time()
    with TemporaryDirectory() as out:
        rec.Experiment(captures).save(out)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # in bytes on macOS, else in kB
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{pictures} pictures: {time.process_time() - start:.0f} s of CPU, {megabytes:.0f} MB")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["dev" | "test" as split]:
            accuracy(split)
        case ["segmenters", "dev" | "test" as split]:
            segmenters(split)
        case ["ablation"]:
            ablation()
        case ["size"]:
            size()
        case _:
            sys.exit(__doc__)
