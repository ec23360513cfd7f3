"""Settings for the tests and the notebooks alike."""

import os
from importlib.util import find_spec
from pathlib import Path

# The tests run side by side, so each process keeps to one thread. NumPy reads this on import.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")

from iristeach.data.downloads import CACHE

# Tests never download: they use the portraits that are at hand, or else synthetic eyes.
os.environ["IRISTEACH_DATA"] = str(
    Path(os.environ.get("IRISTEACH_DATA") or CACHE).expanduser().resolve()
)
# A deprecation in a lesson fails it. Only the environment reaches the notebooks' kernels.
os.environ.setdefault("PYTHONWARNINGS", "error::FutureWarning")

# Looking for doctests imports each module, and these need the optional PyTorch.
collect_ignore = [] if find_spec("torch") else ["iristeach/cnn/training"]
