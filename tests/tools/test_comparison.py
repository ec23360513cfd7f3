import csv
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from iristeach import InputError, compare, evaluate
from iristeach.core.files import write_whole
from iristeach.core.geometry import Circle
from iristeach.core.images import encode_png, read_image
from iristeach.course import people
from iristeach.data import Sample, synthetic
from iristeach.tools import scoring
from iristeach.tools.cli import main

SHAPE = (60, 80)


def cone(number):
    """An eye whose grey level is the distance from its centre, so a threshold draws a circle."""
    y, x = np.indices(SHAPE)
    image = np.dstack([np.hypot(x - 40, y - 30).astype(np.uint8)] * 3)
    disc = Circle(40, 30, 12 + number % 12).mask(SHAPE)
    return Sample(f"eye{number}", image, disc * np.uint8(2), disc, False, person=f"p{number % 12}")


def within(radius):
    return lambda image: image[..., 0] < radius


CONES = [cone(number) for number in range(48)]
METHODS = {"10": within(10), "<b>11": within(11), "9": within(9)}


def test_differences_are_paired_and_resampled_by_person():
    outcome = compare(CONES, METHODS)
    assert outcome.scores["9"] == evaluate(CONES, method=METHODS["9"]).scores
    gains = [outcome.scores["<b>11"][e.name].iou - outcome.scores["10"][e.name].iou for e in CONES]
    theirs = stats.ttest_1samp(gains[:12], 0).confidence_interval()
    mean, *spread = outcome.differences()["<b>11"]
    assert mean == pytest.approx(np.mean(gains))
    assert spread == pytest.approx(list(theirs), abs=1e-9)
    means = outcome.means()
    assert means["<b>11"].low < means["10"].high  # only the pairing shows the gain
    for measure in "iou", "e1":
        assert [row[-1] for row in outcome.table(measure)[2:]] == ["better", "worse"]
    assert "over 12 people" in str(outcome)

    strangers = compare([replace(eye, person="") for eye in CONES], METHODS)
    _, low, high = strangers.differences()["<b>11"]
    assert high - low == pytest.approx(np.ptp(spread) / 2, rel=0.15)
    assert "over images" in str(strangers)


def test_it_shows_a_table_a_plot_and_where_the_methods_differ_most():
    outcome = compare(CONES, METHODS)
    page = outcome._repr_html_()
    assert page.count("<img") == 2
    assert "<td>&lt;b&gt;11</td>" in page
    assert [case.person for case in outcome.cases] == ["p0"] * 4 + ["p1"] * 2
    dots = [
        line.get_xdata()[0] for line in outcome.plot().axes[0].lines if line.get_marker() == "o"
    ]
    assert dots == [mean for mean, _, _ in outcome.means().values()]


def test_it_says_when_the_truth_cannot_see_what_differs():
    exact = list(synthetic.eyes("dev", 2))
    discs = [replace(eye, labels=eye.disc * np.uint8(2), exact=False) for eye in exact]
    blind = compare(discs, "zernike", alpha=[0.4, 0.1, 0.4])
    assert [row[-1] for row in blind.table()[2:]] == ["the truth cannot see it", "the same masks"]
    assert "100% of what differs" in str(blind)
    assert "what differs" not in str(compare(exact, "zernike", alpha=[0.4, 0.1]))


def test_it_reports_each_method_s_time(monkeypatch):
    clock = [0.0]

    def taking(seconds):
        def method(image):
            clock[0] += seconds
            return within(10)(image)

        return method

    monkeypatch.setattr(scoring, "time", SimpleNamespace(perf_counter=lambda: clock[0]))
    outcome = compare(CONES[:3], {"slow": taking(0.5), "fast": taking(0.125)})
    assert outcome.seconds() == {"slow": 0.5, "fast": 0.125}
    assert [row[1] for row in outcome.table()] == ["ms", "500", "125"]


def test_the_lessons_get_the_same_interval_when_people_gave_unequal_numbers():
    eyes = CONES[:3] + CONES[12:14]
    outcome = compare(eyes, {"a": within(2), "b": within(13)})
    a, b = ([scores.iou for scores in each.values()] for each in outcome.scores.values())
    lesson = people.paired_difference(a, b, [eye.person for eye in eyes])
    assert outcome.differences()["b"] == lesson[:3]
    assert lesson.high == 1


def test_thresholds_are_swept_for_the_methods_that_have_them():
    eyes = list(synthetic.eyes("dev", 2))
    outcome = compare(eyes, [within(9), "zernike"], tau=[0.02, 0.1], alpha=np.array([0.3, 0.5]))
    assert list(outcome.scores)[:2] == ["<lambda>", "zernike tau=0.02 alpha=0.3"]
    assert len(outcome.scores) == 5
    alone = evaluate(eyes, method="zernike", tau=0.1, alpha=0.3)
    assert outcome.scores["zernike tau=0.1 alpha=0.3"] == alone.scores
    assert list(compare(eyes, [within(8), within(9)]).scores) == ["<lambda>", "<lambda> (2)"]


@pytest.mark.parametrize(
    ("data", "methods", "options", "message"),
    [
        (CONES, "cnn", {}, "two or more"),
        (CONES, "cnn", {"tau": [0.1, 0.2]}, "no parameter 'tau'"),
        ("portrait", METHODS, {}, "no such folder"),
        ([np.zeros(SHAPE)], METHODS, {}, "not ndarray"),
        ([], METHODS, {}, "no eyes"),
        (CONES, [within(9), np.mean], {}, "mean failed on every eye"),
    ],
)
def test_what_cannot_be_compared_is_refused(data, methods, options, message):
    with pytest.raises(InputError, match=message):
        compare(data, methods, **options)


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for number, eye in enumerate(synthetic.eyes("dev", 3)):
        write_whole(f"set/images/{number}/L/01.png", encode_png(eye.image))
        write_whole(f"set/labels/{number}/L/01.png", encode_png(eye.labels))
    write_whole("mine.py", b"def dark(image):\n    return image[..., 0] < 60")
    command = "compare set --method cnn mine.py:dark --set confidence=0.3,0.9 --out report"
    assert main(command.split()) == 0
    assert "cnn confidence=0.9" in capsys.readouterr().out
    with (tmp_path / "report/summary.csv").open(encoding="utf-8-sig") as file:
        rows = {row["method"]: row for row in csv.DictReader(file) if row["measure"] == "iou"}
    gain = (
        evaluate("set", method="mine.py:dark").mean.iou - evaluate("set", confidence=0.3).mean.iou
    )
    assert float(rows["dark"]["difference"]) == pytest.approx(gain, abs=1e-6)
    assert read_image("report/plot.png").std() > 0
    assert main(["compare", "set", "--set", "jobs=1,2"]) == 2


def test_a_threshold_that_is_set_twice_is_swept(tmp_path, capsys):
    eye = synthetic.random_eye(0)
    write_whole(tmp_path / "images/a.png", encode_png(eye.image))
    write_whole(tmp_path / "labels/a.png", encode_png(eye.labels))
    assert main(["compare", str(tmp_path), "--set", "min_radius=5", "--set", "min_radius=9"]) == 0
    printed = capsys.readouterr().out
    assert "min_radius=5" in printed and "min_radius=9" in printed
