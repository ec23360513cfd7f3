"""Label the eyes of the everyday faces with the shipped networks.

    python -m data_scripts.cnn.label_everyday_faces FOLDER --out build/everyday_faces.csv

The faces are aligned, so their eyes are upright and lie in a known band. A faint candidate there
can be believed, although `find_eyes` must refuse it. That is how the networks come to learn from
eyes that they miss, such as those behind spectacles.
"""

import argparse
from itertools import combinations
from pathlib import Path

import numpy as np

from iristeach.cnn import finding, labelling
from iristeach.cnn.labelling import Reading
from iristeach.cnn.network import log_odds
from iristeach.core.geometry import Pose
from iristeach.core.images import read_image

from .everyday import BAND, EYEWEAR, RADII
from .tables import write_table

SEARCHES = (224, 1), (150, -1)
"""The side at which a face is searched, and -1 if it is mirrored first."""

APART, LEVEL = (45, 100), 14
"""How far a face's eyes are from each other, across and at most down, in pixels."""

PAIR, PARTNER, ALONE = 8.0, 1.0, 10.0
"""The log-odds that two eyes need together, the weaker of them, and one eye by itself."""

SPECTACLES = 4.0
"""Added to the log-odds of an eye that is known to be behind spectacles."""


def candidates(image: np.ndarray) -> list[tuple[float, Pose, Reading]]:
    """Return each upright candidate in the band with its log-odds, the surest first."""
    found = []
    for side, flip in SEARCHES:
        view = np.ascontiguousarray(image[:, ::flip])
        for odds, pose in finding.votes(view, side):
            if BAND[0] < pose.y < BAND[1] and pose.r < RADII[1]:
                reading = labelling.look_closely(view, pose._replace(roll=0))
                x, y, r, roll = reading.seen
                eye = Pose(x if flip > 0 else image.shape[1] - 1 - x, y, r, flip * roll)
                if RADII[0] < r < RADII[1] and np.cos(roll) > 0.8:
                    found.append((odds - log_odds(reading.verdict["no eye"]), eye, reading))
    return sorted(found, key=lambda candidate: -candidate[0])


def eyes(image: np.ndarray, eyewear: str | None) -> list[tuple[float, ...]]:
    """Return the pose, blur and chance of being open of the best pair, one sure eye, or none."""
    if eyewear == "sunglasses":
        return []
    found: list[tuple[float, tuple[float, ...]]] = [
        (odds + SPECTACLES * bool(eyewear), (*eye, reading.blur, reading.verdict["open"]))
        for odds, eye, reading in candidates(image)
    ]
    pairs = [
        (odds + weaker, [first, second])
        for (odds, first), (weaker, second) in combinations(found, 2)
        if APART[0] < abs(first[0] - second[0]) < APART[1] and abs(first[1] - second[1]) < LEVEL
        if weaker > PARTNER and odds + weaker > PAIR
    ]
    return max(pairs)[1] if pairs else [eye for odds, eye in found[:1] if odds > ALONE]


def main() -> None:
    """Write the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, default=Path("build/everyday_faces.csv"))
    args = parser.parse_args()
    paths = sorted(args.folder.glob("*.jpg"))
    rows = [(p.name, eye) for p in paths for eye in eyes(read_image(p), EYEWEAR.get(p.name))]
    write_table(args.out, [*Pose._fields, "blur", "open"], rows)


if __name__ == "__main__":
    main()
