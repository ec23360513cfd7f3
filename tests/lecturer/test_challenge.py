import csv
import json
import os
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest
from classroom import RELEASES, zipped
from classroom import stored as stored
from PIL import Image

from iristeach import InputError, evaluate
from iristeach.tools.cli import main
from iristeach_lecturer import challenge
from iristeach_lecturer.challenge import judge, make_challenge


@pytest.fixture(scope="module", autouse=True)
def few_practice_eyes():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(challenge, "PRACTICE_EYES", 2)
        yield


@pytest.fixture(scope="module")
def made(tmp_path_factory, few_practice_eyes):
    folder = tmp_path_factory.mktemp("challenge")
    make_challenge(folder, 4, seed=1)
    return folder


@pytest.fixture
def submit(made, tmp_path):
    """Hand in the truth, changed by a function of the boolean iris."""

    def submit(team, change=lambda iris: iris):
        (folder := tmp_path / "teams" / team).mkdir(parents=True)
        for path in (made / "secret/truth").iterdir():
            Image.fromarray(~change(np.array(Image.open(path)) == 0)).save(folder / path.name)
        return folder

    return submit


@pytest.fixture
def judged(made, tmp_path):
    def judged(*baselines, **options):
        """Return each ranked entry's row, and each other team's problems."""
        ranking = judge(made, tmp_path / "teams", tmp_path / "out", baselines, **options)
        unranked = {entry.name: entry.problems for entry in ranking.unranked}
        return {row.entry.name: row for row in ranking.rows} | unranked

    return judged


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_the_handout_has_neither_the_truth_nor_the_seed(tmp_path):
    for name in "ab":
        make_challenge(tmp_path / name, 2)
    handout, secret = contents(tmp_path / "a/handout"), contents(tmp_path / "a/secret")
    seed = json.loads((tmp_path / "a/secret/challenge.json").read_bytes())["seed"]
    assert int(seed) > 2**80
    assert not any(seed.encode() in data or seed in str(name) for name, data in handout.items())
    assert not set(handout.values()) & set(secret.values())
    assert len(set(handout.values())) == len(handout)
    assert not set(contents(tmp_path / "b/secret").values()) & set(secret.values())
    assert len(list(tmp_path.glob("a/handout/practice/*/practice_00[12].png"))) == 4
    make_challenge(tmp_path / "again", 2, int(seed))
    assert contents(tmp_path / "again") == contents(tmp_path / "a")


def test_making_refuses_to_overwrite_or_to_make_nothing(made, tmp_path):
    with pytest.raises(InputError, match="already exists"):
        make_challenge(made, 1)
    with pytest.raises(InputError, match="at least 1"):
        make_challenge(tmp_path, 0)


def test_teams_are_ranked_by_e1_and_ties_share_a_rank(made, submit, judged):
    submit("blank", np.zeros_like), submit("exact"), submit("twin")
    submit("near", lambda iris: np.roll(iris, 2, axis=1))
    rows = judged()
    assert {name: row.rank for name, row in rows.items()} == {
        "exact": 1, "twin": 1, "near": 3, "blank": 4
    }  # fmt: skip
    share = np.mean([np.array(Image.open(p)) == 0 for p in (made / "secret/truth").iterdir()])
    assert rows["blank"].mean[:2] == pytest.approx((share, 0.5))
    near = rows["near"].entry
    errors = sorted((scores.e1 for scores in near.scores.values()), reverse=True)
    assert [near.scores[case.name].e1 for case in near.worst] == errors
    assert not any(row.entry.problems for row in rows.values())


def test_baselines_score_as_in_evaluate_and_take_no_rank(made, submit, judged):
    submit("blank", np.zeros_like)
    rows = judged("hough")
    expected = evaluate(made / "secret/truth", images=made / "handout/test", method="hough")
    assert rows["hough"].mean == pytest.approx(expected.mean)
    assert (rows["hough"].rank, rows["blank"].rank) == (None, 1)


def test_a_bad_mask_is_named_and_is_worse_than_any_mask(submit, judged, tmp_path):
    Image.new("1", (400, 300)).save(submit("honest") / "eye_002.png")  # claims every pixel
    (submit("missing") / "eye_002.png").unlink()
    (submit("damaged") / "eye_002.png").write_bytes(b"no picture")
    Image.new("1", (40, 30), 1).save(submit("small") / "eye_002.png")
    rows = judged()
    for team, cause in {
        "missing": "no usable",
        "damaged": "not an image",
        "small": "40x30",
    }.items():
        problem = rows[team].entry.problems[-1]
        assert "eye_002.png" in problem and cause in problem
        assert (rows[team].rank, rows[team].mean.e1, rows[team].entry.unusable) == (2, 0.25, 1)
    assert rows["honest"].rank == 1


