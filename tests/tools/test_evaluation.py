import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage, stats
from sklearn import metrics

from iristeach import InputError, evaluate, segment, segment_files, train
from iristeach.core.geometry import Circle
from iristeach.core.images import read_image
from iristeach.core.metrics import interval, score
from iristeach.data import Label, labelled, synthetic
from iristeach.tools.cli import main

SHAPE = (90, 120)
TRUTH = {f"C{i}_S1_I1": Circle(50 + i, 45, 25).mask(SHAPE) for i in (1, 2, 10)}
MASKS = {name: Circle(56, 45, 24).mask(SHAPE) for name in TRUTH}
SAVED_AS = {
    "nice.png": lambda mask: Image.fromarray(~mask * np.uint8(255)),
    "white.png": lambda mask: Image.fromarray(mask * np.uint8(255)),
    "zero-one.png": lambda mask: Image.fromarray(mask.astype(np.uint8)),
    "zero-one-16.png": lambda mask: Image.fromarray(mask.astype(np.uint16)),
    "int32.tif": lambda mask: Image.fromarray(mask.astype(np.int32)),
    "float.tif": lambda mask: Image.fromarray(mask.astype(np.float32)),
    "one-bit.BMP": lambda mask: Image.fromarray(~mask),
    "one-bit.tiff": lambda mask: Image.fromarray(mask),
    "red.png": lambda mask: Image.fromarray(mask[..., None] * np.uint8([128, 0, 0])),
    "lossy.jpg": lambda mask: Image.fromarray(~mask).convert("RGB"),
    "blue.png": lambda mask: Image.fromarray(mask[..., None] * np.uint8([0, 0, 255])),
    "palette.gif": lambda mask: Image.fromarray(~mask).convert("P"),
    "alpha-black.png": lambda mask: in_alpha(mask, 0),
    "alpha-white.png": lambda mask: in_alpha(mask, 255),
    "alpha.tif": lambda mask: in_alpha(mask, (255, 0, 0)),
    "alpha-unused.png": lambda mask: Image.fromarray(mask[..., None] * np.uint8([255] * 3 + [0])),
    "alpha-hole.png": lambda mask: in_alpha(~mask, 255),
    "labels.png": lambda mask: Image.fromarray(np.where(mask, 2, 1).astype(np.uint8)),
}


def in_alpha(mask, colour):
    colours = np.full((*mask.shape, 3), colour, np.uint8)
    return Image.fromarray(np.dstack([colours, mask * np.uint8(255)]))


def write(folder, masks, kind="nice.png", prefix=""):
    for name, mask in masks.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        SAVED_AS[kind](mask).save(folder / f"{prefix}{name}{Path(kind).suffix}")
    return folder


@pytest.mark.parametrize("seed", range(5))
def test_measures_agree_with_scikit_learn(seed):
    mask, truth = np.random.default_rng(seed).random((2, *SHAPE)) < [[[0.2]], [[0.4]]]
    scores, flat = score(mask, truth), (truth.ravel(), mask.ravel())
    assert scores.e1 == pytest.approx(metrics.zero_one_loss(*flat))
    assert scores.e2 == pytest.approx(1 - metrics.balanced_accuracy_score(*flat))
    assert scores.fnr == pytest.approx(1 - metrics.recall_score(*flat))
    assert scores.iou == pytest.approx(metrics.jaccard_score(*flat))
    assert scores.f1 == pytest.approx(metrics.f1_score(*flat))


def test_empty_masks_and_masks_that_are_not_boolean():
    empty = np.zeros(SHAPE, bool)
    assert score(empty, empty) == (0, 0, 0, 0, 1, 1)
    with pytest.raises(InputError, match="boolean"):
        score(empty * 255, empty)


def test_interval_agrees_with_scipy():
    values = np.random.default_rng(1).exponential(size=80)
    theirs = stats.bootstrap([values], np.mean, method="percentile", random_state=0)
    assert interval(values) == pytest.approx(theirs.confidence_interval, abs=0.02)


@pytest.mark.parametrize("people", [3, 6, 12])
def test_an_interval_over_few_people_is_as_wide_as_student_s(people):
    experiments = np.random.default_rng(people).normal(size=(people, 2000))
    low, high = interval(experiments)
    assert np.mean((low > 0) | (high < 0)) < 0.085  # the plain bootstrap misses 9% to 25%
    student = stats.ttest_1samp(experiments, 0).confidence_interval()
    assert np.median((high - low) / (student.high - student.low)) == pytest.approx(1, abs=0.06)


