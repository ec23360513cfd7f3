"""What every lesson must contain. notebooks/conftest.py runs them."""

import ast
import re
import runpy
import tomllib
from collections import Counter
from importlib import import_module
from itertools import takewhile
from pathlib import Path

import nbformat
import pytest

from iristeach.course.copies import CHECK, SOLUTION, lessons, student_copy, tags

survivors = runpy.run_path(str(Path(__file__).with_name("mutants.py")))["survivors"]

LESSONS = lessons()
METHOD_LESSONS = {*range(3, 9), *range(10, 16)}
BUILDING_LESSONS = {9, 16}
PARTS = {
    "a time estimate": r"\*\*Time:\*\* .*minutes",
    "objectives": r"\*\*You will be able to\*\*",
    "a question to predict": r"\*\*Predict",
    "a case that fails": r"(?m)^## Where .*fail",
    "a take-away": r"(?m)^## Take-away",
    "a quiz": r"(?m)^## Quiz",
    "two references, with their years": r"(?ms)^## Further reading(.*?^- .*?(19|20)\d\d){2}",
    "the photographs' credit": r"DeBruine and Jones|Tyszka",
}
QUESTION = re.compile(r"\*\*(?:Predict|Question)")


@pytest.fixture(params=LESSONS, ids=lambda path: path.stem)
def path(request):
    return request.param


@pytest.fixture
def notebook(path):
    return nbformat.read(path, as_version=4)


@pytest.fixture
def check(path):
    return import_module(f"iristeach.course.checks.lesson{path.name[:2]}").check


def sources(notebook, kind):
    return [cell.source for cell in notebook.cells if cell.cell_type == kind]


def joined(notebook, kind):
    return "\n".join(sources(notebook, kind))


def sections(notebook):
    """Group the cells by the last heading of the second level that each holds or follows."""
    found, heading = {}, ""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            heading = [heading, *re.findall(r"(?m)^## (.*)", cell.source)][-1]
        found.setdefault(heading, []).append(cell)
    return found


def solution_lines(code):
    lines = "".join(found[2] for found in SOLUTION.finditer(code)).splitlines()
    return sum(bool(line.strip()) and not line.strip().startswith("#") for line in lines)


def test_it_is_stored_clean(notebook):
    nbformat.validate(notebook)
    assert set(notebook.metadata) <= {"kernelspec", "language_info"}
    assert notebook.metadata.kernelspec.name == "python3"
    for cell in notebook.cells:
        assert not (cell.get("outputs") or cell.get("execution_count") or cell.get("attachments"))
        assert cell.id.startswith("cell-"), "by which `lab` tells our cells from a student's"


def test_it_has_every_part(path, notebook):
    prose = joined(notebook, "markdown")
    assert prose.startswith(f"# {int(path.name[:2])}. ")
    assert [part for part, pattern in PARTS.items() if not re.search(pattern, prose)] == []
    assert sources(notebook, "code")[0] == sources(nbformat.read(LESSONS[0], 4), "code")[0]


def test_its_links_resolve(path, notebook):
    links = re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", joined(notebook, "markdown"))
    assert set(links) <= {lesson.name for lesson in LESSONS}, "a student has only the lessons"
    for following in LESSONS[LESSONS.index(path) + 1 :][:1]:
        assert f"]({following.name})" in notebook.cells[-1].source


def test_each_question_has_a_folded_answer(notebook):
    for heading, cells in sections(notebook).items():
        prose = "\n".join(c.source for c in cells if c.cell_type == "markdown" and not tags(c))
        code = "\n".join(c.source for c in cells if c.cell_type == "code")
        answers = [cell.source for cell in cells if "answer" in tags(cell)]
        assert len(answers) == len(QUESTION.findall(prose)), heading
        assert answers or not re.search(r"\b(Explorer|Uploader|workbench)\(", code), heading
        assert all(len(answer.split()) >= 20 for answer in answers), f"explain, in {heading}"
    quiz = sections(notebook)["Quiz"]
    assert sum("answer" in tags(cell) for cell in quiz) >= 2


def test_a_double_click_on_a_fold_gives_nothing_else_away(path):
    for cell in student_copy(path)["cells"]:
        if cell["cell_type"] == "markdown" and "<details" in cell["source"]:
            assert cell["source"].startswith("<details>") and cell["source"].endswith("</details>")
            assert cell["source"].count("<details") == 1
            assert cell["metadata"]["editable"] is False


