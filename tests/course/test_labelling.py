"""The labelling widget: its geometry, what it saves, and the editor in real JupyterLab."""

import json
import runpy
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

from iristeach import InputError, evaluate
from iristeach.core.files import write_whole
from iristeach.core.geometry import Circle, Parabola, between_lids
from iristeach.core.images import encode_png, read_image
from iristeach.core.metrics import score
from iristeach.course.labelling import Labeller
from iristeach.course.labelling.drawing import labels_of
from iristeach.data import Label, labelled
from iristeach.data.synthetic import Controls, render

DRIVER = Path(__file__).parents[2] / "benchmarks" / "lab_driver.py"
EYE = render(Controls(reflections=1, lashes=0.2))
NAMES = ["secret/L/01.png", "secret/R/01.png"]
UPPER, LOWER = Parabola(0.01, 50, 30.3), Parabola(-0.005, 50, 72.3)
CURVES = {
    "limbus": [50, 50, 30.3, 30.3, 0],
    "pupil": [52, 49, 10.3, 10.3, 0],
    "upper_lid": [[x, float(UPPER(x))] for x in (10, 45, 90)],
    "lower_lid": [[x, float(LOWER(x))] for x in (10, 60, 90)],
}


@pytest.fixture
def photos(tmp_path):
    """An eye, and a picture with none."""
    for name, image in zip(NAMES, (EYE.image, np.full((120, 160, 3), 90, np.uint8)), strict=True):
        write_whole(tmp_path / "photos" / name, encode_png(image))
    return tmp_path / "photos"


def test_curves_enclose_the_labels_and_the_brush_paints_only_inside_the_disc():
    strokes = [
        {"label": Label.REFLECTION, "radius": 3.2, "points": [[0, 60], [40, 60]]},
        {"label": 0, "radius": 5, "points": [[30, 60]]},
    ]
    labels = labels_of({"eyes": [CURVES], "strokes": strokes}, (100, 110))
    disc = Circle(50, 50, 30.3).mask(labels.shape) & between_lids(labels.shape, UPPER, LOWER)
    assert np.array_equal(labels > 0, disc)
    assert np.array_equal(labels == Label.PUPIL, Circle(52, 49, 10.3).mask(labels.shape))
    assert labels[60, [5, 23, 30, 38, 43, 44]].tolist() == [0, 4, 2, 4, 4, 2]


def test_an_eye_on_its_side_is_labelled_like_an_upright_one():
    turned = {lid: [[99 - y, x] for x, y in CURVES[lid]] for lid in ("upper_lid", "lower_lid")}
    turned |= {"limbus": [49, 50, 30.3, 30.3, 0], "pupil": [50, 52, 10.3, 10.3, 0]}
    upright, on_its_side = (
        labels_of({"eyes": [curves], "strokes": []}, (100, 100)) for curves in (CURVES, turned)
    )
    assert np.array_equal(on_its_side, np.rot90(upright, -1))


def test_only_saved_photographs_become_truth_and_the_commands_read_it(photos, tmp_path):
    labeller = Labeller(photos, tmp_path / "out")
    assert labeller.names == NAMES
    assert (labeller.labels(NAMES[1]) == Label.IRIS).any()  # no eye was found, so a rough one
    assert not (tmp_path / "out").exists()
    labeller.save(NAMES[0])
    (sample,) = labelled(tmp_path / "out")
    assert (sample.name, sample.exact) == ("secret/L/01", True)
    assert score(sample.disc, EYE.disc).iou > 0.9
    assert not evaluate(tmp_path / "out").problems


def test_a_labelled_folder_can_be_opened_again_in_place(photos):
    Labeller(photos, photos / "out").save(NAMES[0])
    assert Labeller(photos, photos / "out").names == NAMES
    assert Labeller(photos / "out", photos / "out").names == NAMES[:1]
    assert Labeller(photos / "out" / "images", photos / "out").is_saved(NAMES[0])


@pytest.mark.parametrize("part", ["labels", "images"])
def test_files_from_elsewhere_are_never_replaced(photos, tmp_path, part):
    theirs = tmp_path / "out" / part / NAMES[0]
    write_whole(theirs, b"theirs")
    with pytest.raises(InputError, match=r"01\.png"):
        Labeller(photos, tmp_path / "out", None).save(NAMES[0])
    assert theirs.read_bytes() == b"theirs"


def talk(labeller, **message):
    """Send a message as a view would, and return the reply."""
    replies = []
    labeller.send = lambda content, buffers: replies.append(json.loads(json.dumps(content)))
    message = {"view": "", "index": 0} | message
    labeller._handle_custom_msg(message, [])
    return replies[0]


