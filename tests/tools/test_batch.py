import csv
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import joblib
import numpy as np
import psutil
import pytest

from iristeach import InputError, evaluate, recognition, segment, segment_files
from iristeach.core.files import write_whole
from iristeach.core.images import encode_png, read_image
from iristeach.core.metrics import score
from iristeach.data.masks import encode_mask
from iristeach.data.synthetic import Controls, render
from iristeach.tools.cli import main
from iristeach.tools.outputs import write_report

EYES = [render(Controls(identity=i, radius=45 + 8 * i)) for i in range(3)]
PNGS = [encode_png(eye.image) for eye in EYES]


@pytest.fixture
def photos(tmp_path):
    for name, data in zip(("a.png", "глаз 2.PNG", "=more/c.png"), PNGS, strict=True):
        write_whole(tmp_path / "photos" / name, data)
    return tmp_path / "photos"


def table(out):
    with (out / "results.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def iris(path):
    pixels = read_image(path)[..., 0]
    assert set(np.unique(pixels)) <= {0, 255}
    return pixels == 0


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.png")}


@pytest.mark.parametrize("region", ["iris", "disc"])
def test_the_command_writes_what_the_function_returns(photos, tmp_path, region):
    out = tmp_path / "out"
    assert main(["segment", str(photos), "--out", str(out), "--region", region, "--overlays"]) == 0
    result = segment(EYES[1].image)
    assert np.array_equal(
        iris(out / "глаз 2.png"), result.disc if region == "disc" else result.mask
    )
    assert np.array_equal(read_image(out / "overlays/глаз 2.png"), result.overlay())
    rows = {row["mask"]: row for row in table(out)}
    assert set(rows) == {"a.png", "глаз 2.png", "'=more/c.png"}
    assert float(rows["глаз 2.png"]["limbus_r"]) == pytest.approx(53, abs=3)


def test_a_bad_file_is_named_and_the_rest_goes_on(photos, tmp_path, capsys):
    write_whole(photos / "0.jpg", b"")
    write_whole(photos / "black.png", encode_png(np.zeros((300, 400), np.uint8)))
    out = tmp_path / "out"
    assert main(["segment", str(photos), str(tmp_path / "gone.jpg"), "--out", str(out)]) == 1
    errors = capsys.readouterr().err
    assert "0.jpg: the file is empty" in errors
    assert "gone.jpg: No such file" in errors
    assert [row["status"] for row in table(out)] == ["error", "ok", "ok", "no eye", "ok", "error"]
    assert not iris(out / "black.png").any()


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (["--method", "zernike", "--set", "tau=7"], "tau must be a number from"),
        (["--method", "huff"], "is not one of cnn"),
        (["--normalised", "0x512"], "from 1 to 4096"),
        (["--set", "out=1"], "no parameter 'out'"),
        (["--jobs", "0"], "jobs must be"),
        (["--method", "hough", "--model", "m.npz"], "takes no model"),
        (["--out", "photos/a.png/out"], "cannot be written"),
    ],
)
def test_a_bad_option_gets_one_line(photos, monkeypatch, capsys, extra, message):
    monkeypatch.chdir(photos.parent)
    assert main(["segment", "photos", "--out", "out", *extra]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (photos.parent / "out").exists()


def test_the_tree_is_mirrored_however_it_is_given(tmp_path):
    names = ["001/L/01", "001/R/01", "002/L/01"]
    for name, data in zip(names, PNGS, strict=True):
        write_whole(tmp_path / f"set/{name}.bmp", data)
    top = tmp_path / "set"
    ways = top, [top / "001", top / "002"], sorted(top.rglob("*.bmp")), top / "*/*/*.bmp"
    for number, paths in enumerate(ways):
        segment_files(paths, out := tmp_path / str(number))
        assert set(contents(out)) == {f"{name}.png" for name in names}
        assert np.array_equal(iris(out / "002/L/01.png"), segment(EYES[2].image).mask)


@pytest.mark.parametrize("second", ["eye.jpg", "EYE.bmp", "overlays/eye.png"])
def test_two_photographs_that_would_give_one_file_are_refused(tmp_path, second):
    for name, data in zip(("eye.png", second), PNGS, strict=False):
        write_whole(tmp_path / "photos" / name, data)
    with pytest.raises(InputError, match=r"(?i)would both give \S*eye\.png.*its own --out"):
        segment_files(tmp_path / "photos", tmp_path / "out", overlays=True)
    assert not contents(tmp_path / "out")


@pytest.mark.parametrize("first_is_gone", [False, True])
def test_the_mask_of_another_photograph_is_not_replaced(tmp_path, first_is_gone):
    write_whole(first := tmp_path / "1/eye.png", PNGS[0])
    write_whole(second := tmp_path / "2/EYE.png", PNGS[1])
    segment_files(first, out := tmp_path / "out")
    before = contents(out)
    if first_is_gone:
        first.unlink()
    with pytest.raises(InputError, match="would both give"):
        segment_files(second, out)
    assert contents(out) == before
    (out / "eye.png").unlink()
    assert np.array_equal(iris(segment_files(second, out).masks[second]), segment(second).mask)


def test_inputs_truth_and_corrected_masks_are_never_overwritten(photos, tmp_path):
    truth = encode_mask(EYES[0].iris)
    write_whole(tmp_path / "truth/a.png", truth)
    segment_files(photos, tmp_path / "corrected")
    write_whole(tmp_path / "corrected/a.png", truth)
    for out in (photos, tmp_path / "truth", tmp_path / "corrected"):
        before = contents(out)
        with pytest.raises(InputError, match="would be overwritten"):
            segment_files(photos, out)
        assert contents(out) == before


def test_outputs_inside_the_input_folder_are_not_taken_for_inputs(photos):
    for _ in range(2):
        assert len(segment_files(photos, photos / "out", overlays=True).masks) == 3


def test_resume_redoes_only_what_is_missing_or_changed(photos, tmp_path):
    def rewritten(**options):
        for path in out.rglob("*.png"):
            os.utime(path, (0, 0))
        segment_files(photos, out, resume=True, **options)
        return {path.stem for path in out.rglob("*.png") if path.stat().st_mtime}

    out = tmp_path / "out"
    assert len(rewritten()) == 3
    assert rewritten() == set()
    (out / "=more/c.png").unlink()
    write_whole(photos / "a.png", PNGS[2])
    assert rewritten() == {"a", "c"}
    assert len(rewritten(region="disc")) == 3
    assert len(table(out)) == 3


@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM"])
def test_an_interrupted_batch_leaves_whole_files_and_can_be_continued(tmp_path, how):
    if (sys.platform, how) == ("win32", "SIGINT"):
        pytest.skip("Windows cannot send Ctrl+C to one process")
    for number in range(80):
        write_whole(tmp_path / f"photos/{number}.png", PNGS[0])
    out = tmp_path / "out"
    command = ["segment", str(tmp_path / "photos"), "--out", str(out)]
    # A shell starts background jobs with Ctrl+C switched off.
    script = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from iristeach.tools.cli import main; sys.exit(main())"
    )
    run = subprocess.Popen([sys.executable, "-c", script, *command], stderr=subprocess.PIPE)
    while not any(out.glob("*.png")) and run.poll() is None:
        time.sleep(0.002)
    run.send_signal(getattr(signal, how))
    assert b"Traceback" not in run.communicate()[1]
    assert 0 < len(contents(out)) < 80
    assert all(iris(path).any() for path in out.glob("*.png"))
    assert main([*command, "--resume"]) == 0
    assert not list(out.glob("results-edited*"))
    assert len(contents(out)) == len(table(out)) == 80


