"""Train the two shipped models of Tan and Kumar's method, on the train people and synthetic eyes.

python data_scripts/train_zernike.py
"""

from pathlib import Path

import iristeach.zernike
from iristeach.data import Sample, crops, synthetic
from iristeach.zernike.training import RECIPES, train


def training_eyes() -> list[Sample]:
    """Return each train person's eyes in two framings, 200 open synthetic eyes and 60 closed."""
    return [
        *crops.eyes("train", seed=0),
        *crops.eyes("train", seed=1),
        *(synthetic.random_eye(seed) for seed in range(1000, 1200)),
        *(synthetic.random_eye(seed, opening=0) for seed in range(1200, 1260)),
    ]


if __name__ == "__main__":
    eyes = training_eyes()
    for method in RECIPES:
        model = train(eyes, method, seed=0)
        model.save(Path(iristeach.zernike.__file__).with_name(f"{method}.npz"))
        print(f"{method}: {model.note}")