def test_a_window_that_is_out_of_date_does_not_replace_a_newer_label(photos, tmp_path):
    one, other = (Labeller(photos, tmp_path / "out", None) for _ in range(2))
    edit = {"type": "save", "key": talk(other, type="open")["key"]}
    talk(one, **edit, drawing={"eyes": [CURVES], "strokes": []}, time=5, known=[0, 5])
    reply = talk(other, **edit, drawing={"eyes": [], "strokes": []}, time=9, known=[0, 9])
    assert "another window" in reply["error"] and reply["other"]["time"] == 5
    assert talk(other, type="open")["drawing"]["eyes"] == [CURVES]


def test_an_open_editor_goes_on_after_a_save_from_python(photos, tmp_path):
    labeller = Labeller(photos, tmp_path / "out", None)
    edit = {"type": "save", "key": talk(labeller, type="open")["key"]}
    for time, eyes in (5, [CURVES]), (9, []):
        labeller.save(NAMES[0])
        drawing = {"eyes": eyes, "strokes": []}
        assert "error" not in talk(labeller, **edit, drawing=drawing, time=time, known=[0, 5, time])
        assert labeller.labels(NAMES[0]).any() == bool(eyes)


def test_a_drawing_of_0_2_0_opens_and_can_be_edited(tmp_path):
    with ZipFile(Path(__file__).parents[1] / "stored" / "student-folder-0.2.0.zip") as files:
        files.extractall(tmp_path)
    labeller = Labeller(tmp_path / "photos", tmp_path / "labelled", None)
    stored = read_image(tmp_path / "labelled/labels/eye.png")[..., 0]
    assert np.array_equal(labeller.labels("eye.png"), stored) and Label.REFLECTION in stored
    photo = talk(labeller, type="open")
    edit = {"key": photo["key"], "time": 2e12, "known": [photo["time"]]}
    talk(labeller, type="save", drawing=photo["drawing"] | {"strokes": []}, **edit)
    assert Label.REFLECTION not in read_image(tmp_path / "labelled/labels/eye.png")


def test_a_save_that_was_cut_off_is_finished_on_opening(photos, tmp_path):
    labeller, labels = Labeller(photos, tmp_path / "out", None), tmp_path / "out/labels" / NAMES[0]
    labeller.save(NAMES[0])
    whole = labels.read_bytes()
    labels.unlink()
    talk(labeller, type="open")
    assert labels.read_bytes() == whole


def test_two_photographs_may_not_share_a_label_file(photos, tmp_path):
    write_whole(photos / "secret/L/01.jpg", b"")
    with pytest.raises(InputError, match="share one label"):
        Labeller(photos, tmp_path / "out")


