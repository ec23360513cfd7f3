"""Train the shipped models of Tan and Kumar's method, as published and as improved.

python data_scripts/train_tan2011.py [METHOD ...]
"""

import sys
from dataclasses import replace

import numpy as np

import iristeach
from iristeach.classifiers.training import train
from iristeach.data import Sample, crops, portraits, synthetic
from iristeach.data.degrade import degrade


def noisy_portraits() -> list[Sample]:
    """Return the train people's eyes, every second one degraded, as the paper's are noisy too."""
    rng = np.random.default_rng(0)
    return [
        replace(eye, image=degrade(eye.image, rng)) if number % 2 else eye
        for number, eye in enumerate(crops.eyes("train"))
    ]


def many_eyes() -> list[Sample]:
    """Return each train person's eyes, 130 open synthetic eyes and 40 closed ones.

    A person's eyes come centred, as from the learned finder, and in two random framings.
    """
    return [
        *(eye for portrait in portraits.people("train") for eye in crops.crop_eyes(portrait)),
        *crops.eyes("train", seed=0),
        *crops.eyes("train", seed=1),
        *(synthetic.random_eye(seed) for seed in range(1000, 1130)),
        *(synthetic.random_eye(seed, opening=0) for seed in range(1200, 1240)),
    ]


EYES = {
    "tan2011": noisy_portraits,
    "tan2011-svm": noisy_portraits,
    "zernike": many_eyes,
    "zernike-svm": many_eyes,
}

SEEDS = {"zernike": 1}
"""The best of the seeds 0 to 2 on the dev eyes, whose IoUs differ by about 0.01. The rest use 0."""

if __name__ == "__main__":
    for name in sys.argv[1:] or EYES:
        method = iristeach.method(name)
        model = train(EYES[name](), method, seed=SEEDS.get(name, 0))
        model.save(method.load_model.shipped)  # type: ignore[attr-defined]
        print(f"{name}: {model.note}")
