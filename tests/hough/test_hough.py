"""The replacements that make `hough` of the method of Li et al."""

import numpy as np
import pytest

import iristeach
from iristeach import Status
from iristeach.core.flow import Flow
from iristeach.core.geometry import Circle, Parabola, Pose, Sighting, between_lids
from iristeach.core.images import resize
from iristeach.core.metrics import score
from iristeach.data import crops, synthetic
from iristeach.hough import circles, regions, voting

HOUGH = iristeach.method("hough")
NOISE = np.random.default_rng(0).integers(0, 256, (300, 400, 3), np.uint8)
LIMBUS, PUPIL, SPOT = Circle(190, 150, 55), Circle(193, 148, 20), Circle(210, 140, 6)
UPPER, LOWER = Parabola(0.003, 190, 112, 0.1), Parabola(-0.002, 190, 196)


def drawn_eye(spot=True, upper=UPPER, lower=LOWER):
    shape = 300, 400
    image = np.full((*shape, 3), (225, 220, 220), np.uint8)
    image[LIMBUS.mask(shape)], image[PUPIL.mask(shape)] = (110, 80, 60), 20
    if spot:
        image[SPOT.mask(shape)] = 250
    image[~between_lids(shape, upper, lower)] = 200, 150, 120
    lashes = between_lids(shape, upper._replace(c=upper.c - 6), upper)
    lashes[:, :70] = lashes[:, 310:] = False
    image[lashes] = 40
    return image


def test_every_curve_of_a_drawn_eye():
    flow, x = Flow(HOUGH, drawn_eye()), np.array([150, 190, 230])
    assert flow.limbus == pytest.approx(LIMBUS, abs=2.5)
    assert flow.pupil == pytest.approx(PUPIL, abs=2)
    assert flow.upper_lid(x) == pytest.approx(UPPER(x), abs=4)
    assert flow.lower_lid(x) == pytest.approx(LOWER(x), abs=4)
    assert flow.reflections[SPOT.mask((300, 400)) & ~flow.pupil_mask].all()


def test_an_eye_without_a_highlight_keeps_its_iris_which_the_papers_rule_cuts_out():
    flow = Flow(HOUGH, drawn_eye(spot=False))
    assert flow.reflections.sum() < 0.08 * flow.disc.sum()
    dark, iris = Circle(193, 148, 30).mask((300, 400)), LIMBUS.mask((300, 400))
    cut = HOUGH.originals["reflections"](np.where(dark, 20, 90).astype(np.uint8), iris, 4)
    assert np.array_equal(cut, iris & ~dark)


def test_hough_holds_only_replacements_and_each_runs_alone():
    assert HOUGH.published is iristeach.method("li2010")
    assert HOUGH.steps.keys() == HOUGH.published.steps.keys()
    paper = Flow(HOUGH.published, drawn_eye())
    assert paper.eye.status == Status.OK
    for rung in HOUGH.ladder:
        assert paper.using(HOUGH.only(rung.name)).limbus == pytest.approx(LIMBUS, abs=8), rung.name


def test_even_grey_ignores_exposure_and_haze():
    image = drawn_eye(spot=False)
    dim = (0.4 * image + 30).astype(np.uint8)
    assert np.abs(regions.even_grey(dim).astype(int) - regions.even_grey(image)).max() <= 4


@pytest.mark.parametrize("eps", [10, 30])
def test_an_upright_edgel_votes_on_its_dark_side_within_eps_and_a_level_one_does_not(eps):
    edges, gradient = np.zeros((60, 60), bool), np.zeros((2, 60, 60))
    edges[30, 50], gradient[0] = True, 5
    y, x = np.nonzero(voting.weighted_votes(edges, gradient, np.array([30]), eps)[0])
    assert np.hypot(x - 50, y - 30) == pytest.approx(30, abs=2.2)
    assert np.degrees(np.abs(np.arctan2(30 - y, 50 - x))).max() == pytest.approx(eps, abs=4)
    assert not voting.weighted_votes(edges, gradient[::-1], np.array([20]), eps).any()


def test_a_vote_for_the_pupil_leads_to_the_limbus():
    image = drawn_eye()
    given = {"grey": regions.even_grey(image), "image": image, "sighting": None}
    found = circles.refined_circle([PUPIL], [1], **given, sigma_cid=2, r_min=28, r_max=105)
    assert found.circle == pytest.approx(LIMBUS, abs=2.5)


def test_a_clear_limbus_is_not_drawn_to_where_the_finder_saw_it():
    flow = Flow(HOUGH, drawn_eye(), sighting=Sighting(Pose(222, 160, 52)))
    assert flow.limbus == pytest.approx(LIMBUS, abs=2.5)


def test_a_dark_disc_is_no_eye_unless_it_lies_in_something_like_skin():
    near = LIMBUS._replace(r=80).mask((300, 400))[..., None]
    sky, gravel = np.uint8([70, 130, 230]), resize(NOISE[:30, :40], 400)
    for image in NOISE, NOISE // 16 + 100, *(np.where(near, drawn_eye(), g) for g in (sky, gravel)):
        assert Flow(HOUGH, image).eye.status != Status.OK


def test_the_manuals_example():
    result = iristeach.segment(synthetic.render(synthetic.Controls()).image, "hough", eps_iris=0.6)
    flow = result.eyes[0].flow
    assert flow.branch in ("A", "B", "A after B")
    assert len(flow.a.circles) == 10
    assert flow.replace(eps_support=0.5).eye.status == Status.OK
    assert "Highlights and pupil" in result.eyes[0].pictures


@pytest.mark.parametrize("finder", ["cnn", "none"])
def test_synthetic_closed_eyes(finder):
    found = [
        iristeach.segment(s.image, HOUGH, finder=finder) for s in synthetic.closed_eyes("dev", 12)
    ]
    assert sum(result.status == Status.CLOSED for result in found) >= 10


@pytest.mark.parametrize("finder", ["cnn", "none"])
def test_real_eyes(finder, real_people):
    rng = np.random.default_rng(0)  # four framings each, as the median of twelve eyes is unsteady
    eyes = [eye for portrait in 4 * real_people for eye in crops.crop_eyes(portrait, rng)]
    found = [(iristeach.segment(s.image, HOUGH, finder=finder), s) for s in eyes]
    assert np.mean([score(result.disc, s.disc).iou for result, s in found]) > 0.87
    misses = [np.hypot(*np.subtract(r.eyes[0].pupil, s.pupil)[:2]) / s.limbus.r for r, s in found]
    assert np.median(misses) < 0.1
