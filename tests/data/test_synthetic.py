"""The synthetic eyes: their labels must be true of their pictures."""

import cv2
import numpy as np
import pytest

from iristeach.core.errors import InputError
from iristeach.core.geometry import Circle, Ellipse
from iristeach.data.degrade import degrade
from iristeach.data.sample import Label
from iristeach.data.synthetic import (
    Controls,
    add_reflections,
    closed_eyes,
    eyes,
    random_controls,
    random_eye,
    render,
)


def grey(eye):
    return eye.image.mean(axis=2)


def test_a_seed_gives_the_same_eye_every_time():
    first, again = random_eye(3, degraded=True), random_eye(3, degraded=True)
    assert np.array_equal(first.image, again.image)
    assert np.array_equal(first.labels, again.labels)
    assert (first.image.shape, first.image.dtype) == ((300, 400, 3), np.uint8)


@pytest.mark.parametrize("seed", range(16))
def test_labels_agree_with_the_ellipses_and_lids(seed):
    eye = random_eye(seed, roll=23 * seed - 180, turn=3 * seed - 24, infrared=seed % 4 == 0)
    outline = np.round(16 * np.vstack([eye.lids[0], eye.lids[1][::-1]])).astype(np.int32)
    between = cv2.fillPoly(np.zeros_like(eye.labels), [outline], 1, shift=4) > 0
    limbus, pupil = eye.limbus_ellipse.mask(between.shape), eye.pupil_ellipse.mask(between.shape)
    assert (eye.disc ^ (limbus & between)).sum() < 0.04 * eye.disc.sum()
    hidden = np.isin(eye.labels, (Label.LASH, Label.REFLECTION))
    assert (eye.iris ^ (eye.disc & ~pupil & ~hidden)).sum() <= 2
    assert not (eye.sclera & eye.disc).any()
    assert (eye.limbus, eye.pupil) == (eye.limbus_ellipse[:3], eye.pupil_ellipse[:3])


@pytest.mark.parametrize(
    ("pose", "width", "height"),
    [
        ({}, 1, 1),
        ({"turn": 45}, np.cos(np.radians(45)), 1),
        ({"nod": -30}, 1, np.cos(np.radians(30))),
        ({"gaze_x": 0.875}, np.cos(np.radians(30)), 1),
        ({"turn": 30, "gaze_x": -0.875}, 1, 1),  # the eye looks back at the camera
        ({"turn": 45, "roll": 90}, 1, np.cos(np.radians(45))),
    ],
)
def test_a_turned_pupil_is_narrower_by_the_cosine(pose, width, height):
    eye = render(Controls(radius=80, dilation=0.5, opening=1, lashes=0, reflections=0, **pose))
    rows, columns = np.nonzero(eye.labels == Label.PUPIL)
    assert (np.ptp(columns) + 1, np.ptp(rows) + 1) == pytest.approx(
        (80 * width, 80 * height), abs=1.5
    )
    assert grey(eye)[rows, columns].mean() < 25


def test_the_nose_can_hide_part_of_the_far_iris():
    poses = [Controls(identity=who, turn=50, gaze_x=-1.2, opening=1) for who in range(8)]
    shown = [
        eye.disc.sum() / eye.limbus_ellipse.mask((300, 400)).sum() for eye in map(render, poses)
    ]
    assert min(shown) < 0.6 < max(shown)


def test_each_label_looks_like_its_name():
    eye = render(Controls(reflections=2, lashes=1))
    level = {label: np.median(grey(eye)[eye.labels == label]) for label in Label}
    assert level[Label.PUPIL] < level[Label.IRIS] < level[Label.SCLERA] < level[Label.REFLECTION]
    assert level[Label.LASH] < level[Label.SKIN] / 2


