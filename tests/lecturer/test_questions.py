import base64
import json
import re
import zipfile
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from matplotlib.backend_bases import FigureCanvasBase

from iristeach import InputError
from iristeach.course import plans
from iristeach.tools.cli import main
from iristeach_lecturer.questions.bank import SECTIONS, choose, questions

BANK = questions()
ROOT = Path(__file__).parents[2]
LESSONS = sorted(ROOT.glob("notebooks/[0-9]*.ipynb"))
TITLE = '<script>"A/B" & ]]> Prüfung</script>'
ASKED = "02-iou-of-squares", "02-pooled-pixels", "17-paired-interval"


def read_html(text):
    """Return a page's text, and the attributes of each of its tags."""
    page, texts, tags = HTMLParser(), [], []
    page.handle_data = texts.append
    page.handle_starttag = lambda tag, values: tags.append({"tag": tag, **dict(values)})
    page.feed(text)
    return "".join(texts), tags


@pytest.fixture(scope="module")
def exam(tmp_path_factory):
    out = tmp_path_factory.mktemp("exam")
    options = "--out", str(out), "--seed", "987654", "--title", TITLE, "--only", *ASKED
    assert main(["questions", *options]) == 0
    return out, [question.task(987654) for question in choose(0, only=ASKED)]


def test_the_bank_covers_every_lesson_kind_and_difficulty():
    assert len({question.name for question in BANK}) == len(BANK) >= 60
    assert f"has {len(BANK)} questions" in (ROOT / "docs/questions.md").read_text("utf-8")
    assert {question.lesson for question in BANK} == set(range(1, 26))
    for field in "kind", "difficulty":
        counts = Counter(getattr(question, field) for question in BANK)
        assert len(counts) == 3 and min(counts.values()) >= 10


@pytest.mark.parametrize(
    "question", [q for q in BANK if q.kind != "argument"], ids=lambda q: q.name
)
def test_the_working_by_hand_arrives_at_the_packages_answer(question, monkeypatch):
    monkeypatch.setattr(FigureCanvasBase, "print_figure", lambda _, png, **how: png.write(b"png"))
    tasks = [question.task(seed) for seed in range(6)]
    for task in tasks:
        by_hand = re.search(r"(-?\d+(\.\d+)?)\.$", task.steps[-1])[1]
        assert float(task.limits[0]) <= float(by_hand) <= float(task.limits[1]), task.steps
        assert bool(task.picture) == bool(task.alt) == (question.kind == "reading")
        assert not re.search(r"\d\.\d{6}|np\.|nan", " ".join([task.text, *task.steps]))
    assert len({task.value for task in tasks}) > 1
    assert len({task.points for task in tasks}) == 1
    assert question.task(0) == tasks[0]


def test_no_argument_is_in_a_lesson():
    def phrases(text):
        words = re.findall(r"\w+", text.lower())
        return {tuple(words[start : start + 10]) for start in range(len(words) - 9)}

    cells = [cell for path in LESSONS for cell in json.loads(path.read_bytes())["cells"]]
    taught = phrases(" ".join("".join(cell["source"]) for cell in cells))
    for question in choose(0, kind=["argument"]):
        assert not phrases(question.task(0).text) & taught, question.name


def test_a_choice_meets_its_conditions_and_spreads_over_the_lessons():
    drawn = [choose(seed, [2, 5, 21], ["easy", "medium"], count=6) for seed in range(5)]
    for chosen in drawn:
        assert Counter(question.lesson for question in chosen) == {2: 2, 5: 2, 21: 2}
        assert "hard" not in {question.difficulty for question in chosen}
    assert len({tuple(question.name for question in chosen) for chosen in drawn}) > 1
    for wanted, cause in [
        ({"lessons": [26]}, "no lesson 26"),
        ({"only": ["02-typo"]}, "no question '02-typo'"),
        ({"lessons": [9], "count": 5}, "from 1 to 1"),
        ({"lessons": [9], "kind": ["reading"]}, "no question meets"),
    ]:
        with pytest.raises(InputError, match=cause):
            choose(0, **wanted)


