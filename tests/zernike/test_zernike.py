"""Each of our replacements cures its failure, and the improved method works as a whole."""

import numpy as np
import pytest

from iristeach import InputError, Status, segment
from iristeach.core.flow import Flow
from iristeach.core.geometry import Circle, Parabola, Pose, Sighting, between_lids
from iristeach.core.metrics import score
from iristeach.data import Label
from iristeach.data.synthetic import Controls, render
from iristeach.tan2011 import TAN2011
from iristeach.tan2011 import cleaning as published
from iristeach.zernike import ZERNIKE, ZERNIKE_SVM, centre, cleaning, edges, features, lids, refine
from iristeach.zernike.region import best_patch

SHAPE, LIMBUS = (300, 400), Circle(210.0, 140.0, 55.0)
UPPER, LOWER = Parabola(0.003, 200, 105), Parabola(-0.002, 215, 186)
OPENING = between_lids(SHAPE, UPPER, LOWER)
DISC = LIMBUS.mask(SHAPE) & OPENING
SCORES = {"iris_scores": np.float32(DISC), "sclera_scores": np.float32(OPENING & ~DISC)}


@pytest.fixture(scope="module")
def eye():
    return render(Controls())


@pytest.mark.parametrize("improved", [ZERNIKE, ZERNIKE_SVM], ids=lambda m: m.name)
def test_it_finds_real_irises_with_and_without_the_finder(improved, real_eyes):
    for finder in ("cnn", "none"):
        discs = (segment(e.image, improved, finder=finder).disc for e in real_eyes)
        assert np.mean([score(d, e.disc).iou for d, e in zip(discs, real_eyes, strict=True)]) > 0.85


def test_every_rung_and_every_replacement_alone_runs(real_eyes):
    sample = real_eyes[0]
    alone = [ZERNIKE.only(rung.name) for rung in ZERNIKE.ladder]
    flow, overlaps = Flow(TAN2011, sample.image), []
    for method in (*alone, *ZERNIKE.rungs().values()):
        flow = flow.using(method)
        overlaps.append(score(flow.eye.disc, sample.disc).iou)
        assert "mask" in flow.pictures()
    assert overlaps[-1] > 0.8
    assert ZERNIKE.diagram is TAN2011.diagram
    assert ZERNIKE.finder == "cnn"


def test_the_limbus_is_not_the_finders_circle(eye):
    x, y, r = eye.limbus
    flow = Flow(ZERNIKE, eye.image, sighting=Sighting(Pose(x + 9, y - 7, 1.2 * r)))
    assert flow.limbus == pytest.approx(eye.limbus, abs=3.5)


def test_balancing_undoes_most_of_a_dim_tinted_light(eye):
    tinted = (eye.image * [0.4, 0.5, 0.6]).astype(np.uint8)
    before = np.abs(eye.image / 255 - tinted / 255).mean()
    assert np.abs(features.balance(eye.image) - features.balance(tinted)).mean() < before / 10


def test_the_region_loses_its_strands_holes_and_rivals():
    disc = Circle(40, 35, 14)
    scores = disc.mask((75, 100)) & ~Circle(42, 33, 4).mask((75, 100))
    scores[24:27, 10:90] = scores[55:70, 70:90] = True
    given = {"sclera_scores": np.zeros((75, 100)), "image": np.zeros((*SHAPE, 3)), "sighting": None}
    assert score(best_patch(scores, 0.5, **given), disc.moved(4).mask(SHAPE)).iou > 0.88


def test_many_triples_pass_over_the_pupil_that_stops_three():
    grey = np.float32(0.9 - 0.5 * DISC - 0.4 * Circle(210, 142, 20).mask(SHAPE))
    lines = edges.wide_edges(grey, DISC, 2.0, 0.08, 15)
    assert TAN2011.steps["centre"](lines, DISC, 10).r < 25
    found = centre.best_of_many(lines, DISC, 10, grey=grey, sighting=None, **SCORES)
    assert found == pytest.approx(LIMBUS, abs=2.5)


