"""Statistics over people, and each method's IoU on the people that it was not trained on.

benchmarks/by_person.py writes the table. The statistics are those of `iristeach.compare`.
"""

from pathlib import Path

import numpy as np

from iristeach.tools.intervals import paired_difference, t_interval

__all__ = ["METHODS", "TABLE", "groups", "paired_difference", "t_interval", "table"]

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
