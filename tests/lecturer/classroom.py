"""Shared by the tests of the assignments, the marking and the challenge."""

import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """What release 0.1.0 wrote with seed 7: ``course``, with its release/, and ``challenge``."""
    folder = tmp_path_factory.mktemp("stored")
    shutil.unpack_archive(Path(__file__).parents[1] / "stored/teaching-0.1.0.zip", folder)
    return folder


def zipped(folder, path):
    """Pack a folder, itself included, as a file manager does."""
    shutil.make_archive(str(path.with_suffix("")), "zip", folder.parent, folder.name)
    return path
