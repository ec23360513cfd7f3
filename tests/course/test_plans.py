"""A folder with only some lessons or no solutions, and the start page that shows its progress."""

import json
import re

import nbformat
import pytest

from iristeach import InputError
from iristeach.course import plans, progress
from iristeach.course.copies import lessons, student_copy, tags
from iristeach.tools.cli import main

FIRST, SECOND, FIFTH = (lessons()[n - 1].name for n in (1, 2, 5))


def lab(folder, *options):
    assert main(["lab", str(folder), "--copy-only", *map(str, options)]) == 0
    return sorted(path.name for path in folder.glob("*.ipynb"))


def text(path):
    return "\n".join(cell.source for cell in nbformat.read(path, 4).cells)


def write_into(path, exercise, **changes):
    notebook = nbformat.read(path, 4)
    cell = next(cell for cell in notebook.cells if f"\ncheck({exercise})" in cell.source)
    cell.source = re.sub("raise NotImplementedError.*", "return 'mine'", cell.source)
    cell.update(nbformat.from_dict(changes))
    nbformat.write(notebook, path)


@pytest.fixture
def plan(tmp_path):
    """A plan, as Notepad saves it, of lesson 5's first exercise and lesson 1's main path."""
    title = progress.lessons_in(tmp_path)[4].tasks[0].title
    words = f'title = "Día <1>"\r\n[lessons]\r\n5 = [{json.dumps(title)}]\r\n1 = []\r\n'
    (tmp_path / "plan.toml").write_bytes(words.encode("utf-8-sig"))
    return tmp_path / "plan.toml"


def test_a_plans_folder_needs_nothing_outside_it_and_remembers_its_choices(tmp_path, plan):
    folder = tmp_path / "course"
    files = lab(folder, "--plan", plan, "--no-solutions")
    assert files == [plans.START, FIRST, FIFTH]
    plan.unlink()
    (folder / FIRST).unlink()
    assert lab(folder) == files
    for file, following in (FIFTH, FIRST), (FIRST, plans.START):
        nbformat.validate(nbformat.read(folder / file, 4))
        words = text(folder / file)
        assert set(re.findall(r"\]\((\S+\.ipynb)", words)) <= set(files)
        assert re.findall(r"\*\*Next:\*\*.*\((.*)\)", words) == [following]
        assert "<summary>Solution" not in words and "<summary>Hint" in words
    fifth, first = progress.lessons_in(folder)
    assert fifth.waiting == fifth.tasks[:1] and fifth.sections == [fifth.tasks[0].title]
    assert first.waiting and "Día &lt;1&gt;" in progress.page(folder)


def test_a_change_of_plan_loses_no_work_and_leaves_no_unused_copy(tmp_path, plan):
    folder = tmp_path / "course"
    whole = lab(folder)
    first, second = (lesson.tasks[0].name for lesson in progress.lessons_in(folder)[:2])
    write_into(folder / FIRST, first)
    write_into(folder / SECOND, second)
    assert lab(folder, "--plan", plan, "--no-solutions") == [plans.START, FIRST, SECOND, FIFTH]
    assert [path.name for path in folder.glob("earlier/*/*.ipynb")] == [FIRST]
    assert lab(folder, "--plan", "all") == whole
    assert "<summary>Solution" not in text(folder / FIFTH)
    lab(folder, "--solutions")
    for file in FIRST, SECOND:
        assert "return 'mine'" in text(folder / file) and "<summary>Solution" in text(folder / file)


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("", r"needs a table \[lessons\]"),
        ("lessons = [1]", r"needs a table \[lessons\]"),
        ("[lessons]\n99 = []", "a number from 1 to"),
        ("[lessons]\n1 = 'Quiz'", r"NUMBER = \[sections\]"),
        ("[lessons]\n1 = ['Quizz']", "lesson 1 has no section 'Quizz', only .*'Quiz'"),
        ("titel = ''\n[lessons]\n1 = []", "titel"),
        ("[lessons\n", "line 1"),
    ],
)
def test_a_faulty_plan_is_refused_before_anything_is_written(tmp_path, words, says):
    (tmp_path / "mine.toml").write_text(words, "utf-8")
    with pytest.raises(InputError, match=rf"mine\.toml: not a plan: .*{says}"):
        plans.choose(tmp_path / "course", str(tmp_path / "mine.toml"), None)
    assert not (tmp_path / "course").exists()


