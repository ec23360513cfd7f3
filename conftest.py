"""Settings for the tests and the notebooks alike."""

import os

from iristeach.data.portraits import CACHE

# Tests never download: they use the portraits that are at hand, or else synthetic eyes.
os.environ["IRISTEACH_DATA"] = os.path.abspath(os.environ.get("IRISTEACH_DATA") or CACHE)  # noqa: PTH100
# A deprecation in a lesson fails it. Only the environment reaches the notebooks' kernels.
os.environ.setdefault("PYTHONWARNINGS", "error::FutureWarning")