def test_labelling_in_jupyterlab(photos, tmp_path):
    driver = SimpleNamespace(**runpy.run_path(str(DRIVER)))
    if not driver.has_chromium():
        pytest.skip("no Chromium: put one on PATH, or run `playwright install chromium`")
    source = 'from iristeach.course.labelling import Labeller\nLabeller("photos", "out")'
    book = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    book.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(book, tmp_path / "label.ipynb")

    settings = ".jupyter/lab/user-settings/@jupyter-widgets/jupyterlab-manager"
    write_whole(tmp_path / settings / "plugin.jupyterlab-settings", b'{"saveState": true}')

    def saved(name="L"):
        expect(status).to_have_text('Saved in the folder "out".', timeout=60_000)
        return json.loads((tmp_path / f"out/drawings/secret/{name}/01.json").read_bytes())[
            "drawing"
        ]

    def place(curve, handle):
        box = editor.locator(
            f"circle[data-curve={curve}][data-handle='{handle}']"
        ).first.bounding_box()
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    def drag(start, by):
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*(start + by), steps=3)
        page.mouse.up()

    def press(name):
        editor.get_by_role("button", name=name, exact=True).click()

    with driver.jupyterlab(tmp_path) as page:
        page.set_viewport_size({"width": 1366, "height": 650})
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        driver.run_all(page, "label.ipynb")
        editor = page.locator(".iristeach-labeller")
        status, warning = editor.locator(".status"), editor.get_by_role("alert")
        expect(status).to_contain_text("curves of cnn", timeout=60_000)
        press("Save as it is")
        first = saved()["eyes"][0]
        pixel = 2 * first["limbus"][2] / np.hypot(*place("limbus", 2) - place("limbus", 0))

        # Each curve follows the pointer, and the brush paints where it is.
        drag(place("limbus", 2), (20, 0))
        drag(place("pupil", 0), (-10, 0))
        drag(place("upper_lid", 1), (0, 15))
        eye = saved()["eyes"][0]
        assert eye["limbus"][2] - first["limbus"][2] == pytest.approx(10 * pixel, abs=0.3)
        assert eye["pupil"][0] - first["pupil"][0] == pytest.approx(-5 * pixel, abs=0.3)
        assert eye["upper_lid"][1][1] - first["upper_lid"][1][1] == pytest.approx(15 * pixel, 0.02)
        spot = place("limbus", 0) + np.array([30, 0])
        press("Reflection brush")
        drag(spot, (0, 20))
        x, y = np.rint(saved()["strokes"][0]["points"][1]).astype(int)
        assert read_image(tmp_path / "out/labels" / NAMES[0])[y, x, 0] == Label.REFLECTION
        press("Curves")

        # Keys nudge a handle, and never reach the notebook.
        drag(place("lower_lid", 1), (0, 0))
        for key in ["ArrowDown", "b", "d", "d"]:
            page.keyboard.press(key)
        assert saved()["eyes"][0]["lower_lid"][1][1] > first["lower_lid"][1][1]
        assert page.evaluate(f"{driver.BOOK}.widgets.length") == 1

        # With no eye found there are rough curves to drag.
        press("Next")
        expect(status).to_contain_text("found no open eye", timeout=60_000)
        drag(place("limbus", 2), (30, 0))
        saved("R")

        # Undo outlasts a visit to another photograph, and a new eye lands clear of the first.
        press("Previous")
        expect(status).to_have_text("This is your saved label.", timeout=60_000)
        press("Undo")
        assert saved()["eyes"][0]["lower_lid"] == first["lower_lid"]
        press("Add an eye")
        old, new = (np.array(eye["limbus"][:3]) for eye in saved()["eyes"])
        assert np.hypot(*(new - old)[:2]) > old[2] + new[2]

        # After a change in another window the student chooses, and neither version is lost.
        other = Labeller(photos, tmp_path / "out", None)
        theirs = talk(other, type="open")
        edit = {"type": "save", "key": theirs["key"], "time": 1, "known": [theirs["time"]]}
        talk(other, **edit, drawing={"eyes": [], "strokes": []})
        press("Remove this eye")
        expect(warning).to_contain_text("changed in another window", timeout=60_000)
        expect(editor.locator("select")).to_have_value(f"⚠ 1. {NAMES[0]}")
        press("Keep this version")
        assert len(saved()["eyes"]) == 1
        press("Undo")
        assert not saved()["eyes"]
        press("Undo")
        before = saved()
        press("Next")
        expect(editor.locator("select")).to_have_value(f"✓ 2. {NAMES[1]}", timeout=60_000)
        press("Save as it is")
        saved("R")

        # The saved notebook has the widget's state, but no photograph and no name of one.
        page.evaluate("window.jupyterapp.commands.execute('docmanager:save').then(() => {})")
        stored = (tmp_path / "label.ipynb").read_text("utf-8")
        assert "AnyModel" in stored
        assert not any(word in stored for word in ["secret", "iVBOR", '"buffers"'])

        # A reload shows the label again.
        page.reload()
        expect(status).to_have_text("This is your saved label.", timeout=60_000)
        expect(editor.locator("select")).to_have_value(f"✓ 2. {NAMES[1]}")

        # An edit that never reached the kernel is saved, although the editor opens elsewhere.
        press("Previous")
        expect(editor.locator("select")).to_have_value(f"✓ 1. {NAMES[0]}", timeout=60_000)
        page.evaluate("() => { WebSocket.prototype.send = () => {}; }")
        editor.locator(".stage").scroll_into_view_if_needed()
        drag(place("limbus", 2), (30, 0))
        expect(warning).to_contain_text("Not saved yet", timeout=60_000)
        expect(warning).to_be_in_viewport(ratio=1)
        expect(editor.locator("select")).to_have_value(f"⚠ 1. {NAMES[0]}")
        page.evaluate(f"() => {{ {driver.KERNEL}.restart(); }}")
        page.wait_for_function(f"{driver.KERNEL}.status !== 'idle'")
        page.reload()
        driver.run_all(page, "label.ipynb")
        expect(editor.locator("select")).to_have_value(f"✓ 1. {NAMES[0]}", timeout=60_000)
        after = talk(other, type="open")["drawing"]
        assert after["eyes"][0]["limbus"][2] > before["eyes"][0]["limbus"][2]
        assert all("//127.0.0.1:" in url or url.startswith("data:") for url in asked)
