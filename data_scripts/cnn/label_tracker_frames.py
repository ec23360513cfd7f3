"""Label the train people's infrared frames with the shipped networks.

    python -m data_scripts.cnn.label_tracker_frames --out build/tracker_frames.csv

Every frame is upright, and an iris is as large in one frame of a person as in the next. So each is
read upright at the size of the person's larger irises, and a pupil is not taken for one.
Look at the sheet that is written beside the table, and delete the row of any frame that is wrong.
"""

import argparse
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from iristeach.cnn import find_eyes, labelling, method, outlines
from iristeach.cnn.labelling import Reading
from iristeach.core import drawing
from iristeach.core.files import write_whole
from iristeach.core.geometry import Ellipse
from iristeach.core.images import encode_png
from iristeach.data import crops, infrared

from .tables import write_table
from .tracker import LID_POINTS

COLUMNS = [*Ellipse._fields, "pupil_x", "pupil_y", "pupil_r", "roll"] + [
    f"{lid}_{axis}{n}" for lid in ("upper", "lower") for n in range(LID_POINTS) for axis in "xy"
]


def lid_points(reading: Reading) -> np.ndarray:
    """Return (2, `LID_POINTS`, 2) points of the upper and lower lid, from corner to corner."""
    gap = outlines.largest_blob(reading.maps["opening"] > 0)
    columns = np.flatnonzero(gap.any(axis=0))
    x = np.linspace(columns[0], columns[-1], LID_POINTS).round().astype(int)
    top, bottom = gap[:, x].argmax(axis=0) - 0.5, len(gap) - gap[::-1, x].argmax(axis=0) - 0.5
    top[[0, -1]] = bottom[[0, -1]] = (top + bottom)[[0, -1]] / 2
    return cv2.transform(np.dstack([(x, x), (top, bottom)]), reading.to_image)


def main() -> None:
    """Write the table and the sheet."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("build/tracker_frames.csv"))
    args = parser.parse_args()
    rows, tiles = [], []
    for _, frames in groupby(infrared.frames("train"), lambda frame: frame.person):
        images = {frame.name: frame.image().copy() for frame in frames}
        poses = {name: eye.pose for name in images for eye in find_eyes(images[name])[:1]}
        radius = float(np.percentile([pose.r for pose in poses.values()], 75, method="higher"))
        for name, pose in poses.items():
            image = images[name]
            reading = labelling.look(image, pose._replace(r=radius, roll=0))
            detail, lids = method.detail(image, reading), lid_points(reading)
            if (limbus := method.limbus(detail)) and (pupil := method.pupil(detail, limbus)):
                roll = np.angle(complex(*(lids[0, -1] - lids[0, 0])))  # from corner to corner
                circle = pupil.x, pupil.y, (pupil.a * pupil.b) ** 0.5
                rows.append((name, [*limbus, *circle, roll, *lids.ravel()]))
                drawing.outlines(image, limbus, pupil)
                for lid in lids:
                    drawing.curve(image, crops.lid_curve(lid), drawing.GREEN, 2)
                tiles.append((image, name))
    write_table(args.out, COLUMNS, rows)
    write_whole(args.out.with_suffix(".png"), encode_png(drawing.sheet(tiles, 8, 220)))


if __name__ == "__main__":
    main()