def test_a_plan_gives_the_questions_of_its_lessons(capsys):
    assert main(["questions", "--list", "--plan", "one-lab"]) == 0
    lessons = {int(line[:2]) for line in capsys.readouterr().out.splitlines()[1:]}
    assert lessons == {1, 15, 21, 23}


def test_a_plan_asks_nothing_about_a_section_that_it_skips():
    one_week = plans.read("one-week").lessons
    asked = {question.name for question in choose(0, plan=one_week)}
    assert {"15-pale-lashes", "23-no-false-match"} <= asked
    assert not {"06-skin-rate", "23-either-eye", "22-separation"} & asked
    assert "06-skin-rate" in {question.name for question in choose(0, [6], plan=one_week)}
    for question in choose(0, only=SECTIONS):
        assert f"## {SECTIONS[question.name]}" in LESSONS[question.lesson - 1].read_text("utf-8")


def test_only_the_key_has_the_answers_and_the_seed(exam):
    out, tasks = exam
    (paper, tags), (key, _) = (
        read_html((out / name).read_text("utf-8")) for name in ("exam.html", "key.html")
    )
    assert TITLE in paper and "script" not in {tag["tag"] for tag in tags}
    assert "8 points" in paper and "987654" in key and "987654" not in paper
    for task in tasks:
        assert task.text in paper and task.text in key
        assert all(step in key and step not in paper for step in task.steps)
        assert not task.value or (f"Answer: {task.value}" in key and task.value not in paper)


def test_the_moodle_quiz_has_what_its_importer_reads(exam):
    out, tasks = exam
    category, *entries = ElementTree.parse(out / "moodle.xml").getroot()
    assert re.split("(?<!/)/(?!/)", category.findtext("category/text"))[2:] == [
        TITLE.replace("/", "//")
    ]
    assert [entry.get("type") for entry in entries] == ["numerical", "essay", "numerical"]
    for entry, task in zip(entries, tasks, strict=True):
        assert read_html(entry.findtext("questiontext/text"))[0].strip() == task.text
        assert read_html(entry.findtext("generalfeedback/text"))[0] == "".join(task.steps)
        assert entry.findtext("defaultgrade") == str(task.points)
        assert entry.findtext("answer[@fraction='100']/text", "") == task.value
        assert float(entry.findtext("answer/tolerance", "0")) == task.tolerance
    file, (_, tags) = entries[0].find("questiontext/file"), read_html(entries[0][1][0].text)
    assert tags[-1]["src"] == f"@@PLUGINFILE@@/{file.get('name')}"
    assert base64.b64decode(file.text).startswith(b"\x89PNG")


def test_the_canvas_package_is_whole_and_marks_by_the_keys_limits(exam):
    out, tasks = exam
    with zipfile.ZipFile(out / "canvas.zip") as archive:
        manifest = ElementTree.fromstring(archive.read("imsmanifest.xml"))
        quiz, picture = (file.get("href") for file in manifest.findall(".//{*}file"))
        assert set(archive.namelist()) == {"imsmanifest.xml", quiz, picture}
        assert archive.read(picture) == tasks[0].picture
        (assessment,) = ElementTree.fromstring(archive.read(quiz))
    assert assessment.get("title") == TITLE
    assert f'src="%24IMS-CC-FILEBASE%24/{picture}"' in assessment.findtext(".//{*}mattext")
    for item, task in zip(assessment.findall(".//{*}item"), tasks, strict=True):
        kind, points = (entry.text for entry in item.findall(".//{*}fieldentry"))
        assert (kind == "essay_question", int(points)) == (not task.value, task.points)
        assert read_html(item.findtext(".//{*}mattext"))[0].strip() == task.text
        if task.value:
            low, high = (float(item.findtext(f".//{{*}}{end}")) for end in ("vargte", "varlte"))
            assert ((low + high) / 2, (high - low) / 2) == pytest.approx(
                (float(task.value), task.tolerance)
            )


def test_the_key_of_an_earlier_exam_is_never_replaced(exam, capsys):
    out, _ = exam
    before = {path: path.read_bytes() for path in out.iterdir()}
    again = ["questions", "--out", str(out), "--title", TITLE, "--only", *ASKED]
    assert main([*again, "--seed", "987654"]) == 0
    assert main(again) == 2 and "already exists" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in out.iterdir()} == before
