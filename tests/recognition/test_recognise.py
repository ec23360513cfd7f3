"""The experiment on a whole data set: its pairs, rates, intervals and files."""

import csv
import tracemalloc
from itertools import combinations, product

import numpy as np
import pytest
from PIL import Image

from iristeach import InputError
from iristeach import recognition as rec
from iristeach.core.files import write_whole
from iristeach.core.images import encode_png
from iristeach.data.synthetic import Controls, render
from iristeach.recognition import rates, steps
from iristeach.tools.cli import main

SHAPE = (2, rec.BANDS, rec.ANGLES)


def crowd(people, shots=3, noise=(0.1, 0.6), sides="LR"):
    """Return random codes. All of a person's pictures are about equally noisy."""
    rng, captures = np.random.default_rng(0), []
    for person in range(people):
        flipped = rng.uniform(*noise) / 2 + 0.1
        for side in sides:
            bits = rng.random(SHAPE) < 0.5
            for shot in range(shots):
                code = rec.Code(bits ^ (rng.random(SHAPE) < flipped), rng.random(SHAPE) < 0.7)
                captures.append(rec.Capture(f"{person}/{side}/{shot}", str(person), side, code))
    return captures


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    """Two people, each eye twice; one more picture with no eye, and one that is damaged."""
    top = tmp_path_factory.mktemp("set")
    for iris, folder in enumerate(["001/L", "001/R", "Zoë B/L", "Zoë B/R"]):
        for shot in (1, 2):
            eye = render(Controls(identity=iris, shot=shot, iris_colour=0.1, roll=3 * shot))
            write_whole(top / folder / f"0{shot}.png", encode_png(eye.image))
    write_whole(top / "001/L/03.png", encode_png(np.zeros((90, 90), np.uint8)))
    write_whole(top / "001/R/03.png", b"not a picture")
    return top


def test_the_matrix_holds_what_compare_gives_across_its_blocks(monkeypatch):
    monkeypatch.setattr(steps, "BLOCK", 4)
    codes = [capture.code for capture in crowd(2)]
    codes[5] = None
    scores = rec.score_matrix(codes)
    for i, j in combinations(range(len(codes)), 2):
        right = np.nan if 5 in (i, j) else rec.compare(codes[i], codes[j]).score
        assert [scores[i, j], scores[j, i]] == pytest.approx([right] * 2, nan_ok=True)


