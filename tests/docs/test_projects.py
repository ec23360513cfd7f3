"""Runs each recipe as the Projects page prints it, on fewer eyes, and checks its effect."""

import csv
import re
import shlex
import shutil
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest

from iristeach import InputError, evaluate
from iristeach.core.files import write_whole
from iristeach.data import infrared
from iristeach.tools.cli import main

PAGE = (Path(__file__).parents[2] / "docs/projects.md").read_text(encoding="utf-8")
DATA, *RECIPES = PAGE.split("\n## ")[1:]
SMALLER = {"PEOPLE = 20": "PEOPLE = 10", "range(3)": "range(1)", "STEPS = 300": "STEPS = 30"}
DATA = DATA.replace("iristeach data real\n", "")  # the fixture `real` stands for it


def run(section, after_python=lambda names: None, sizes=SMALLER):
    """Run a section's Python and commands in order, and return the names that it defines."""
    names = {"__name__": "__main__"}
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", section, re.DOTALL | re.MULTILINE):
        if language == "python":
            for size, smaller in sizes.items():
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


@pytest.fixture
def all_test_eyes(project):
    """A small effect needs as many test eyes as the page has."""
    run(DATA.replace('"train", "dev", "test"], start=1', '"test"], start=3'), sizes={})


@pytest.fixture
def real():
    """Three frames of each infrared dev person, where `iristeach data real` puts them."""
    try:
        for frame in infrared.frames("dev"):
            if frame.number <= 3:
                write_whole(Path("real", frame.file().name), frame.path().read_bytes())
    except InputError:
        pytest.skip("the infrared frames are not at hand: run `iristeach data`")


def test_there_are_seven_projects_each_with_a_brief_and_a_rubric():
    assert [len(re.findall(r"\n\n> ", recipe)) for recipe in RECIPES] == [1] * 7
    points = [re.findall(r"\| (\d+) \|$", recipe, re.MULTILINE) for recipe in RECIPES]
    assert [sum(map(int, each)) for each in points] == [20] * 7
    assert all(size in PAGE for size in SMALLER)


def test_replace_a_step():
    names = run(RECIPES[0])
    kept = names["shares"]
    assert kept["region"] - kept["centre"] > 0.15
    assert names["gain"].low > 0
    assert Path("failures/worst.png").exists()


def test_sweep_thresholds(all_test_eyes):
    names = run(RECIPES[1])
    best = evaluate("dev", method=names["tuned"]).mean.e2
    assert best == pytest.approx(min(names["e2"].values()))
    assert names["gain"].high < 0
    claimed, missed = map(names["sweep"].differences, ("fpr", "fnr"))
    for change in "zernike tau=0.15 alpha=0.4", "zernike tau=0.06 alpha=0.8":
        assert claimed[change].high < 0 < missed[change].low
    assert len(table("sweep/scores.csv")) == 3 * 10


def test_train_another_classifier(all_test_eyes):
    comparison = run(RECIPES[2])["comparison"]
    network, forest, _ = comparison.means().values()
    assert evaluate("test", "forest-masks").mean.iou == pytest.approx(forest.mean)
    assert comparison.differences()["zernike model=stump.npz"].high < 0
    assert network.mean != forest.mean > 0.4


def test_fine_tune_the_network():
    for package in "torch", "onnx":
        pytest.importorskip(package, reason="needs the extra `train`")
    assert run(RECIPES[3])["comparison"].differences()["fine-tuned"].low > 0.005


def test_run_a_recognition_experiment(real):
    found = run(RECIPES[4])["experiments"]
    assert found["cnn", "default"].eer.value < found["hough", "default"].eer.value - 0.05
    assert found["cnn", "default"].decidability > found["cnn", "daugman"].decidability
    assert table("recognition/pairs.csv") == table("cnn-default/pairs.csv")


def test_export_irises(real):
    assert run(RECIPES[5])["mine"] < 0.35  # chance gives 0.5
    with np.load("irises.npz") as irises:
        assert irises["strips"].shape == irises["usable"].shape == (len(irises["files"]), 64, 512)
        assert 0.5 < irises["usable"].mean() < 1


def test_label_your_own_photographs():
    def accept_the_curves(names):
        for name in names["labeller"].names[::2]:
            names["labeller"].save(name)

    run(RECIPES[6], accept_the_curves)
    assert len(table("my-eyes/scores.csv")) == 3 * 5
    assert [float(row["iou"]) < 0.9 for row in table("agreement/scores.csv")] == [True] * 5
