"""Runs each recipe as the Projects page prints it, on fewer eyes."""

import csv
import re
import shlex
import shutil
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest

from iristeach import evaluate
from iristeach.tools.cli import main

PAGE = (Path(__file__).parents[2] / "docs/projects.md").read_text(encoding="utf-8")
DATA, *RECIPES = PAGE.split("\n## ")[1:]
SMALLER = {"PEOPLE = 20": "PEOPLE = 3", "STEPS = 300": "STEPS = 4"}


def run(section, after_python=lambda names: None):
    """Run a section's Python and commands in order, and return the names that it defines."""
    names = {"__name__": "__main__"}
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", section, re.DOTALL | re.MULTILINE):
        if language == "python":
            for size, smaller in SMALLER.items():
                code = code.replace(size, smaller)
            exec(compile(code, "projects.md", "exec"), names)
            after_python(names)
            continue
        for program, *arguments in map(shlex.split, code.splitlines()):
            assert (program, main(arguments)) == ("iristeach", 0)
    return names


def table(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("data")):
        run(DATA)
    return folder


@pytest.fixture(autouse=True)
def project(data, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(data, tmp_path / "project"))


def test_there_are_seven_projects_each_with_a_brief():
    assert [len(re.findall(r"\n\n> ", recipe)) for recipe in RECIPES] == [1] * 7
    assert all(size in PAGE for size in SMALLER)


def test_replace_a_step():
    names = run(RECIPES[0])
    assert names["gain"].mean > 0
    assert "over 3 people" in str(names["comparison"])
    assert Path("failures/worst.png").exists()


def test_sweep_thresholds():
    names = run(RECIPES[1])
    best = evaluate("dev", method=names["tuned"]).mean.iou
    assert best == pytest.approx(max(found.mean for found in names["sweep"].means().values()))
    assert len(set(names["iou"].values())) > 3
    assert len(table("sweep/scores.csv")) == 3 * 9


def test_train_another_classifier():
    forest = run(RECIPES[2])["comparison"].means()["zernike model=forest.npz"].mean
    assert evaluate("test", "forest-masks").mean.iou == pytest.approx(forest)
    assert forest > 0.4


def test_fine_tune_the_network():
    for package in "torch", "onnx":
        pytest.importorskip(package, reason="needs the extra `train`")
    shipped, tuned = run(RECIPES[3])["comparison"].means().values()
    assert shipped.mean != tuned.mean > shipped.mean - 0.1


def test_run_a_recognition_experiment():
    run(RECIPES[4])
    assert table("recognition/pairs.csv") == table("recognition-cnn/pairs.csv")
    assert len(table("recognition-hough/pictures.csv")) == 9


def test_export_irises():
    run(RECIPES[5])
    with np.load("irises.npz") as irises:
        assert irises["strips"].shape == irises["usable"].shape == (9, 64, 512)
        assert 0.5 < irises["usable"].mean() < 1


def test_label_your_own_photographs():
    def accept_the_curves(names):
        for name in names["labeller"].names[::2]:
            names["labeller"].save(name)

    run(RECIPES[6], accept_the_curves)
    assert len(table("my-eyes/scores.csv")) == 3 * 5
    assert [float(row["iou"]) < 0.9 for row in table("agreement/scores.csv")] == [True] * 5