def test_the_lids_are_found_in_spite_of_stray_points():
    grey = np.float32(~DISC)
    lines = edges.wide_edges(grey, DISC, 2.0, 0.08, 15)
    points = lids.where_the_eye_ends(grey, DISC, LIMBUS, 2.0, 0.08, edges=lines, **SCORES)
    fits, x = (lids.robust_upper_lid, lids.robust_lower_lid), np.arange(160, 260)
    for lid, edgels, fit in zip((UPPER, LOWER), points, fits, strict=True):
        edgels[::4, 1] -= 25
        np.testing.assert_allclose(
            fit(edgels, centre=LIMBUS, lid_tolerance=0.1)(x), lid(x), atol=2.5
        )


def test_the_whole_outline_brings_back_what_the_classifier_missed(eye):
    half = eye.disc & (np.arange(400) < eye.limbus.x + 20)
    given = {"region": lambda *_: half, "centre": lambda *_: eye.limbus}
    given["boundary"] = lambda _, circle: circle.points(np.linspace(0, 2 * np.pi, 90))
    paper, ours = (Flow(m.replace(**given), eye.image) for m in (TAN2011, ZERNIKE))
    assert paper.refined_mask[eye.disc].mean() < 0.8 < 0.98 < ours.refined_mask[eye.disc].mean()


def test_pupil_and_lashes_are_found_in_a_haze():
    pupil, band = Circle(211, 145, 18).mask(SHAPE), published.lash_band(DISC, UPPER, 16)
    lashes = band & (np.arange(400) % 6 < 2)
    red = (np.random.default_rng(0).normal(170, 3, SHAPE) - 40 * (pupil | lashes)).astype(np.uint8)
    H, given = published.iris_histogram(red, DISC), {"reflections": DISC & False, "limbus": LIMBUS}
    assert published.pupil_threshold(H, 0.4) < red.min()
    level = cleaning.threshold_above_darkest(H, 0.4, image=red[..., None], disc=DISC, **given)
    assert score(cleaning.round_pupil(red, DISC, level, **given), pupil).iou > 0.85
    level = cleaning.between_dark_ends(red, band, DISC & ~band & ~pupil)
    assert score(published.darker(red, band, level), lashes).iou > 0.95


@pytest.mark.parametrize("finder", ["cnn", "none"])
def test_a_closed_eye_is_called_closed(finder):
    result = segment(render(Controls(opening=0)).image, "zernike", finder=finder)
    assert result.status == Status.CLOSED
    assert result.eyes[0].pictures.keys() >= {"open or closed?", "balanced light"}


def test_an_iris_on_a_black_ground_gets_no_mask(eye):
    assert not segment(eye.image * eye.disc[..., None], "zernike", finder="none").mask.any()


@pytest.mark.parametrize("keep_outline", [False, True])
def test_refining_takes_lashes_out_of_houghs_mask(keep_outline):
    sample = render(Controls(iris_colour=0.15, lashes=1, opening=0.6, radius=80), size=(600, 450))
    first = segment(sample.image, "hough")
    second = refine(first, keep_outline=keep_outline)
    lashes = sample.labels == Label.LASH
    assert (second.mask & lashes).sum() < 0.8 * (first.mask & lashes).sum()
    assert score(second.disc, first.disc).iou > (0.999 if keep_outline else 0.85)
    assert second.eyes[0].limbus == pytest.approx(
        first.eyes[0].limbus, abs=0 if keep_outline else 8
    )
    assert second.eyes[0].quality.usable_area > 30
    assert "lashes and shadow" in second.eyes[0].pictures


def test_refining_takes_a_grey_tilted_eye_and_checks_its_parameters():
    sample = render(Controls(roll=20))
    first = segment(sample.image[..., 0], "cnn")
    assert score(refine(first, lash_band=0.5).disc, sample.disc).iou > 0.8
    with pytest.raises(InputError, match="lash_band"):
        refine(first, lash_band=7)
