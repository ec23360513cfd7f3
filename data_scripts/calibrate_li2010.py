"""Calibrate what Li et al. leave open, and write it to iristeach/li2010/calibration.json.

    python data_scripts/calibrate_li2010.py

It takes about three minutes. It is `iristeach train --method li2010` on train eyes only: real ones,
every second of them degraded, and synthetic ones, open and closed. `iristeach.li2010.training`
gives the rule for each value.
"""

import argparse
from dataclasses import replace
from typing import Any

import numpy as np

import iristeach
from iristeach.data import crops, synthetic
from iristeach.data.degrade import degrade
from iristeach.li2010.parameters import FILE

START: dict[str, Any] = {
    "prominence": 0.002,
    "d": 1,
    "eps": 6.0,
    "sigma_cid": 1.5,
    "eps_iris": 2.0,
    "sigma_lashes": 2.0,
    "eps_flat": 0.015,
    "max_skin": 0.05,  # the paper allows only a very small share
    "sigma_lids": 0.03,
    "eps_gradient": 1.0,
    "eps_distance": 0.12,
    "eps_support": 0.1,
    "lid_reach": 1.6,
    "pupil_shift": 0.1,
    "sigma_highlights": 12.0,
}
"""Where the search starts, so that its result does not depend on the one before."""
EYES = 100


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    rng = np.random.default_rng(0)
    real = enumerate(crops.eyes("train"))
    eyes = [replace(eye, image=degrade(eye.image, rng)) if i % 2 else eye for i, eye in real]
    eyes += [*synthetic.eyes("train", 50), *synthetic.closed_eyes("train", 16)]
    model = iristeach.train(eyes, iristeach.method("li2010").replace(**START), max_eyes=EYES)
    model.save(FILE)
    print(model.note, model.thresholds)


if __name__ == "__main__":
    main()
