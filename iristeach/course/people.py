"""Each method's IoU on the people that it was not trained on, from benchmarks/by_person.py."""

from pathlib import Path

import numpy as np
from scipy.special import stdtrit

TABLE = Path(__file__).with_name("people.csv")
METHODS = ("hough", "zernike", "cnn")


def table() -> np.ndarray:
    """Return a record for each person: person, ethnicity, iris_grey and each of `METHODS`."""
    return np.genfromtxt(TABLE, None, delimiter=",", names=True, encoding="utf-8")


def groups(by: str) -> dict[str, np.ndarray]:
    """Split the `table` by self-reported "ethnicity", or into thirds by "iris darkness"."""
    people = table()
    if by == "ethnicity":
        names = np.unique(people[by]).tolist()
        return {name.replace("_", " ").title(): people[people[by] == name] for name in names}
    thirds = np.array_split(np.sort(people, order="iris_grey"), 3)
    return dict(zip(("darkest irises", "middle irises", "lightest irises"), thirds, strict=True))


def t_interval(values: np.ndarray) -> tuple[float, float]:
    """Return Student's 95% interval for a mean. The bootstrap's is too narrow for a handful."""
    n = len(values)
    half = stdtrit(n - 1, 0.975) * np.std(values, ddof=1) / np.sqrt(n)
    return float(np.mean(values) - half), float(np.mean(values) + half)
