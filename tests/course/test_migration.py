"""What `iristeach lab` does to a student's folder, beginning with copies that 0.1.0 made."""

import json
import os
import re
import subprocess
import sys
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest

from iristeach import InputError
from iristeach.course import answers, lab, slicing
from iristeach.course.checks import lesson01, lesson20
from iristeach.course.commands import lab as lab_command
from iristeach.course.copies import lessons
from iristeach.course.migration import update

FIRST, PHOTOGRAPH = "01_the_problem.ipynb", "20_your_photograph.ipynb"
FARTHEST = "return IRIS_MM * focal_mm * width / (36 * pixels) / thousand()  # ώρα"


@pytest.fixture
def old(tmp_path):
    with ZipFile(Path(__file__).parents[1] / "stored" / "student-copies-0.1.0.zip") as copies:
        copies.extractall(tmp_path / "курс 1")
    return tmp_path / "курс 1"


def solve(path, name, body, own_cell="", saved=None):
    notebook = nbformat.read(path, 4)
    place = next(n for n, cell in enumerate(notebook.cells) if f"\ncheck({name})" in cell.source)
    cell = notebook.cells[place]
    cell.source = re.sub("raise NotImplementedError.*", body, cell.source)
    notebook.cells.insert(place, nbformat.v4.new_code_cell(own_cell))
    nbformat.write(notebook, path)
    if saved:
        os.utime(path, (saved, saved))


def verdict(check, path, name):
    exec(slicing.program(answers.code_cells(path), name), names := {})
    return check(names[name], name).state


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.ipynb")}


def test_old_files_are_kept_whole_and_answers_follow_their_exercises(old, capsys):
    helpers = "IRIS_MM = 11.7\ndef thousand():\n    return 1000\nprint('a note to myself')"
    solve(old / "15_your_photograph.ipynb", "farthest", FARTHEST, helpers, saved=2e9)
    body = "return Circle(*limbus).mask(shape) & ~Circle(*pupil).mask(shape)"
    solve(old / FIRST, "ring", body, "from iristeach.geometry import Circle")
    solve(old / FIRST, "edge_step", "return (unfinished")
    (old / "05_hough_voting-Copy1.ipynb").write_bytes((old / "05_hough_voting.ipynb").read_bytes())
    before = contents(old)

    lab_command(old, copy_only=True)

    own = {"05_hough_voting-Copy1.ipynb": before.pop("05_hough_voting-Copy1.ipynb")}
    (earlier,) = (old / "earlier").iterdir()
    assert contents(earlier) == before
    assert set(contents(old)) == {*own, *(lesson.name for lesson in lessons())}
    assert own.items() <= contents(old).items()
    assert verdict(lesson20.check, old / PHOTOGRAPH, "farthest") == "right"
    assert verdict(lesson20.check, old / PHOTOGRAPH, "hide_irises") == "blank"
    assert verdict(lesson01.check, old / FIRST, "ring") == "right"
    assert any("return (unfinished" in code for code in answers.code_cells(old / FIRST))
    said = capsys.readouterr().out
    assert str(earlier) in said and f"farthest was carried over into {PHOTOGRAPH}" in said
    assert said.count("your answer") == 3
    assert lab.last_used(old) == PHOTOGRAPH
    nbformat.validate(nbformat.read(old / PHOTOGRAPH, 4))

    after = contents(old)
    assert update(old) == [] and contents(old) == after


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # as in a notebook, 0 / 0 may be NaN
def test_a_right_answer_to_an_exercise_that_kept_its_name_is_still_right(old):
    for path in old.glob("*.ipynb"):
        notebook = nbformat.read(path, 4)
        for cell, hint in pairwise(notebook.cells):
            if found := re.search(r"Solution</summary>\s*```python\n(.*)```", hint.source, re.S):
                cell.source = found[1] + cell.source.splitlines()[-1]
        nbformat.write(notebook, path)
    said = "\n".join(update(old))
    carried = re.findall(r"answer to (\w+) was carried over into (\S+ipynb)", said)
    assert said.count("your answer") == 32 and len(carried) >= 16
    states = {}
    for name, file in carried:
        check = import_module(f"iristeach.course.checks.lesson{file[:2]}").check
        states[name] = verdict(check, old / file, name)
    assert {name: state for name, state in states.items() if state != "right"} == {}


def test_a_later_change_is_migrated_too_and_other_lessons_are_left_alone(tmp_path):
    assert update(tmp_path) == [] and lab.last_used(tmp_path) == FIRST
    solve(tmp_path / FIRST, "ring", "return 1")
    solve(tmp_path / PHOTOGRAPH, "farthest", FARTHEST, "IRIS_MM, thousand = 11.7, lambda: 1e3")
    mine = (tmp_path / FIRST).read_bytes()
    for name in PHOTOGRAPH, "19_since_renamed.ipynb":  # twice in one day
        notebook = json.loads((tmp_path / PHOTOGRAPH).read_bytes())
        notebook["metadata"]["iristeach"] |= {"edition": "an earlier one", "file": name}
        (tmp_path / PHOTOGRAPH).unlink()
        (tmp_path / name).write_text(json.dumps(notebook), "utf-8")
        assert len(update(tmp_path)) == 2
        assert verdict(lesson20.check, tmp_path / PHOTOGRAPH, "farthest") == "right"
    assert len(list(tmp_path.glob("earlier/*/*.ipynb"))) == 2
    assert (tmp_path / FIRST).read_bytes() == mine


def test_an_answer_with_no_exercise_to_go_to_is_named(tmp_path):
    update(tmp_path)
    solve(tmp_path / FIRST, "ring", "return 1")
    (tmp_path / FIRST).write_bytes(re.sub(rb"\bring\b", b"hoop", (tmp_path / FIRST).read_bytes()))
    assert "hoop stays there, as that exercise has gone" in update(tmp_path)[1]


def test_damaged_and_worked_files_are_not_lost(tmp_path):
    (tmp_path / FIRST).write_text("my work", "utf-8")
    (tmp_path / PHOTOGRAPH).write_bytes(worked := lessons()[0].with_name(PHOTOGRAPH).read_bytes())
    assert "could not be read" in update(tmp_path)[1]
    assert next(tmp_path.glob("earlier/*/*")).read_text("utf-8") == "my work"
    assert (tmp_path / PHOTOGRAPH).read_bytes() == worked
    assert b"BEGIN SOLUTION" not in (tmp_path / FIRST).read_bytes()
    with pytest.raises(InputError, match="cannot be written"):
        update(tmp_path / FIRST)


def test_nothing_is_replaced_unless_it_could_be_kept(old):
    (old / "earlier").write_text("a file in the folder's way", "utf-8")
    before = contents(old)
    with pytest.raises(InputError, match="cannot be written"):
        update(old)
    assert contents(old) == before


def test_the_lab_starts_without_numpy():
    code = "import sys, iristeach.course.lab; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_first_cell_says_what_to_install():
    code = "import sys; sys.modules['iristeach'] = None\n" + answers.code_cells(lessons()[0])[0]
    stopped = subprocess.run([sys.executable, "-c", code], capture_output=True, check=False)
    assert b"%pip install" in stopped.stderr.splitlines()[-1]
