"""The instructor's route for UBIRIS.v2, on a synthetic folder with its layout."""

import csv
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import iristeach
from iristeach.course import eyes, plots
from iristeach.course.explorer import Explorer
from iristeach.data.synthetic import Controls, random_controls, render
from iristeach.tools.cli import main

NAMES = [f"C{eye}_S1_I{shot}" for eye in range(1, 21) for shot in range(1, 6)]


def lay_out(folder, names):
    """Write half-size TIFF images and 1-bit masks, and return the true irises by name."""
    (folder / "images").mkdir(), (folder / "masks").mkdir()
    irises = {}
    for seed, name in enumerate(names):
        controls = random_controls(seed, identity=seed // 5, radius=28, x=0, y=0, glasses=False)
        eye = render(controls, size=(200, 150))
        Image.fromarray(eye.image).save(folder / f"images/{name}.tiff")
        Image.fromarray(~eye.iris).save(folder / f"masks/OperatorA_{name}.tiff")
        irises[name] = eye.iris
    Image.fromarray(render(Controls()).image).save(folder / "images/C1_S2_I1.tiff")  # has no mask
    return irises


def test_its_eyes_join_the_explorers(tmp_path, monkeypatch, request):
    irises = lay_out(tmp_path, NAMES[:14])
    monkeypatch.setenv("IRISTEACH_EYES", str(tmp_path))
    eyes.own.cache_clear()
    request.addfinalizer(eyes.own.cache_clear)
    explorer = Explorer(lambda eye, flow: [plots.outcome(flow.eye, eye)], "hough", eyes=["closed"])
    assert list(explorer.eyes) == ["closed", *NAMES[:12]]
    before = explorer.picture.value
    explorer.set(eye="C2_S1_I3")
    assert np.array_equal(explorer.eye.iris, irises["C2_S1_I3"])
    assert explorer.picture.value != before


def test_evaluate_gives_the_nice_measures(tmp_path):
    irises = lay_out(tmp_path, NAMES[:6])
    folders = (
        "--truth",
        tmp_path / "masks",
        "--images",
        tmp_path / "images",
        "--out",
        tmp_path / "o",
    )
    assert main(["evaluate", "--method", "hough", *map(str, folders)]) == 0
    rows = list(csv.DictReader((tmp_path / "o/scores.csv").read_text("utf-8-sig").splitlines()))
    for row, (name, iris) in zip(rows, irises.items(), strict=True):
        mask = iristeach.segment(tmp_path / f"images/{name}.tiff", "hough").mask
        e2 = (mask[~iris].mean() + 1 - mask[iris].mean()) / 2
        assert float(row["e1"]) == pytest.approx(np.mean(mask != iris), abs=1e-6)
        assert float(row["e2"]) == pytest.approx(e2, abs=1e-6)
    assert np.median([float(row["iou"]) for row in rows]) > 0.5


def test_the_split_of_tan_and_kumar_is_rerun(tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    import tan_kumar

    lay_out(tmp_path, NAMES)
    training, validation, tests = tan_kumar.split_as_published(tmp_path)
    split = [[eye.name for eye in part] for part in (training, validation, tests)]
    assert split == [NAMES[:41], NAMES[41:96], NAMES[96:]]
    few = tan_kumar.Split(training[::4], validation[:2], tests)
    tan_kumar.experiment("zernike", few, iris_pixels=1000)
    iou = re.search(r"Network.* ([\d.]+) \|", capsys.readouterr().out)[1]
    assert float(iou) > 0.5