def test_an_interval_over_people_is_not_narrowed_by_copies():
    values = np.random.default_rng(2).normal(size=(30, 2))
    copies = interval(values.repeat(9, axis=0), groups=np.arange(30).repeat(9))
    assert np.allclose(copies, interval(values))
    assert interval([1.0, 3.0], groups=["a", "a"]) == (2, 2)


@pytest.mark.parametrize("kind", SAVED_AS)
def test_every_way_of_saving_a_mask_scores_the_same(tmp_path, kind):
    truth = write(tmp_path / "truth", TRUTH, kind, prefix="OperatorA_")
    outcome = evaluate(truth, write(tmp_path / "masks", MASKS))
    assert list(outcome.scores.values()) == [score(MASKS[name], TRUTH[name]) for name in TRUTH]
    assert not outcome.problems


def test_polarity_is_never_guessed(tmp_path):
    truth, masks = write(tmp_path / "truth", TRUTH), write(tmp_path / "masks", MASKS)
    write(masks, {"C2_S1_I1": MASKS["C2_S1_I1"]}, "white.png")
    with pytest.raises(InputError, match=r"C2_S1_I1.png: .* white here.*--mask-iris"):
        evaluate(truth, masks)
    write(masks, dict.fromkeys(TRUTH, np.ones(SHAPE, bool)))
    with pytest.raises(InputError, match="cannot tell"):
        evaluate(truth, masks)
    assert evaluate(truth, masks, mask_iris="black").mean.fpr == 1
    assert evaluate(truth, masks, mask_iris="white").mean.fnr == 1


def test_a_mask_that_claims_everything_is_not_taken_for_empty(tmp_path):
    masks = write(tmp_path / "masks", MASKS | {"C1_S1_I1": np.ones(SHAPE, bool)})
    assert evaluate(write(tmp_path / "truth", TRUTH), masks).scores["C1_S1_I1"].fpr == 1


def test_bad_masks_are_reported_and_scored_as_empty(tmp_path):
    masks = write(tmp_path / "masks", {"C1_S1_I1": MASKS["C1_S1_I1"][:80]})
    Image.linear_gradient("L").resize(SHAPE[::-1]).save(masks / "C2_S1_I1.png")
    outcome = evaluate(write(tmp_path / "truth", TRUTH), masks)
    causes = "is 120x80, but", "more than two levels", "has no mask"
    assert all(cause in line for cause, line in zip(causes, outcome.problems, strict=True))
    assert outcome.mean.fnr == 1


def test_the_command_writes_tables_and_a_sheet(tmp_path, capsys):
    truth, masks = write(tmp_path / "truth", TRUTH), write(tmp_path / "masks", MASKS)
    command = ["evaluate", "--truth", str(truth), "--masks", str(masks), "--out"]
    assert main([*command, str(tmp_path / "out")]) == 0
    assert "95% interval" in capsys.readouterr().out
    with (tmp_path / "out/scores.csv").open(encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            expected = (MASKS[row["image"]] != TRUTH[row["image"]]).mean()
            assert float(row["e1"]) == pytest.approx(expected, abs=1e-6)
    first = read_image(tmp_path / "out/worst.png")[24:, :320].astype(int)  # too far to the right
    red, green = (np.nonzero(sign * (first[..., 0] - first[..., 1]) > 100)[1] for sign in (1, -1))
    assert red.mean() < 160 < green.mean()
    assert main([*command, str(truth)]) == 2
    assert len(list(truth.iterdir())) == 3


def test_a_labelled_folder_is_read_in_natural_order(tmp_path):
    rings = {name: disc & ~Circle(55, 45, 8).mask(SHAPE) for name, disc in TRUTH.items()}
    write(tmp_path / "Images", TRUTH | {"C3_S1_I1": MASKS["C1_S1_I1"]}, "red.png")
    write(tmp_path / "masks", rings, "one-bit.BMP", prefix="OperatorA_")
    samples = list(labelled(tmp_path))
    assert [sample.name for sample in samples] == list(TRUTH)
    for sample in samples:
        assert sample.exact
        assert np.array_equal(sample.iris, rings[sample.name])
        assert score(sample.disc, TRUTH[sample.name]).iou > 0.97


@pytest.fixture(scope="module")
def eyes():
    names = "001/L/01", "001/R/01", "002/L/01", "002/L/02"
    plain = {"glasses": False, "gaze_x": 0.0, "opening": 0.9}
    return {name: synthetic.random_eye(seed, **plain) for seed, name in enumerate(names)}


def save(folder, eyes, picture, suffix="png", **options):
    for name, eye in eyes.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        made = picture(eye)
        made = Image.fromarray(made) if isinstance(made, np.ndarray) else made
        made.save(folder / f"{name}.{suffix}", **options)
    return folder


@pytest.fixture
def folder(tmp_path, eyes):
    save(tmp_path / "set/images", eyes, lambda eye: eye.image, "bmp")
    return tmp_path / "set"


def with_palette(eye):
    picture = Image.fromarray(eye.labels)
    picture.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0, 128, 128, 0, 0, 0, 128, 128, 0, 128])
    return picture


