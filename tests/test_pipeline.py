"""What holds for every method."""

import pkgutil
import re
import subprocess
import sys

import cv2
import numpy as np
import pytest
import skimage.data

import iristeach
from iristeach import InputError, Status, segment
from iristeach.core.geometry import Circle, Parabola
from iristeach.core.images import decode_image, resize, resize_mask
from iristeach.core.metrics import score
from iristeach.data.crops import SIDES, labelled
from iristeach.data.synthetic import Controls, random_eye, render
from iristeach.methods import METHODS

PUBLISHED = {"hough": "li2010", "zernike": "tan2011", "zernike-svm": "tan2011-svm"}
RAW = ["li2010", "hough", "tan2011", "zernike"]
OURS = ["cnn", *PUBLISHED]
every_method = pytest.mark.parametrize("method", METHODS)
# The papers assume an open eye, and have no accuracy to live up to.
our_methods = pytest.mark.parametrize("method", OURS)


@pytest.fixture(scope="module")
def clear_eyes():
    return [random_eye(seed, blur=0.5, light=1, glasses=False, opening=0.9) for seed in range(7)]


@every_method
def test_a_clear_eye_is_segmented_and_explained(method):
    sample = render(Controls())
    result = segment(sample.image, method)
    (eye,) = result.eyes
    assert (result.status, result.mask.dtype, result.mask.shape) == (Status.OK, bool, (300, 400))
    assert not (result.mask & ~result.disc).any()
    if method in OURS:
        assert score(result.mask, sample.iris).iou > 0.8
        assert eye.limbus == pytest.approx(sample.limbus, abs=5)
        assert not result.mask[round(sample.pupil.y), round(sample.pupil.x)]
    assert len(eye.pictures) >= 4
    assert decode_image(result._repr_png_(), "display").shape[1] > 400
    assert np.array_equal(segment(sample.image, method).mask, result.mask)


@our_methods
def test_mirroring_and_rescaling_change_little(method, clear_eyes):
    overlaps = []
    for eye in clear_eyes:
        others = [segment(eye.image[:, ::-1], method).disc[:, ::-1]]
        for side in (280, 1100):
            others.append(resize_mask(segment(resize(eye.image, side), method).disc, 400, 300))
        disc = segment(eye.image, method).disc
        assert disc.any()
        overlaps.append([score(other, disc).iou for other in others])
    assert (np.median(overlaps, axis=0) > 0.92).all()
    assert (np.mean(overlaps, axis=0) > 0.85).all()


@pytest.mark.parametrize(
    ("method", "finder"), [("cnn", None), ("hough", None), *((m, "none") for m in RAW)]
)
@pytest.mark.parametrize("seed", range(24))
def test_no_picture_crashes_a_method(method, finder, seed, clear_eyes):
    rng = np.random.default_rng(seed)
    height, width = np.exp(rng.uniform(2.3, 6.6, 2)).astype(int).tolist()
    blocks = rng.integers(0, 256, (rng.integers(1, 60), rng.integers(1, 60), 3), np.uint8)
    top, left = rng.integers(0, 200, 2)
    source = [blocks, clear_eyes[seed % 7].image[top:, left:], (blocks > 127) * np.uint8(255)]
    image = cv2.resize(source[seed % 3], (width, height), interpolation=seed % 2)
    result = segment(image, method, finder=finder)
    assert result.mask.shape == result.overlay().shape[:2] == (height, width)
    assert result.mask.any() == (result.status == Status.OK)
    for eye in result.eyes:
        curves = eye.limbus, eye.pupil, eye.upper_lid, eye.lower_lid, eye.quality
        assert all(np.isfinite(values).all() for values in curves if values)


@our_methods
@pytest.mark.parametrize("shape", [(1, 1, 3), (300, 400, 3), (20, 3000, 3)])
def test_a_black_picture_has_no_eye(method, shape):
    result = segment(np.zeros(shape, np.uint8), method)
    assert result.status == Status.NO_EYE
    assert not result.mask.any()


@our_methods
def test_a_closed_eye_has_an_empty_mask(method):
    result = segment(render(Controls(opening=0)).image, method)
    assert result.status != Status.OK
    assert not result.disc.any()


