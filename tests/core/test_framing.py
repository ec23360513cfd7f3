"""Cutting an eye out for a method, mapping its answer back, and refusing a contradiction."""

import cv2
import numpy as np
import pytest

import iristeach
from iristeach import Status
from iristeach.core import framing
from iristeach.core.geometry import Box, Circle, Ellipse, Parabola, Pose, Sighting, between_lids
from iristeach.core.method import Method
from iristeach.core.metrics import score
from iristeach.core.result import Eye
from iristeach.core.sampling import polar, sample
from iristeach.data.synthetic import Controls, render


@pytest.mark.parametrize("box", [Box(30, 20, 600, 450), Box(5, 9, 100, 75)])
def test_curves_and_masks_stay_together_when_an_eye_is_put_back(box):
    limbus, lid = Circle(90, 70, 50), Parabola(0.004, 100, 45, 0.1)
    disc = limbus.mask((150, 200)) & between_lids((150, 200), lid, None)
    window = framing.cut_out(np.zeros((500, 700, 3), np.uint8), box, 200)
    eye = framing.put_back(Eye(Status.OK, disc, disc, limbus, upper_lid=lid), window)
    redrawn = eye.limbus.mask((500, 700)) & between_lids((500, 700), eye.upper_lid, None)
    assert eye.box == box
    assert (redrawn[box.slices] != eye.disc).sum() < 0.015 * eye.disc.sum()


@pytest.mark.parametrize("radius", [20, 170])
@pytest.mark.parametrize("degrees", [0, 20, 90, 180, -130])
def test_an_upright_window_shows_the_eye_level_and_maps_back(degrees, radius):
    pose = Pose(410.3, 395.6, radius, np.radians(degrees))
    oval = Ellipse(pose.x, pose.y, radius, radius / 2, pose.roll)
    truth = oval.mask((800, 900))
    window = framing.upright(np.dstack([truth * np.uint8(255)] * 3), Sighting(pose), 400)
    level, seen = Ellipse(199.5, 149.5, 52, 26), window.image[..., 0] > 127
    assert score(seen, level.mask(seen.shape)).iou > 0.96

    found = Eye(Status.OK, seen, seen, Circle(*level[:3]), limbus_ellipse=level)
    eye = framing.put_back(found, window)
    assert score(eye.mask, truth[eye.box.slices]).iou > 0.96
    assert eye.limbus == pytest.approx(pose[:3])
    assert eye.limbus_ellipse.points([0, 1]) == pytest.approx(oval.points([0, 1]))
    assert np.cos(eye.roll - pose.roll) == pytest.approx(1)


@pytest.mark.parametrize("seed", range(12))
def test_no_corner_of_a_mask_is_lost_on_the_way_back(seed):
    rng = np.random.default_rng(seed)
    pose = Pose(*rng.uniform(0, 900, 2), rng.uniform(15, 300), rng.uniform(-np.pi, np.pi))
    window = framing.upright(np.zeros((900, 900, 3), np.uint8), Sighting(pose), 400)
    mask = np.zeros((300, 400), bool)
    mask[Box.around(*rng.uniform((150, 100), (250, 200)), 120, 80, mask.shape).slices] = True
    whole = cv2.warpAffine(mask * np.uint8(255), window.to_photograph, (900, 900))[
        window.box.slices
    ]
    back = framing.put_back(Eye(Status.OK, mask, mask), window).mask
    assert back[whole > 140].all() and not back[whole < 115].any()


@pytest.mark.parametrize(("degrees", "height"), [(0, 170), (180, 230), (90, None)])
def test_a_lid_turns_with_the_eye_unless_it_stands_on_end(degrees, height):
    photograph = np.zeros((400, 400, 3), np.uint8)
    window = framing.upright(photograph, Sighting(Pose(200, 200, 52, np.radians(degrees))), 400)
    nothing = np.zeros((300, 400), bool)
    found = Eye(Status.OK, nothing, nothing, upper_lid=Parabola(0.004, 199.5, 119.5))
    lid = framing.put_back(found, window).upper_lid
    assert (lid and round(float(lid(200)))) == height


@pytest.mark.parametrize(
    ("circle", "status"),
    [
        (Circle(203, 147, 55), Status.OK),
        (Circle(240, 150, 52), Status.DISPUTED),
        (Circle(200, 150, 20), Status.DISPUTED),
        (Circle(200, 150, 90), Status.DISPUTED),
    ],
)
def test_a_circle_that_contradicts_the_finder_is_refused(circle, status):
    def diagram(image, steps, p, model):
        return Eye(Status.OK, circle.mask(image.shape), circle.mask(image.shape), circle)

    result = iristeach.segment(render(Controls()).image, Method("fixed", diagram, {}, finder="cnn"))
    assert result.status == status
    assert result.mask.any() == (status == Status.OK)


def test_lids_that_contradict_the_finder_are_refused():
    def halfway_down(*given, limbus):
        return Parabola(0, limbus.x, limbus.y + 0.3 * limbus.r)

    image, mine = render(Controls(roll=25)).image, iristeach.method("hough")
    (eye,) = iristeach.segment(image, mine).eyes
    assert score(eye.flow.sighting.evidence.disc_in((400, 300), 52), eye.flow.disc).iou > 0.85
    assert iristeach.segment(image, mine.replace(upper_lid=halfway_down)).status == Status.DISPUTED


def test_sampling_is_exact_on_a_ramp():
    y, x = np.indices((60, 80), np.float32)
    radii, angles = np.array([5.0, 9.5]), np.linspace(0, 6, 7)
    expected = 40 + radii[:, None] * np.cos(angles) + 2 * (30 + radii[:, None] * np.sin(angles))
    assert polar(x + 2 * y, 40, 30, radii, angles) == pytest.approx(expected, abs=0.05)
    several = polar(x + 2 * y, [40, 41], [30, 30], radii, angles)
    assert several == pytest.approx(np.array([expected, expected + 1]), abs=0.05)
    assert sample(x, [-5, 200], [3, 3]).tolist() == [0, 79]