@pytest.mark.parametrize("name", ["one-lab", "one-week", "two-weeks"])
def test_the_kits_plans_go_from_a_photograph_to_a_decision(tmp_path, name):
    files = lab(tmp_path, "--plan", name)  # which refuses a section that no lesson has
    plan, done = plans.of_folder(tmp_path), []
    for file in files[1:]:
        sections, heading = plan.lessons[str(int(file[:2]))], ""
        for cell in nbformat.read(tmp_path / file, 4).cells:
            heading = [heading, *re.findall(r"(?m)^## (.*)", cell.source)][-1]
            if heading == progress.OPTIONAL:
                break
            if cell.cell_type == "code" and (plans.STAR in heading or not sections):
                done.append(cell.source)
    explorers = "\n".join(code.partition("Explorer(")[2] for code in done)
    assert all(slider in explorers for slider in ("tau", "alpha", "eps_iris"))
    assert any("try_out(" in code for code in done), "the student writes a step of a paper"
    assert {"1", "21", "23"} <= set(plan.lessons)


def test_an_unknown_plan_or_a_damaged_choice_is_named(tmp_path):
    with pytest.raises(InputError, match="no plan 'one-year'"):
        plans.read("one-year")
    (tmp_path / plans.CHOICES).write_text("{", "utf-8")
    with pytest.raises(InputError, match=r"course\.json: damaged"):
        plans.of_folder(tmp_path)


def test_the_start_page_follows_the_student(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lab(tmp_path)
    nbformat.validate(nbformat.read(plans.START, 4))
    first, second, *_ = listed = progress.lessons_in(tmp_path)
    assert [lesson.file for lesson in listed] == [lesson.name for lesson in lessons()]
    tasks = [task for lesson in listed for task in lesson.tasks]
    assert all(task.state == "open" and task.name in progress.page(tmp_path) for task in tasks[::9])
    assert progress.next_lesson(listed) == first

    for task in first.waiting:
        progress.record(task.name, "right")
    assert progress.next_lesson(progress.lessons_in(tmp_path)).file == SECOND

    # With no verdict on record, the saved notebook tells.
    one, other = (task.name for task in second.tasks[:2])
    right = {"output_type": "display_data", "data": {"text/plain": f"right: {one} works"}}
    write_into(tmp_path / SECOND, one, outputs=[right | {"metadata": {}}])
    write_into(tmp_path / SECOND, other)
    assert [t.state for t in progress.lessons_in(tmp_path)[1].tasks[:2]] == ["solved", "started"]

    progress.record(listed[4].tasks[0].name, "wrong")  # the student has skipped ahead
    assert progress.next_lesson(progress.lessons_in(tmp_path)).file == FIFTH


def test_notes_on_the_start_page_are_kept(tmp_path):
    lab(tmp_path)
    lab(tmp_path)
    assert not (tmp_path / "earlier").exists()
    notebook = nbformat.read(tmp_path / plans.START, 4)
    notebook.cells.append(nbformat.v4.new_markdown_cell("my note"))
    nbformat.write(notebook, tmp_path / plans.START)
    lab(tmp_path)
    assert "my note" in text(next(tmp_path.glob("earlier/*.ipynb")))


def test_hidden_cells_are_folded_on_colab_too():
    cells = [cell for cell in student_copy(lessons()[0])["cells"] if "hide-input" in tags(cell)]
    assert cells and all(cell["metadata"]["cellView"] == "form" for cell in cells)
    assert all(cell["source"].startswith("# @title ") for cell in cells)