def test_workers_give_the_same_files(photos, tmp_path):
    segment_files(photos, tmp_path / "one")
    segment_files(photos, tmp_path / "two", jobs=2)
    assert contents(tmp_path / "one") == contents(tmp_path / "two")


def test_the_same_call_runs_on_a_dask_cluster(photos, tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the extra `cluster`")
    segment_files(photos, tmp_path / "here")
    local = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1"}
    with (
        distributed.Client(**local, dashboard_address=None),
        joblib.parallel_config(backend="dask"),
        distributed.get_task_stream() as tasks,
    ):
        segment_files(photos, tmp_path / "there")
    assert tasks.data
    assert contents(tmp_path / "here") == contents(tmp_path / "there")


def test_evaluating_a_method_scores_its_masks(photos, tmp_path):
    write_whole(tmp_path / "truth/gt_a.png", encode_mask(EYES[0].iris))
    outcome = evaluate(tmp_path / "truth", images=photos, method="hough")
    assert outcome.scores == {"gt_a": score(segment(EYES[0].image, "hough").mask, EYES[0].iris)}


def discs(folder):
    for name, eye in zip(("a", "глаз 2", "=more/c"), EYES, strict=True):
        write_whole(folder / f"{name}.png", encode_mask(eye.disc))
    return folder


def test_masks_of_a_renamed_folder_are_not_stale(photos, tmp_path):
    out, truth = tmp_path / "out", discs(tmp_path / "truth")
    segment_files(photos, out)
    renamed = photos.rename(tmp_path / "renamed")
    segment_files(renamed, out, region="disc")
    outcome = evaluate(truth, out)
    assert outcome.scores == evaluate(truth, images=renamed, region="disc").scores
    assert not outcome.problems
    assert len(contents(out)) == len(table(out)) == 3


def test_a_renamed_folder_resumes(photos, tmp_path):
    out = tmp_path / "out"
    os.utime(segment_files(photos, out).masks[photos / "a.png"], (0, 0))
    segment_files(photos.rename(tmp_path / "renamed"), out, resume=True)
    assert (out / "a.png").stat().st_mtime == 0
    assert all("renamed" in row["file"] for row in table(out))


def test_stale_or_mixed_masks_are_named_when_scored(photos, tmp_path):
    out, truth = tmp_path / "out", discs(tmp_path / "truth")
    segment_files(photos, out)
    segment_files(photos / "глаз 2.PNG", out, region="disc")
    write_whole(photos / "a.png", PNGS[1])
    changed, mixed = evaluate(truth, out).problems
    assert "a.png has changed since" in changed
    assert "different settings" in mixed


def test_a_new_result_leaves_no_old_file_behind(photos, tmp_path):
    out = tmp_path / "out"
    segment_files(photos, out, overlays=True)
    write_whole(photos / "a.png", b"damaged")
    write_whole(photos / "=more/c.png", PNGS[0])
    segment_files(photos, out)
    masks = {"=more/c.png", "глаз 2.png"}
    assert set(contents(out)) == masks | {f"overlays/{name}" for name in masks}
    assert np.array_equal(
        read_image(out / "overlays/=more/c.png"), segment(EYES[0].image).overlay()
    )


@pytest.mark.parametrize("change", [{}, {"region": "disc"}])
def test_resume_loses_no_overlay_or_strip_that_is_not_asked_for_again(photos, tmp_path, change):
    extras = {"overlays": True, "normalised": (8, 32)}
    segment_files(photos, out := tmp_path / "out", **extras)
    os.utime(out / "a.png", (0, 0))
    segment_files(photos, out, resume=True, **change)
    segment_files(photos, tmp_path / "fresh", **extras, **change)
    assert contents(out) == contents(tmp_path / "fresh")
    assert ((out / "a.png").stat().st_mtime > 0) == bool(change)


def test_no_earlier_output_is_taken_for_a_photograph(photos, tmp_path, monkeypatch):
    monkeypatch.chdir(photos)
    segment_files(".", "first", overlays=True, normalised=(8, 32))
    evaluate(discs(tmp_path / "truth"), "first", images=".").save("scores")
    batch = segment_files(".", "second")
    assert (len(batch.masks), batch.problems, batch.notes) == (3, [], [])
    with pytest.raises(InputError, match="only iristeach's own output"):
        segment_files("first", "third")
    assert len(segment_files("*", "second").masks) == 3
    shutil.copy("first/a.png", "copied.png")
    assert "is a mask" in segment_files("copied.png", "third").problems[0]


def test_the_truth_of_a_labelled_folder_is_not_segmented(photos, tmp_path):
    discs(tmp_path / "set/labels")
    photos.rename(tmp_path / "set/images")
    (tmp_path / "set/images/clip.MOV").touch()
    batch = segment_files(tmp_path / "set", tmp_path / "out")
    assert (len(batch.masks), batch.problems) == (3, [])
    assert "holds truth" in batch.notes[0]
    assert "1 .mov" in batch.notes[1]


def test_a_second_batch_is_kept_out_of_a_folder_in_use(photos, tmp_path):
    command = [sys.executable, "-m", "iristeach", "segment", photos, "--out", tmp_path / "out"]
    runs = []

    def meanwhile(image):
        runs.append(subprocess.run(command, capture_output=True))
        return image[..., 0] < 60

    assert len(segment_files(photos / "a.png", tmp_path / "out", meanwhile).masks) == 1
    assert runs[0].returncode == 2
    assert b"another batch is writing" in runs[0].stderr
    assert len(segment_files(photos, tmp_path / "out").masks) == 3


@pytest.mark.parametrize(
    "edit", [(b",ok,", b",doubtful,"), (b"\r\n", b",caf\xe9\r\n"), (b",", b";")]
)
def test_changes_to_the_table_are_kept_in_a_copy(photos, tmp_path, edit):
    segment_files(photos, out := tmp_path / "out")
    write_whole(out / "results.csv", edited := (out / "results.csv").read_bytes().replace(*edit))
    assert "results-edited-1.csv" in segment_files(photos, out, resume=True).notes[0]
    assert (out / "results-edited-1.csv").read_bytes() == edited
    assert not segment_files(photos, out, resume=True).notes


def test_normalised_irises_are_written_at_the_size_asked_for(photos, tmp_path):
    pair = np.hstack([EYES[0].image, EYES[0].image[:, ::-1]])
    write_whole(photos / "pair.png", encode_png(pair))
    write_whole(photos / "none.png", encode_png(np.zeros((90, 90), np.uint8)))
    out = tmp_path / "out"
    segment_files(photos, out)
    assert main(["segment", str(photos), f"--out={out}", "--normalised=64x512", "--resume"]) == 0
    result = segment(EYES[2].image)
    strip, usable = recognition.normalise(result.image, result.eyes[0], (64, 512))
    assert np.array_equal(read_image(out / "normalised/=more/c.png")[..., 0], strip)
    assert np.array_equal(iris(out / "normalised-masks/=more/c.png"), usable)
    assert strip.shape == (64, 512)
    names = {"a.png", "глаз 2.png", "=more/c.png", "pair.eye1.png", "pair.eye2.png"}
    assert set(contents(out / "normalised")) == names
    assert {row["normalised"] for row in table(out)} == {"", *(f"normalised/{n}" for n in names)}


def test_a_tilde_is_the_home_folder(photos, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.chdir(photos)
    discs(tmp_path / "truth")
    assert main(["segment", "~/photos/*.png", "--out=~/one"]) == 0
    segment_files("~/photos", "~/all")
    evaluate("~/truth", "~/all", images="~/photos").save("~/scores")
    assert (tmp_path / "one/a.png").exists()
    assert (tmp_path / "scores/scores.csv").exists()
    assert segment("~/photos/a.png").status == "ok"
    assert not Path("~").exists()


def test_a_folder_of_outlines_is_called_what_it_is(tmp_path):
    write_whole(tmp_path / "drawn/a.json", b'{"shapes": []}')
    with pytest.raises(InputError, match=r"only 1 \.json.*LabelMe"):
        evaluate(tmp_path / "drawn", tmp_path / "drawn")
    write_whole(tmp_path / "drawn/a.png", PNGS[0])
    with pytest.raises(InputError, match=r"is a photograph.*LabelMe"):
        evaluate(tmp_path / "drawn", images=tmp_path / "drawn")


@pytest.mark.parametrize("end", ["terminate", "kill"])
def test_workers_end_with_their_batch(photos, tmp_path, end):
    started = tmp_path / "started"
    code = f"import time, pathlib\ndef wait(image):\n pathlib.Path({str(started)!a}).touch()\n"
    write_whole(tmp_path / "slow.py", f"{code} time.sleep(120)".encode())
    command = ["segment", photos, "--out=out", "--jobs=2", "--method=slow.py:wait"]
    run = psutil.Popen([sys.executable, "-m", "iristeach", *command], cwd=tmp_path)
    while not started.exists() and run.poll() is None:
        time.sleep(0.05)
    children = run.children(recursive=True)
    getattr(run, end)()
    run.wait()
    deadline = time.monotonic() + 60
    while (alive := list(filter(running, children))) and time.monotonic() < deadline:
        time.sleep(0.1)
    for process in alive:
        process.kill()
    assert len(children) >= 2
    assert not alive


def running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture(params=["0.1.0", "0.2.0"])
def earlier(request, tmp_path, monkeypatch):
    """What a release wrote for two synthetic eyes. Some masks have names such as 01-2.png."""
    stored = Path(__file__).parents[1] / "stored"
    for folder in "photos", "truth":
        shutil.copytree(stored / "batch-0.1.0" / folder, tmp_path / folder)
    shutil.copytree(stored / f"batch-{request.param}", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return request.param


@pytest.mark.parametrize(
    "command",
    ["photos --out masks", "photos/001 --out tuned --method zernike --set tau=0.1 --region disc"],
)
def test_an_earlier_release_s_folder_is_redone_once_under_the_same_names(earlier, command):
    out = Path(command.split()[2])
    names, masks = set(contents(out)), [row["mask"] for row in table(out)]
    for redone in True, False:
        for name in names:
            os.utime(out / name, (0, 0))
        assert main(["segment", *command.split(), "--resume"]) == 0
        assert (set(contents(out)), [row["mask"] for row in table(out)]) == (names, masks)
        assert {(out / name).stat().st_mtime > 0 for name in names} == {redone}
    assert not list(out.glob("results-edited*"))


def test_two_releases_masks_are_never_scored_as_one(earlier):
    assert evaluate("truth", "masks").mean.iou > 0.85
    assert not evaluate("truth", "masks").problems
    segment_files("photos/001", "masks", resume=True)
    assert "different settings" in evaluate("truth", "masks").problems[0]
    write_whole("photos/003/L/01.png", PNGS[0])
    assert segment_files("photos", "masks", resume=True).masks[Path("photos/003/L/01.png")] == Path(
        "masks/003/L/01.png"
    )
    outcome = evaluate("truth", "masks")
    assert (outcome.scores, outcome.problems) == (evaluate("truth", images="photos").scores, [])


def test_an_earlier_release_s_folder_keeps_corrections_and_is_no_input(earlier):
    with pytest.raises(InputError, match="only iristeach's own output"):
        segment_files("masks", "again")
    write_whole("masks/results.csv", edited := Path("masks/results.csv").read_bytes() + b"note")
    segment_files("photos", "masks")
    assert Path("masks/results-edited-1.csv").read_bytes() == edited


def test_a_report_of_the_second_release_is_replaced_only_if_unchanged(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "stored/batch-0.2.0/scores", out := tmp_path / "s")
    write_report(out, {"scores.csv": b"new"})
    write_whole(out / "summary.csv", b"edited")
    with pytest.raises(InputError, match="would be overwritten"):
        write_report(out, {"summary.csv": b"new"})


def test_a_photograph_keeps_its_mask_however_it_is_given_later(photos, tmp_path):
    first = segment_files(photos / "=more", tmp_path / "out").masks
    assert first.items() <= segment_files(photos, tmp_path / "out").masks.items()
    assert len(contents(tmp_path / "out")) == 3


def test_truth_beside_its_photograph_is_passed_over(photos, tmp_path):
    write_whole(photos / "a_mask.png", encode_mask(EYES[0].iris))
    write_whole(photos / "face_mask.png", PNGS[0])
    batch = segment_files(photos, tmp_path / "out")
    assert (len(batch.masks), batch.problems) == (4, [])
    assert batch.notes[0].endswith("a_mask.png")
