"""What every lesson must contain. notebooks/conftest.py runs them."""

import re

import nbformat
import pytest

from iristeach.course.lab import SOLUTION, lessons, student_copy

LESSONS = lessons()
PARTS = {
    "a time estimate": r"\*\*Time:\*\* .*minutes",
    "objectives": r"\*\*You will be able to\*\*",
    "an equation": r"\$\$",
    "a question to predict": r"\*\*Predict",
    "a case that fails": r"(?m)^## Where .*fail",
    "a take-away": r"(?m)^## Take-away",
    "the photographs' credit": r"DeBruine and Jones",
}


@pytest.fixture(params=LESSONS, ids=lambda path: path.stem)
def path(request):
    return request.param


@pytest.fixture
def notebook(path):
    return nbformat.read(path, as_version=4)


def joined(notebook, kind):
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == kind)


def test_it_is_stored_clean(notebook):
    nbformat.validate(notebook)
    assert set(notebook.metadata) <= {"kernelspec", "language_info"}
    assert notebook.metadata.kernelspec.name == "python3"
    for cell in notebook.cells:
        assert not (cell.get("outputs") or cell.get("execution_count") or cell.get("attachments"))


def test_it_has_every_part(path, notebook):
    prose, code = joined(notebook, "markdown"), joined(notebook, "code")
    assert prose.startswith(f"# {int(path.name[:2])}. ")
    assert [part for part, pattern in PARTS.items() if not re.search(pattern, prose)] == []
    assert re.search(r"(?m)^\s*(assert |np\.testing\.assert)", code), "compare with the library"


def test_its_links_resolve(path, notebook):
    links = re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", joined(notebook, "markdown"))
    assert set(links) <= {lesson.name for lesson in LESSONS}, "a student has only the lessons"
    for following in LESSONS[LESSONS.index(path) + 1 :][:1]:
        assert f"]({following.name})" in notebook.cells[-1].source


def test_each_exercise_has_a_check_a_hint_and_a_hidden_solution(notebook):
    student = student_copy(notebook)
    nbformat.validate(student)
    exercises = [n for n, cell in enumerate(notebook.cells) if SOLUTION.search(cell.source)]
    assert len(exercises) >= 2
    assert "SOLUTION" not in joined(student, "code")
    for number in exercises:
        blank, reveal = student.cells[number : number + 2]
        assert re.search(r"\ncheck\(\w+\)$", blank.source)
        assert "raise NotImplementedError" in blank.source
        assert reveal.cell_type == "markdown"
        assert "<summary>Hint</summary>" in reveal.source
        assert SOLUTION.search(notebook.cells[number].source)[2].rstrip() in reveal.source
