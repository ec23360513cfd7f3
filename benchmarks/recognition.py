"""Print the recognition table of docs/results.md.

python benchmarks/recognition.py [METHOD ...]
"""

import sys
from collections.abc import Sequence

import numpy as np
from accuracy import print_row

from iristeach import recognition as rec
from iristeach import segment
from iristeach.data import portraits
from iristeach.data.synthetic import random_eye
from iristeach.data.synthetic.sets import FIRST_SEED

PEOPLE, SHOTS = 60, 3
HEADER = """\
| Eyes, mask | No code | EER | d′ | Genuine matched | Genuine undecided | Impostors matched |
|---|---|---|---|---|---|---|"""


def row(title: str, codes: Sequence[rec.Code], irises: Sequence[str], missing: int) -> None:
    """Print one line. ``missing`` counts the eyes that gave no code, and so no comparison."""
    genuine, impostor = rec.pair_scores(codes, irises)
    cells = [
        title,
        f"{missing} of {len(codes) + missing}",
        f"{rec.equal_error_rate(genuine, impostor):.1%}",
        f"{rec.decidability(genuine, impostor):.2f}",
        f"{np.sum(genuine <= rec.THRESHOLD)} of {len(genuine)}",
        f"{np.isnan(genuine).sum()}",
        f"{np.sum(impostor <= rec.THRESHOLD)} of {len(impostor)}",
    ]
    print_row(*cells)


def main(methods: Sequence[str]) -> None:
    """Measure synthetic test identities and the real pairs, with each method's segmentation."""
    first = FIRST_SEED["test"]
    eyes = [random_eye(first + i, identity=first + i // SHOTS) for i in range(PEOPLE * SHOTS)]
    print(HEADER)
    truths = [(e.image, e.iris, e.limbus, e.pupil) for e in eyes if e.limbus and e.pupil]
    codes = [rec.encode(*rec.rubber_sheet(*truth)) for truth in truths]
    row("synthetic, truth", codes, [eye.person for eye in eyes], 0)
    for method in methods:
        found = [(e.person, c) for e in eyes for c in rec.iris_codes(segment(e.image, method))[:1]]
        names, codes = [name for name, _ in found], [code for _, code in found]
        row(f"synthetic, {method}", codes, names, len(eyes) - len(codes))
    photographs = [portrait for pair in portraits.pairs() for portrait in pair]
    for method in methods:
        names, codes = [], []
        for portrait in photographs:
            both = rec.iris_codes(segment(portrait.path(), method))
            if len(both) == 2:  # else we cannot say which eye is which
                codes += both
                names += [f"{portrait.person} left", f"{portrait.person} right"]
        row(f"real pairs, {method}", codes, names, 2 * len(photographs) - len(codes))


if __name__ == "__main__":
    main(sys.argv[1:] or ["cnn", "hough", "zernike"])
