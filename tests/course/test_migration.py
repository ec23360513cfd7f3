"""What `iristeach lab` does to a student's folder, beginning with those that releases made.

The tests take today's exercises from the lessons as they find them, so a lesson may change.
"""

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
from iristeach.course import answers, assembly, plans, progress, slicing
from iristeach.course.commands import lab
from iristeach.course.copies import lessons, student_copy
from iristeach.course.migration import update

STORED = Path(__file__).parents[1] / "stored"
FIRST, SECOND = (lesson.name for lesson in lessons()[:2])
HOMES = {
    name: lesson.name
    for lesson in lessons()
    for name in student_copy(lesson)["metadata"]["iristeach"]["exercises"]
}
ONE, OTHER = (next(name for name in HOMES if HOMES[name] == file) for file in (FIRST, SECOND))


@pytest.fixture(params=["student-copies-0.1.0.zip", "student-folder-0.2.0.zip"])
def old(request, tmp_path):
    with ZipFile(STORED / request.param) as files:
        files.extractall(tmp_path / "курс 1")
    return tmp_path / "курс 1"


def solve(path, name, body, own_cell="", magic=""):
    notebook = nbformat.read(path, 4)
    place = next(n for n, cell in enumerate(notebook.cells) if f"\ncheck({name})" in cell.source)
    cell = notebook.cells[place]
    cell.source = magic + re.sub("raise NotImplementedError.*", body, cell.source)
    notebook.cells.insert(place, nbformat.v4.new_code_cell(own_cell))
    nbformat.write(notebook, path)


def solve_all(folder):
    """Paste each folded solution into its exercise, and return the exercises' names."""
    names = set()
    for path in folder.glob("*.ipynb"):
        notebook = nbformat.read(path, 4)
        cells = [c for c in notebook.cells if c.cell_type == "code" or "Solution</" in c.source]
        for cell, fold in pairwise(cells):
            if found := re.search(r"Solution</summary>\s*```python\n(.*)```", fold.source, re.S):
                names.add(name := re.findall(r"(?m)^check\((\w+)\)", cell.source)[0])
                cell.source = f"{found[1]}\ncheck({name})"
        nbformat.write(notebook, path)
    return names


def make_older(path, **stamp):
    notebook = json.loads(path.read_bytes())
    notebook["metadata"]["iristeach"] |= {"edition": "an earlier one"} | stamp
    path.unlink()
    path.with_name(stamp.get("file", path.name)).write_text(json.dumps(notebook), "utf-8")


def function(path, name):
    """Return an answer as its notebook defines it. All else in its cell must run too."""
    cells = answers.code_cells(path)
    cell = next(cell for cell in cells if f"def {name}(" in cell)
    exec(slicing.program(cells, name), names := {"check": id, "__name__": "__main__"})
    exec(cell, names)
    return names[name]


def contents(folder, pattern="*.ipynb"):
    return {path.name: path.read_bytes() for path in folder.glob(pattern)}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # as in a notebook, 0 / 0 may be NaN
def test_a_releases_folder_is_kept_whole_and_its_right_answers_stay_right(old, capsys):
    solved = solve_all(old)
    own = {"01_the_problem-Copy1.ipynb": (old / FIRST).read_bytes()}
    (old / next(iter(own))).write_bytes((old / FIRST).read_bytes())
    before, steps = contents(old), contents(old, "my_steps/*")
    with_work = {name: data for name, data in before.items() if b"Solution</" in data}

    lab(old, None, None, copy_only=True)

    (earlier,) = (old / "earlier").iterdir()
    assert with_work.items() - own.items() <= contents(earlier).items()
    assert set(contents(old)) == {*own, plans.START, *(lesson.name for lesson in lessons())}
    assert own.items() <= contents(old).items() and contents(old, "my_steps/*") == steps
    said = capsys.readouterr().out
    assert len(solved) >= 32 and set(re.findall(r"your answer to (\w+)", said)) == solved
    carried = dict(re.findall(r"answer to (\w+) was carried over into (\S+ipynb)", said))
    assert carried == {name: HOMES[name] for name in solved & set(HOMES)} != {}
    assert all(line.strip() in progress.page(old) for line in said.splitlines()[:-1])
    wrong = {}
    for name, file in carried.items():
        check = import_module(f"iristeach.course.checks.lesson{file[:2]}").check
        try:
            if (verdict := check(function(old / file, name), name)).state != "right":
                wrong[name] = verdict.message
        except Exception as error:
            wrong[name] = repr(error)
    assert not wrong, "an exercise whose signature or meaning changes needs a new name"

    after = contents(old)
    assert update(old) == [] and contents(old) == after


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_the_steps_that_0_2_0_kept_are_still_assembled(tmp_path, monkeypatch):
    with ZipFile(STORED / "student-folder-0.2.0.zip") as files:
        files.extractall(tmp_path)
    update(tmp_path)
    monkeypatch.chdir(tmp_path)
    kept = {file.stem.partition("_")[2] for file in Path("my_steps").iterdir()}
    exercises = {e.name: e for m in ("li2010", "tan2011-svm") for e in assembly.main_exercises(m)}
    found = {name: assembly._answer_to(exercises[name])[1] for name in kept & set(exercises)}
    assert found and {n: said for n, said in found.items() if "**you**" not in said} == {}


