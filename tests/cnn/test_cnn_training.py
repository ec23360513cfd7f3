"""Model files, fine-tuning, and the scripts that train the networks."""

import pickle
import subprocess
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from iristeach import InputError, segment
from iristeach.cnn import load_model
from iristeach.cnn.network import WEIGHTS, Model
from iristeach.cnn.training import examples, fine_tune
from iristeach.core.images import encode_png, resize
from iristeach.core.metrics import score
from iristeach.data import infrared, portraits, synthetic


@pytest.fixture
def torch():
    pytest.importorskip("onnx", reason="needs the train extra")
    return pytest.importorskip("torch", reason="needs the train extra")


def cautious(eye):
    """The truth of a labeller who keeps well clear of the limbus and the lids."""
    inner = cv2.distanceTransform(eye.disc.view(np.uint8), cv2.DIST_L2, 5) > 0.15 * eye.limbus.r
    return replace(eye, disc=inner, labels=2 * inner.astype(np.uint8), exact=False, limbus=None)


def test_a_saved_model_gives_the_same_mask(tmp_path):
    image, path = synthetic.random_eye(1).image, tmp_path / "Zoë" / "mine.onnx"
    load_model().save(path)
    assert np.array_equal(segment(image, model=path).mask, segment(image).mask)
    assert pickle.loads(pickle.dumps(load_model(path))) == load_model()


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "damaged, or not an .onnx"),
        (b"some text", "damaged, or not an .onnx"),
        ((WEIGHTS / "segmenter.onnx").read_bytes()[:9999], "damaged, or not an .onnx"),
        ((WEIGHTS / "finder.onnx").read_bytes(), "damaged, or not an .onnx"),
        (b"PK\x03\x04", "an archive"),
    ],
    ids=["empty", "text", "cut short", "another network", "npz"],
)
def test_a_wrong_file_is_named(tmp_path, contents, cause):
    (tmp_path / "wrong.onnx").write_bytes(contents)
    with pytest.raises(InputError, match=f"wrong.onnx: {cause}"):
        load_model(tmp_path / "wrong.onnx")


def test_what_is_no_file_is_refused():
    with pytest.raises(InputError, match=r"takes an \.onnx file"):
        load_model(3)


def test_without_pytorch_only_training_fails_and_says_what_to_install():
    program = (
        "import sys; sys.modules['torch'] = None\n"
        "import iristeach; from iristeach.data import synthetic\n"
        "print(iristeach.segment(synthetic.random_eye(1).image).status)\n"
        "iristeach.train('synthetic', 'cnn')"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, encoding="utf-8")
    assert run.stdout.strip() == "ok"
    assert "InputError: training cnn needs torch" in run.stderr
    assert "[train]" in run.stderr