@pytest.mark.parametrize("shot", range(8))
def test_the_reflection_label_is_where_mirrored_light_outshines_the_iris(shot):
    controls = Controls(shot=shot, iris_colour=shot / 8, surroundings=0.8, noise=0, radius=70)
    lit, matt = render(controls), render(controls.replace(reflections=0))
    mirrored = (grey(lit) ** 2 - grey(matt) ** 2) / np.median(grey(matt)[matt.iris]) ** 2
    assert np.median(mirrored[lit.labels == Label.REFLECTION]) > 1
    assert np.percentile(mirrored[lit.iris], 90) < 1.2
    assert not (matt.labels == Label.REFLECTION).any()
    assert np.array_equal(lit.disc, matt.disc)


def test_some_reflections_are_large_and_some_are_dim():
    photographs = [render(Controls(shot=shot, surroundings=1)) for shot in range(20)]
    mirrored = [(eye.labels == Label.REFLECTION) & eye.disc for eye in photographs]
    assert max(part.sum() for part in mirrored) > 0.25 * photographs[0].disc.sum()
    assert (
        min(np.median(grey(e)[m]) for e, m in zip(photographs, mirrored, strict=True) if m.any())
        < 140
    )


@pytest.mark.parametrize(
    "limbus", [Circle(40, 30, 25), Ellipse(5, 50, 30, 18, 1), Circle(-99, 0, 9)]
)
def test_added_reflections_only_brighten_the_visible_cornea(limbus):
    plain = np.full((60, 80, 3), (90, 60, 40), np.uint8)
    visible = np.indices(plain.shape[:2])[0] >= 20
    near = Circle(*limbus[:2], 1.3 * limbus[2]).mask(plain.shape)
    for seed in range(10):
        image, strength = add_reflections(plain, limbus, np.random.default_rng(seed), visible)
        changed = (image != plain).any(axis=2)
        assert (image >= plain).all()
        assert not (changed | (strength > 0))[~(visible & near)].any()
        assert changed[strength > 0.5].sum() >= 0.95 * (strength > 0.5).sum()
    assert (plain == (90, 60, 40)).all()


def test_the_strength_of_a_lamp_is_its_share_of_the_light():
    plain, limbus = np.full((100, 100, 3), 120, np.uint8), Circle(50, 50, 45)
    rng = np.random.default_rng(0)
    image, strength = add_reflections(plain, limbus, rng, lamps=3, surroundings=0, infrared=True)
    unclipped = limbus.mask(plain.shape) & (image[..., 0] < 255)
    share = 1 - (120 / image[..., 0]) ** 2
    assert strength.max() > 0.7
    assert strength[unclipped] == pytest.approx(share[unclipped], abs=0.03)


def test_infrared_shows_a_dark_iris_pale_with_a_weak_limbus_and_a_black_pupil():
    def level(eye, label):
        return np.median(grey(eye)[eye.labels == label])

    for identity in range(4):
        controls = Controls(identity=identity, iris_colour=1, skin=0.8)
        visible, infrared = render(controls), render(controls.replace(infrared=True))
        assert np.ptp(infrared.image, axis=2).max() == 0
        assert np.array_equal(visible.disc, infrared.disc)
        assert level(infrared, Label.IRIS) > 1.5 * level(visible, Label.IRIS)
        assert level(infrared, Label.IRIS) > 2 * level(infrared, Label.PUPIL)
        assert 1 < level(infrared, Label.SCLERA) / level(infrared, Label.IRIS) < 2.5
        blue = render(controls.replace(infrared=True, iris_colour=0))
        assert np.array_equal(blue.image, infrared.image)


def test_a_dark_iris_shows_more_texture_in_infrared():
    def contrast(**controls):
        eye = render(Controls(iris_colour=1, reflections=0, lashes=0, noise=0, **controls))
        angles = np.radians(np.arange(30, 150))
        x, y = np.round((eye.pupil.points(angles) + eye.limbus.points(angles)) / 2).astype(int).T
        return grey(eye)[y, x].std()

    for identity in range(4):
        assert contrast(identity=identity, infrared=True) > 2 * contrast(identity=identity)