def painted(background, iris, pupil):
    colours = np.uint8([background, background, iris, pupil, background, background])
    return lambda eye: colours[eye.labels]


@pytest.mark.parametrize("picture", [lambda eye: eye.labels, with_palette, painted(255, 0, 255)])
def test_a_tree_gives_what_its_samples_give(folder, eyes, picture):
    save(folder / "labels", eyes, picture)
    samples = list(labelled(folder))
    assert [(s.name, s.person, s.exact) for s in samples] == [(n, n[:3], True) for n in eyes]
    outcome = evaluate(folder)
    assert list(outcome.scores) == list(eyes)
    assert list(outcome.scores.values()) == list(evaluate(eyes.values()).scores.values())
    assert "over 2 people" in str(outcome)


@pytest.mark.parametrize(
    ("picture", "stated"),
    [
        (lambda eye: eye.labels, "labels"),
        (painted(0, 1, 2), 1),
        (painted(0, 1, 2), "iris=1, pupil=2"),
        (painted(0, 2, 1), "2"),
        (painted(0, 128, 255), "128"),
        (painted(0, 255, 20), "255"),
        (lambda eye: np.uint8([0, 1, 3, 2, 0, 0])[eye.labels], 3),
        (painted((0, 0, 0), (0, 0, 255), (0, 255, 0)), "Blue"),
        (painted((9, 9, 9), (40, 90, 200), (0, 255, 0)), "iris=#285ac8,pupil=green"),
        (painted((0, 0, 0, 0), (0, 0, 0, 255), (255, 255, 255, 255)), 0),
        (lambda eye: np.dstack([eye.image, eye.iris * np.uint8(255)]), "alpha"),
    ],
)
def test_truth_whose_coding_is_not_certain_is_refused_until_stated(folder, eyes, picture, stated):
    save(folder / "masks", eyes, picture)
    for use in evaluate, train, labelled:
        with pytest.raises(InputError, match=r"01.png: cannot tell.*--truth-iris"):
            use(folder)
    for sample, eye in zip(labelled(folder, truth_iris=stated), eyes.values(), strict=True):
        assert np.array_equal(sample.iris, eye.iris)


def test_a_folder_called_labels_is_in_our_coding(folder, eyes):
    save(folder / "labels", eyes, lambda eye: np.where(eye.disc, 2, eye.sclera).astype(np.uint8))
    for sample, eye in zip(labelled(folder), eyes.values(), strict=True):
        assert np.array_equal(sample.disc, eye.disc)
        assert not sample.exact


def test_discs_with_their_reflections_cut_out_are_all_scored_as_discs(tmp_path):
    eyes = {str(seed): synthetic.random_eye(seed) for seed in range(8)}
    discs = save(tmp_path / "discs", eyes, lambda eye: eye.disc)
    cut = save(tmp_path / "cut", eyes, lambda eye: eye.disc & (eye.labels != Label.REFLECTION))
    save(cut, {"0": eyes["0"]}, lambda eye: eye.iris)  # even if one of them lacks its pupil
    outcome = evaluate(cut, discs)
    assert min(scores.iou for scores in outcome.scores.values()) > 0.95
    assert "Scored on the visible disc" in str(outcome)
    images = save(tmp_path / "images", eyes, lambda eye: eye.image)
    assert not any(sample.exact for sample in labelled(cut, images=images))


def test_the_hole_that_a_flash_leaves_in_every_disc_is_no_pupil(tmp_path):
    def flashed(eye):
        return eye.disc & ~eye.limbus._replace(r=0.12 * eye.limbus.r).mask(eye.disc.shape)

    eyes = {str(seed): synthetic.random_eye(seed) for seed in range(4)}
    discs = save(tmp_path / "discs", eyes, lambda eye: eye.disc)
    outcome = evaluate(save(tmp_path / "cut", eyes, flashed), discs)
    assert "Scored on the visible disc" in str(outcome) and outcome.mean.iou > 0.95


