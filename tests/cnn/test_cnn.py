"""The learned method and its eye finder."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
import skimage.data
from skimage.measure import regionprops

from iristeach import InputError, Status, segment
from iristeach.cnn import CNN, find_eyes, labelling, outlines
from iristeach.cnn.finding import paired
from iristeach.cnn.inputs import PATCH, PATCH_RADIUS, cut_patch
from iristeach.cnn.network import WEIGHTS
from iristeach.core.flow import Flow
from iristeach.core.geometry import Circle, Ellipse, Pose
from iristeach.core.images import resize
from iristeach.core.metrics import score
from iristeach.data import Label, crops, infrared, portraits, synthetic
from iristeach.data.synthetic import Controls, render

CONTROLS = Controls(identity=2_000_000_001, reflections=2, lashes=1, opening=0.75)
ANGLES = np.linspace(0, 2 * np.pi, 24)


@pytest.fixture(scope="module")
def eye():
    return render(CONTROLS)


def gap(first, second):
    """The greatest distance between two outlines."""
    return np.hypot(*(first.points(ANGLES) - second.points(ANGLES)).T).max()


def turned(picture, degrees, scale=0.75):
    turn = cv2.getRotationMatrix2D((199.5, 149.5), -degrees, scale)
    return cv2.warpAffine(picture, turn, (400, 300), borderMode=cv2.BORDER_REPLICATE)


def test_the_weights_fit_in_three_megabytes():
    assert 0 < sum(path.stat().st_size for path in WEIGHTS.iterdir()) < 3_000_000


@pytest.mark.parametrize("r", [9, 20, 170])
def test_a_patch_is_centred_upright_and_to_scale(r):
    pose = Pose(600.3, 500.7, r, 0.6)
    below = Circle(pose.x - r * np.sin(0.6), pose.y + r * np.cos(0.6), r / 2)
    image = np.dstack([below.mask((1000, 1200)) * np.uint8(255)] * 3)
    spot = cv2.moments(cut_patch(image, pose)[0][..., 0])
    middle = np.array([spot["m10"], spot["m01"]]) / spot["m00"]
    assert middle == pytest.approx((np.array(PATCH) - 1) / 2 + (0, PATCH_RADIUS), abs=0.4)
    assert spot["m00"] / 255 == pytest.approx(np.pi * (PATCH_RADIUS / 2) ** 2, rel=0.05)


@pytest.mark.parametrize("quarters", range(4))
def test_the_refiner_is_given_the_photographs_own_pixels(quarters):
    image = np.random.default_rng(0).integers(256, size=(300, 300, 3), dtype=np.uint8)
    pose = Pose(149.3, 149.8, 51.7, quarters * np.pi / 2 + 0.3)
    crop = labelling.look_finely(image, pose, (2.4, 2.4)).crop
    assert np.array_equal(crop, np.rot90(image[86:214, 86:214], quarters))


def test_edges_are_placed_to_a_fraction_of_a_maps_pixel():
    pose, truth = Pose(500, 400, 300, 0.3), Circle(512.0, 391.0, 280.0)
    to_patch = pose.to_patch(PATCH, PATCH_RADIUS)
    x, y = to_patch @ (truth.x, truth.y, 1)
    rows, columns = np.indices(PATCH[::-1])
    odds = np.float32(3 * (truth.r * PATCH_RADIUS / pose.r - np.hypot(columns - x, rows - y)))
    back = cv2.invertAffineTransform(to_patch)
    assert gap(outlines.fitted(odds, outlines.blob_ellipse(odds)).warped(back), truth) < 3
    assert score(labelling.above(odds, 0, back, (800, 1000)), truth.mask((800, 1000))).iou > 0.995


@pytest.mark.parametrize("seed", range(5))
def test_a_blobs_ellipse_agrees_with_scikit_image(seed):
    truth = Ellipse(*np.random.default_rng(seed).uniform((55, 55, 36, 20, -3), (70, 70, 50, 34, 3)))
    mask = truth.mask((128, 128))
    found, (region,) = outlines.blob_ellipse(mask - 0.5), regionprops(mask.astype(int))
    expected = region.axis_major_length / 2, region.axis_minor_length / 2
    assert (found.a, found.b) == pytest.approx(expected, abs=0.1)
    assert gap(found, truth) < 0.3
    assert np.array_equal(outlines.filled(truth, mask.shape), mask)


def test_a_soft_stretch_of_an_edge_does_not_move_the_fit():
    rows, columns = np.indices((128, 128), np.float32)
    depth = 30 - np.hypot(columns - 64, rows - 64)
    odds = np.where(rows < 48, 0.5 * (depth + 4), 6 * depth)
    assert gap(outlines.fitted(odds, Ellipse(64, 62, 31, 31)), Circle(64, 64, 30)) < 0.5


def gap_between(upper, lower):
    """The map "opening" between two curves, which are functions of x in iris radii."""
    y, x = (np.indices(PATCH[::-1]) - np.reshape([31.5, 47.5], (2, 1, 1))) / PATCH_RADIUS
    return np.float32(np.minimum(y - upper(x), lower(x) - y))


def lids_of(opening, inside):
    edges = outlines.lid_edges(opening, inside, Ellipse(47.5, 31.5, PATCH_RADIUS, PATCH_RADIUS))
    return [outlines.lid_curve(edge, np.eye(2, 3), PATCH_RADIUS) for edge in edges]


def test_the_edge_of_the_photograph_is_no_lid():
    opening = gap_between(lambda x: 0.2 * x**2 - 0.8, lambda x: 0.9 + 0 * x)
    inside = np.uint8(np.indices(opening.shape)[0] < 42)
    upper, lower = lids_of(opening, inside)
    assert lower is None
    assert upper([31.5, 47.5, 63.5]) == pytest.approx([21.9, 18.7, 21.9], abs=0.5)


def test_a_short_stretch_of_lid_does_not_shoot_away():
    opening = gap_between(lambda x: 3 * x**2 - 0.3, lambda x: 0.3 - 3 * x**2)
    for lid in lids_of(opening, np.ones(opening.shape, np.uint8)):
        assert lid([23.5, 71.5]) == pytest.approx(31.5, abs=PATCH_RADIUS / 2)


@pytest.mark.parametrize("grey", [90, 170])
def test_a_pair_of_small_burnt_out_glints_is_cut_out(grey):
    eye = render(Controls(reflections=0, radius=90.0, infrared=True), (640, 480))
    iris = np.median(eye.image[eye.iris])
    image, (x, y, r) = cv2.convertScaleAbs(eye.image, alpha=0.5, beta=grey - iris / 2), eye.limbus
    glints = Circle(x - 6, y + 0.65 * r, 2.5).mask(image.shape)
    glints |= np.roll(glints, 12, axis=1)
    assert segment(image).mask[glints].all()
    image[glints] = 255
    assert not segment(image).mask[glints].any()


def test_every_part_is_labelled():
    shots = [render(CONTROLS.replace(radius=70.0, shot=shot), (500, 400)) for shot in range(5)]
    flows = [Flow(CNN, shot.image) for shot in shots]
    labels, truth = np.hstack([f.labels for f in flows]), np.hstack([s.labels for s in shots])
    floors = {Label.SCLERA: 0.8, Label.IRIS: 0.9, Label.PUPIL: 0.9, Label.REFLECTION: 0.55}
    for label, floor in (floors | {Label.LASH: 0.5}).items():
        assert score(labels == label, truth == label).iou > floor, label
    eye, flow = shots[0], flows[0]
    assert np.array_equal(flow.labels == Label.IRIS, flow.eye.mask)
    assert flow.eye.pupil == pytest.approx(eye.pupil, abs=2)
    for found, true in zip((flow.eye.upper_lid, flow.eye.lower_lid), eye.lids, strict=True):
        x, y = true[np.abs(true[:, 0] - eye.limbus.x) < eye.limbus.r].T
        assert found(x) == pytest.approx(y, abs=7)


def test_a_window_mirrored_in_a_real_iris_is_cut_out_and_the_rest_is_kept(real_eyes):
    rng, left, kept = np.random.default_rng(0), [], []
    for eye in real_eyes:
        lit, strength = synthetic.add_reflections(
            eye.image, eye.limbus, rng, eye.disc, surroundings=0.7
        )
        before, after = segment(eye.image).mask, segment(lit).mask
        left.extend(after[before & (strength > 0.75)])
        kept.extend(after[before & (strength < 0.1)])
    assert np.mean(left) < 0.05
    assert np.mean(kept) > 0.9


def test_a_threshold_moves_without_running_the_networks_again(eye):
    flow = segment(eye.image).eyes[0].flow
    strict = flow.replace(confidence=0.95)
    assert strict.eye.disc.sum() < flow.eye.disc.sum()
    assert strict.detail is flow.detail
    assert flow.reading.maps is flow.sighting.evidence.maps


def test_a_step_can_be_replaced(eye):
    blind = CNN.replace(reflections=lambda image, *_: np.zeros(image.shape[:2], bool))
    glints = (eye.labels == Label.REFLECTION) & eye.disc & ~eye.pupil.mask(eye.disc.shape)
    assert (
        segment(eye.image).mask[glints].mean()
        < 0.1
        < 0.8
        < segment(eye.image, blind).mask[glints].mean()
    )


def test_pictures_and_activations_for_the_lessons(eye):
    for opening in (0.8, 0):
        (found,) = segment(render(CONTROLS.replace(opening=opening)).image).eyes
        assert ("refined: lash" in found.pictures) == bool(opening)
        assert np.array_equal(found.pictures["mask"], found.mask)
    levels = labelling.features(eye.image, Pose(*eye.limbus))
    assert [level.shape[1:] for level in levels] == [(32, 48), (16, 24), (8, 12), (4, 6)]


@pytest.mark.parametrize("in_infrared", [False, True])
def test_synthetic_eyes_are_segmented_and_closed_ones_reported(in_infrared):
    eyes = synthetic.eyes("dev", 20, infrared=in_infrared)
    assert np.mean([score(segment(e.image).mask, e.iris).iou for e in eyes]) > 0.86
    closed = synthetic.closed_eyes("dev", 20, infrared=in_infrared)
    assert [segment(e.image).status for e in closed].count(Status.CLOSED) >= 19
    assert [seen.closed for seen in find_eyes(render(Controls(opening=0)).image)] == [True]


def test_a_turned_eye_gets_ellipses_and_a_frontal_one_circles(eye):
    aside = render(CONTROLS.replace(turn=35.0, gaze_x=0.5, opening=0.9))
    (found,) = segment(aside.image).eyes
    assert found.limbus_ellipse.a > 1.2 * found.limbus_ellipse.b
    assert gap(found.limbus_ellipse, aside.limbus_ellipse) < 3.5
    assert gap(found.pupil_ellipse, aside.pupil_ellipse) < 2.5
    assert found.limbus[:2] == found.limbus_ellipse[:2]
    assert not (found.disc & ~found.limbus_ellipse.mask(found.disc.shape)).any()
    assert not (found.mask & found.pupil_ellipse.mask(found.disc.shape)).any()
    (frontal,) = segment(eye.image).eyes
    assert frontal.limbus_ellipse.a == pytest.approx(frontal.limbus_ellipse.b, rel=0.03)


@pytest.mark.parametrize("width", [20, 60, 600])
def test_irises_of_any_size(width):
    sample = render(Controls(radius=width / 2), (4 * width + 100, 3 * width + 100))
    assert score(segment(sample.image).disc, sample.disc).iou > 0.88


@pytest.mark.parametrize("degrees", range(-180, 180, 30))
def test_any_roll_is_measured_and_gets_no_stray_lids(eye, degrees):
    (found,) = segment(turned(eye.image, degrees)).eyes
    assert score(found.disc, turned(np.float32(eye.disc), degrees) > 0.5).iou > 0.92
    assert np.cos(found.roll - np.radians(degrees)) > np.cos(np.radians(12))
    if 60 <= abs(degrees) <= 120:
        assert found.upper_lid is found.lower_lid is None
    else:
        x = round(found.limbus.x)
        top, bottom = np.flatnonzero(turned(np.float32(eye.disc | eye.sclera), degrees)[:, x])[
            [0, -1]
        ]
        assert (found.upper_lid(x), found.lower_lid(x)) == pytest.approx((top, bottom), abs=8)


def fetched(source):
    try:
        return source.image()
    except InputError:
        pytest.skip("the photographs are not at hand: run `iristeach data` or set IRISTEACH_DATA")


@pytest.mark.parametrize("number", [1, 2, 3, 5])
def test_a_wide_pupil_between_narrow_lids_is_not_the_iris(number):
    (found,) = segment(fetched(infrared.frame("p18", number))).eyes
    assert found.limbus.r == pytest.approx(100, rel=0.2)
    assert np.cos(found.roll) > 0.9


@pytest.mark.parametrize("person", ["p13", "p17", "p22"])
def test_a_pupil_painted_on_an_infrared_frame_is_not_the_iris(person):
    result = segment(fetched(infrared.frame(person)))
    limbus, painted = result.eyes[0].limbus, result.image.copy()
    painted[limbus._replace(r=0.78 * limbus.r).mask(painted.shape) & result.disc] = 25
    (found,) = segment(painted).eyes
    assert found.pupil.r == pytest.approx(0.78 * limbus.r, rel=0.1)
    assert found.limbus.r == pytest.approx(limbus.r, rel=0.2)


def test_teeth_are_no_iris():
    for neutral, smiling in portraits.pairs("dev")[:6]:
        image, (x, y) = fetched(smiling), neutral.landmarks()[87:104].mean(axis=0).astype(int)
        for side in (90, 200):
            assert segment(resize(image[y - 40 : y + 200, x - 170 : x + 170], side)).eyes == ()


def test_a_tight_infrared_frame_is_taken_to_be_upright():
    for seed in range(2_000_000_000, 2_000_000_012):
        controls = synthetic.random_controls(seed, infrared=True, radius=60.0, x=0, y=0, nod=-30.0)
        (found,) = segment(render(controls, (200, 200)).image).eyes
        assert np.cos(found.roll) > 0.7


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_portrait_stored_on_its_side_or_upside_down(real_people, quarters):
    for portrait in real_people[:3]:
        upright, other = segment(portrait.image()), segment(np.rot90(portrait.image(), quarters))
        assert score(np.rot90(other.disc, -quarters), upright.disc).iou > 0.93


def test_an_iris_cut_out_on_black(real_eyes):
    overlaps = []
    for eye in real_eyes:
        x, y, r = map(round, eye.limbus)
        round_it = np.s_[y - r - 8 : y + r + 8, x - r - 8 : x + r + 8]
        cut_out = (eye.image * eye.disc[..., None])[round_it]
        overlaps.append(score(segment(cut_out).disc, eye.disc[round_it]).iou)
    assert np.mean(overlaps) > 0.9


def test_it_says_why_it_cannot(eye):
    small, blurred = resize(eye.image, 36), cv2.GaussianBlur(eye.image, (0, 0), 12)
    for image, status in ((small, Status.TOO_SMALL), (blurred, Status.BLURRED)):
        result = segment(image)
        assert (result.status, result.disc.any()) == (status, False)
    assert segment(small, min_radius=2.0, max_blur=0.5).status == Status.OK
    assert segment(cv2.GaussianBlur(eye.image, (0, 0), 3)).status == Status.OK


@pytest.mark.parametrize("name", ["coffee", "cat", "coins", "rocket", "page", "brick", "moon"])
def test_a_picture_with_no_eye(name):
    image = getattr(skimage.data, name)()
    assert segment(image).status == segment(image, finder="none").status == Status.NO_EYE


@pytest.mark.parametrize("shape", [(16, 16), (16, 4000), (3000, 17), (21, 50)])
def test_noise_of_an_odd_shape(shape):
    assert find_eyes(np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)) == []


def test_only_the_eyes_of_one_face_are_paired():
    partner, askew, far = (175, 175, 11, 0.7), (205, 100, 10, 0.8), (300, 300, 10, 0.8)
    others = np.array([partner, askew, far, (175, 175, 20, 0.8), (100, 100, 10, 0.8)])
    assert paired(Pose(100, 100, 10, np.pi / 4), others).tolist() == [True] + [False] * 4


@pytest.mark.parametrize(("twist", "pair"), [(20, True), (-70, False), (90, False), (175, True)])
def test_the_eyes_of_one_face_have_the_same_roll(twist, pair):
    other = np.array([(200, 100, 10, np.radians(twist))])
    assert paired(Pose(100, 100, 10), other).tolist() == [pair]


def test_each_eye_of_a_group_is_sighted_where_it_is(real_people):
    group, limbi = np.full((1900, 4200, 3), 90, np.uint8), []
    for place, portrait in enumerate(real_people[-3:]):
        image, points = portrait.image(), portrait.landmarks()
        group[: len(image), 1400 * place :][:, : image.shape[1]] = image
        truths = (crops.labelled(image, points, side, portrait) for side in crops.SIDES)
        limbi += [truth.limbus.moved(1, 1400 * place) for truth in truths]
    for pose, limbus in zip(sorted(seen.pose for seen in find_eyes(group)), limbi, strict=True):
        assert pose[:3] == pytest.approx(limbus, abs=0.15 * limbus.r)


def test_hundreds_of_eyes_are_all_reported(eye):
    crowd = np.tile(resize(eye.image, 160), (17, 15, 1))
    assert [found.status for found in segment(crowd).eyes] == [Status.OK] * 255


def test_threads_do_not_disturb_each_other():
    images = [resize(e.image, 300 + 40 * i) for i, e in enumerate(synthetic.eyes("dev", 6))]
    alone = [segment(image).mask for image in images]
    with ThreadPoolExecutor(4) as pool:
        together = pool.map(lambda image: segment(image).mask, 5 * images)
        assert all(map(np.array_equal, together, 5 * alone))