@pytest.mark.parametrize("make", [eyes, closed_eyes])
def test_a_set_is_in_colour_unless_infrared_is_asked_for(make):
    assert all(np.ptp(eye.image, axis=2).mean() > 5 for eye in make("dev", 2))
    assert not any(np.ptp(eye.image, axis=2).any() for eye in make("dev", 2, infrared=True))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [(1, 1), (7, 90), (130, 100)])
def test_any_mix_of_extreme_controls_can_be_drawn(size):
    rng = np.random.default_rng(0)
    for _ in range(25):
        specs = Controls.specs().items()
        ends = {name: (spec.low, spec.high, spec.default)[rng.integers(3)] for name, spec in specs}
        if rng.random() < 0.7:
            ends |= {"x": 0, "y": 0}
        assert render(Controls(**ends), size).image.shape == (size[1], size[0], 3)


@pytest.mark.parametrize("name", Controls.specs())
def test_every_control_changes_the_picture_and_is_safe_at_both_ends(name):
    spec = Controls.specs()[name]
    usual = Controls(radius=20)
    low, high = (render(usual.replace(**{name: end}), (161, 120)) for end in (spec.low, spec.high))
    middle = render(usual, (161, 120))
    assert not np.array_equal(low.image, middle.image) or not np.array_equal(
        high.image, middle.image
    )


def test_the_texture_stays_with_the_person():
    def ring(**controls):
        controls = Controls(reflections=0, opening=1, lashes=0, **controls)
        eye, angles = render(controls), np.radians(np.arange(-20, 200) + controls.roll)
        x, y = (
            np.round((eye.pupil_ellipse.points(angles) + eye.limbus_ellipse.points(angles)) / 2)
            .astype(int)
            .T
        )
        return grey(eye)[y, x]

    changed = ring(identity=1, radius=68, roll=12, dilation=0.55, gaze_x=0.3, shot=5)
    assert np.corrcoef(ring(identity=1), ring(identity=1, turn=30, nod=-15))[0, 1] > 0.8
    assert np.corrcoef(ring(identity=1), ring(identity=1, infrared=True))[0, 1] > 0.7
    assert np.corrcoef(ring(identity=1), changed)[0, 1] > 0.8
    assert np.corrcoef(ring(identity=2), changed)[0, 1] < 0.5


def test_one_identity_keeps_its_colours_between_photographs():
    first, second = (random_controls(seed, identity=7) for seed in (1, 2))
    assert (first.skin, first.iris_colour) == (second.skin, second.iris_colour)
    assert first.radius != second.radius


def test_closed_eyes_show_no_eyeball():
    for eye in closed_eyes("dev", 4):
        assert eye.closed
        assert not np.isin(eye.labels, (Label.SCLERA, Label.IRIS, Label.PUPIL)).any()


def test_the_splits_share_nobody():
    sets = [make(split, 2) for make in (eyes, closed_eyes) for split in ("train", "dev", "test")]
    assert len({eye.person for samples in sets for eye in samples}) == 12


def test_every_second_eye_of_a_set_is_degraded():
    for seed, eye in enumerate(eyes("train", 4)):
        clean = random_eye(seed)
        assert np.array_equal(eye.image, clean.image) == (seed % 2 == 0)
        assert np.array_equal(eye.labels, clean.labels)


def test_degrading_keeps_the_channels_in_order_and_the_original_intact():
    red = np.full((31, 45, 3), (220, 60, 20), np.uint8)
    damaged = degrade(red, np.random.default_rng(0))
    assert damaged.shape == red.shape
    assert (np.diff(damaged.mean(axis=(0, 1))) < 0).all()
    assert (red == (220, 60, 20)).all()


@pytest.mark.parametrize("bad", [{"skin": 2}, {"blur": np.nan}, {"identity": -1}, {"hat": 1}])
def test_a_bad_control_is_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        random_eye(0, **bad)


def test_an_unknown_split_is_refused_at_once():
    with pytest.raises(InputError, match="validation"):
        eyes("validation")
