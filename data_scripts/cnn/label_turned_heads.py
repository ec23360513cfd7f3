"""Label the irises of the train people's three-quarter views with the shipped networks.

    python -m data_scripts.cnn.label_turned_heads FOLDER --out build/turned_heads.csv

The near eye is easy to find. The far one is sought at every place where it can be. Look at the
sheet that is written beside the table, and delete the rows of any photograph that is wrong.
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np

from iristeach.cnn import CNN, finding, labelling
from iristeach.core import drawing
from iristeach.core.files import write_whole
from iristeach.core.flow import Flow
from iristeach.core.geometry import Box, Ellipse, Pose, Sighting
from iristeach.core.images import encode_png, read_image
from iristeach.data import portraits
from iristeach.data.listing import find_images
from iristeach.tools.table import csv_bytes

ACROSS, DOWN = np.arange(6, 11, 0.8), (-0.7, 0.1, 0.9)
"""Where the far eye may be, in iris radii from the near one."""


def irises(image: np.ndarray) -> list[Ellipse]:
    """Return the limbus of the near eye and of the far one, or nothing if either is in doubt."""
    seen = finding.candidates(image, finding.votes(image, max(image.shape) / finding.SHRINK))
    poses = [reading.seen for _, reading in seen[:2] if reading.seen.r < len(image) / 20]
    x, y, r, _ = near = min(poses, key=lambda pose: abs(pose.x - image.shape[1] / 2))
    outwards = np.sign(x - image.shape[1] / 2)
    guesses = [Pose(x + outwards * u * r, y + v * r, 0.9 * r) for u, v in product(ACROSS, DOWN)]
    looks = [labelling.look(image, guess) for guess in guesses]
    far = min(looks, key=lambda reading: reading.vagueness + 1 - reading.verdict["open"]).seen
    flows = [Flow(CNN, image, sighting=Sighting(pose._replace(roll=0))) for pose in (near, far)]
    found = [limbus for flow in flows if (limbus := flow.eye.limbus_ellipse)]
    return found if len(found) == 2 else []


def main() -> None:
    """Write the table and the sheet."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, default=Path("build/turned_heads.csv"))
    args = parser.parse_args()
    train = {p.person[:3] for p in portraits.people("train") if p.collection == "london"}
    rows, tiles = [], []
    for path in (path for path in find_images(args.folder) if path.name[:3] in train):
        image = read_image(path).copy()
        for limbus in (found := irises(image)):
            rows.append([path.relative_to(args.folder).as_posix(), *np.round(limbus, 2).tolist()])
            drawing.circle(image, limbus, drawing.GREEN)
        if found:
            tiles.append((image[Box.around(*found[1][:2], 90, 70, image.shape).slices], path.stem))
    write_whole(args.out, csv_bytes(["photo", *Ellipse._fields], rows))
    write_whole(args.out.with_suffix(".png"), encode_png(drawing.sheet(tiles, 12, 150)))


if __name__ == "__main__":
    main()