def test_hopeless_folders_are_not_ranked_and_stop_nobody(made, submit, judged, tmp_path):
    teams = submit("blank", np.zeros_like).parent
    (teams / "empty").mkdir(), (teams / "__MACOSX").mkdir(), (teams / "misnamed").mkdir()
    (teams / "packed.zip").touch(), (teams / "Thumbs.db").touch()
    Image.new("1", (400, 300), 1).save(teams / "misnamed/result.png")
    shutil.copytree(made / "handout/test", teams / "photographs")
    rows = judged()
    assert rows.pop("blank").rank == 1
    assert rows.keys() == {"empty", "misnamed", "packed", "photographs"}
    assert all(problems[0].startswith("there is no mask") for problems in rows.values())
    assert rows["misnamed"][1].startswith("misnamed/result.png: not scored")
    assert b",misnamed,team,,,,,,,,," in (tmp_path / "out/ranking.csv").read_bytes()
    assert tmp_path.name not in (tmp_path / "out/report.html").read_text("utf-8")


def test_white_irises_are_read_only_on_the_lecturers_word(submit, judged):
    submit("inverted", np.logical_not), submit("plain")
    assert "--white" in judged()["inverted"][0]
    assert {row.mean.e1 for row in judged(white=["inverted"]).values()} == {0}
    with pytest.raises(InputError, match="no team 'typo'"):
        judged(white=["typo"])


def near(iris):
    return np.roll(iris, 1, axis=1)


def test_what_the_rules_name_is_scored_and_the_rest_is_listed(made, submit, judged, tmp_path):
    teams, photographs = submit("plain", near).parent, made / "handout/test"
    submit("deep/run_20270104_153000_final", near)
    shutil.copytree(photographs, teams / "deep/overlays")
    shutil.copytree(made / "handout/practice", teams / "deep/practice")
    submit("run_20270104_153000_final", near)
    for team, other in ("pupil", "{}_pupil_mask.png"), ("canny", "figures/{}_canny.png"):
        (submit(team, near) / "figures").mkdir()
        for path in (made / "secret/truth").iterdir():
            shutil.copy(path, teams / team / other.format(path.stem))
    for path in list(submit("bmp", near).iterdir()):
        Image.open(path).save(path.with_name(f"{path.stem.upper()}.bmp"))
        shutil.copy(photographs / path.name, path)
    (submit("split/b", near) / "eye_001.png").unlink()
    (teams / "split/a").mkdir()
    shutil.copy(teams / "plain/eye_001.png", teams / "split/a")
    zipped(teams / "deep", teams / "packed.zip")
    zipped(submit("both", near), teams / "both.zip")
    (teams / "notes.txt").touch()
    rows = judged()
    assert rows.keys() == {path.stem for path in teams.iterdir()} - {"notes"}
    assert {row.mean for row in rows.values()} == {rows["plain"].mean}
    assert 0 < rows["plain"].mean.e1 < 0.01
    assert not any(rows[team].entry.problems for team in ("plain", "split", "both"))
    assert rows["canny"].entry.problems[0].startswith("canny/figures/eye_001_canny.png: not scored")
    assert rows["bmp"].entry.problems[0].startswith("bmp/eye_001.png: is not a mask")

    export = zipped(teams, tmp_path / "export.zip")
    again = judge(made, export, tmp_path / "again").rows
    assert {row.entry.name: row.mean for row in again} == {n: row.mean for n, row in rows.items()}


def test_a_wrapper_folder_is_no_team(submit, judged):
    submit("all/a"), submit("all/b", near)
    assert {name: row.rank for name, row in judged().items()} == {"a": 1, "b": 2}


def test_no_team_is_dropped_for_lying_at_another_depth(submit, judged):
    submit("best"), submit("lab/b", near), submit("lab/c", near)
    with pytest.raises(InputError, match="is a mask, but lies in no team's folder"):
        judged(depth=2)


def test_other_masks_are_not_scored_in_place_of_smudged_ones(submit, judged):
    submit("one")
    for path in submit("two").iterdir():
        Image.open(path).convert("L").save(path.with_suffix(".jpg"))
        path.unlink()
    submit("two/pupil", near)
    assert "JPEG has smudged" in judged()["two"][0]


def test_of_two_sets_of_masks_none_is_picked(submit, judged):
    submit("two/first", near), submit("two/second"), submit("one")
    assert "two/first/eye_001.png and two/second/eye_001.png are different" in judged()["two"][0]


@pytest.mark.parametrize(
    ("older", "newer", "team"),
    [
        ("T_a_attempt_2026-09-30-23-00-00_m", "T_a_attempt_2026-10-01-01-00-00_m", "a"),
        ("5-7 - A - Oct 3, 2026 915 AM", "5-7 - A - Oct 3, 2026 115 PM", "A (5)"),
        ("5-7 - A - Oct 3, 2026 115 PM", "5-7 - A - Oct 3, 2026 1104 PM", "A (5)"),
        ("5-7 - A - Nov 30, 2026 915 AM", "5-7 - A - Dec 1, 2026 915 AM", "A (5)"),
    ],
)
def test_of_two_dated_attempts_the_later_is_scored(submit, judged, older, newer, team):
    submit(older), submit(newer, near)
    row = judged()[team]
    assert row.mean.e1 > 0 and "earlier attempt" in row.entry.problems[0]


