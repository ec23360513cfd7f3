"""The flow diagram of Li et al., as the published and the improved method both follow it."""

import numpy as np
import pytest
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_info, threadpool_limits

import iristeach
from iristeach import InputError, Status
from iristeach.core.flow import Flow
from iristeach.core.geometry import Box
from iristeach.core.metrics import score
from iristeach.data import synthetic
from iristeach.li2010 import circles, regions

PAPER = iristeach.method("li2010")
OPEN = synthetic.render(synthetic.Controls())
CLOSED = synthetic.render(synthetic.Controls(opening=0))
NOISE = np.random.default_rng(0).integers(0, 256, (50, 400, 3), np.uint8)
BLACK = np.zeros((300, 400, 3), np.uint8)


@pytest.fixture(scope="module")
def flow():
    flow = Flow(PAPER, OPEN.image)
    assert flow.eye.status == Status.OK
    return flow


def test_the_defaults_that_the_paper_gives():
    p = PAPER.parameters
    assert (p.k, p.top, p.pupil_min, p.pupil_max) == (4, 10, 1 / 4, 2 / 3)
    assert PAPER.finder == "adaboost"


def test_eps_iris_thresholds_the_cid_itself(flow):
    circle, cid = flow.a.best
    assert [cid] == pytest.approx(circles.cid(flow.grey, [circle], flow.parameters.sigma_cid))
    assert len(flow.a.circles) == 10 and circle in flow.a.circles
    accepted, doubted = flow.replace(eps_iris=cid), flow.replace(eps_iris=cid + 0.01)
    assert (accepted.branch, accepted.get("is_closed"), accepted.get("b")) == ("A", None, None)
    assert doubted.get("is_closed") is not None


def test_a_closed_eye_ends_the_procedure(flow):
    shut = flow.replace(eps_iris=15, is_closed=lambda line, eps: True)
    assert (shut.eye.status, shut.branch, shut.get("b")) == (Status.CLOSED, "closed", None)
    assert list(shut.pictures())[-2:] == ["Closed-eye test", "Mask"]


def test_algorithm_b_rescues_an_eye_that_a_has_lost(flow):
    lost = flow.replace(
        eps_iris=15,
        clusters=lambda histograms, k: np.zeros(histograms.shape[:2], int),
        is_closed=lambda line, eps: False,
        likelihood=lambda image: np.where(OPEN.disc, 0, 99),
        max_skin=0.5,
    )
    assert (lost.branch, lost.limbus) == ("B", lost.b.best.circle)
    assert lost.limbus == pytest.approx(OPEN.limbus, abs=10)
    all_skin = lost.replace(skin_in_b=lambda skin, circle: 0.6)
    assert all_skin.branch == "A after B"


def test_an_eyelid_threshold_repeats_neither_the_voting_nor_the_pupil(flow):
    moved = flow.replace(eps_support=1.0)
    assert moved.eye.upper_lid is None
    assert not {"clusters", "circle_votes", "lid_gradient", "pupil"} & moved.seconds.keys()


@pytest.mark.parametrize("name", ["li2010", "hough"])
def test_both_ends_of_every_range_work_on_any_picture(name):
    method = iristeach.method(name).replace(eps_iris=15, shrink=5)
    if name == "hough":
        method = method.replace(eps_eye=0)
    for image in OPEN.image, np.rot90(NOISE).copy(), BLACK:
        first = Flow(method, image)
        pictures = first.pictures()
        assert {picture.shape[:2] for picture in pictures.values()} == {image.shape[:2]}
        for key, spec in method.parameters.specs().items():
            for value in (spec.low, spec.high):
                eye = first.replace(**{key: value}).eye
                assert eye.mask.any() == (eye.status == Status.OK), (key, value)


@pytest.mark.parametrize("name", ["li2010", "hough"])
@pytest.mark.parametrize("grey", [0, 128, 255])
def test_a_blank_picture_has_no_eye(name, grey):
    assert iristeach.segment(BLACK + grey, name, finder="none").status == Status.NO_EYE


@pytest.mark.parametrize(
    "step",
    [
        {"top_circles": lambda votes, radii, count: []},
        {"cid": lambda grey, circles, sigma: [1.0]},
    ],
)
def test_a_students_step_that_loses_circles_is_named(step, flow):
    with pytest.raises(InputError, match=next(iter(step))):
        _ = flow.replace(**step).eye


def test_real_eyes(real_eyes):
    found = [iristeach.segment(eye.image, PAPER).disc for eye in real_eyes]
    assert np.mean([score(d, eye.disc).iou for d, eye in zip(found, real_eyes, strict=True)]) > 0.7


def test_the_coarse_region_holds_the_iris(real_eyes):
    boxes = [regions.coarse_region(eye.image, PAPER.parameters.detector_votes) for eye in real_eyes]
    assert set(boxes) != {Box.whole((300, 400))}
    for eye, box in zip(real_eyes, boxes, strict=True):
        assert eye.disc[box.slices].sum() == eye.disc.sum()


@pytest.mark.parametrize("length", range(20, 140, 13))
def test_a_level_lash_line_is_closed_whatever_the_rounding(length):
    line = np.c_[np.arange(length), np.full(length, 31.5)]
    assert iristeach.method("li2010").steps["is_closed"](line, 0.01)


def test_k_means_keeps_to_one_thread(monkeypatch):
    threads = set()

    def fit_predict(self, rows):
        threads.update(pool["num_threads"] for pool in threadpool_info())
        return np.zeros(len(rows), int)

    monkeypatch.setattr(KMeans, "fit_predict", fit_predict)
    with threadpool_limits(2):
        regions.clusters(np.ones((4, 5, 3)), 2)
    assert threads == {1}