@every_method
def test_real_eyes(method, real_eyes):
    overlaps = [score(segment(eye.image, method).disc, eye.disc).iou for eye in real_eyes]
    assert np.mean(overlaps) > (0.82 if method in OURS else 0.6)


@pytest.mark.parametrize(("method", "finder"), [*((m, None) for m in OURS), ("hough", "adaboost")])
def test_both_eyes_of_a_portrait(method, finder, real_people):
    portrait = real_people[-1]
    image = portrait.image()
    result = segment(image, method, finder=finder)
    for eye, side in zip(result.eyes, SIDES, strict=True):
        truth = labelled(image, portrait.landmarks(), side, portrait)
        assert eye.limbus == pytest.approx(truth.limbus, abs=0.3 * truth.limbus.r)
        assert score(eye.disc, truth.disc[eye.box.slices]).iou > 0.7


@pytest.mark.parametrize("method", OURS[:3])
@pytest.mark.parametrize("turns", [1, 2])
def test_a_portrait_on_its_side_or_upside_down(method, turns, real_people):
    image = real_people[-1].image()
    turned = segment(np.rot90(image, turns), method)
    assert score(np.rot90(turned.disc, -turns), segment(image, method).disc).iou > 0.8
    assert all((eye.upper_lid is None) for eye in turned.eyes) == (turns == 1)


@our_methods
def test_a_coffee_cup_is_no_eye(method):
    assert not segment(skimage.data.coffee(), method).mask.any()


@pytest.mark.parametrize("name", PUBLISHED)
def test_an_improved_method_is_the_published_one_with_steps_replaced(name):
    ours, paper = iristeach.method(name), iristeach.method(PUBLISHED[name])
    assert (ours.diagram, list(ours.steps)) == (paper.diagram, list(paper.steps))
    assert (paper.finder, ours.finder) == ("adaboost", "cnn")
    assert ours.rungs()[paper.name] is paper
    for rung in ours.ladder:
        assert rung.cures
        assert segment(render(Controls()).image, ours.only(rung.name)).method.endswith(rung.name)


@pytest.mark.parametrize("method", RAW)
def test_the_papers_share_their_stages(method):
    flow = segment(render(Controls()).image, method).eyes[0].flow
    assert type(flow.limbus) is type(flow.pupil) is Circle
    assert {type(flow.upper_lid), type(flow.lower_lid)} <= {Parabola, type(None)}
    assert {mask.dtype.name for mask in (flow.disc, flow.pupil_mask, flow.reflections)} == {"bool"}


@pytest.mark.parametrize("method", ["cnn", *RAW])
def test_any_step_can_be_wrapped_and_none_can_return_nonsense(method):
    library, image = iristeach.method(method), render(Controls()).image

    def wrapped(step):
        return lambda *given, **named: step(*given, **named)

    mine = library.replace(**{name: wrapped(step) for name, step in library.steps.items()})
    result = segment(image, library)
    assert np.array_equal(segment(image, mine).mask, result.mask)
    flow = result.eyes[0].flow
    for name in {call.step for call in flow.calls}:
        with pytest.raises(InputError, match=f"the step {name} .* was expected"):
            _ = flow.replace(**{name: lambda *given, **named: {}}).eye


def test_every_module_is_reachable_after_importing_the_package():
    names = [m.name for m in pkgutil.walk_packages(iristeach.__path__, "iristeach.")]
    light = [n for n in names if not re.search(r"\.(course|teaching|cnn)\.|__main__", n)]
    script = "\n".join(["import iristeach", *light, "iristeach.data.crops.eyes"])
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stderr == ""


def test_an_unknown_method_is_refused():
    with pytest.raises(InputError, match="'huff' is not one of cnn, li2010, hough"):
        segment(np.zeros((9, 9), np.uint8), "huff")


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("from iristeach.tools.cli import _parser; _parser().format_help()", "numpy cv2 scipy"),
        (
            "import iristeach; from iristeach.data.synthetic import random_eye\n"
            f"for method in {list(METHODS)}: iristeach.segment(random_eye(0).image, method)",
            "matplotlib IPython ipywidgets torch",
        ),
    ],
    ids=["help", "segment"],
)
def test_heavy_libraries_stay_unloaded(code, unwanted):
    script = f"{code}\nimport sys; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert not set(unwanted.split()) & set(run.stdout.split())
