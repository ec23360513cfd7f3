import numpy as np
import pytest

from iristeach import InputError
from iristeach.data import crops, portraits


@pytest.fixture(scope="session")
def real_people():
    """Six dev people from both collections."""
    chosen = portraits.people("dev")[::5]
    try:
        for portrait in chosen:
            portrait.path(), portrait.landmarks()
    except InputError:
        pytest.skip("the portraits are not at hand: run `iristeach data` or set IRISTEACH_DATA")
    return chosen


@pytest.fixture(scope="session")
def real_eyes(real_people):
    """Their twelve eyes."""
    rng = np.random.default_rng(0)
    return [eye for portrait in real_people for eye in crops.crop_eyes(portrait, rng)]