@pytest.mark.parametrize("white", [False, True])
def test_a_leaking_mask_costs_its_own_image_only(made, submit, judged, white):
    folder = submit("leaky", np.logical_not if white else np.asarray)
    truth = np.array(Image.open(made / "secret/truth/eye_001.png")) == 0
    leak = np.ones_like(truth)
    leak[:9, :9] = False
    Image.fromarray(leak == white).save(folder / "eye_001.png")
    assert judged(white=["leaky"] * white)["leaky"].mean.e1 == pytest.approx(
        np.mean(leak != truth) / 4
    )


@pytest.mark.parametrize("release", RELEASES)
def test_a_challenge_of_each_release_is_judged_by_its_own_files(stored, release, tmp_path):
    shutil.copytree(stored / release / "challenge/secret/truth", tmp_path / "teams/exact")
    rows = judge(stored / release / "challenge", tmp_path / "teams", tmp_path / "out", ["cnn"]).rows
    assert [(row.entry.name, row.rank) for row in rows] == [("exact", 1), ("cnn", None)]
    assert rows[0].mean.e1 == 0 < rows[1].mean.e1 < 0.02


def test_results_are_replaced_unless_they_have_been_edited(submit, judged, tmp_path):
    submit("team"), judged()
    submit("late"), judged()
    assert b"late" in (tmp_path / "out/ranking.csv").read_bytes()
    (tmp_path / "out/ranking.csv").write_bytes(b"with bonus points")
    with pytest.raises(InputError, match="has been edited"):
        judged()


def test_files_that_only_have_the_results_names_are_kept(submit, judged, tmp_path):
    submit("team"), (tmp_path / "out").mkdir()
    for name in "ranking.csv", "scores.csv", "report.html":
        (tmp_path / "out" / name).write_bytes(b"mine")
    with pytest.raises(InputError, match="overwritten"):
        judged()
    assert set(contents(tmp_path / "out").values()) == {b"mine"}


def test_the_report_fits_a_projector(submit, judged, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    submit("A_team_with_a_very_long_name_and_no_spaces_in_it_at_all", near)
    (tmp_path / "teams/empty").mkdir()
    judged("cnn")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1024, "height": 768})
        page.goto((tmp_path / "out/report.html").as_uri())
        table, picture = (page.locator(tag).first.bounding_box() for tag in ("table", "img"))
    assert table["x"] + table["width"] <= 1024 - 16
    assert 450 < picture["width"] < 512


def test_names_stay_text(made, submit, tmp_path, capsys):
    markup = "&lt;b&gt; 虹彩" if os.name == "nt" else '<img src=x alt="虹彩">\x1b[2J'
    submit("=1+1")
    (tmp_path / "teams/=1+1" / f"{markup}.bmp").touch()  # a problem then quotes the name
    submit(markup)
    folders = made, tmp_path / "teams", "--out", tmp_path / "out"
    assert main(["challenge", "judge", *map(str, folders), "--baselines"]) == 0
    assert "\x1b" not in capsys.readouterr().out

    page, texts, sources = HTMLParser(), [], []
    page.handle_data = texts.append
    page.handle_starttag = lambda tag, values: sources.extend(v for k, v in values if k == "src")
    page.feed((tmp_path / "out/report.html").read_text("utf-8"))
    assert markup in texts and any(f"{markup}.bmp" in text for text in texts)
    assert len(sources) == 8 and all(source.startswith("data:image/png") for source in sources)
    for table in "ranking.csv", "scores.csv":
        with (tmp_path / "out" / table).open(encoding="utf-8-sig", newline="") as file:
            assert {row["name"] for row in csv.DictReader(file)} == {"'=1+1", markup}


def test_the_lecturers_own_slips_stop_the_judging(made, submit, tmp_path):
    team, out = submit("team"), tmp_path / "out"
    damaged = shutil.copytree(made, tmp_path / "damaged")
    (damaged / "secret/truth/eye_003.png").unlink()
    for arguments, cause in [
        ((damaged, team.parent, out), "eye_003"),
        ((made / "handout", team.parent, out), "not a challenge"),
        ((made, team, out), "a folder of masks for each team"),
        ((made, tmp_path / "nowhere", out), "no such folder"),
        ((made, team.parent, made / "handout/out"), "in the hand-out"),
        ((made, team.parent, team / "out"), "among the submissions"),
        ((made, team.parent, out, ["best"]), "not one of"),
    ]:
        with pytest.raises(InputError, match=cause):
            judge(*arguments)
    assert not out.exists()
