import unicodedata
from pathlib import Path

import pytest

from iristeach.core.files import write_whole
from iristeach.data.listing import common_folder, find_images, folded


def test_folders_are_searched_without_their_litter(tmp_path):
    for name in ("a.JPG", "sub/b.heic", "Thumbs.db", ".DS_Store", "._a.JPG", ".cache/c.png"):
        write_whole(tmp_path / name, b"")
    assert find_images(tmp_path) == [tmp_path / "a.JPG", tmp_path / "sub/b.heic"]
    assert folded(unicodedata.normalize("NFD", "Ébène")) == folded("ébÈne")


def test_linked_folders_are_searched_but_not_in_circles(tmp_path):
    for name in "set/a.png", "elsewhere/b.png", "outside.png":
        write_whole(tmp_path / name, b"")
    try:
        for link, target in {"set/1": "elsewhere", "elsewhere/back": "set", "set/up": ""}.items():
            (tmp_path / link).symlink_to(tmp_path / target, target_is_directory=True)
    except OSError:
        pytest.skip("this account may not make links")
    assert find_images(tmp_path / "set") == [tmp_path / "set/1/b.png", tmp_path / "set/a.png"]


def test_a_common_folder_is_made_of_whole_names():
    assert common_folder(map(Path, ["set/001/a.png", "set/002/a.png"])) == Path("set")
    assert common_folder([]) == common_folder(map(Path, ["a/1.png", "b/1.png"])) == Path()