def test_an_answer_moves_with_its_helpers_and_other_lessons_are_left_alone(tmp_path):
    assert update(tmp_path) == []
    solve(tmp_path / FIRST, ONE, "return (unfinished")
    helpers = "from iristeach.geometry import Circle\ndef twice(r):\n    return 2 * r\n1 / 0"
    solve(tmp_path / SECOND, OTHER, "return twice(Circle(0, 0, 21).r)  # ώρα", helpers, "%%time\n")
    mine = (tmp_path / FIRST).read_bytes()
    for name in SECOND, "19_since_renamed.ipynb":  # twice in one day
        make_older(tmp_path / SECOND, file=name)
        assert len(update(tmp_path)) == 2
        answer = function(tmp_path / SECOND, OTHER)
        assert answer(*range(answer.__code__.co_argcount)) == 42
    assert len(list(tmp_path.glob("earlier/*/*.ipynb"))) == 2
    assert (tmp_path / FIRST).read_bytes() == mine
    nbformat.validate(nbformat.read(tmp_path / SECOND, 4))

    make_older(tmp_path / FIRST)
    os.utime(tmp_path / FIRST, (2e9, 2e9))
    update(tmp_path)
    assert any("return (unfinished" in code for code in answers.code_cells(tmp_path / FIRST))
    assert (tmp_path / FIRST).stat().st_mtime == 2e9


def test_an_answer_with_no_exercise_to_go_to_is_named(tmp_path):
    update(tmp_path)
    solve(path := tmp_path / FIRST, ONE, "return 1")
    path.write_text(re.sub(rf"\b{ONE}\b", "gone", path.read_text("utf-8")), "utf-8")
    assert "gone stays there, as your course no longer has it" in update(tmp_path)[1]


def test_damaged_and_worked_files_are_not_lost(tmp_path):
    (tmp_path / FIRST).write_text("my work", "utf-8")
    (tmp_path / SECOND).write_bytes(worked := lessons()[1].read_bytes())
    assert "could not be read" in update(tmp_path)[1]
    assert next(tmp_path.glob("earlier/*/*.ipynb")).read_text("utf-8") == "my work"
    assert (tmp_path / SECOND).read_bytes() == worked
    assert b"BEGIN SOLUTION" not in (tmp_path / FIRST).read_bytes()
    with pytest.raises(InputError, match="cannot be written"):
        update(tmp_path / FIRST)


def test_nothing_is_replaced_unless_it_could_be_kept(old):
    solve_all(old)
    (old / "earlier").write_text("a file in the folder's way", "utf-8")
    before = contents(old)
    with pytest.raises(InputError, match="cannot be written"):
        update(old)
    assert contents(old) == before


def test_the_lab_and_the_start_page_need_no_numpy():
    code = "import sys, iristeach.course.migration; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_first_cell_says_what_to_install():
    code = "import sys; sys.modules['iristeach'] = None\n" + answers.code_cells(lessons()[0])[0]
    stopped = subprocess.run([sys.executable, "-c", code], capture_output=True, check=False)
    assert b"%pip install" in stopped.stderr.splitlines()[-1]
