"""Shared by the tests of the assignments, the marking and the challenge."""

import shutil
from pathlib import Path

import pytest

RELEASES = "0.1.0", "0.2.0"


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """What each release wrote with seed 7: ``course``, with its release/, and ``challenge``."""
    folder = tmp_path_factory.mktemp("stored")
    for release in RELEASES:
        packed = Path(__file__).parents[1] / f"stored/teaching-{release}.zip"
        shutil.unpack_archive(packed, folder / release)
    return folder


def zipped(folder, path):
    """Pack a folder, itself included, as a file manager does."""
    shutil.make_archive(str(path.with_suffix("")), "zip", folder.parent, folder.name)
    return path
