"""The machinery of the lessons: eyes, panels, explorers and uploads."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pytest
from ipywidgets import Widget

import iristeach
from iristeach import Eye, InputError, Method, Status
from iristeach.core.geometry import Circle
from iristeach.core.images import encode_png
from iristeach.core.kinds import Mask, Plane
from iristeach.core.method import Replacement, steps_of
from iristeach.core.parameters import Parameters, Spec, parameter
from iristeach.course import eyes, frontend, ladder, page, plots
from iristeach.course.explorer import Explorer, workbench
from iristeach.course.upload import MAX_BYTES, YOURS, Uploader
from iristeach.data import portraits
from iristeach.data.masks import encode_mask
from iristeach.methods import METHODS


@dataclass(frozen=True)
class Levels(Parameters):
    cut: int = parameter(80, 0, 255, "grey level", "T_low", "paper")
    odds_ratio: float = parameter(0.7, 0.003, 1000.0, "odds")


def red(image) -> Plane:
    return image[..., 0].copy()


def dark(red, cut) -> Mask:
    return red < cut


def diagram(image, steps, p, model):
    mask = steps.dark(steps.red(image), p.cut)
    return Eye(Status.OK, mask, mask)


THRESHOLD = Method("threshold", diagram, steps_of(red, dark), Levels())
BETTER = THRESHOLD.improved(
    "better",
    Levels(cut=60),
    Replacement(
        "blue", "Red is weak.", {"red": lambda image: image[..., 2]}, ("cut",), does="Use blue"
    ),
    Replacement("not black", "Pupils.", {"dark": lambda red, cut: (red < cut) & (red > 20)}),
)


def outcome(eye, flow):
    return [plots.outcome(flow.eye, eye)]


def explorer(method=THRESHOLD, **options):
    return Explorer(outcome, method, "cut", "odds_ratio", eyes=["synthetic"], **options)


@pytest.fixture
def fresh_eyes(monkeypatch):
    caches = eyes.get, eyes.own, eyes.dev, eyes.sharp, eyes.portrait, eyes._photograph
    monkeypatch.setattr(eyes, "_failures", [])
    for cached in caches:
        cached.cache_clear()
    yield
    for cached in caches:
        cached.cache_clear()


def test_offline_one_download_is_tried_and_the_stand_ins_are_announced(
    fresh_eyes, monkeypatch, capsys
):
    monkeypatch.setenv("IRISTEACH_DATA", "no such folder")
    assert all(eye.exact for eye in (eyes.get("grey"), eyes.get("amber"), eyes.portrait()))
    assert len(eyes._failures) == 1
    assert capsys.readouterr().out.count("synthetic eyes stand in") == 1


def test_no_lesson_eye_was_trained_or_is_tested_on():
    assert {portraits.catalogue()[name].split for name, _ in eyes.REAL.values()} == {"dev"}


def test_a_lecturers_eyes_join_the_choice(fresh_eyes, monkeypatch, tmp_path):
    eye = eyes.get("synthetic")
    for folder, data in ("images", encode_png(eye.image)), ("masks", encode_mask(eye.iris)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "C1_S1_I1.png").write_bytes(data)
    monkeypatch.setenv("IRISTEACH_EYES", str(tmp_path))
    both = explorer()
    title = both.panels[0].title
    both.set(eye="C1_S1_I1")
    assert both.panels[0].title == title
    assert both.eye.limbus == pytest.approx(eye.limbus, abs=2)
    assert tmp_path.name in both.eye.credit
    monkeypatch.delenv("IRISTEACH_EYES")
    eyes.own.cache_clear()
    for folder in tmp_path, str(tmp_path):
        assert list(workbench(THRESHOLD, eyes=folder).eyes) == ["C1_S1_I1", "closed"]
    assert list(eyes.choice("grey")) == ["grey"] and len(eyes.choice("synthetic")) == 12


def test_a_move_recomputes_only_what_depends_on_it_and_is_not_shared():
    one, other = (Explorer(outcome, "tan2011", "alpha", eyes=["synthetic"]) for _ in range(2))
    first, every_step = one.picture.value, set(one.flows["synthetic"].seconds)
    one.controls["alpha"].value = one.controls["alpha"].max
    assert 0 < len(one.flows["synthetic"].seconds) < len(every_step) / 2
    other.redraw()
    assert one.picture.value != first == other.picture.value
    one.widget.children[0].children[2].click()  # Reset
    assert one.picture.value == first


def test_a_slider_names_its_default_and_reaches_both_ends():
    shown = explorer()
    words = " ".join(str(getattr(cell, "value", "")) for cell in shown.widget.children[0].children)
    assert "T<sub>low</sub>" in words
    assert "default 80 (the paper's)" in words
    assert "odds_ratio" not in words
    assert shown.controls["odds_ratio"].readout_format == ".3r"  # 1000, where ".3g" has 1.00e+3
    ratio = shown.controls["odds_ratio"]
    steps = (np.log10(0.7) - ratio.min) / ratio.step
    assert steps == pytest.approx(round(steps))
    for end in 0.003, 1000.0:
        shown.set(odds_ratio=end)
        assert shown.flows["synthetic"].parameters.odds_ratio == pytest.approx(end)


@pytest.mark.parametrize(("default", "high", "step"), [(0.5, 1.0, 0.01), (0.51, 1.5, 0.01)])
def test_a_slider_can_step_back_onto_its_default(default, high, step):
    shown = Explorer(lambda x: [plots.picture(np.eye(2))], eyes=(), x=Spec(default, 0, high, "x"))
    assert shown.controls["x"].step == pytest.approx(step)


def test_an_error_in_a_view_is_raised_and_shown():
    shown = Explorer(
        lambda n: [plots.picture(np.eye(3), str(1 / n))], eyes=(), n=Spec(1, 0, 2, "n")
    )
    with pytest.raises(ZeroDivisionError):
        shown.controls["n"].value = 0
    assert "ZeroDivisionError" in shown.problem.value
    shown.controls["n"].value = 2
    assert not shown.problem.value


def test_a_picture_is_marked_as_stale_until_the_new_one_is_there():
    shown, marks = explorer(), []
    shown.picture.observe(lambda _: marks.append(shown.problem.value), "value")
    shown.controls["eye"].value = "closed"
    shown.controls["cut"].value = 200  # a slider that is dragged must not flicker
    assert "iristeach-stale" in marks[0] and not marks[1] and not shown.problem.value


def test_a_still_takes_the_widgets_place(monkeypatch):
    displayed = []
    monkeypatch.setenv("IRISTEACH_STILL", "1")
    monkeypatch.setattr(plots, "display", displayed.append)
    explorer()._ipython_display_()
    assert displayed[0].data.startswith(b"\x89PNG")


@pytest.mark.parametrize("method", METHODS)
def test_the_workbench_reaches_every_stage_and_explains_its_colours(method):
    bench = workbench(eyes=["synthetic"])
    for eye in "closed", "synthetic":
        flow = eyes.flow(method, eye)
        pictures = flow.pictures()
        bench.set(method=method, eye=eye)
        for step, (title, pixels) in enumerate(pictures.items(), 1):
            bench.set(step=step)
            assert bench.panels[1].title == f"Step {step} of {len(pictures)}\n{title}"
            if pixels.shape == flow.image.shape:
                drawn_on = 0 < (pixels != flow.image).any(axis=2).mean() < 0.8
                assert bench.panels[1].legend or not drawn_on, title
        if eye == "closed" and method in ("li2010", "hough", "zernike", "zernike-svm"):
            assert any("closed" in title.lower() for title in pictures)


def test_a_switch_starts_on_the_paper_and_brings_its_own_thresholds():
    shown, image = explorer(BETTER, switches=["blue"]), eyes.get("synthetic").image
    assert (shown.flows["synthetic"].eye.mask == (image[..., 0] < 80)).all()
    shown.controls["blue"].value = True
    assert shown.controls["cut"].value == 60
    assert (shown.flows["synthetic"].eye.mask == (image[..., 2] < 60)).all()
    shown.set(**shown.defaults)
    assert (shown.flows["synthetic"].eye.mask == (image[..., 0] < 80)).all()
    inside = explorer(BETTER, switches=["blue"], others=True).flows["synthetic"]
    assert (inside.eye.mask == (image[..., 0] < 80) & (image[..., 0] > 20)).all()
    with pytest.raises(InputError, match="'not black'"):
        explorer(BETTER, switches=["green"])


def test_each_switch_stands_in_the_row_of_its_own_name():
    shown = explorer(BETTER, switches=["blue", "not black"])
    cells = shown.widget.children[0].children
    assert cells[-6].value.count("Use blue") == 1
    assert len(cells) == 3 * len(shown.controls)
    for name, (label, middle) in zip(shown.switches, (cells[-6:-4], cells[-3:-1]), strict=True):
        assert name in label.value and shown.controls[name] in middle.children


def test_a_users_own_eyes_are_in_nothing_that_is_saved(monkeypatch):
    def saved(image):
        eye = replace(eyes.get("synthetic"), image=image, credit="a licensed set")
        shown, outputs = Explorer(lambda eye: [plots.picture(eye)], eyes=[eye]), []
        monkeypatch.setattr(frontend, "display", lambda widget, still: outputs.append(still.data))
        shown._ipython_display_()
        return outputs, shown.picture.get_state() | {"layout": None}

    assert saved(eyes.get("synthetic").image) == saved(eyes.get("closed").image)


def test_a_plain_function_can_be_explored():
    def everything(image):
        return np.ones(image.shape[:2], bool)

    assert Explorer(outcome, everything, eyes=["synthetic"]).flows["synthetic"].eye.mask.all()
    assert workbench(everything, eyes=["synthetic"]).controls["method"].value == "everything"


def test_a_rung_is_measured_against_the_one_below_it(monkeypatch, tmp_path):
    rungs, eye = iristeach.method("hough").rungs(), eyes.get("synthetic")
    below, key = list(rungs)[1:3]
    monkeypatch.setattr(ladder, "TABLES", tmp_path)
    rows = f'"{below}",0.5,0.4,,0.2\n"{key}",0.75,0.3,,0.2\n'
    (tmp_path / "hough.csv").write_text(f"rung,studio,degraded,oz,synthetic\n{rows}", "utf-8")
    rung = ladder.rung("hough", key.removeprefix("+ "), ["synthetic"])
    for name, measured in (below, rung.before), (key, rung.after):
        assert measured == [
            plots.iou(iristeach.segment(eye.image, rungs[name], finder="none"), eye)
        ]
    assert "| Studio portraits | 0.500 | 0.750 | +0.250 |" in rung._repr_markdown_()


def test_an_eye_without_truth_is_not_scored():
    eye = eyes.Unlabelled.of("mine", eyes.get("synthetic").image)
    assert "IoU" not in plots.outcome(eyes.flow(THRESHOLD, eye).eye, eye).title


def test_steps_inside_the_disc_are_not_scored_on_a_portrait():
    exact = eyes.get("synthetic")
    perfect, real = Eye(Status.OK, exact.iris, exact.disc), replace(exact, exact=False)
    assert "IoU 1.00" in plots.outcome(perfect, exact, exact_only=True).title
    assert "IoU 1.00" in plots.outcome(perfect, real).title
    assert "IoU" not in plots.outcome(perfect, real, exact_only=True).title


def test_marks_land_on_their_pixels_when_zoomed():
    spot = Circle(130, 70, 3).mask((300, 400))
    black, zoom = np.zeros((300, 400, 3), np.uint8), Circle(120, 80, 20)
    centres = [
        np.argwhere(plots.picture(black, "", shape, zoom=zoom).draw(400, 300).any(2)).mean(0)
        for shape in (spot, Circle(130, 70, 3), np.array([[130, 70]]))
    ]
    np.testing.assert_allclose(centres, [centres[0]] * 3, atol=1)


def test_a_chart_keeps_nothing_of_the_last_one():
    def draw(*layers):
        return plots.chart("", "x", "y", *layers, xlim=(0, 1), ylim=(0, 50)).draw(400, 300)

    empty = draw()
    assert (draw(plots.histogram([0.2, 0.3, 0.7], 4), plots.cut(0.5)) != empty).any()
    assert (draw() == empty).all()


def test_empty_and_undefined_data_can_be_drawn():
    layers = plots.line([], []), plots.histogram([]), plots.dots([np.nan], [0]), plots.cut(None)
    panels = [
        plots.chart("", "x", "y", *layers, log="y"),
        plots.bars("", "x", {}),
        plots.picture(np.full((4, 4), np.nan), "", None, np.empty((0, 2))),
    ]
    assert page.compose(panels).shape[2] == 3


def test_long_text_is_wrapped_and_not_cut():
    words = "a long title " * 6 + "x" * 60
    ink = [(255 - page.text(words, width)).sum() for width in (200, 2000)]
    assert ink[0] == pytest.approx(ink[1], rel=0.01)


def upload(uploader, name, content, size=None):
    for start in range(0, len(content) or 1, 5000):
        message = {"name": name, "size": size or len(content), "start": start, "job": name}
        uploader.picker._handle_custom_msg(message, [memoryview(content[start : start + 5000])])


def uploader():
    return Uploader(lambda eye: [plots.picture(eye)], eyes=["synthetic"])


def test_an_upload_is_shown_but_is_in_no_widgets_state_and_can_be_forgotten():
    shown, image = uploader(), eyes.get("synthetic dark").image
    first = shown.picture.value
    upload(shown, "Ann.png", encode_png(image))
    assert (shown.eye.image == image).all() and shown.picture.value != first
    ours = shown.widget, shown.picker, shown.picture, *shown.controls.values()
    state = json.dumps(Widget.get_manager_state(widgets=ours))
    assert 'buffers": [{' not in state and "Ann" not in state
    shown.forget()
    assert YOURS not in shown.eyes and shown.picture.value == first


@pytest.mark.parametrize(("content", "size"), [(b"text", None), (b"", None), (b"x", MAX_BYTES + 1)])
def test_a_refusal_takes_the_last_photographs_place(content, size):
    shown = uploader()
    upload(shown, "good.png", encode_png(eyes.get("synthetic dark").image))
    upload(shown, "bad.jpg", content, size)
    assert shown.picture.value.startswith("This file was not used. bad.jpg: ")
    assert YOURS not in shown.eyes
