"""What a student installs holds no solution, and runs what a lecturer hands out."""

import importlib.util
import runpy
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from classroom import RELEASES
from classroom import stored as stored

from iristeach.tools import cli
from iristeach_lecturer.notebooks import is_answer, read_notebook
from iristeach_lecturer.upgrade import upgraded

ROOT = Path(__file__).parents[2]


@pytest.fixture
def no_kit(monkeypatch):
    for name in [name for name in sys.modules if name.startswith(cli.KIT)]:
        monkeypatch.setitem(sys.modules, name, None)
    for name in [name for name in sys.modules if name.startswith("iristeach.teaching")]:
        monkeypatch.delitem(sys.modules, name)
    assert not importlib.util.find_spec(cli.KIT)


def files_of(builder, project):
    builders = pytest.importorskip(f"hatchling.builders.{builder.lower()}")
    files = getattr(builders, f"{builder}Builder")(str(project)).recurse_included_files()
    return [Path(file.path) for file in files]


@pytest.mark.parametrize("builder", ["Wheel", "Sdist"])
def test_only_the_kit_holds_the_assignments_solutions(builder):
    def tells(path):
        return path.name.startswith("teaching-") or b"### BEGIN HIDDEN" in path.read_bytes()

    assert not list(filter(tells, files_of(builder, ROOT)))
    assert "1_measures.md.jinja" in [p.name for p in files_of(builder, ROOT / "lecturer")]


def test_without_the_kit_its_commands_say_what_to_install(no_kit, capsys):
    for command in cli.KIT_COMMANDS:
        assert cli.main([command, "--help"]) == 2
        assert "pip install . ./lecturer" in capsys.readouterr().err
    assert runpy.run_path(ROOT / "run.py")["KIT_COMMANDS"] == cli.KIT_COMMANDS


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("name", ["1_measures", "2_outlines", "3_pixels"])
def test_a_handed_out_notebook_runs_without_the_kit(stored, release, name, no_kit, monkeypatch):
    source, released = (
        read_notebook(stored / release / f"course/{part}/{name}/{name}.ipynb")
        for part in ("source", "release")
    )
    if release == "0.1.0":
        released = upgraded(released)  # its lecturer does this
    monkeypatch.setitem(plt.rcParams, "backend", "agg")
    names = {}
    for ours, theirs in zip(source.cells, released.cells, strict=True):
        if theirs.cell_type == "code":
            exec((ours if is_answer(ours) else theirs).source, names)
    assert names["_run_tests"].__module__ == "iristeach.teaching.scope"
    plt.close("all")