def test_samples_are_scored_on_one_region(eyes):
    first, second, *_ = eyes.values()
    mixed = [first, replace(second, labels=second.disc * np.uint8(2), exact=False)]
    assert evaluate(mixed).scores == evaluate([first, second], region="disc").scores
    assert "unlike the first" in evaluate(iter(mixed)).problems[0]


def test_a_dim_photograph_with_a_glint_is_not_taken_for_a_mask(tmp_path, eyes):
    def dim(eye):
        noise = np.random.default_rng(0).integers(3, size=eye.disc.shape, dtype=np.uint8)
        return np.where(eye.labels == Label.REFLECTION, 255, eye.image[..., 0] // 8 + noise)

    eyes = {f"40_Left_{number}": eye for number, eye in enumerate(eyes.values())}
    save(tmp_path, eyes, dim)
    save(tmp_path, {f"{name}m": eye for name, eye in eyes.items()}, lambda eye: eye.iris)
    for sample, eye in zip(labelled(tmp_path, images=tmp_path), eyes.values(), strict=True):
        assert np.array_equal(sample.iris, eye.iris)


def test_every_command_says_how_it_read_a_path_and_takes_a_layout(tmp_path, eyes, capsys):
    eyes = {f"week{n}/{n // 2}_L_1": eye for n, eye in enumerate(eyes.values())}
    save(tmp_path / "images", eyes, lambda eye: eye.image)
    save(tmp_path / "labels", eyes, lambda eye: eye.labels)
    for command in ["evaluate"], ["compare", "--set", "confidence=0.3,0.9"]:
        assert main([*command, str(tmp_path)]) == 0
        printed = capsys.readouterr().out
        assert "over images" in printed and '--layout "*/{person}_{eye}_*"' in printed
        assert main([*command, str(tmp_path), "--layout", "*/{person}_{eye}_*"]) == 0
        printed = capsys.readouterr().out
        assert "over 2 people" in printed and "week0/0_L_1.png as person 0, eye L" in printed
    with pytest.raises(InputError, match="no path fits"):
        train(tmp_path, layout="{person}/{eye}/*")


@pytest.mark.parametrize(
    ("picture", "suffix"),
    [
        (lambda eye: ndimage.gaussian_filter(eye.iris * np.uint8(255), 1.3), "png"),
        (lambda eye: eye.iris[..., None] * np.uint8([255, 0, 0]), "jpg"),
    ],
)
def test_soft_edges_among_lashes_are_no_third_colour(tmp_path, picture, suffix):
    eyes = {str(seed): synthetic.random_eye(seed, lashes=1.0, opening=0.6) for seed in range(6)}
    truth = save(tmp_path / "truth", eyes, lambda eye: eye.iris)
    outcome = evaluate(truth, save(tmp_path / "masks", eyes, picture, suffix))
    assert not outcome.problems
    assert outcome.mean.iou > 0.9


@pytest.mark.parametrize(
    ("truth", "images", "ending"), [("", "", "_mask"), ("", "", ""), ("gt", "", ""), ("", "in", "")]
)
def test_truth_may_lie_among_the_photographs(tmp_path, monkeypatch, eyes, truth, images, ending):
    save(tmp_path / images, eyes, lambda eye: eye.image, "bmp")
    save(tmp_path / truth, {name + ending: eye for name, eye in eyes.items()}, lambda eye: eye.iris)
    monkeypatch.chdir(tmp_path)
    samples = labelled(tmp_path / truth, images=Path(images))
    for sample, eye in zip(samples, eyes.values(), strict=True):
        assert np.array_equal(sample.image, eye.image)
        assert np.array_equal(sample.iris, eye.iris)


def test_a_methods_masks_are_not_taken_for_the_truth(folder, eyes):
    segment_files(folder / "images", folder / "masks")
    with pytest.raises(InputError, match="masks that iristeach made"):
        evaluate(folder)
    assert evaluate(folder / "masks", images=folder / "images").mean.iou == 1
    save(folder / "masks", {"001/L/01": eyes["001/L/01"]}, lambda eye: ~eye.iris)  # corrected
    with pytest.raises(InputError, match="If you have corrected them"):
        evaluate(folder)
    save(folder / "truth", eyes, lambda eye: ~eye.iris)
    for sample, eye in zip(labelled(folder), eyes.values(), strict=True):
        assert np.array_equal(sample.iris, eye.iris)


def test_a_whole_set_is_not_taken_for_its_test_split(folder, eyes):
    save(folder / "masks", eyes, lambda eye: eye.iris)
    for use in evaluate, train, labelled:
        for data in folder, eyes.values():
            with pytest.raises(InputError, match="just your test eyes"):
                use(data, split="test")
    assert main(["evaluate", str(folder), "--masks", str(folder / "masks"), "--split", "dev"]) == 2


def test_options_are_checked(folder, eyes):
    save(folder / "masks", eyes, lambda eye: eye.iris)
    assert evaluate(folder, truth_iris="White").scores == evaluate(folder).scores
    wrong = {"region": "disk", "truth_iris": "wite", "mask_iris": "iris:1", "split": "all"}
    for option, value in [*wrong.items(), ("truth_iris", "7"), ("truth_iris", "labels")]:
        with pytest.raises(InputError, match=value):
            evaluate(folder, folder / "masks", **{option: value})


def test_truth_of_the_whole_disc_is_scored_against_the_disc(folder, eyes, tmp_path):
    truth = save(folder / "truth", eyes, lambda eye: ~eye.disc)
    outcome = evaluate(folder)
    expected = [score(segment(eye.image).disc, eye.disc) for eye in eyes.values()]
    assert list(outcome.scores.values()) == expected
    assert "visible disc" in str(outcome)
    rings = save(tmp_path / "rings", eyes, lambda eye: ~(eye.disc & (eye.labels != 3)))
    assert evaluate(truth, rings).mean.iou > 0.98
    assert "although the truth holds the whole disc" in str(evaluate(folder, region="iris"))
    assert "leave no pupil out" in str(evaluate(rings, truth))
    assert evaluate(rings, truth, region="disc").mean.iou > 0.98


def test_a_picture_at_the_top_hides_no_subfolder(folder, eyes):
    save(folder / "images", {"top": eyes["001/L/01"]}, lambda eye: eye.image)
    save(folder / "truth", eyes | {"top": eyes["001/L/01"]}, lambda eye: ~eye.iris)
    assert len(evaluate(folder).scores) == len(list(labelled(folder))) == 5


@pytest.mark.parametrize("tag", [5, 6, 7, 8])
def test_truth_drawn_on_the_unrotated_picture_is_turned_with_it(tmp_path, eyes, tag):
    eye, exif = eyes["001/L/01"], Image.Exif()
    exif[0x0112] = tag
    save(tmp_path / "images", {"a": eye}, lambda eye: np.dstack([eye.labels] * 3), exif=exif)
    save(tmp_path / "truth", {"a": eye}, lambda eye: ~eye.iris)
    (sample,) = labelled(tmp_path)
    assert np.array_equal(sample.iris, sample.image[..., 0] == 2)
    save(tmp_path / "images", {"a": eye}, lambda eye: np.rot90(eye.image))
    with pytest.raises(InputError, match=r"images.a.png is 300x400.*rotated"):
        evaluate(tmp_path)


def test_a_failure_is_printed_with_its_cause(folder, eyes):
    def fragile(image):
        if np.array_equal(image, eyes["001/R/01"].image):
            raise KeyError("no such colour")
        return segment(image).mask

    save(folder / "truth", eyes, lambda eye: ~eye.iris)
    (folder / "images/002/L/02.bmp").write_bytes(b"")
    outcome = evaluate(folder, method=fragile)
    assert "001/R/01: fragile failed: KeyError: 'no such colour' (test_evaluation.py" in str(
        outcome
    )
    assert "02.bmp: the file is empty; not scored" in str(outcome)
    assert [scores.iou > 0 for scores in outcome.scores.values()] == [True, False, True]
    assert "02.bmp: the file is empty" in evaluate(folder, folder / "truth").problems[0]
    with pytest.raises(InputError, match=r"failed on every eye.*ZeroDivisionError"):
        evaluate(folder, method=lambda image: 1 / 0)


def test_only_an_unchanged_report_of_our_own_is_replaced(tmp_path):
    outcome = evaluate(write(tmp_path / "truth", TRUTH), write(tmp_path / "masks", MASKS))
    for _ in range(2):
        outcome.save(tmp_path / "out")
    edited = (tmp_path / "out/scores.csv").read_bytes() + b"my note\r\n"
    for folder in tmp_path / "out", tmp_path:
        (folder / "scores.csv").write_bytes(edited)
        with pytest.raises(InputError, match=r"scores.csv: would be overwritten"):
            outcome.save(folder)
        assert (folder / "scores.csv").read_bytes() == edited


def test_li_et_al_are_trained_by_their_own_trainer(monkeypatch, eyes):
    monkeypatch.setattr("iristeach.li2010.training.train", lambda s, m, seed: (list(s), m.name))
    assert train(eyes.values(), "li2010") == (list(eyes.values()), "li2010")