def test_regression_checks_are_out_of_sight(path, notebook):
    assert any("regression" in tags(cell) for cell in notebook.cells), "check what the prose says"
    for cell in student_copy(path)["cells"]:
        if cell["cell_type"] == "code":
            assert not re.search(r"(?m)^\s*(assert |np\.testing\.)", cell["source"])


def test_each_exercise_has_a_check_a_hint_and_a_hidden_solution(path, notebook, check):
    student = nbformat.from_dict(student_copy(path))
    nbformat.validate(student)
    assert "SOLUTION" not in joined(student, "code")
    worked = [cell for cell in notebook.cells if SOLUTION.search(cell.source)]
    checked = sorted(CHECK.findall(cell.source) for cell in worked)
    assert checked == sorted([name] for name in check.exercises)
    assert worked or int(path.name[:2]) in BUILDING_LESSONS
    ids = [cell.id for cell in student.cells]
    for cell in worked:
        blank, hint = student.cells[ids.index(cell.id) :][:2]
        name = CHECK.findall(cell.source)[0]
        assert name in [getattr(node, "name", "") for node in ast.parse(cell.source).body]
        assert "raise NotImplementedError" in blank.source and "hint" in tags(hint)
        solution = student.cells[ids.index(f"{cell.id}-solution")]
        assert SOLUTION.search(cell.source)[2].rstrip() in solution.source


def test_a_method_lesson_has_the_student_write_a_step(path, notebook, check):
    code = sources(notebook, "code")
    main = [name for name, exercise in check.exercises.items() if exercise.methods]
    assert main or int(path.name[:2]) not in METHOD_LESSONS
    lengths = [solution_lines(c) for c in code if set(CHECK.findall(c)) & set(main)]
    assert not main or 10 <= max(lengths) <= 30
    for name in main:
        assert re.search(rf"try_out\(\s*check,\s*{name}\b", "\n".join(code)), name


def test_its_checks_refuse_every_mutation_of_the_solutions(path, notebook, check):
    code, news = sources(notebook, "code"), []
    table = Path(__file__).with_name("equivalent") / f"lesson{path.name[:2]}.toml"
    equivalent = tomllib.loads(table.read_text(encoding="utf-8")) if table.exists() else {}
    assert set(equivalent) <= set(check.exercises)
    for name, exercise in check.exercises.items():
        passed, exempt = survivors(exercise, code), set(equivalent.get(name, {}))
        news += [f"{name} passes {m!r}" for m in sorted(passed - exempt)]
        news += [f"{name} need not exempt {m!r}" for m in exempt - passed]
    assert not news, "\n".join(["Add a case, or exempt what is right too:", *news])


def main_path(notebook):
    """Return the cells before Going further, or else before the references."""
    end = re.compile(r"(?m)^## (Going further|Further reading)")
    return list(takewhile(lambda cell: not end.search(cell.source), notebook.cells))


def test_the_main_path_is_whole(path, notebook, check):
    cells = main_path(notebook)
    text = "\n".join(cell.source for cell in cells)
    assert all(re.search(rf"(?m)^## {part}", text) for part in ("Where", "Take-away", "Quiz"))
    steps = {name for name, each in check.exercises.items() if each.methods}
    lengths = [solution_lines(c.source) for c in cells if steps & set(CHECK.findall(c.source))]
    assert not steps or max(lengths) >= 10, "the main exercise belongs on the main path"
    if int(path.name[:2]) in METHOD_LESSONS | BUILDING_LESSONS:
        assert "diagrams.paper(" in text
        assert "switches=" not in text and "ladder.rung(" not in text, "these go further"


def test_it_uses_the_fields_own_words(notebook):
    assert not re.findall(r"(?i)\b(?:rungs?|ladders?)\b", joined(notebook, "markdown"))


def test_the_main_paths_can_be_finished():
    cells = [cell for path in LESSONS[:22] for cell in main_path(nbformat.read(path, 4))]
    assert sum(len(c.source.split()) for c in cells if c.cell_type == "markdown") <= 45_000


def test_the_course_as_a_whole():
    code = "\n".join(joined(nbformat.read(path, 4), "code") for path in LESSONS)
    assert [int(path.name[:2]) for path in LESSONS] == list(range(1, 26))
    assert solution_lines(code) >= 400
    repeated = [name for name, count in Counter(CHECK.findall(code)).items() if count > 1]
    assert not repeated, "`lab` finds a student's answer by the exercise's name"