def test_a_view_keeps_its_truth_on_the_iris():
    eye = synthetic.render(synthetic.Controls(iris_colour=1, skin=0, reflections=0, gaze_x=0.6))
    eye = replace(eye, image=np.where(eye.disc[..., None], eye.image // 4, eye.image | 128))
    (kept,), rng = examples.gather([eye], 5, 0), np.random.default_rng(0)
    for _ in range(10):
        picture, planes = examples.view(kept, rng)
        assert score(picture[..., 1] < -1.2, planes[..., 0] > 0.5).iou > 0.85


def test_each_eye_of_a_picture_counts_and_only_so_many_are_kept():
    eye = synthetic.random_eye(1)
    pair = replace(eye, image=np.hstack([eye.image] * 2), disc=np.hstack([eye.disc] * 2))
    assert len(examples.gather([pair], 9, 0)) == 2
    assert len(examples.gather([pair] * 3, 4, 0)) == 4


def test_fine_tuning_learns_a_labellers_habit_from_masks_alone(torch):
    model = fine_tune(map(cautious, synthetic.eyes("train", 16)), steps=60)
    held_out = [cautious(eye) for eye in synthetic.eyes("dev", 8)]
    before, after = (
        np.mean([score(segment(e.image, model=m).disc, e.disc).iou for e in held_out])
        for m in (None, model)
    )
    assert after > before + 0.05
    assert "16 eyes" in model.note


def test_fine_tuning_is_seeded_and_needs_an_iris(torch):
    eyes = list(synthetic.eyes("train", 2))
    first, again, other = (fine_tune(eyes, seed=seed, steps=2) for seed in (1, 1, 2))
    assert first == again != other
    with pytest.raises(InputError, match="no mask shows an iris"):
        fine_tune(synthetic.closed_eyes("train", 2))


def test_the_shipped_segmenter_answers_alike_in_pytorch_and_opencv(torch):
    import onnx

    from iristeach.cnn.training.tuning import from_onnx

    picture = np.random.default_rng(0).standard_normal((64, 96, 3), np.float32)
    network = from_onnx(onnx.load_from_string(load_model().onnx))
    expected = network(torch.from_numpy(picture).permute(2, 0, 1)[None])[0][0].detach()
    np.testing.assert_allclose(load_model().run(picture, "maps")[0], expected, atol=2e-3)


def test_a_network_that_release_0_2_0_fine_tuned_still_segments():
    eye, stored = synthetic.random_eye(1), Path(__file__).parents[1] / "stored/cnn-0.2.0.onnx"
    assert load_model(stored) != load_model()
    assert score(segment(eye.image, model=stored).mask, eye.iris).iou > 0.85


def test_only_train_people_have_model_made_labels():
    from data_scripts.cnn.tables import read_table

    train = {p.person[:3] for p in portraits.people("train") if p.collection == "london"}
    assert {photo.split("/")[1][:3] for photo in read_table("turned_heads.csv")} == train
    assert set(read_table("tracker_frames.csv")) <= {f.name for f in infrared.frames("train")}


@pytest.fixture(scope="module")
def world(real_people, tmp_path_factory):
    """A small world, in which a portrait and a synthetic eye stand in for the other photographs."""
    from data_scripts.cnn import everyday, scenes, tracker

    folder = tmp_path_factory.mktemp("everyday")
    (folder / "10.jpg").write_bytes(encode_png(resize(real_people[0].image(), 224)))
    eye = synthetic.render(synthetic.Controls(infrared=True))
    lids = np.array([lid[np.linspace(0, len(lid) - 1, 5).astype(int)] for lid in eye.lids])
    frame = tracker.Frame(eye.image, eye.limbus_ellipse, eye.pupil, 0.0, lids)
    return scenes.World(real_people[:2], [], everyday.Crowd(folder), [frame])


def test_a_retouched_infrared_eye_keeps_its_labels_on_the_pupil(world):
    from data_scripts.cnn import scene, tracker

    rng, contrasts = np.random.default_rng(0), []
    for _ in range(20):
        made = tracker.tracked(world.frames[0], 40.0, rng)
        disc, pupil = (made.bits & scene.BIT[name] > 0 for name in ("disc", "whole pupil"))
        if (disc & pupil).any():
            contrasts.append(np.median(made.image[disc & pupil]) / made.image[disc & ~pupil].mean())
    assert len(contrasts) > 12
    assert np.median(contrasts) < 0.5


def test_training_from_scratch_exports_what_opencv_runs_at_any_size(torch, world, tmp_path):
    from data_scripts.cnn import train

    networks = train.train(world, minutes=0, seed=0, workers=0)
    for name, network in networks.items():
        train.export(name, network, tmp_path)
        shape = {"finder": (48, 112, 3), "segmenter": (64, 96, 3), "refiner": (80, 80, 5)}[name]
        picture = np.random.default_rng(0).standard_normal(shape, np.float32)
        got = Model((tmp_path / f"{name}.onnx").read_bytes()).run(picture, train.OUTPUTS[name][0])
        expected = network.eval()(torch.from_numpy(picture).permute(2, 0, 1)[None])[0].detach()
        np.testing.assert_allclose(got[0].ravel(), expected.ravel(), atol=1e-3)


def test_halved_weights_take_half_the_bytes_and_give_the_same_answers(torch):
    import onnx

    from data_scripts.cnn import train

    whole = (WEIGHTS / "finder.onnx").read_bytes()
    half = train.halved(onnx.load_from_string(whole)).SerializeToString()
    assert len(half) < 0.52 * len(whole)
    picture = np.random.default_rng(0).standard_normal((48, 64, 3), np.float32)
    got, expected = (Model(stored).run(picture, "cells")[0] for stored in (half, whole))
    np.testing.assert_allclose(got, expected, atol=0.02)


def test_resumed_training_starts_from_the_shipped_weights(torch, world, tmp_path, monkeypatch):
    from data_scripts.cnn import resume

    monkeypatch.setattr(resume, "FIRST_SCENES", 1)
    options = Namespace(seed=0, steps=2, rate=4e-4, bfloat16=False, out=tmp_path)
    resume.resume(world, {"finder": resume.loaded("finder")}, options)
    picture = np.random.default_rng(0).standard_normal((48, 64, 3), np.float32)
    before, after = (
        Model((folder / "finder.onnx").read_bytes()).run(picture, "cells")[0]
        for folder in (WEIGHTS, tmp_path)
    )
    assert 0 < np.abs(after - before).mean() < 0.05
