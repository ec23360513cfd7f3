"""Fitting the skin model and the thresholds of Li et al., and the file that holds them."""

import json
from dataclasses import replace

import numpy as np
import pytest

import iristeach
from iristeach import InputError
from iristeach.core.files import write_whole
from iristeach.core.flow import Flow
from iristeach.core.images import encode_png, read_image
from iristeach.data import Label, synthetic
from iristeach.li2010 import skin, training
from iristeach.li2010.model import SHIPPED, Model, load_model
from iristeach.tools.cli import main

PAPER = iristeach.method("li2010")
QUICK = PAPER.replace(shrink=6)
EYE = synthetic.render(synthetic.Controls())
BLUE = replace(EYE, image=EYE.image[..., ::-1].copy())


@pytest.fixture(scope="module")
def model():
    return training.train([BLUE, *synthetic.closed_eyes("train", 1)], QUICK)


def test_training_learns_the_skin_of_its_own_eyes_and_every_open_threshold(model):
    def found(method):
        called = Flow(method.replace(eps_iris=15, is_closed=lambda *_: False), BLUE.image).skin
        return called[BLUE.labels == Label.SKIN].mean(), called[BLUE.iris].mean()

    detected, false = found(QUICK.replace(model=model))
    assert found(QUICK)[0] < 0.5 < 0.9 < detected and false < 0.2
    specs = PAPER.parameters.specs()
    assert set(model.thresholds) == {name for name in specs if specs[name].source == "calibrated"}


def test_the_search_mends_a_bad_threshold_and_leaves_an_idle_one():
    assert training.best_value(QUICK.replace(sigma_lids=0.3), "sigma_lids", [EYE]) < 0.3
    assert training.best_value(QUICK.replace(eps_iris=0), "eps_flat", [EYE]) == (
        QUICK.parameters.eps_flat
    )


def test_lashes_are_negatives_even_where_the_truth_calls_them_skin():
    lashes = EYE.labels == Label.LASH
    dark = np.where(lashes[..., None], np.uint8([0, 0, 40]), EYE.image)
    rough = replace(EYE, image=dark, labels=np.where(lashes, Label.SKIN, EYE.labels))
    positive, negative = training.colour_counts(rough)[:, skin.colour_bins(dark)[lashes][0]]
    assert negative > 0.6 * lashes.sum() > positive


def test_sclera_is_no_skin_even_where_the_truth_marks_only_the_iris():
    green = np.where(EYE.sclera[..., None], np.uint8([0, 255, 0]), EYE.image)
    rough = replace(EYE, image=green, labels=np.where(EYE.disc, Label.IRIS, Label.SKIN))
    assert training.colour_counts(rough)[0, skin.colour_bins(green)[EYE.sclera][0]] == 0


def test_a_saved_model_brings_its_thresholds_unless_one_is_given(tmp_path):
    path = tmp_path / "mödel.json"
    Model({"eps": 9.0, "d": 2}, SHIPPED.counts[::-1], "A note.").save(path)
    flow = iristeach.segment(EYE.image, QUICK, model=path, d=1, eps_iris=15).eyes[0].flow
    assert (flow.parameters.eps, flow.parameters.d, flow.model.note) == (9, 1, "A note.")
    assert skin.likelihood(EYE.image, model=flow.model) == pytest.approx(
        1 / skin.likelihood(EYE.image)
    )
    with pytest.raises(InputError, match="takes no model"):
        iristeach.segment(EYE.image, "hough", model=path)


@pytest.mark.parametrize(
    "damage",
    [
        {"version": 2},
        {"format": "x"},
        {"counts": [1]},
        {"thresholds": {"d": 99}},
        {"thresholds": 1},
    ],
)
def test_a_damaged_model_is_named(damage, tmp_path):
    SHIPPED.save(path := tmp_path / "mine.json")
    path.write_text(json.dumps(json.loads(path.read_bytes()) | damage), encoding="utf-8")
    with pytest.raises(InputError, match=r"mine\.json"):
        load_model(path)


def test_the_command_line_trains_and_uses_a_model(tmp_path):
    for folder, picture in {"images": EYE.image, "labels": EYE.labels}.items():
        write_whole(tmp_path / "eyes" / folder / "a.png", encode_png(picture))
    quick = tmp_path / "quick.py"
    quick.write_text("import iristeach\nli = iristeach.method('li2010').replace(shrink=6)", "utf-8")
    path, masks = tmp_path / "mine.json", tmp_path / "masks"
    assert not main(["train", f"{tmp_path}/eyes", f"--method={quick}:li", f"--out={path}"])
    given = "--method=li2010", f"--model={path}", f"--out={masks}"
    assert not main(["segment", f"{tmp_path}/eyes/images", *given])
    found = read_image(masks / "a.png")[..., 0] == 0
    assert np.array_equal(found, iristeach.segment(EYE.image, PAPER, model=path).mask)
    assert found.any() and load_model(path).counts.sum() < EYE.labels.size


def test_training_needs_an_open_eye_and_the_published_method():
    with pytest.raises(InputError, match="not 'hough'"):
        iristeach.train([EYE], "hough")
    with pytest.raises(InputError, match="at least one"):
        training.train(synthetic.closed_eyes("train", 1), QUICK)