def test_memory_does_not_grow_with_every_rotation_of_every_pair():
    codes = [capture.code for capture in crowd(1)] * 150
    tracemalloc.start()
    rec.pair_scores(codes, range(len(codes)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 70e6  # a table of all rotations would take 300 MB


def test_resampled_rates_agree_with_really_drawing_the_people_again():
    captures = crowd(5)[::-1]
    captures[4] = captures[4]._replace(code=None)
    found = rec.Experiment(captures)
    person = np.array([int(capture.person) for capture in captures])
    draws = np.array([[2], [0], [1], [1], [3]], np.float32)
    fmr, fnmr = rates.resampled_rates(found.scores, found.irises, person, draws)

    # Two copies of one person are not compared with each other.
    copies = enumerate(np.repeat(np.arange(5), [2, 0, 1, 1, 3]))
    drawn = [(copy, i) for copy, who in copies for i in np.flatnonzero(person == who)]
    kinds = {True: [], False: []}
    for (copy, i), (other, j) in combinations(drawn, 2):
        if copy == other or person[i] != person[j]:
            kinds[found.irises[i] == found.irises[j]].append(found.scores[i, j])
    matched = {k: (np.array(s) <= rates.THRESHOLDS[:, None]).mean(axis=1) for k, s in kinds.items()}
    assert np.allclose(fmr[:, 0], matched[False])
    assert np.allclose(fnmr[:, 0], 1 - matched[True])


def test_more_pictures_of_the_same_people_do_not_narrow_the_interval_much():
    few, many = (rec.Experiment(crowd(12, shots, (0, 0.5), "L")).fnmr(0.38) for shots in (3, 12))
    assert many.low < many.value < many.high
    assert many.high - many.low > 0.6 * (few.high - few.low)  # by pairs it would be 0.2


def test_no_errors_do_not_prove_a_rate_of_zero():
    found = rec.Experiment(crowd(10, noise=(0, 0)))
    assert found.eer == pytest.approx((0, 0, 1 - 0.05**0.1))
    assert found.identified() == pytest.approx((1, 0.05**0.1, 1))
    assert str(found.eer) == "0% (0% to 25.9%)"


def test_ranks_count_ties_and_missing_scores_against_the_probe():
    scores = np.array([[0.1, 0.4, np.nan], [0.3, 0.3, 0.2], [0.1, 0.2, np.nan]])
    assert rec.ranks(scores, np.array([0, 1, 2])).tolist() == [1, 3, np.inf]


def test_an_iris_is_enrolled_with_its_first_code_and_a_failure_is_a_missed_probe():
    captures = crowd(2, noise=(0, 0), sides="L")
    captures[0] = captures[0]._replace(code=None)
    found = rec.Experiment(captures)
    assert found.gallery.tolist() == [1, 3]
    assert found.cmc.tolist() == [0.75, 0.75]
    assert found.eer.value == pytest.approx(2 / 6)


def test_the_command_writes_every_pair_with_its_files(tree, tmp_path, capsys):
    assert main(["recognise", str(tree), "--out", str(tmp_path)]) == 1
    printed = capsys.readouterr()
    assert "10 pictures of 4 irises of 2 people" in printed.out
    assert "No code: 2 of 10 eyes (no eye: 1, error: 1)" in printed.out
    assert "03.png" in printed.err

    pairs = {(row["first"], row["second"]): row for row in table(tmp_path / "pairs.csv")}
    assert len(pairs) == 45
    assert sum(row["genuine"] == "1" for row in pairs.values()) == 8
    assert pairs["001/L/01.png", "001/R/01.png"]["genuine"] == "0"
    assert pairs["001/L/01.png", "001/L/03.png"]["score"] == ""
    assert pairs["001/L/01.png", "001/L/03.png"]["verdict"] == "cannot tell"
    assert pairs["001/L/01.png", "001/L/02.png"]["verdict"] == "match"
    assert "Read 001/L/01.png as person 001, eye L" in printed.out
    names = "Zoë B/R/01.png", "Zoë B/R/02.png"
    alone = rec.match(*(tree / name for name in names))
    assert alone
    assert float(pairs[names]["score"]) == pytest.approx(alone.score, abs=1e-4)

    summary = {row["measure"]: row for row in table(tmp_path / "summary.csv")}
    assert float(summary["EER"]["value"]) == 0.5  # half of the genuine pairs lack a code
    assert (tmp_path / "report.png").read_bytes().startswith(b"\x89PNG")


def test_a_file_that_is_not_ours_is_never_replaced(tree, tmp_path, capsys):
    (tmp_path / "pairs.csv").write_text("mine", "utf-8")
    assert main(["recognise", str(tree), "--out", str(tmp_path)]) == 2
    assert "pairs.csv" in capsys.readouterr().err
    assert (tmp_path / "pairs.csv").read_text("utf-8") == "mine"


def test_ones_own_method_runs_in_several_jobs_and_its_errors_are_named(tree, tmp_path):
    code = """import iristeach
def mine(image):
    1 / int(image.max())
    return iristeach.segment(image).mask
"""
    (tmp_path / "mine.py").write_text(code, "utf-8")
    found = rec.recognise(tree, f"{tmp_path / 'mine.py'}:mine", jobs=2)
    assert len(found.no_code) == 2
    assert any("ZeroDivisionError" in line and "03.png" in line for line in found.problems)
    assert sum(pair.genuine and pair.score < 0.35 for pair in found.pairs()) == 4


def test_each_portrait_gives_a_left_and_a_right_iris(real_people, tmp_path):
    for name, portrait in zip("ab", real_people, strict=False):
        write_whole(tmp_path / name / "1.jpg", portrait.path().read_bytes())
        write_whole(tmp_path / name / "2.png", encode_png(portrait.image()[5:, 3:]))
    write_whole(tmp_path / "b" / "3.png", encode_png(np.zeros((90, 90), np.uint8)))
    found = rec.recognise(tmp_path)
    assert [capture.eye for capture in found.captures] == ["R", "L"] * 5
    assert len(found.no_code) == 2
    assert np.nanmax(found.genuine) < np.nanmin(found.impostor)


@pytest.mark.parametrize(
    ("names", "says"),
    [
        (["a.png", "b.png"], "Cannot tell whose eye"),
        (["1/L/1.png", "2/L/1.png"], "no genuine pairs"),
        (["1/0/1.png", "1/1/1.png", "2/0/1.png"], "Cannot tell whose eye"),
        (["S1/001/L/1.png", "S1/002/L/1.png", "S2/001/L/1.png"], "Cannot tell whose eye"),
    ],
)
def test_a_set_that_cannot_be_scored_is_refused_with_the_cause(tmp_path, names, says):
    for level, name in enumerate(names):
        write_whole(tmp_path / name, encode_png(np.full((20, 20), level, np.uint8)))
    with pytest.raises(InputError, match=says):
        rec.recognise(tmp_path)


@pytest.mark.parametrize(
    ("form", "layout"),
    [
        ("{0}/{2}{3}.png", "{person}/{eye}*"),
        ("{0}/{0}_{4}_{3}.png", "{person}/*_{eye}_*"),
        ("week{3}/{0}_{1}_1.png", "*/{person}_{eye}_*"),
        ("{0}_session{3}_{1}_1.png", "{person}_*_{eye}_*"),
        ("{0}/{1}/s{3}/1.png", "{person}/{eye}/*"),
    ],
)
def test_other_paths_are_refused_until_their_layout_is_stated(tree, tmp_path, form, layout):
    for (person, folder), side, shot in product([("001", "001"), ("002", "Zoë B")], "LR", "12"):
        word, number = {"L": ("left", 1), "R": ("right", 2)}[side]
        picture = (tree / folder / side / f"0{shot}.png").read_bytes()
        write_whole(tmp_path / form.format(person, side, word, shot, number), picture)
    with pytest.raises(InputError, match="Cannot tell whose eye"):
        rec.recognise(tmp_path)
    found = rec.recognise(tmp_path, layout=layout)
    assert (len(found.genuine), found.eer.value) == (4, 0)


@pytest.mark.parametrize(
    ("form", "layout"),
    [
        ("{sitting}/{person}{side_number}.png", "*/{person}.*"),
        ("{shot}/{person}{side_number}.png", "*/{person}.*"),
        ("{sitting}/0{person}_{side}.png", "*/{person}_{eye}.*"),
        ("{shot}/{side}/0{person}.png", "*/{eye}/{person}.*"),
    ],
)
def test_sittings_that_look_like_people_are_refused_by_their_scores(tree, tmp_path, form, layout):
    for (person, folder), side, shot in product([(1, "001"), (2, "Zoë B")], "LR", (1, 2)):
        parts = {"sitting": ["before", "after"][shot - 1], "side_number": "LR".index(side)}
        name = form.format(person=person, side=side, shot=shot, **parts)
        write_whole(tmp_path / name, (tree / folder / side / f"0{shot}.png").read_bytes())
    with pytest.raises(InputError, match="may not be people") as refusal:
        rec.recognise(tmp_path)
    assert f'--layout "{layout}"' in str(refusal.value)
    found = rec.recognise(tmp_path, layout=layout)
    assert (len(found.genuine), found.eer.value) == (4, 0)
    if "{eye}" not in layout:  # what the user states is never doubted
        assert len(rec.recognise(tmp_path, layout="{person}/*").genuine) == 12


@pytest.mark.parametrize("threshold", [0.0, 0.32, 1.0])
def test_people_s_folders_are_not_doubted_however_many_pairs_match(tree, threshold):
    assert len(rec.recognise(tree, threshold=threshold).genuine) == 8


def test_one_photograph_in_two_formats_casts_no_doubt_on_its_folder(tree, tmp_path):
    for number, (person, side) in enumerate(product(["001", "Zoë B"], "LR")):
        (folder := tmp_path / person).mkdir(exist_ok=True)
        for ending in "png", "jpg":  # both eyes in one folder, so that few genuine pairs match
            Image.open(tree / person / side / "01.png").save(folder / f"IMG_{number}.{ending}")
    assert rec.recognise(tmp_path).fnmr().value == pytest.approx(2 / 3)


def test_copies_of_one_file_are_no_genuine_pair(tree, tmp_path):
    for name in "001/L/01.png", "001/L/02.png", "001/R/01.png":
        write_whole(tmp_path / name, (tree / name).read_bytes())
    write_whole(tmp_path / "001/R/02.png", (tree / "001/R/01.png").read_bytes())
    Image.open(tree / "001/R/01.png").save(tmp_path / "001/R/03.bmp")
    found = rec.recognise(tmp_path)
    assert len(found.genuine) == 1
    copies = "001/R/02.png", "001/R/03.bmp"
    assert found.problems == [f"{c}: left out, as it is a copy of 001/R/01.png" for c in copies]


def test_a_pair_s_score_does_not_depend_on_the_others():
    captures = crowd(4)
    assert np.array_equal(
        rec.Experiment(captures[:8]).scores, rec.Experiment(captures).scores[:8, :8]
    )


def test_ones_own_recogniser_goes_to_the_shell_and_its_workers(tree, tmp_path, capsys):
    code = """import numpy as np
from iristeach.recognition import recogniser
def slopes(sheet, usable):
    return np.roll(sheet, 2, 1) - sheet, usable & np.roll(usable, 2, 1)
mine = recogniser("daugman").replace(name="mine", encode=slopes)
"""
    (tmp_path / "mine.py").write_text(code, "utf-8")
    options = ["--recogniser", f"{tmp_path / 'mine.py'}:mine", "--threshold", "0.35"]
    assert main(["recognise", str(tree), "--jobs", "2", *options]) == 1
    printed = capsys.readouterr().out
    assert "Recogniser mine, at the threshold 0.35" in printed
    assert "8 genuine (match: 4," in printed
    pair = [str(tree / f"001/L/0{shot}.png") for shot in (1, 2)]
    assert main(["match", *pair, "--recogniser", f"{tmp_path / 'mine.py'}:slopes"]) == 0
    assert capsys.readouterr().out.startswith("match")
